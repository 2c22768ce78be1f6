package git

import (
	"context"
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

	hooksPath string // An empty path means the usual folder.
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
	continued := loan.Continued && isFolder(gitDir) && readText(alternatesFile(gitDir)) == strings.TrimSpace(alternates(lenderOf(w).sourceDir()))
	var err error
	if continued {
		err = keepOnlyHistory(gitDir)
	} else {
		err = lenderOf(w).startHistory(ctx, gitDir, loan.Agent || loan.freshRefs)
	}
	if err != nil {
		return err
	}
	if err := lenderOf(w).writeConfig(ctx, gitDir, loan); err != nil {
		return err
	}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if err := copyFile(filepath.Join(lenderOf(w).sourceDir(), name), filepath.Join(gitDir, name)); err != nil {
			return err
		}
	}
	for _, name := range []string{"hooks", "info"} {
		if err := os.MkdirAll(filepath.Join(gitDir, name), 0o777); err != nil {
			return err
		}
	}
	if err := lenderOf(w).copyIndex(gitDir); err != nil {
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
		if m.Unavailable || inner.base() != m.Commit { // A different base means that it could not be checked out.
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

// SettingsFile returns the user's own configuration file if dir is a worktree that was lent a repository, and else "".
// It has the remotes and the signing that an agent's repository lacks.
func SettingsFile(dir string) string {
	var from origin
	if !(Worktree{state: dir + StateSuffix}).LoadState(originName, &from) || !isFolder(filepath.Join(dir, ".git")) {
		return ""
	}
	return filepath.Join(from.Common, "config")
}

// InitForAgent makes dir a repository of its own, without commits, in which git lists
// the files that are there. It has the global settings to which [AgentEnv] points.
func (r *Repo) InitForAgent(ctx context.Context, dir string) error {
	if _, err := (call{dir: dir}).run(ctx, "init", "--quiet", "--template="); err != nil {
		return err
	}
	if _, err := (call{dir: dir}).run(ctx, "add", "--intent-to-add", "--force", "--all"); err != nil {
		return err
	}
	users, err := r.settings(ctx)
	if err != nil {
		return err
	}
	global := slices.DeleteFunc(filter(users, setting.isSafeForAgent), setting.isLocal)
	return writeText(filepath.Join(dir, ".git", globalConfig), configText(global))
}
