//go:build !windows

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// seatbeltBase denies all but what a command-line program needs to start.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.usrstack64" "kern.version" "sysctl.proc_translated"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (subpath "/usr") (subpath "/bin") (subpath "/sbin") (subpath "/opt") (subpath "/nix/store")
  (subpath "/System/Library") (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/Library/Apple") (subpath "/Library/Developer")
  (subpath "/Library/Frameworks") (subpath "/Applications/Xcode.app") (subpath "/private/etc") (subpath "/private/var/select")
  (subpath "/private/var/db/timezone") (subpath "/private/var/db/dyld") (subpath "/dev/fd") (literal "/dev/zero" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null"))
`

const seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))
`

// A seatbelt runs commands through macOS's sandbox-exec. It holds the words
// that go before a command.
type seatbelt []string

// newSeatbelt passes paths as parameters, so that none is read as part of the
// profile. They must be real: /tmp and /var are links.
func newSeatbelt(program string, grants Grants) seatbelt {
	words, profile := seatbelt{program}, seatbeltBase
	for i, path := range slices.Concat(grants.Read, grants.Write) {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			path = real
		}
		rights := "file-read*"
		if i >= len(grants.Read) {
			rights += " file-write*"
		}
		words = append(words, "-D", fmt.Sprintf("P%d=%s", i, path))
		profile += fmt.Sprintf("(allow %s (subpath (param \"P%d\")))\n", rights, i)
	}
	if grants.Network {
		profile += seatbeltNetwork
	}
	return append(words, "-p", profile, "--")
}

func (s seatbelt) start(cmd *exec.Cmd) error {
	cmd.Path, cmd.Args = s[0], slices.Concat([]string(s), []string{cmd.Path}, cmd.Args[1:])
	return cmd.Start()
}

// checkSeatbelt reports the sandbox as enforced only after seeing one file read
// when it is granted, and refused when it is not.
func checkSeatbelt(program string) Report {
	probe, err := os.CreateTemp("", "mcp-shell-probe-")
	if err != nil {
		return Report{Mechanism: "the self-check of sandbox-exec could not run: " + err.Error()}
	}
	defer func() { _ = probe.Close(); _ = os.Remove(probe.Name()) }()
	reads := func(grants Grants) bool {
		var output strings.Builder
		cmd := exec.Command("/bin/cat", probe.Name())
		cmd.Stdout, cmd.Dir = &output, "/"
		return newSeatbelt(program, grants).start(cmd) == nil && cmd.Wait() == nil && output.String() == "probe"
	}
	_, _ = probe.WriteString("probe") // a failure shows in the first check
	switch {
	case !reads(Grants{Read: []string{probe.Name()}}):
		return Report{Mechanism: "sandbox-exec failed its self-check: an allowed read did not work"}
	case reads(Grants{}):
		return Report{Mechanism: "sandbox-exec failed its self-check: a forbidden read worked"}
	}
	return Report{Enforced: true, Mechanism: "sandbox-exec", Gaps: []string{
		"Allowed programs can see whether any path exists.", "A process that starts a session of its own is not ended with its command.",
	}}
}
