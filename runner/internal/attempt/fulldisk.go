package attempt

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

func (a *attempt) diskMark() diskMark { return diskMark(a.DiskMark(a.Task.ID)) }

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

func (m diskMark) remove() { _ = os.Remove(string(m)) }

// A diskWitness keeps a turn's mark up to date, and passes its output on.
type diskWitness struct {
	mark   diskMark
	output io.Writer

	mu   sync.Mutex
	tail []byte // of the output so far, since a complaint may come in two writes
}

func (w *diskWitness) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := slices.Concat(w.tail, p)
	w.tail = text[max(0, len(text)-32):]
	if disk.Complains(text) {
		w.lower(diskSuspected, time.Now())
	}
	return w.output.Write(p)
}

func (w *diskWitness) filled(lastRoom time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lower(diskFilled, lastRoom)
}

func (w *diskWitness) lower(size int64, at time.Time) {
	if was, _ := w.mark.read(); size < was {
		_ = os.Truncate(string(w.mark), size)
		_ = os.Chtimes(string(w.mark), at, at)
	}
}

// cutShort returns those of a turn's changes that a full disk may have spoilt, each as its file was before.
func (a *attempt) cutShort(changes []git.Change) map[string]git.File {
	size, lastRoom := a.diskMark().read()
	// A turn that has been asked once about such files, and has had room, means them to be so.
	if size == diskSound || size == diskSuspected && a.Work.Undone {
		return nil
	}
	before := map[string]git.File{}
	for _, c := range changes {
		path := filepath.Join(a.Work.Unsaved, filepath.FromSlash(c.Path))
		if endsAtABlock(path) || size == diskFilled && changedSince(path, lastRoom) {
			before[c.Path] = c.From
		}
	}
	return before
}

// endsAtABlock reports whether a file is empty or fills its last block, as one does whose next write found no room.
func endsAtABlock(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && info.Size()%4096 == 0
}

// changedSince reports whether a file may have been written, or removed, at or after a time.
func changedSince(path string, since time.Time) bool {
	info, err := os.Lstat(path)
	if err != nil { // The removal has changed a folder above it.
		return filepath.Dir(path) == path || changedSince(filepath.Dir(path), since)
	}
	// The clock of a file system lags by a tick, and some count only whole seconds.
	lag := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		lag = 2 * time.Second
	}
	return !info.ModTime().Add(lag).Before(since)
}

// undoCutShort returns a turn's tree with some files as they were before it, and what the next turn is to be told.
// It keeps the tree as it was, so that nothing is lost.
func (a *attempt) undoCutShort(ctx context.Context, tree string, before map[string]git.File) (string, *state.Refusal, error) {
	left, err := a.keep(ctx, "left", tree, a.workMessage(), a.Work.Head)
	if err != nil {
		return "", nil, err
	}
	sound, err := a.Repo.Overlay(ctx, tree, before)
	if err != nil {
		return "", nil, err
	}
	files := strings.Join(slices.Sorted(maps.Keys(before)), ", ")
	notice := &state.Refusal{
		Reason: fmt.Sprintf("a full disk may have cut files short, so the last turn's changes to %.2000s were undone", files),
		Detail: "The rest of that turn's work is in place. Make those changes again, and finish the task. " +
			fmt.Sprintf("\"git show %.12s:PATH\" prints a file as you left it, but its end may be missing.", left),
	}
	fmt.Fprintf(a.log, "%s; the files as it left them are in %s\n", notice.Reason, a.Spec.Keep(a.Task.ID, "left", left))
	return sound, notice, nil
}

// withEarlier adds to a notice the refusal that the next turn has still to answer.
func withEarlier(notice *state.Refusal, earlier state.Refusal) *state.Refusal {
	if earlier.Reason == "" {
		return notice
	}
	detail := fmt.Sprintf("%s\n\nBefore that, %s.\n\n%s", notice.Detail, earlier.Reason, earlier.Detail)
	return &state.Refusal{Reason: notice.Reason, Detail: strings.TrimSpace(detail)}
}
