package attempt

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// A diskMark is the path of a file that says what became of the disk during a turn, until that turn is saved. The journal
// cannot, since it may be on that disk. The file says it by its size, because a file can shrink where nothing can be written.
type diskMark string

// The sizes of a mark.
const (
	diskFilled    = iota // The file's time is the last at which there was room.
	diskSuspected        // The turn printed a complaint about room, which may be only a test's words.
	diskSound
)

func diskMarkOf(a *attempt) diskMark { return diskMark(a.DiskMark(a.Task.ID)) }

func (m diskMark) create() error {
	if err := os.MkdirAll(filepath.Dir(string(m)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(string(m), make([]byte, diskSound), 0o600)
}

// read takes a turn without a mark, such as a person's edits, for a sound one.
func (m diskMark) read() (size int64, at time.Time) {
	info, err := os.Stat(string(m))
	if err != nil {
		return diskSound, time.Time{}
	}
	return info.Size(), info.ModTime()
}

// shrink changes the mark for the worse, and never for the better.
func (m diskMark) shrink(size int64, at time.Time) {
	if was, _ := m.read(); size < was {
		_ = os.Truncate(string(m), size)
		_ = os.Chtimes(string(m), at, at)
	}
}

func (m diskMark) remove() { _ = os.Remove(string(m)) }

// cutShort returns those of an unsaved turn's changes that a full disk may have damaged, each as its file was before.
func (m diskMark) cutShort(w state.Work, changes []git.Change) map[string]git.File {
	size, lastRoom := m.read()
	// A turn that has been asked once about such files, and has had room, means them to be so.
	if size == diskSound || size == diskSuspected && w.Undone {
		return nil
	}
	before := map[string]git.File{}
	for _, c := range changes {
		file := filepath.Join(w.Unsaved, filepath.FromSlash(c.Path))
		if endsAtBlock(file) || size == diskFilled && changedSince(file, lastRoom) {
			before[c.Path] = c.From
		}
	}
	return before
}

// A diskWatcher keeps a turn's mark up to date, and passes the turn's output on.
type diskWatcher struct {
	mark   diskMark
	output io.Writer

	mu sync.Mutex
	// tail is the end of the output so far, since a complaint may come in two writes.
	tail []byte
}

func (w *diskWatcher) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := slices.Concat(w.tail, p)
	w.tail = text[max(0, len(text)-32):]
	if disk.MentionsFullDisk(text) {
		w.mark.shrink(diskSuspected, time.Now())
	}
	return w.output.Write(p)
}

func (w *diskWatcher) filled(lastRoom time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.mark.shrink(diskFilled, lastRoom)
}

// endsAtBlock reports whether a file is empty or fills its last block, as one does whose next write found no room.
func endsAtBlock(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular() && info.Size()%4096 == 0
}

// changedSince reports whether a file may have been written, or removed, at or after a time.
func changedSince(file string, since time.Time) bool {
	info, err := os.Lstat(file)
	if err != nil { // The removal has changed a folder above it.
		return filepath.Dir(file) == file || changedSince(filepath.Dir(file), since)
	}
	// The clock of a file system lags by a tick, and some count only whole seconds.
	lag := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		lag = 2 * time.Second
	}
	return !info.ModTime().Add(lag).Before(since)
}
