package proc

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// parentAndSession returns zeros for a process that has ended.
func parentAndSession(pid int) (parent, session int) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0, 0
	}
	session, _ = unix.Getsid(pid)
	return int(info.Eproc.Ppid), session
}

// memoryOf returns a process's footprint, which has its compressed and swapped pages too.
// It makes the system call behind proc_pid_rusage(3), since the function itself would need cgo.
func memoryOf(pid int) int64 {
	const callPIDRusage, rusageInfoV0 = 9, 0
	var usage struct {
		_         [72]byte
		footprint int64
		_         [16]byte
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDRusage, uintptr(pid), rusageInfoV0, 0, uintptr(unsafe.Pointer(&usage)), 0)
	if errno != 0 {
		return 0
	}
	return usage.footprint
}

// proportionalMemoryOf is memoryOf, since a footprint already has only the pages that are charged to its process.
func proportionalMemoryOf(pid int) int64 { return memoryOf(pid) }

func totalMemory() int64 {
	total, _ := unix.SysctlUint64("hw.memsize")
	return int64(total)
}
