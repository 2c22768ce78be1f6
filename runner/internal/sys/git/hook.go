package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// A Hook is the pre-commit hook that git would run in the user's checkout. The zero Hook is none.
type Hook struct {
	// Path has slashes. It is from the root of any checkout, unless it is absolute.
	Path string
	// Script is the file that has its text, in the same form: where its link leads, or what husky's stub runs.
	Script string
}

const (
	hookName    = "pre-commit"
	usualFolder = ".git/hooks"
)

// PreCommit returns the repository's pre-commit hook.
func (c Checkout) PreCommit(ctx context.Context) (Hook, error) {
	configured, err := c.repo.hooksPath(ctx)
	if err != nil {
		return Hook{}, err
	}
	folder := filepath.Join(c.repo.Common, "hooks")
	if configured != "" {
		folder = absolute(c.repo.Root, configured)
	}
	file := filepath.Join(folder, hookName)
	if filepath.Base(folder) == "_" { // husky's stubs, which set-up makes if they are not there
		if script := filepath.Join(filepath.Dir(folder), hookName); exists(script) {
			return Hook{c.repo.fromAnyRoot(file), c.repo.fromAnyRoot(script)}, nil
		}
		return Hook{}, nil
	}
	if !runnable(file) {
		return Hook{}, nil
	}
	return Hook{c.repo.fromAnyRoot(file), c.repo.fromAnyRoot(resolved(file))}, nil
}

func runnable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

func (r *Repo) fromAnyRoot(file string) string {
	if rel, err := filepath.Rel(filepath.Join(r.Common, "hooks"), file); err == nil && filepath.IsLocal(rel) {
		return usualFolder + "/" + filepath.ToSlash(rel)
	}
	if rel, err := filepath.Rel(r.Root, file); err == nil && filepath.IsLocal(rel) && !strings.HasPrefix(file, r.Common+string(filepath.Separator)) {
		file = rel
	}
	return filepath.ToSlash(file)
}

// HookText returns the hook's script as the user has it.
func (c Checkout) HookText(h Hook) string {
	file := absolute(c.repo.Root, h.Script)
	if name, usual := strings.CutPrefix(h.Script, usualFolder); usual {
		file = filepath.Join(c.repo.Common, "hooks", name)
	}
	text, _ := os.ReadFile(file)
	return string(text)
}

// ErrHookMissing says that a worktree lacks the hook that the user's checkout has.
var ErrHookMissing = errors.New("a fresh worktree does not have it")

// StageForHook lends a worktree a repository in which what its commit changes on parent is staged, as if on a branch.
func (r *Repo) StageForHook(ctx context.Context, w Worktree, h Hook, branch, parent string) error {
	if err := w.Lend(ctx, Loan{hooksPath: filepath.Dir(h.Path), freshRefs: true}); err != nil {
		return err
	}
	gitDir := filepath.Join(w.Dir, ".git")
	ref := "refs/heads/" + branch
	if err := writeText(filepath.Join(gitDir, ref), parent+"\n"); err != nil {
		return err
	}
	if err := writeText(filepath.Join(gitDir, "HEAD"), "ref: "+ref+"\n"); err != nil {
		return err
	}
	if err := r.copyHooks(w, h, parent); err != nil {
		return err
	}
	if !runnable(absolute(w.Dir, h.Path)) {
		return ErrHookMissing
	}
	return nil
}

// copyHooks brings in the user's hooks that no commit has. One that finds its checkout from its own
// path then finds this one, and so does a link to a script of the project's.
func (r *Repo) copyHooks(w Worktree, h Hook, parent string) error {
	folder := filepath.Dir(h.Path)
	from := absolute(r.Root, folder)
	to := absolute(w.Dir, folder)
	if filepath.ToSlash(folder) == usualFolder {
		from = filepath.Join(r.Common, "hooks")
	} else if tracked, err := r.File(parent, filepath.ToSlash(folder)); err != nil || tracked != (File{}) || filepath.IsAbs(folder) || !exists(from) || !isPlainWay(w.Dir, folder) {
		return err
	}
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch source, target := filepath.Join(from, name), filepath.Join(to, name); {
		case err != nil || strings.HasSuffix(name, ".sample"):
			return err
		case entry.IsDir():
			return os.MkdirAll(target, 0o777)
		case entry.Type() != fs.ModeSymlink:
			return copyFile(source, target)
		default:
			leadsTo := resolved(source)
			if here := absolute(w.Dir, r.fromAnyRoot(leadsTo)); exists(here) {
				leadsTo = here
			}
			return errors.Join(os.RemoveAll(target), os.Symlink(leadsTo, target))
		}
	})
}

// Command returns the program and arguments that run the hook, in a worktree that is staged for it.
func (Hook) Command() []string { return []string{"git", "hook", "run", hookName} }

// Staged returns the paths at which the holder's index no longer has what commit has.
func (w Worktree) Staged(ctx context.Context, commit string) ([]string, error) {
	paths, err := w.holder().call("").raw(ctx, "diff-index", "--cached", "--name-only", "-z", commit, "--")
	return fields(paths), err
}
