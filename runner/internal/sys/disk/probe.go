package disk

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
)

const (
	smallProbeBytes = 16 << 10
	largeProbeBytes = 64 << 20
)

// Probe is for a command that has failed, and returns an [ErrFull] if a full disk may be why. It goes
// by a write of its own, since a test may print anything. A command that speaks of space
// may have given some back as it ended, so then the write is a large one.
func Probe(output string, folders ...string) error {
	size := int64(smallProbeBytes)
	if MentionsFullDisk([]byte(output)) {
		size = largeProbeBytes
	}
	for _, folder := range folders {
		if refusesWrite(folder, size) {
			return fmt.Errorf("%w: %s has no room; %s", ErrFull, folder, remedy)
		}
	}
	return nil
}

func refusesWrite(folder string, size int64) bool {
	f, err := os.CreateTemp(folder, ".loop-space-")
	if err == nil {
		_, err = io.CopyN(f, rand.Reader, size) // No file system can compress that.
		err = errors.Join(err, f.Close(), os.Remove(f.Name()))
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

var complaints = []string{"no space left on device", "enospc", "disk quota exceeded", "disc quota exceeded", "edquot"}

// MentionsFullDisk reports whether a program's output has the words of a write that failed for want of room.
func MentionsFullDisk(output []byte) bool {
	output = bytes.ToLower(output)
	return slices.ContainsFunc(complaints, func(words string) bool { return bytes.Contains(output, []byte(words)) })
}
