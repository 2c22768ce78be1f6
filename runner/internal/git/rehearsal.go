package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Rehearsal is a worktree in a throwaway repository. That borrows the user's objects and settings, and has copies
// of the refs: nothing that a command does there reaches the user's configuration, hooks, stash, refs or index.
//
// Until [Rehearsal.End] the worktree is not sound, so one that a crash leaves in that state is replaced.
type Rehearsal struct {
	own, lent Worktree
	link      []byte // what the worktree's .git held
}

// Isolate puts a worktree, as it was checked out, into a throwaway repository that has no hooks.
func (r *Repo) Isolate(ctx context.Context, w Worktree) (*Rehearsal, error) {
	hooks, err := r.hooksPath(ctx)
	if err != nil {
		return nil, err
	}
	if hooks != "" { // it may lead to the user's. It is not always set, because some installers refuse to work then.
		hooks = usualFolder
	}
	re, err := r.rehearse(ctx, w, hooks)
	if err != nil {
		return nil, err
	}
	_, err = re.own.call("").run(ctx, "update-ref", "--no-deref", "HEAD", w.base())
	if err = errors.Join(err, os.MkdirAll(filepath.Join(w.Dir, usualFolder), 0o777)); err != nil {
		return nil, errors.Join(err, re.End())
	}
	return re, nil
}

// rehearse leaves HEAD to its caller. With hooksPath "", that is as the user has it.
func (r *Repo) rehearse(ctx context.Context, w Worktree, hooksPath string) (*Rehearsal, error) {
	re := &Rehearsal{own: Worktree{w.Dir, filepath.Join(w.Dir, ".git")}, lent: w}
	refs, err := r.git(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, err
	}
	if re.link, err = os.ReadFile(re.own.gitDir); err != nil {
		return nil, err
	}
	if err := os.Remove(re.own.gitDir); err != nil {
		return nil, err
	}
	settings := "[include]\n\tpath = " + quoted(filepath.Join(r.Common, "config")) +
		"\n[lfs]\n\tstorage = " + quoted(filepath.Join(r.Common, "lfs")) +
		"\n[core]\n\tbare = false\n\tsparseCheckout = false\n\tfsmonitor = false\n"
	if hooksPath != "" {
		settings += "\thooksPath = " + quoted(hooksPath) + "\n"
	}
	if err = re.own.create(ctx, settings); err == nil {
		err = errors.Join(re.own.setAlternates(r.Common), re.copyRefs(refs), re.copyState(r))
	}
	if err != nil {
		return nil, errors.Join(err, re.End())
	}
	return re, nil
}

// copyRefs takes lines of an object, a name and, for a symbolic ref, its target. Such a one cannot be packed.
func (re *Rehearsal) copyRefs(refs string) (err error) {
	var packed strings.Builder
	for line := range strings.Lines(refs) {
		ref := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		if object, name, target := ref[0], ref[1], ref[2]; target == "" {
			packed.WriteString(object + " " + name + "\n")
		} else {
			file := filepath.Join(re.own.gitDir, name)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte("ref: "+target+"\n"), 0o600))
		}
	}
	return errors.Join(err, os.WriteFile(filepath.Join(re.own.gitDir, "packed-refs"), []byte(packed.String()), 0o600))
}

func (re *Rehearsal) copyState(r *Repo) (err error) {
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		err = errors.Join(err, copyFile(filepath.Join(r.Common, name), filepath.Join(re.own.gitDir, name)))
	}
	index, _ := fs.Glob(os.DirFS(re.lent.gitDir), "*index*") // it may be split
	for _, name := range index {
		err = errors.Join(err, copyFile(filepath.Join(re.lent.gitDir, name), filepath.Join(re.own.gitDir, name)))
	}
	return err
}

// End gives the worktree back to the user's repository, with its files as they were left.
func (re *Rehearsal) End() error {
	return errors.Join(os.RemoveAll(re.own.gitDir), os.WriteFile(re.own.gitDir, re.link, 0o666))
}
