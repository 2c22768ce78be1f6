package features

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/cucumber/godog"
	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

func sandboxSteps(v vocabulary, w *world) {
	v.step(`a home that the sandbox guards`, func() error { return guardHome(w) })
	v.step(`I run, on a kernel without Landlock, {text}`, func(script string) error { return runWithoutLandlock(w, script) })
}

// guardHome moves the home and the cache out of the scenario's folder, which is a temporary one and so writable.
func guardHome(w *world) error {
	if version, err := landlock.LandlockGetABIVersion(); err != nil || version < 2 {
		return fmt.Errorf("%w: this kernel has no sandbox", godog.ErrSkip)
	}
	here, _ := os.Getwd()
	for _, parent := range []string{os.Getenv("HOME"), here} {
		parent, _ = filepath.EvalSymlinks(parent)
		isAbove := func(temp string) bool { return strings.HasPrefix(parent+"/", temp) }
		if slices.ContainsFunc([]string{"/tmp/", "/var/tmp/", "/dev/shm/"}, isAbove) {
			continue
		}
		if home, err := os.MkdirTemp(parent, ".loop-scenario-"); err == nil {
			w.cleanups = append(w.cleanups, func() { _ = os.RemoveAll(home) })
			w.env = append(w.env, "HOME="+home, "XDG_CACHE_HOME="+filepath.Join(home, ".cache"))
			return os.Mkdir(filepath.Join(home, "data"), 0o700)
		}
	}
	return fmt.Errorf("%w: there is no place for a folder that is not temporary", godog.ErrSkip)
}

// runWithoutLandlock starts a script from a thread of its own, on which a filter answers Landlock's first call as an old kernel does.
func runWithoutLandlock(w *world, script string) error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // This loads the call's number.
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // The thread ends with this goroutine, and the filter with it.
		if err := installFilter(program); err != nil {
			done <- err
			return
		}
		done <- terminalUser{w}.runCommand(script)
	}()
	return <-done
}

func installFilter(program *unix.SockFprog) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program)))
	if errno != 0 {
		return errno
	}
	return nil
}
