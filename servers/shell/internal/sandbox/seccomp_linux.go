package sandbox

import (
	"strings"
	"unsafe"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

const (
	// alwaysRefused get around the filter, or reach keys and memory that are not files.
	alwaysRefused = "io_uring_setup socketcall add_key keyctl request_key bpf perf_event_open open_by_handle_at shmat msgrcv msgsnd"
	// metadataCalls work on any path, whatever Landlock says.
	metadataCalls = `chmod fchmod fchmodat fchmodat2 chown fchown fchownat lchown utime utimes utimensat futimesat
		setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr removexattrat`
)

// Offsets in the kernel's seccomp_data, and the bit that marks an x32 call.
const (
	numberOffset, archOffset, argsOffset = 0, 4, 16
	x32Bit                               = 1 << 30
)

// loadFilter confines the calling thread. The program is assembled here because
// the library's assembler lets the calls of another architecture through.
func loadFilter(grants Grants, abi int) error {
	info, err := arch.GetInfo("")
	if err != nil {
		return err
	}
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	jump := func(test uint16, value uint32, yes, no uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: yes, Jf: no}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	refuse := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	program := []unix.SockFilter{
		load(archOffset), jump(unix.BPF_JEQ, uint32(info.ID), 1, 0), refuse,
		load(numberOffset), jump(unix.BPF_JGE, x32Bit, 0, 1), refuse,
	}
	refuseIf := func(call string, arg uint32, test uint16, value uint32) {
		program = append(program, jump(unix.BPF_JEQ, uint32(info.SyscallNames[call]), 0, 4),
			load(argsOffset+8*arg), jump(test, value, 0, 1), refuse, allow)
	}
	refused := alwaysRefused
	if !grants.Network {
		refused += " socket connect bind"
	}
	if !grants.Metadata {
		refused += " " + metadataCalls
	}
	if abi < abiTruncate {
		refused += " truncate"
	}
	for call := range strings.FieldsSeq(refused) {
		if number, exists := info.SyscallNames[call]; exists {
			program = append(program, jump(unix.BPF_JEQ, uint32(number), 0, 1), refuse)
		}
	}
	if abi < abiUnixSocket { // a named socket, such as Docker's, leads out of the sandbox
		refuseIf("socket", 0, unix.BPF_JEQ, unix.AF_UNIX)
		refuseIf("socketpair", 1, unix.BPF_JSET, unix.SOCK_DGRAM)
	}
	program = append(program, allow)
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return errno
	}
	return nil
}
