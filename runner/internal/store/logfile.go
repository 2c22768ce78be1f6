package store

// This file keeps output on disk within a bound, apart from the journal,
// and reads it back while it grows.

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// half is the size at which a log becomes the older of its two files.
const half = 4 << 20

func older(path string) string { return path + ".1" }

// A LogFile appends to the log at a path. It holds nothing open between writes,
// and belongs to one goroutine at a time.
type LogFile string

func (w LogFile) Write(p []byte) (int, error) {
	path := string(w)
	if info, err := os.Stat(path); err == nil && info.Size() >= half {
		_ = os.Rename(path, older(path))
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
	if err := t.copyNew(older(path)); err != nil {
		return err
	}
	for {
		growing := more() // asked first, so that the last lines are not missed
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
	for _, name := range []string{path, older(path)} {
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
	if old, err := os.Stat(older(path)); err == nil && t.file != nil && os.SameFile(old, t.file) {
		if err := t.copyNew(older(path)); err != nil {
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
		t.file, t.offset = info, 0
	}
	n, err := io.Copy(t.w, io.NewSectionReader(f, t.offset, info.Size()-t.offset))
	t.offset += n
	return err
}
