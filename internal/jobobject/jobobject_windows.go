package jobobject

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Start has start run cmd, in a new Job Object, and returns the function that
// ends the job's processes. They also end with this process, however that ends.
func Start(cmd *exec.Cmd, start func(*exec.Cmd) error) (end func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	end = sync.OnceFunc(func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
	})
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		if cmd.SysProcAttr == nil {
			cmd.SysProcAttr = &syscall.SysProcAttr{}
		}
		// Suspended, it cannot start a child before it is in the job.
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
		err = start(cmd)
	}
	if err == nil {
		if err = release(cmd.Process, job); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		end()
		return nil, err
	}
	return end, nil
}

var resume = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func release(process *os.Process, job windows.Handle) (err error) {
	handleErr := process.WithHandle(func(handle uintptr) {
		if err = windows.AssignProcessToJobObject(job, windows.Handle(handle)); err == nil {
			if status, _, _ := resume.Call(handle); status != 0 {
				err = windows.NTStatus(status)
			}
		}
	})
	return errors.Join(handleErr, err)
}
