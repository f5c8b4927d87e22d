package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// systemPaths may be read by every child. /etc is not granted whole, since root
// owns the secrets in it.
const systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /opt /nix/store /gnu/store /snap /home/linuxbrew/.linuxbrew
	/sys/devices/system/cpu /sys/fs/cgroup /sys/kernel/mm/transparent_hugepage /dev/zero /dev/random /dev/urandom
	/etc/ld.so* /etc/ld-musl* /etc/alternatives /etc/passwd /etc/group /etc/nsswitch.conf /etc/localtime /etc/timezone /etc/locale*
	/etc/os-release /etc/debian_version /etc/hosts /etc/host.conf /etc/resolv.conf /etc/gai.conf /etc/services /etc/protocols
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates /etc/pki/ca-trust /etc/pki/tls/certs
	/etc/pki/tls/openssl.cnf /etc/crypto-policies /etc/gitconfig /etc/gitattributes /etc/magic* /etc/mime.types /etc/terminfo
	/etc/fonts /etc/python* /etc/perl /etc/java*`

// The Landlock versions that added what the sandbox relies on.
const (
	abiRefer      = 2
	abiTruncate   = 3
	abiSignals    = 6
	abiUnixSocket = 9
)

func detect(grants [2]Grants) (func(Grants) jail, Report) {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return nil, Report{Mechanism: "this kernel offers no Landlock (" + err.Error() + ")"}
	}
	// Keeps a child from the server's memory and environment through /proc.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, Report{Mechanism: "the server cannot hide its memory (" + err.Error() + ")"}
	}
	report := Report{Enforced: true, Mechanism: fmt.Sprintf("Landlock (version %d) and seccomp", abi)}
	report.Gaps = []string{"Allowed programs can see whether any path exists, and list processes and their arguments."}
	if grants[Wide].Metadata {
		report.Gaps = append(report.Gaps, "With --write they can change the mode and times of the user's files anywhere.")
	}
	if abi < abiTruncate {
		report.Gaps = append(report.Gaps, "On this kernel they can empty a file that they may read.")
	}
	if abi < abiSignals {
		report.Gaps = append(report.Gaps, "On this kernel they can signal the user's other processes.")
	}
	return func(g Grants) jail { return &landlockJail{grants: g, abi: abi} }, report
}

// A landlockJail forks children from a thread that has confined itself, so the
// server stays unconfined. For arbitrary code each child has its own thread,
// which then ends: it can reach neither that thread nor another command.
type landlockJail struct {
	grants Grants
	abi    int

	mu sync.Mutex
	// seen are the granted folders when the ruleset was built. A rule holds an
	// inode, so it goes stale when its folder is replaced or mounted late.
	seen    []os.FileInfo
	ruleset *os.File
	// next is a thread that was confined ahead of time.
	next chan<- forkRequest
}

type forkRequest struct {
	cmd  *exec.Cmd
	done chan error
}

func (j *landlockJail) start(cmd *exec.Cmd) error {
	request := forkRequest{cmd, make(chan error, 1)}
	if err := j.submit(request); err != nil {
		return fmt.Errorf("the sandbox failed: %w", err)
	}
	return <-request.done
}

func (j *landlockJail) submit(request forkRequest) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.refresh(); err != nil {
		return err
	}
	if j.next <- request; j.grants.AnyCode {
		close(j.next)
		j.next = j.prepare()
	}
	return nil
}

func (j *landlockJail) refresh() error {
	var now []os.FileInfo
	for _, path := range slices.Concat(j.grants.Read, j.grants.Write) {
		if info, err := os.Stat(path); err == nil {
			now = append(now, info)
		}
	}
	if j.ruleset != nil && slices.EqualFunc(now, j.seen, os.SameFile) {
		return nil
	}
	fd, _, err := j.config().NewRulesetFD(j.rules()...)
	if err != nil {
		return err
	}
	if j.next != nil {
		close(j.next)
	}
	// The earlier ruleset closes once its last thread lets go of it.
	j.ruleset, j.seen = os.NewFile(uintptr(fd), "ruleset"), now
	j.next = j.prepare()
	return nil
}

// config names the version outright: best effort can end in no confinement at all.
func (j *landlockJail) config() landlock.Config {
	versions := []landlock.Config{landlock.V1, landlock.V2, landlock.V3, landlock.V4, landlock.V5, landlock.V6, landlock.V7, landlock.V8, landlock.V9}
	config := versions[min(j.abi, len(versions))-1]
	config.HandledAccessNet = 0 // seccomp covers every kind of socket
	return config
}

func (j *landlockJail) rules() []landlock.Rule {
	read := slices.Clone(j.grants.Read)
	if j.grants.AnyCode {
		read = append(read, "/proc")
	}
	for pattern := range strings.FieldsSeq(systemPaths) {
		matches, _ := filepath.Glob(pattern) // the patterns are valid
		read = append(read, matches...)
	}
	rules := []landlock.Rule{landlock.RWFiles(os.DevNull)}
	for _, path := range read {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RODirs(path))
		} else if err == nil {
			rules = append(rules, landlock.ROFiles(path))
		}
	}
	write := landlock.RWDirs(j.grants.Write...).IgnoreIfMissing()
	if j.abi >= abiRefer {
		write = write.WithRefer()
	}
	if j.abi >= abiUnixSocket {
		write = write.WithResolveUnix()
	}
	return append(rules, write)
}

// prepare confines a thread in the background. It serves until the channel closes.
func (j *landlockJail) prepare() chan<- forkRequest {
	requests, ruleset := make(chan forkRequest, 1), j.ruleset
	serve := func() {
		err := confineThread(ruleset, j.grants, j.abi)
		for request := range requests {
			if err != nil {
				request.done <- err
			} else {
				request.done <- request.cmd.Start()
			}
		}
	}
	go onSpareThread(serve)
	if !j.grants.AnyCode { // a second one starts the next stage of a pipeline meanwhile
		go onSpareThread(serve)
	}
	return requests
}

// onSpareThread runs work on a thread that ends with it. The main thread cannot end.
func onSpareThread(work func()) {
	runtime.LockOSThread()
	if unix.Gettid() != os.Getpid() {
		work()
		return
	}
	defer runtime.UnlockOSThread()
	elsewhere := make(chan struct{})
	go onSpareThread(func() { close(elsewhere); work() })
	<-elsewhere
}

func confineThread(ruleset *os.File, grants Grants, abi int) error {
	defer runtime.KeepAlive(ruleset)
	header, capabilities := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	err := unix.Capget(&header, &capabilities[0])
	if err == nil { // root keeps only the right to open other users' files in the roots
		kept := capabilities[0].Permitted & (1 << unix.CAP_DAC_OVERRIDE)
		capabilities = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
		err = unix.Capset(&header, &capabilities[0])
	}
	if err == nil {
		err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	}
	if err == nil {
		err = ll.LandlockRestrictSelf(int(ruleset.Fd()), 0)
	}
	if err == nil {
		err = loadFilter(grants, abi)
	}
	if err != nil {
		return fmt.Errorf("the sandbox failed: %w", err)
	}
	return nil
}
