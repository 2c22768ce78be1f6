//go:build unix

package git

import (
	"os"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"
)

// statOf returns the status of a regular file or a link, with each number cut as git cuts it. It is not ok for anything else.
func statOf(file string) (stat fileStat, ok bool) { return statAt(unix.AT_FDCWD, file) }

// statIn is [statOf] for a path from an open folder, which spares the kernel the way there.
func statIn(folder *os.File, name string) (stat fileStat, ok bool) {
	return statAt(int(folder.Fd()), name)
}

//nolint:gosec // Git keeps the lower 32 bits.
func statAt(folder int, name string) (stat fileStat, ok bool) {
	var s unix.Stat_t
	if unix.Fstatat(folder, name, &s, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return fileStat{}, false
	}
	timeOf := func(t unix.Timespec) fileTime { return fileTime(t.Sec)<<32 | fileTime(t.Nsec) }
	stat = fileStat{
		Changed: timeOf(s.Ctim), Modified: timeOf(s.Mtim),
		Device: uint32(s.Dev), Inode: uint32(s.Ino), User: s.Uid, Group: s.Gid, Size: uint32(s.Size),
	}
	switch kind := s.Mode & unix.S_IFMT; {
	case kind == unix.S_IFLNK:
		stat.Mode = filemode.Symlink
	case kind != unix.S_IFREG:
		return fileStat{}, false
	case s.Mode&unix.S_IXUSR != 0:
		stat.Mode = filemode.Executable
	default:
		stat.Mode = filemode.Regular
	}
	return stat, true
}
