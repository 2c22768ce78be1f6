package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A lender writes the files of the repository that a worktree's holder finds in its .git.
type lender struct{ w Worktree }

func lenderOf(w Worktree) lender { return lender{w} }

// sourceDir returns the git folder whose objects and refs the holder gets.
func (l lender) sourceDir() string {
	if l.w.isSubmodule() {
		return l.w.gitDir
	}
	return l.w.repo.Common
}

// startHistory replaces a git folder by one that has only the user's objects and refs.
func (l lender) startHistory(ctx context.Context, gitDir string, fresh bool) error {
	refs, err := l.listRefs(ctx, fresh)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(gitDir); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(gitDir, "refs", "heads"), 0o777); err != nil {
		return err
	}
	var packed strings.Builder
	for line := range strings.Lines(refs) {
		ref := strings.Fields(line)
		if len(ref) == 2 {
			packed.WriteString(ref[0] + " " + ref[1] + "\n")
		} else if err := writeText(filepath.Join(gitDir, ref[1]), "ref: "+ref[2]+"\n"); err != nil { // A symbolic ref cannot be packed.
			return err
		}
	}
	if err := writeText(filepath.Join(gitDir, "packed-refs"), packed.String()); err != nil {
		return err
	}
	return writeText(alternatesFile(gitDir), alternates(l.sourceDir()))
}

// listRefs returns lines of an object, a name and, for a symbolic ref, its target. Unless they are to be fresh, the last list will do.
func (l lender) listRefs(ctx context.Context, fresh bool) (string, error) {
	list := []string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes", "refs/tags"}
	if l.w.isSubmodule() {
		source := l.w.gitDir
		if stores := submoduleRepoOf(l.w).stores(); len(stores) > 0 {
			source = stores[0]
		}
		return call{dir: l.w.Dir, env: []string{"GIT_DIR=" + source, "GIT_WORK_TREE=" + l.w.Dir}}.run(ctx, list...)
	}
	if last := l.w.repo.listedRefs.Load(); last != nil && !fresh {
		return *last, nil
	}
	refs, err := l.w.repo.git(ctx, list...)
	if err != nil {
		return "", err
	}
	l.w.repo.listedRefs.Store(&refs)
	return refs, nil
}

// keepOnlyHistory removes all from a git folder but its objects and its refs, with their logs.
func keepOnlyHistory(gitDir string) error {
	entries, err := os.ReadDir(gitDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		isHistory := slices.Contains([]string{"objects", "refs", "packed-refs", "logs"}, entry.Name())
		if isHistory && entry.Type()&os.ModeSymlink == 0 {
			continue
		}
		if err := os.RemoveAll(filepath.Join(gitDir, entry.Name())); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(filepath.Join(gitDir, "logs", "HEAD")), os.MkdirAll(filepath.Join(gitDir, "refs"), 0o777))
}

// lentSettings override the user's. The log of HEAD shows how a holder has moved it.
var lentSettings = []setting{
	{key: "core.repositoryformatversion", value: "0"},
	{key: "core.bare", value: "false"},
	{key: "core.logallrefupdates", value: "true"},
	{key: "core.sparsecheckout", value: "false"},
	{key: "core.splitindex", value: "false"},
	{key: "core.fsmonitor", value: "false"},
	{key: "gc.auto", value: "0"},
	{key: "maintenance.auto", value: "false"},
}

// writeConfig writes the holder's settings. The user's identity is always among the local
// ones, because it may come from an include that holds only in the user's own folder.
func (l lender) writeConfig(ctx context.Context, gitDir string, loan Loan) error {
	users, err := l.w.repo.settings(ctx)
	if err != nil {
		return err
	}
	var local []setting
	if loan.Agent {
		allowed := filter(users, setting.isSafeForAgent)
		local = filter(allowed, setting.isLocal)
		global := slices.DeleteFunc(allowed, setting.isLocal)
		if err := writeText(filepath.Join(gitDir, globalConfig), configText(global)); err != nil {
			return err
		}
	} else {
		local = l.trustedSettings(users, loan.hooksPath)
	}
	local = slices.Concat(local, filter(users, setting.isIdentity), lentSettings)
	return writeText(filepath.Join(gitDir, "config"), configText(local))
}

// trustedSettings are for set-up, tests and the hook, which have all of the user's but the hooks.
func (l lender) trustedSettings(users []setting, hooksPath string) []setting {
	settings := []setting{
		{key: "lfs.storage", value: filepath.Join(l.sourceDir(), "lfs")},
		{key: "include.path", value: filepath.Join(l.sourceDir(), "config")},
	}
	// The user's path may lead to the user's hooks. None is set without need, because some installers then refuse to work.
	if hooksPath == "" && slices.ContainsFunc(users, func(s setting) bool { return s.key == "core.hookspath" }) {
		hooksPath = defaultHooksFolder
	}
	if hooksPath != "" {
		settings = append(settings, setting{key: "core.hookspath", value: hooksPath})
	}
	return settings
}

// copyIndex gives the holder a copy of loop's index, with the same time. That shows later whether the copy is untouched.
func (l lender) copyIndex(gitDir string) error {
	index := filepath.Join(gitDir, "index")
	if err := copyFile(l.w.index(), index); err != nil {
		return err
	}
	info, err := os.Stat(l.w.index())
	if err != nil {
		return err
	}
	return os.Chtimes(index, info.ModTime(), info.ModTime())
}
