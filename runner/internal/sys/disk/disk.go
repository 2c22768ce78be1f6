// Package disk says how much room there is on a disk, and notices when that runs out.
//
// It must not know what the room is needed for.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// ErrFull says that a disk has no room to work in.
var ErrFull = errors.New("the disk is full")

const remedy = `make room ("loop clean" helps), and run again`

// minWorkingBytes is the room below which builds and tests fail for want of it.
const minWorkingBytes = 32 << 20

// Check returns an [ErrFull] for the first of the folders that has too little room.
func Check(folders ...string) error {
	for _, folder := range folders {
		free, known := spaceIn(folder)
		switch {
		case known && free.bytes < minWorkingBytes:
			return fmt.Errorf("%w: %s has %s free; %s", ErrFull, folder, Size(free.bytes), remedy)
		case known && free.files < minFiles:
			return fmt.Errorf("%w: %s has run out of inodes; %s", ErrFull, folder, remedy)
		}
	}
	return nil
}

// A space is how many more bytes and files a file system takes.
type space struct{ bytes, files int64 }

// Free returns the bytes that may still be written in a folder.
func Free(folder string) (bytes int64, known bool) {
	free, known := spaceIn(folder)
	return free.bytes, known
}

// Used returns the bytes in a folder's files.
func Used(folder string) (total int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// Size formats a number of bytes for a person.
func Size(bytes int64) string {
	switch {
	case bytes >= 1<<30:
		return fmt.Sprintf("%.1f GB", float64(bytes)/(1<<30))
	case bytes >= 1<<20:
		return fmt.Sprintf("%d MB", bytes>>20)
	}
	return fmt.Sprintf("%d KB", (bytes+1023)>>10)
}
