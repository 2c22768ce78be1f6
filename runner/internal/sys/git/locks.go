package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// longestLock is more than git holds the lock of a ref.
const longestLock = 2 * time.Second

// RemoveStaleLocks removes what a killed git left of its locks on a ref, and on those under a prefix.
// Only the refs' owner may call it. A lock that is new may be a "git gc"'s, and is given time to go.
func (r Refs) RemoveStaleLocks(ref, prefix string) error {
	locks := []string{filepath.Join(r.repo.Common, ref) + ".lock"}
	_ = filepath.WalkDir(filepath.Join(r.repo.Common, prefix), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") {
			locks = append(locks, path)
		}
		return nil
	})
	var errs []error
	for _, lock := range locks {
		if info, err := os.Stat(lock); err == nil {
			time.Sleep(min(longestLock, longestLock-time.Since(info.ModTime())))
			errs = append(errs, removeIfThere(lock))
		}
	}
	return errors.Join(errs...)
}
