package sandbox

const sandboxExec = "/usr/bin/sandbox-exec"

func detect([2]Grants) (func(Grants) jail, Report) {
	return func(grants Grants) jail { return newSeatbelt(sandboxExec, grants) }, checkSeatbelt(sandboxExec)
}

// macOS cannot adopt orphans, or limit another process's memory.

func (*tracker) adoptOrphans() {}
func (*tracker) sweep()        {}
func limitMemory(int)          {}
