package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// formatVersion is the version of the transcript's format.
const formatVersion = 1

// ErrUnreadable says that a conversation is damaged, or is a newer program's. It is left as it is.
var ErrUnreadable = errors.New("the conversation cannot be read")

// A transcript is a conversation on disk: an entry a line, only ever appended to.
type transcript struct {
	file *os.File
	lock *flock.Flock
	size int64 // the bytes of the lines that are complete

	beforeAppend func() // lets a test get between a decision and its record
}

func openTranscript(dir string) (_ *transcript, c conversation, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, c, err
	}
	t := &transcript{lock: flock.New(filepath.Join(dir, "transcript.lock"))}
	locked, err := t.lock.TryLock()
	if err != nil {
		return nil, c, err
	}
	if !locked {
		return nil, c, fmt.Errorf("the conversation in %s is open in another harness", dir)
	}
	t.file, err = os.OpenFile(filepath.Join(dir, "transcript.jsonl"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, c, errors.Join(err, t.lock.Close())
	}
	src, err := io.ReadAll(t.file)
	if err == nil {
		c, t.size, err = replay(src)
	}
	if err != nil {
		return nil, c, errors.Join(fmt.Errorf("%s: %w", t.file.Name(), err), t.close())
	}
	return t, c, nil
}

// replay folds a transcript, and says how much of it that took. A last line without its end is a write that was cut off.
func replay(src []byte) (c conversation, size int64, err error) {
	src = src[:bytes.LastIndexByte(src, '\n')+1]
	n := 0
	for line := range bytes.Lines(src) {
		n++
		var e entry
		err = json.Unmarshal(line, &e)
		if err == nil {
			c, err = c.apply(e)
		}
		if err != nil {
			return conversation{}, 0, fmt.Errorf("%w: line %d: %w", ErrUnreadable, n, err)
		}
	}
	return c, int64(len(src)), nil
}

func (t *transcript) append(e entry) error {
	if t.beforeAppend != nil {
		t.beforeAppend()
	}
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := t.file.Truncate(t.size); err != nil { // This removes whatever a failed write has left.
		return err
	}
	n, err := t.file.WriteAt(append(line, '\n'), t.size)
	if err != nil {
		return err
	}
	if err := t.file.Sync(); err != nil {
		return err
	}
	t.size += int64(n)
	return nil
}

func (t *transcript) close() error { return errors.Join(t.file.Close(), t.lock.Close()) }
