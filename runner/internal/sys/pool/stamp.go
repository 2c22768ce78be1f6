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

// A stamp says what set-up was run for. It is saved with the worktree as JSON, so its fields must keep their names.
type stamp struct {
	Commands []string
	Machine  string   // It is a hash of set-up's programs, and of the files that were copied in.
	Commit   string   // It is empty unless set-up has succeeded.
	Made     []string // These are the dependencies that set-up made.
	Sources  []string // These folders of the project were copied into the dependencies.
	Builds   bool     // Set-up builds files, even if it last found them up to date.
	Start    string   // If set-up left a server running, this identifies the process of loop that the server ends with.
	Fleeting bool     // Set-up did something that the next checkout undoes.

	// Installs is how many of the commands, from the first, only install. The others may have read any file.
	Installs  int
	Install   toolchain.Install // The installing commands depend on this.
	Generated []string          // The other commands added these paths to the dependencies, if there are both kinds.
}

func (st stamp) generates() bool { return st.Installs < len(st.Commands) }

// unfinished returns what is to be saved while some of set-up is under way.
func (st stamp) unfinished(due setupScope) stamp {
	if due == setupFromScratch {
		return stamp{}
	}
	st.Commit = ""
	return st
}

const stampName = "setup"

var processID = rand.Text()

// wantedStamp returns the stamp that a commit calls for, as far as that is known beforehand.
func (p *Pool) wantedStamp(ctx context.Context, commit string) (stamp, error) {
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

// setupScope is how much of set-up is to be done.
type setupScope int

const (
	setupNone        setupScope = iota
	setupGenerate               // Remove what the commands after the install added, and run those.
	setupRerun                  // Run all commands over the dependencies that are there.
	setupReinstall              // Remove the dependencies first, since the commands would not notice that they are stale.
	setupFromScratch            // Remove the build folders too.
)

func (p *Pool) due(w git.Worktree, want stamp) setupScope {
	var had stamp
	w.LoadState(stampName, &had)
	switch {
	case !slices.Equal(had.Commands, want.Commands) || had.Machine != want.Machine:
		return setupFromScratch
	case len(want.Commands) == 0:
		return setupNone
	case had.Commit == "":
		return setupReinstall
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
		return setupReinstall
	}
	return p.dueAfter(had, changes)
}

// dueAfter returns what some changes make due, of a set-up whose commands are the same and whose dependencies are there.
func (p *Pool) dueAfter(had stamp, changes []git.Change) setupScope {
	installChanged := slices.ContainsFunc(changes, func(c git.Change) bool {
		return toolchain.AffectsInstall(c.Path) || c.To.IsSubmodule() || matchesAny(had.Install.Inputs, c.Path)
	})
	sourcesChanged := had.generates() && len(changes) > 0
	if len(p.inputs) > 0 { // The settings say which sources count.
		sourcesChanged = slices.ContainsFunc(changes, func(c git.Change) bool { return matchesAny(p.inputs, c.Path) })
	}
	serverEnded := had.Start != "" && had.Start != processID
	inTwoParts := had.Installs > 0 && had.generates()
	outputIsStale := sourcesChanged || serverEnded || had.Fleeting
	switch {
	case installChanged && (had.generates() || had.Install.Inexact):
		return setupReinstall
	case inTwoParts && outputIsStale:
		return setupGenerate
	case sourcesChanged:
		return setupReinstall
	case installChanged, serverEnded, had.Fleeting:
		return setupRerun
	}
	return setupNone
}

func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}
