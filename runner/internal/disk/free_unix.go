//go:build unix

package disk

import "golang.org/x/sys/unix"

// Free returns the bytes that may still be written in a folder.
func Free(folder string) (bytes int64, known bool) {
	var s unix.Statfs_t
	err := unix.Statfs(folder, &s)
	return int64(s.Bavail) * int64(s.Bsize), err == nil && s.Blocks > 0 //nolint:unconvert // the types differ by system
}
