package goal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Cap is how many continuations may follow one message. A cap of 0 blocks a goal
// that is active after the first turn, whereas [Off] leaves that as it is.
type Cap int

// The caps that have a name.
const (
	DefaultCap Cap = 32
	Off        Cap = -1
)

// Settle reads the goal in dir after a turn that so many continuations led to, and reports whether another is due.
// At the cap the goal is blocked, and its file says so unless that has changed meanwhile.
func (c Cap) Settle(dir string, continuations int) (g Goal, again bool, err error) {
	return c.settle(file{path: filepath.Join(dir, FileName)}, continuations)
}

func (c Cap) settle(f file, continuations int) (Goal, bool, error) {
	g, seen, err := f.read()
	if err != nil || g.Status != Active || c < 0 {
		return g, false, err
	}
	if continuations < int(c) {
		return g, true, nil
	}
	reason := fmt.Sprintf("the goal is still active at the cap on continuations (%d)", c)
	g.Status = Blocked
	g.Reason = reason
	err = f.replace(seen, g)
	if errors.Is(err, ErrChanged) {
		g, _, err = f.read()
		if g.Status == Active {
			g.Status = Blocked
			g.Reason = reason
		}
	}
	return g, false, err
}

// ErrChanged says that a goal's file was left alone, because something else wrote to it first.
var ErrChanged = errors.New(FileName + " was changed meanwhile")

// Read returns the goal in dir, or the zero Goal if that has none.
func Read(dir string) (Goal, error) {
	g, _, err := file{path: filepath.Join(dir, FileName)}.read()
	return g, err
}

// Begin gives dir an active goal, unless it has a goal's file already.
func Begin(dir, objective string) error {
	err := file{path: filepath.Join(dir, FileName)}.replace(nil, Goal{Status: Active, Objective: objective})
	if errors.Is(err, ErrChanged) {
		return nil
	}
	return err
}

// Update sets the status and the reason of the goal in dir, and keeps its objective.
func Update(dir string, status Status, reason string) error {
	f := file{path: filepath.Join(dir, FileName)}
	g, seen, err := f.read()
	if err != nil {
		return err
	}
	g.Status = status
	g.Reason = reason
	return f.replace(seen, g)
}

type file struct {
	path         string
	beforeRename func() // lets a test get between a read and the write that rests on it
}

// content returns the file's bytes, or nil if there is no file.
func (f file) content() ([]byte, error) {
	info, err := os.Lstat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // A pipe would block, and a link could quote any file into a prompt.
		return nil, fmt.Errorf("%w: it is not a plain file", ErrMalformed)
	}
	r, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, maxFileBytes+1))
}

func (f file) read() (g Goal, seen []byte, err error) {
	seen, err = f.content()
	if seen != nil && err == nil {
		g, err = Parse(seen)
	}
	return g, seen, err
}

// replace puts a goal in place of what was seen. Agents and editors take no lock, so
// the comparison comes last, with only the rename behind it.
func (f file) replace(seen []byte, g Goal) error {
	temp, err := os.CreateTemp(filepath.Dir(f.path), ".goal-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(g.String())
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if f.beforeRename != nil {
		f.beforeRename()
	}
	current, err := f.content()
	if err != nil {
		return err
	}
	if !bytes.Equal(current, seen) || (current == nil) != (seen == nil) {
		return ErrChanged
	}
	return os.Rename(temp.Name(), f.path)
}
