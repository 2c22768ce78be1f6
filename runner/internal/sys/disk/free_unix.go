//go:build unix

package disk

import (
	"math"

	"golang.org/x/sys/unix"
)

func spaceIn(folder string) (_ space, known bool) {
	var s unix.Statfs_t
	err := unix.Statfs(folder, &s)
	free := space{bytes: int64(s.Bavail) * int64(s.Bsize), files: math.MaxInt64} //nolint:unconvert // The types differ by system.
	if s.Files > 0 {                                                             // Some file systems do not count files.
		free.files = int64(min(uint64(s.Ffree), math.MaxInt64)) //nolint:unconvert // The types differ by system.
	}
	return free, err == nil && s.Blocks > 0
}
