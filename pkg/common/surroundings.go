package common

import (
	"os"
	"strings"
)

// PrivateFilesVariable lists, one on each line, the files of a gateway above
// this server. A tool that wrote its token file could grant itself any right.
const PrivateFilesVariable = "MCPKIT_PRIVATE_FILES"

// OwnFiles returns the server's logs and the other files whose settings are
// tagged own. No tool should be able to write them.
func (rt *Runtime) OwnFiles() []string { return rt.settings.Files("true") }

// PrivateFiles returns the token file, the TLS key and the files of a gateway
// above, which no tool should be able to read or write.
func (rt *Runtime) PrivateFiles() []string {
	inherited := strings.FieldsFunc(os.Getenv(PrivateFilesVariable), func(r rune) bool { return r == '\n' })
	return append(rt.settings.Files("private"), inherited...)
}

// Remote reports whether the server is on HTTP, where callers are not its user:
// their roots name nothing on this machine and must grant nothing.
func (rt *Runtime) Remote() bool { return rt.remote }
