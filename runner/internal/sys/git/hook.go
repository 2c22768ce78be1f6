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
	hookName           = "pre-commit"
	defaultHooksFolder = ".git/hooks"
)

// PreCommit returns the repository's pre-commit hook.
func (c Checkout) PreCommit(ctx context.Context) (Hook, error) {
	configured, err := c.hooksPath(ctx)
	if err != nil {
		return Hook{}, err
	}
	folder := filepath.Join(c.repo.Common, "hooks")
	if configured != "" {
		folder = absolute(c.repo.Root, configured)
	}
	file := filepath.Join(folder, hookName)
	if filepath.Base(folder) == "_" { // This folder has husky's stubs, which set-up makes if they are missing.
		if script := filepath.Join(filepath.Dir(folder), hookName); exists(script) {
			return Hook{c.portablePath(file), c.portablePath(script)}, nil
		}
		return Hook{}, nil
	}
	if !runnable(file) {
		return Hook{}, nil
	}
	return Hook{c.portablePath(file), c.portablePath(resolved(file))}, nil
}

func runnable(file string) bool {
	info, err := os.Stat(file)
	if err != nil {
		return false
	}
	return info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

// portablePath returns the path of a hook in the form that [Hook.Path] has.
func (c Checkout) portablePath(file string) string {
	r := c.repo
	if rel, err := filepath.Rel(filepath.Join(r.Common, "hooks"), file); err == nil && filepath.IsLocal(rel) {
		return defaultHooksFolder + "/" + filepath.ToSlash(rel)
	}
	inGitFolder := strings.HasPrefix(file, r.Common+string(filepath.Separator))
	if rel, err := filepath.Rel(r.Root, file); err == nil && filepath.IsLocal(rel) && !inGitFolder {
		file = rel
	}
	return filepath.ToSlash(file)
}

// HookText returns the hook's script as the user has it.
func (c Checkout) HookText(h Hook) string {
	file := absolute(c.repo.Root, h.Script)
	if name, usual := strings.CutPrefix(h.Script, defaultHooksFolder); usual {
		file = filepath.Join(c.repo.Common, "hooks", name)
	}
	text, _ := os.ReadFile(file)
	return string(text)
}

// ErrHookMissing says that a worktree lacks the hook that the user's checkout has.
var ErrHookMissing = errors.New("a fresh worktree does not have it")

// StageForHook lends a worktree a repository in which what its commit changes on parent is staged, as if on a branch.
func (w Worktree) StageForHook(ctx context.Context, h Hook, branch, parent string) error {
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
	if err := copyHooks(w, h, parent); err != nil {
		return err
	}
	if !runnable(absolute(w.Dir, h.Path)) {
		return ErrHookMissing
	}
	return nil
}

// copyHooks brings in the user's hooks that no commit has. One that finds its checkout from its own
// path then finds this one, and so does a link to a script of the project's.
func copyHooks(w Worktree, h Hook, parent string) error {
	folder := filepath.Dir(h.Path)
	from := absolute(w.repo.Root, folder)
	to := absolute(w.Dir, folder)
	if filepath.ToSlash(folder) == defaultHooksFolder {
		from = filepath.Join(w.repo.Common, "hooks")
	} else {
		tracked, err := w.repo.File(parent, filepath.ToSlash(folder))
		if err != nil || tracked != (File{}) {
			return err
		}
		if filepath.IsAbs(folder) || !exists(from) || !hasOnlyFolders(w.Dir, folder) {
			return nil
		}
	}
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		source := filepath.Join(from, name)
		target := filepath.Join(to, name)
		switch {
		case err != nil || strings.HasSuffix(name, ".sample"):
			return err
		case entry.IsDir():
			return os.MkdirAll(target, 0o777)
		case entry.Type() != fs.ModeSymlink:
			return copyFile(source, target)
		default:
			leadsTo := resolved(source)
			if here := absolute(w.Dir, w.repo.Checkout.portablePath(leadsTo)); exists(here) {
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
	paths, err := holderOf(w).call("").raw(ctx, "diff-index", "--cached", "--name-only", "-z", commit, "--")
	return splitNul(paths), err
}

// hooksPath returns the user's core.hooksPath, or "".
func (c Checkout) hooksPath(ctx context.Context) (string, error) {
	out, err := c.repo.git(ctx, "config", "-z", "--type=path", "--get-all", "core.hooksPath")
	if values := splitNul(out); len(values) > 1 { // The last value is loop's own, which turns hooks off.
		return values[len(values)-2], err
	}
	return "", err
}
