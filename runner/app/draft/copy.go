package draft

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
)

// largestFile bounds what is copied for the agent, and what is taken from it.
const largestFile = 16 << 20

// A workingCopy is where the agent drafts. A chain always has the same one, so
// that what a killed process left there is found by the next.
type workingCopy struct {
	home string
	lock *flock.Flock
}

func claimCopy(cache string, c Chain) (workingCopy, error) {
	sum := sha256.Sum256([]byte(c.Dir()))
	home, err := filepath.Abs(filepath.Join(cache, "drafts", fmt.Sprintf("%s-%x", c.Name(), sum[:4])))
	err = errors.Join(err, os.MkdirAll(filepath.Dir(home), 0o700))
	if err != nil {
		return workingCopy{}, err
	}
	w := workingCopy{home, flock.New(home + ".lock")}
	locked, err := w.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s is being drafted already; wait for that, or stop it", c.Folder)
	}
	return w, err
}

func (w workingCopy) dir() string          { return filepath.Join(w.home, "project") }
func (w workingCopy) private() string      { return filepath.Join(w.home, "private") }
func (w workingCopy) questionFile() string { return filepath.Join(w.private(), store.Question) }

// placeOf returns where in the copy the agent finds a source, even one from outside the repository.
func placeOf(s source) string {
	return cmp.Or(s.path, filepath.Join(".loop-source", s.name))
}

// fill copies the files of the checkout that git does not ignore, as they are now, and the source.
func (w workingCopy) fill(ctx context.Context, repo *git.Repo, s source) error {
	files, err := repo.Checkout.Files(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(w.remove(), os.MkdirAll(w.dir(), 0o700), os.MkdirAll(w.private(), 0o700)); err != nil {
		return err
	}
	for _, file := range files {
		if err := errors.Join(ctx.Err(), w.copyFile(repo, file)); err != nil {
			return err
		}
	}
	if s.text != nil {
		err = w.put(".", map[string][]byte{placeOf(s): s.text})
	}
	if err != nil {
		return err
	}
	// Codex works only in a repository, and the agent's git must not find one further up.
	return repo.InitForAgent(ctx, w.dir())
}

// copyFile passes over what is gone, unreadable, huge or no file. A link is made to lead
// to the copy of its target, and is left out if that lies outside the repository.
func (w workingCopy) copyFile(repo *git.Repo, file string) error {
	from := filepath.Join(repo.Root, file)
	to := filepath.Join(w.dir(), file)
	info, err := os.Lstat(from)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err := repo.Path(from); err == nil && os.MkdirAll(filepath.Dir(to), 0o700) == nil {
			target, _ = filepath.Rel(filepath.Dir(file), target)
			_ = os.Symlink(target, to) // not every system has links
		}
	} else if err == nil && info.Mode().IsRegular() && info.Size() <= largestFile {
		if content, err := os.ReadFile(from); err == nil {
			return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, info.Mode().Perm()|0o600))
		}
	}
	return nil
}

// put writes files into a folder of the copy, in place of whatever has their names. A nil one is only removed.
func (w workingCopy) put(folder string, files map[string][]byte) error {
	root, err := os.OpenRoot(w.dir())
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.MkdirAll(folder, 0o700)
	for name, content := range files {
		path := filepath.Join(folder, name)
		err = errors.Join(err, root.MkdirAll(filepath.Dir(path), 0o700), root.RemoveAll(path))
		if content != nil {
			err = errors.Join(err, root.WriteFile(path, content, 0o600))
		}
	}
	return err
}

// read returns a plain file of the copy, or nil if there is none or it is blank.
func (w workingCopy) read(path string) []byte {
	root, err := os.OpenRoot(w.dir())
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return nil
	}
	if content, err := root.ReadFile(path); err == nil && len(bytes.TrimSpace(content)) > 0 {
		return content
	}
	return nil
}

// question returns the start of what the agent asks, or "".
func (w workingCopy) question() string {
	file, err := os.Open(w.questionFile())
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 8<<10))
	return string(bytes.TrimSpace(text))
}

// rescue saves a draft where it outlasts the copy, and returns its path.
func (w workingCopy) rescue(name string, content []byte) (string, error) {
	folder, err := os.MkdirTemp(filepath.Dir(w.home), filepath.Base(w.home)+"-kept-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, name)
	return path, os.WriteFile(path, content, 0o600)
}

func (w workingCopy) remove() error { return os.RemoveAll(w.home) }
