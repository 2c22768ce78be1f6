package pool

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A stamp is what set-up was run for. It is kept with the worktree, so that it holds across restarts.
type stamp struct {
	Commands []string
	Machine  string   // a hash of what else it went by: its programs, and the files that were copied in
	Commit   string   // "" if it has not ended well
	Made     []string // the dependencies
	Sources  []string // the folders of the project that were copied into those
	Builds   bool     // it has built files, and still counts as doing so when it finds them up to date
	Start    string   // of loop, if it left a server running, which ends with that
	Fleeting bool     // it did something that the next checkout undoes

	// Installs is how many of the commands, from the first, only install. The others may have read any file.
	Installs  int
	Install   toolchain.Install // what the former went by
	Generated []string          // what the latter added to the dependencies, if there are both
}

func (st stamp) generates() bool { return st.Installs < len(st.Commands) }

// unfinished returns what is to be remembered while some of set-up is under way.
func (st stamp) unfinished(due work) stamp {
	if due == everything {
		return stamp{}
	}
	st.Commit = ""
	return st
}

const stampName = "setup"

var thisStart = rand.Text()

// recipeFor returns the stamp that a commit calls for, as far as that is known beforehand.
func (p *Pool) recipeFor(ctx context.Context, commit string) (stamp, error) {
	commands, err := p.SetupCommands(commit)
	want := stamp{Commit: commit, Commands: commands}
	if len(commands) == 0 || err != nil {
		return want, err
	}
	copies, err := p.listCopies(ctx)
	var files []string
	for _, name := range copies {
		files = append(files, filepath.Join(p.Repo.Root, name))
	}
	programs, _ := shell.Programs(strings.Join(want.Commands, "\n"))
	for _, program := range append(programs, toolchain.Runtimes()...) {
		file, _ := exec.LookPath(program)
		files = append(files, file)
	}
	want.Machine = fingerprint(files)
	return want, err
}

// fingerprint returns a hash that changes when one of the files is written.
func fingerprint(files []string) string {
	sum := sha256.New()
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(sum, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// work is how much of set-up is to be done.
type work int

const (
	nothing    work = iota
	generate        // the commands that follow the install, without what they added to the dependencies
	again           // all commands, over the dependencies that are there
	reinstall       // without the dependencies, since the commands would not notice that they are stale
	everything      // without the build folders too
)

func (p *Pool) due(w git.Worktree, want stamp) work {
	var had stamp
	w.Recall(stampName, &had)
	switch {
	case !slices.Equal(had.Commands, want.Commands) || had.Machine != want.Machine:
		return everything
	case len(want.Commands) == 0:
		return nothing
	case had.Commit == "":
		return reinstall
	}
	changes, err := p.Repo.Changes(had.Commit, want.Commit)
	isCopied := func(c git.Change) bool {
		return slices.ContainsFunc(had.Sources, func(folder string) bool { return folder == "." || strings.HasPrefix(c.Path+"/", folder+"/") })
	}
	isGone := func(name string) bool {
		_, err := os.Lstat(filepath.Join(w.Dir, name))
		return err != nil && (!had.Fleeting || toolchain.IsDependencyFolder(filepath.Base(name)))
	}
	if err != nil || slices.ContainsFunc(changes, isCopied) || slices.ContainsFunc(had.Made, isGone) {
		return reinstall
	}
	return p.dueAfter(had, changes)
}

// dueAfter is for a set-up whose commands are the same, and whose dependencies are there.
func (p *Pool) dueAfter(had stamp, changes []git.Change) work {
	installChanged := slices.ContainsFunc(changes, func(c git.Change) bool {
		return toolchain.AffectsInstall(c.Path) || c.To.IsSubmodule() || matchesAny(had.Install.Inputs, c.Path)
	})
	sourcesChanged := had.generates() && len(changes) > 0
	if len(p.inputs) > 0 { // The settings say which sources count.
		sourcesChanged = slices.ContainsFunc(changes, func(c git.Change) bool { return matchesAny(p.inputs, c.Path) })
	}
	serverEnded := had.Start != "" && had.Start != thisStart
	inTwoParts := had.Installs > 0 && had.generates()
	switch {
	case installChanged && (had.generates() || had.Install.Inexact):
		return reinstall
	case inTwoParts && (sourcesChanged || serverEnded || had.Fleeting):
		return generate
	case sourcesChanged:
		return reinstall
	case installChanged, serverEnded, had.Fleeting:
		return again
	}
	return nothing
}

func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}
