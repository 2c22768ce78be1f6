package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/loop/loop/runner/internal/lazy"
)

var wantsSpace = lazy.Compile(`(?i)no space left on device|ENOSPC|quota exceeded`)

// Probe is for a command that has failed, and returns an [ErrFull] if a full disk may be why. It goes
// by a write of its own, since a test may print anything. A command that speaks of space
// may have given some back as it ended, so then the write is a large one.
func Probe(output string, folders ...string) error {
	size := int64(16 << 10)
	if wantsSpace.MatchString(output) {
		size = 64 << 20
	}
	for _, folder := range folders {
		f, err := os.CreateTemp(folder, ".loop-space-")
		if err == nil {
			_, err = io.CopyN(f, rand.Reader, size) // which no file system can compress
			err = errors.Join(err, f.Close(), os.Remove(f.Name()))
		}
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
			return fmt.Errorf("%w: %s has no room; %s", ErrFull, folder, remedy)
		}
	}
	return nil
}
