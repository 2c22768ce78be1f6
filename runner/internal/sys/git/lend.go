package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Loan describes the repository that a worktree's holder finds in its .git. That borrows the user's objects and has
// copies of the user's refs, so nothing that git does there reaches the user's repository, or another worktree's.
type Loan struct {
	// Agent withholds the user's remotes, credentials and signing. Its processes need [AgentEnv] too.
	Agent bool
	// Continued says that the holder is the last one, whose commits, branches and stash then stay.
	Continued bool

	hooksPath string // "" is the usual folder
	freshRefs bool
}

// globalConfig is the file in an agent's .git that stands for the user's global and system settings.
const globalConfig = "global-config"

// AgentEnv returns the variables for an agent in the worktree at dir. They give it global settings of its
// own, take the user's SSH agent and password prompts away, and keep its git from finding a repository further up.
func AgentEnv(dir string) []string {
	ceilings := append(filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES")), filepath.Dir(dir))
	return []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(dir, ".git", globalConfig), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=",
		"GIT_CEILING_DIRECTORIES=" + strings.Join(ceilings, string(os.PathListSeparator)),
		"SSH_AUTH_SOCK=", "SSH_AGENT_PID=", "SSH_ASKPASS=", "GIT_ASKPASS=", "GIT_TERMINAL_PROMPT=0",
	}
}

// Lend gives the worktree, and each of its submodules, a repository that is detached at the commit of its last checkout.
// The files are written directly, since "git init" and "git update-ref" would add to the time of every judgement.
func (w Worktree) Lend(ctx context.Context, loan Loan) error {
	gitDir := filepath.Join(w.Dir, ".git")
	continued := loan.Continued && isFolder(gitDir) && readText(alternatesFile(gitDir)) == strings.TrimSpace(alternates(w.lender()))
	var err error
	if continued {
		err = keepOnlyHistory(gitDir)
	} else {
		err = w.startHistory(ctx, gitDir, loan.Agent || loan.freshRefs)
	}
	if err != nil {
		return err
	}
	if err := w.configure(ctx, gitDir, loan); err != nil {
		return err
	}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if err := copyFile(filepath.Join(w.lender(), name), filepath.Join(gitDir, name)); err != nil {
			return err
		}
	}
	for _, name := range []string{"hooks", "info"} {
		if err := os.MkdirAll(filepath.Join(gitDir, name), 0o777); err != nil {
			return err
		}
	}
	if err := w.lendIndex(gitDir); err != nil {
		return err
	}
	if err := writeText(filepath.Join(gitDir, "HEAD"), w.base()+"\n"); err != nil {
		return err
	}
	return w.LendSubmodules(ctx, loan)
}

// LendSubmodules is the part of [Worktree.Lend] that a linked worktree needs.
func (w Worktree) LendSubmodules(ctx context.Context, loan Loan) error {
	loan.hooksPath = ""
	for _, m := range w.submodules() {
		inner := w.inside(m)
		var err error
		if m.Unavailable || inner.base() != m.Commit { // the second could not be checked out
			err = RemoveAll(filepath.Join(inner.Dir, ".git"))
		} else {
			err = inner.Lend(ctx, loan)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lender returns the git folder whose objects and refs the holder gets.
func (w Worktree) lender() string {
	if w.isSubmodule() {
		return w.gitDir
	}
	return w.repo.Common
}

// startHistory replaces a git folder by one that has only the user's objects and refs.
func (w Worktree) startHistory(ctx context.Context, gitDir string, fresh bool) error {
	refs, err := w.refsToLend(ctx, fresh)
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
		} else if err := writeText(filepath.Join(gitDir, ref[1]), "ref: "+ref[2]+"\n"); err != nil { // a symbolic ref cannot be packed
			return err
		}
	}
	if err := writeText(filepath.Join(gitDir, "packed-refs"), packed.String()); err != nil {
		return err
	}
	return writeText(alternatesFile(gitDir), alternates(w.lender()))
}

// refsToLend returns lines of an object, a name and, for a symbolic ref, its target. Unless they are to be fresh, the last list will do.
func (w Worktree) refsToLend(ctx context.Context, fresh bool) (string, error) {
	list := []string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes", "refs/tags"}
	if w.isSubmodule() {
		source := w.gitDir
		if stores := w.stores(); len(stores) > 0 {
			source = stores[0]
		}
		return call{dir: w.Dir, env: []string{"GIT_DIR=" + source, "GIT_WORK_TREE=" + w.Dir}}.run(ctx, list...)
	}
	if last := w.repo.listedRefs.Load(); last != nil && !fresh {
		return *last, nil
	}
	refs, err := w.repo.git(ctx, list...)
	if err != nil {
		return "", err
	}
	w.repo.listedRefs.Store(&refs)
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

// configure writes the holder's settings. The user's identity is always among the local
// ones, because it may come from an include that holds only in the user's own folder.
func (w Worktree) configure(ctx context.Context, gitDir string, loan Loan) error {
	users, err := w.repo.settings(ctx)
	if err != nil {
		return err
	}
	var local []setting
	if loan.Agent {
		allowed := filter(users, setting.suitsAgent)
		local = filter(allowed, setting.isLocal)
		global := slices.DeleteFunc(allowed, setting.isLocal)
		if err := writeText(filepath.Join(gitDir, globalConfig), configText(global)); err != nil {
			return err
		}
	} else {
		local = w.trustedSettings(users, loan.hooksPath)
	}
	local = slices.Concat(local, filter(users, setting.isIdentity), lentSettings)
	return writeText(filepath.Join(gitDir, "config"), configText(local))
}

// trustedSettings are for set-up, tests and the hook, which have all of the user's but the hooks.
func (w Worktree) trustedSettings(users []setting, hooksPath string) []setting {
	settings := []setting{
		{key: "lfs.storage", value: filepath.Join(w.lender(), "lfs")},
		{key: "include.path", value: filepath.Join(w.lender(), "config")},
	}
	// The user's path may lead to the user's hooks. None is set without need, because some installers then refuse to work.
	if hooksPath == "" && slices.ContainsFunc(users, func(s setting) bool { return s.key == "core.hookspath" }) {
		hooksPath = usualFolder
	}
	if hooksPath != "" {
		settings = append(settings, setting{key: "core.hookspath", value: hooksPath})
	}
	return settings
}

// lendIndex gives the holder a copy of loop's index, with the same time. That shows later whether the copy is untouched.
func (w Worktree) lendIndex(gitDir string) error {
	index := filepath.Join(gitDir, "index")
	if err := copyFile(w.index(), index); err != nil {
		return err
	}
	info, err := os.Stat(w.index())
	if err != nil {
		return err
	}
	return os.Chtimes(index, info.ModTime(), info.ModTime())
}

// SettingsFile returns the user's own configuration file if dir is a worktree that was lent a repository, and else "".
// It has the remotes and the signing that an agent's repository lacks.
func SettingsFile(dir string) string {
	var from origin
	if !(Worktree{state: dir + StateSuffix}).Recall(originName, &from) || !isFolder(filepath.Join(dir, ".git")) {
		return ""
	}
	return filepath.Join(from.Common, "config")
}
