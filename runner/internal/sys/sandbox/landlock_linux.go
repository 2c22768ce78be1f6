package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// These versions of Landlock each brought a right.
const (
	abiRefer    = 2
	abiTruncate = 3
)

const (
	// fileRights are those that a rule for a file can have.
	fileRights = landlock.AccessFSWriteFile | landlock.AccessFSTruncate
	// deviceRights are given nowhere: through a device of its own making, root could write to any disk.
	deviceRights = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock
	folderRights = fileRights | landlock.AccessFSRefer | landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile |
		landlock.AccessFSMakeDir | landlock.AccessFSMakeReg | landlock.AccessFSMakeSock | landlock.AccessFSMakeFifo | landlock.AccessFSMakeSym
)

// devices are writable for any process. /dev/stdout and the like are links to what it has open.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/mqueue"}

var abi = sync.OnceValues(landlock.LandlockGetABIVersion)

func check() error { return usable(abi()) }

// usable refuses the first version, under which no file can be moved or linked to another folder. Compilers and git do that.
func usable(version int, err error) error {
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return errors.New(`this kernel has Landlock switched off; add "landlock" to its "lsm" parameter`)
	case err != nil:
		return fmt.Errorf("this kernel or container does not offer Landlock (%w)", err)
	case version < abiRefer:
		return errors.New("this kernel's Landlock is too old; it takes Linux 5.19")
	}
	return nil
}

// handled returns the rights that are denied unless a rule gives them. A kernel refuses one that it does not know.
func handled(version int) uint64 {
	if version < abiTruncate {
		return (folderRights | deviceRights) &^ landlock.AccessFSTruncate
	}
	return folderRights | deviceRights
}

func confine(writable []string, start func() error) error {
	version, _ := abi()
	rights := handled(version)
	ruleset, err := landlock.LandlockCreateRuleset(&landlock.RulesetAttr{HandledAccessFS: rights}, 0)
	if err != nil {
		return fmt.Errorf("cannot make a sandbox: %w", err)
	}
	defer unix.Close(ruleset)
	for _, path := range slices.Concat(devices, writable) {
		if err := allow(ruleset, path, rights); err != nil {
			return fmt.Errorf("cannot let the sandbox write to %s: %w", path, err)
		}
	}
	return onSpareThread(func() error {
		if err := restrictThread(ruleset); err != nil {
			return fmt.Errorf("cannot enter the sandbox: %w", err)
		}
		return start()
	})
}

func allow(ruleset int, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	rights &= folderRights
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	return landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}

// restrictThread cannot be undone. A process that the thread starts inherits the limits, and no other thread has them.
func restrictThread(ruleset int) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return landlock.LandlockRestrictSelf(ruleset, 0)
}

// onSpareThread calls do on a thread that runs nothing else afterwards: Go ends a thread whose goroutine exits while locked to it.
func onSpareThread(do func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- do()
			return
		}
		// The main thread would live on, and stand for the whole process in /proc. While it is held here, the next try gets another.
		defer runtime.UnlockOSThread()
		done <- onSpareThread(do)
	}()
	return <-done
}

// permitted reports whether the file's own permissions let this user write to it.
func permitted(path string) bool { return unix.Access(path, unix.W_OK) == nil }
