package draft

import (
	"bytes"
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

// maxFileBytes bounds what is copied for the agent, and what is taken from it.
const maxFileBytes = 16 << 20

// A workingCopy is where the agent drafts. A spec always has the same one, so
// that what a killed process left there is found by the next.
type workingCopy struct {
	home string
	lock *flock.Flock
}

// lockCopy returns the spec's working copy, unless another process is using it.
func lockCopy(cache string, folder specFolder) (workingCopy, error) {
	sum := sha256.Sum256([]byte(folder.dir()))
	home, err := filepath.Abs(filepath.Join(cache, "drafts", fmt.Sprintf("%s-%x", folder.name(), sum[:4])))
	if err != nil {
		return workingCopy{}, err
	}
	if err := os.MkdirAll(filepath.Dir(home), 0o700); err != nil {
		return workingCopy{}, err
	}
	w := workingCopy{home, flock.New(home + ".lock")}
	locked, err := w.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s is being drafted already; wait for that, or stop it", folder.path)
	}
	return w, err
}

func (w workingCopy) dir() string          { return filepath.Join(w.home, "project") }
func (w workingCopy) private() string      { return filepath.Join(w.home, "private") }
func (w workingCopy) questionFile() string { return filepath.Join(w.private(), store.Question) }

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
		if err := w.put(".", map[string][]byte{s.pathInCopy(): s.text}); err != nil {
			return err
		}
	}
	// Codex works only in a repository, and the agent's git must not find one further up.
	return repo.InitForAgent(ctx, w.dir())
}

// copyFile skips what is gone, unreadable, huge or not a regular file.
func (w workingCopy) copyFile(repo *git.Repo, file string) error {
	from := filepath.Join(repo.Root, file)
	to := filepath.Join(w.dir(), file)
	info, err := os.Lstat(from)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		w.copyLink(repo, file)
	} else if err == nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes {
		if content, err := os.ReadFile(from); err == nil {
			return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, content, info.Mode().Perm()|0o600))
		}
	}
	return nil
}

// copyLink makes a link that leads to the copy of its target. It skips one whose target lies outside the repository.
func (w workingCopy) copyLink(repo *git.Repo, file string) {
	target, err := repo.Path(filepath.Join(repo.Root, file))
	if err != nil {
		return
	}
	to := filepath.Join(w.dir(), file)
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return
	}
	target, _ = filepath.Rel(filepath.Dir(file), target)
	_ = os.Symlink(target, to) // Not every system has links.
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
	if info, err := root.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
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
