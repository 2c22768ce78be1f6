package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/state"
)

// A LogName identifies one of a run's logs. Those of tasks come from [TaskLog] and [PhaseLog].
type LogName string

// TaskLog returns the name of the log of all that a task's agent and tests print.
func TaskLog(task string) LogName { return LogName(history.TaskKey(task)) }

// PhaseLog returns the name of the log of what a task's tests print in the red or the green phase.
func PhaseLog(task string, phase state.Phase) LogName { return TaskLog(task) + "." + LogName(phase) }

// Path returns the file to which the log is written, given the run's folder.
func (n LogName) Path(run string) string { return filepath.Join(Logs(run), string(n)+".log") }

var keyHash = regexp.MustCompile(`\+[0-9a-f]{8}`)

// Find returns the file from which the log is read. That is not [LogName.Path] if the first release wrote the log
// under another name, and no run has resumed since.
func (n LogName) Find(run string) string {
	released := LogName(keyHash.ReplaceAllString(string(n), "")).Path(run)
	if !exists(n.Path(run)) && slices.Contains(namesIn(Logs(run)), filepath.Base(released)) {
		return released
	}
	return n.Path(run)
}

var logEnding = regexp.MustCompile(`(?:\.red|\.green)?\.log(?:\.1)?$`)

// TaskOfLog returns the id of the task that a file in [Logs] belongs to, or the name of a log of the run's own.
func TaskOfLog(file string) string { return history.TaskOfKey(logEnding.ReplaceAllString(file, "")) }

// rotateAtBytes is the size at which a log becomes the older of its two files.
const rotateAtBytes = 4 << 20

func rotated(path string) string { return path + ".1" }

// A LogFile appends to the log at a path, and keeps that within a bound. It holds nothing open between writes,
// and belongs to one goroutine at a time.
type LogFile string

func (w LogFile) Write(p []byte) (int, error) {
	path := string(w)
	if info, err := os.Stat(path); err == nil && info.Size() >= rotateAtBytes {
		_ = os.Rename(path, rotated(path))
	} else if err != nil {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	// A log is for people. Losing some of it must not fail the work that it describes.
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = f.Write(p)
		_ = f.Close()
	}
	return len(p), nil
}

// CopyLog writes the log at path to w, and then what is added to it for as long as more reports true.
func CopyLog(ctx context.Context, w io.Writer, path string, more func() bool) error {
	t := tail{w: w}
	if err := t.copyNew(rotated(path)); err != nil {
		return err
	}
	for {
		growing := more() // It is asked before the copy, so that the last lines are not missed.
		if err := t.catchUp(path); err != nil || !growing {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// LogTail returns the last whole lines of the log at path, up to a size.
func LogTail(path string, size int64) string {
	var text []byte
	for _, name := range []string{path, rotated(path)} {
		f, err := os.Open(name)
		if err != nil {
			continue
		}
		length, _ := f.Seek(0, io.SeekEnd)
		part := make([]byte, min(length, size-int64(len(text))))
		n, _ := f.ReadAt(part, length-int64(len(part)))
		text = append(part[:n], text...)
		_ = f.Close()
	}
	if _, rest, found := bytes.Cut(text, []byte("\n")); found && int64(len(text)) == size {
		return string(rest)
	}
	return string(text)
}

// A tail remembers how much of which file has been copied.
type tail struct {
	w      io.Writer
	file   fs.FileInfo
	offset int64
}

func (t *tail) catchUp(path string) error {
	if old, err := os.Stat(rotated(path)); err == nil && t.file != nil && os.SameFile(old, t.file) {
		if err := t.copyNew(rotated(path)); err != nil {
			return err
		}
	}
	return t.copyNew(path)
}

func (t *tail) copyNew(path string) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if t.file == nil || !os.SameFile(info, t.file) || info.Size() < t.offset {
		t.file = info
		t.offset = 0
	}
	n, err := io.Copy(t.w, io.NewSectionReader(f, t.offset, info.Size()-t.offset))
	t.offset += n
	return err
}
