package git

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Worktree is a detached checkout that belongs to loop.
type Worktree struct {
	Dir    string
	gitDir string // its own folder within the repository's
}

// Worktree returns the repository's worktree at dir, if there is a sound one.
// Only its owner may call this: locks that a killed git left there are removed.
func (r *Repo) Worktree(dir string) (w Worktree, ok bool) {
	gitDir := linkedTo(dir)
	if gitDir == "" {
		return w, false
	}
	// The repository at this path may have been replaced since, and the name given to another.
	if !sameFile(filepath.Dir(filepath.Dir(gitDir)), r.Common) || !sameFile(record(gitDir).worktree(), dir) || !record(gitDir).whole() {
		return w, false
	}
	w = Worktree{dir, gitDir}
	return w, w.unlock() == nil
}

// linkedTo returns the git folder that the file .git in dir names, or "".
func linkedTo(dir string) string {
	link, _ := os.ReadFile(filepath.Join(dir, ".git"))
	gitDir, isLink := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if !isLink {
		return ""
	}
	return absolute(dir, gitDir)
}

func absolute(from, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(from, path)
}

func (w Worktree) unlock() error {
	return errors.Join(removeIfThere(filepath.Join(w.gitDir, "index.lock")), removeIfThere(filepath.Join(w.gitDir, "HEAD.lock")))
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// call names the git folder outright: an agent may have removed the .git link,
// and git must then not go looking for a repository further up.
func (w Worktree) call(stdin string) call {
	return call{dir: w.Dir, stdin: stdin, env: []string{"GIT_DIR=" + w.gitDir, "GIT_WORK_TREE=" + w.Dir}}
}

// Remember keeps a value with the worktree, for a later process too. It is gone with the worktree.
func (w Worktree) Remember(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	path := filepath.Join(w.gitDir, "loop-"+name+".json")
	if had, _ := os.ReadFile(path); bytes.Equal(had, text) { // some file systems flush a file that replaces another
		return nil
	}
	return replaceFile(path, text)
}

// Recall reads what was remembered into value, and reports whether there was any.
func (w Worktree) Recall(name string, value any) bool {
	text, err := os.ReadFile(filepath.Join(w.gitDir, "loop-"+name+".json"))
	return err == nil && json.Unmarshal(text, value) == nil
}

func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Sparse reports whether someone has made the worktree a sparse checkout, which no [Worktree.Checkout] undoes.
func (w Worktree) Sparse() bool { return exists(w.gitDir, "info", "sparse-checkout") }

// Checkout makes the worktree's files those of commit. Ignored files stay, as do those that a pattern in keep matches.
func (w Worktree) Checkout(ctx context.Context, commit string, keep []string) error {
	if err := w.switchTo(ctx, commit); err != nil {
		return err
	}
	return w.clean(ctx, keep)
}

// Renew is [Worktree.Checkout], and then [Worktree.RemoveIgnored] with keepIgnored. Each of
// those searches every folder, so it first looks whether there is anything to remove.
func (w Worktree) Renew(ctx context.Context, commit string, keep, keepIgnored []string) error {
	if err := w.switchTo(ctx, commit); err != nil {
		return err
	}
	always := slices.DeleteFunc(slices.Clone(keep), func(pattern string) bool { return !slices.Contains(keepIgnored, pattern) })
	strays, err := w.call("").raw(ctx, append([]string{"ls-files", "--others", "--directory"}, excluding(always)...)...)
	if err != nil || strays == "" && len(w.submodules()) == 0 && len(keepIgnored) > 0 {
		return err
	}
	return errors.Join(w.clean(ctx, keep), w.RemoveIgnored(ctx, keepIgnored))
}

func (w Worktree) switchTo(ctx context.Context, commit string) error {
	_, err := w.call("").run(ctx, "checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit)
	if err != nil {
		return err
	}
	return w.Remember(baseName, commit)
}

func (w Worktree) clean(ctx context.Context, keep []string) error {
	_, err := w.call("").run(ctx, append([]string{"clean", "-ffdq"}, excluding(keep)...)...)
	return err
}

const baseName = "base"

// base returns the commit of the last checkout. An agent may have moved HEAD since.
func (w Worktree) base() string {
	commit := "HEAD"
	w.Recall(baseName, &commit)
	return commit
}

// Edited reports whether the next checkout would undo a change to a tracked file, in submodules too.
func (w Worktree) Edited(ctx context.Context) (bool, error) {
	_, errRefresh := w.call("").run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
	paths, err := w.call("").raw(ctx, "diff-index", "--name-only", "--ignore-submodules=dirty", w.base(), "--")
	edited, err := paths != "", errors.Join(errRefresh, err)
	for _, m := range w.submodules() {
		inner, errInner := w.inside(m).Edited(ctx)
		edited, err = edited || inner, errors.Join(err, errInner)
	}
	return edited, err
}

// RemoveIgnored removes the ignored files, in submodules too, unless a pattern in keep matches them.
// Without any pattern, nothing is left to be disowned.
func (w Worktree) RemoveIgnored(ctx context.Context, keep []string) error {
	_, err := w.call("").run(ctx, append([]string{"clean", "-ffdqx"}, excluding(keep)...)...)
	if len(keep) == 0 && err == nil {
		err = errors.Join(w.setList(disownedList, nil), w.setList(marksList, nil))
	}
	for _, m := range w.submodules() {
		err = errors.Join(err, w.inside(m).RemoveIgnored(ctx, keep))
	}
	return err
}

// Untracked returns the files that git does not track, ignored or not and in submodules too, unless they were
// copied in or a pattern in skip matches them.
func (w Worktree) Untracked(ctx context.Context, skip []string) ([]string, error) {
	paths, err := w.others(ctx, excluding(skip)...)
	for _, m := range w.submodules() {
		inner, errInner := w.inside(m).Untracked(ctx, skip)
		for _, path := range inner {
			paths = append(paths, m.Path+"/"+path)
		}
		err = errors.Join(err, errInner)
	}
	return paths, err
}

// Strays returns the outermost files and folders that git does not track.
func (w Worktree) Strays(ctx context.Context) ([]string, error) {
	return w.others(ctx, "--directory", "--no-empty-directory")
}

func (w Worktree) others(ctx context.Context, options ...string) ([]string, error) {
	paths, err := w.call("").raw(ctx, append([]string{"ls-files", "-z", "--others"}, options...)...)
	return without(fields(paths), w.list(copiedList)), err
}

// without takes a sorted list out of paths.
func without(paths, sorted []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		_, found := slices.BinarySearch(sorted, path)
		return found
	})
}

func excluding(patterns []string) []string {
	options := make([]string, len(patterns))
	for i, pattern := range patterns {
		options[i] = "--exclude=" + pattern
	}
	return options
}
