package toolchain

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// A Worktree is a copy of a project whose builds and tests must see no other copy, and no other copy's results.
type Worktree struct {
	Dir string
	// State is a folder outside the worktree, for the files that [Worktree.WriteEnvFiles] writes.
	State string
	// Temp is the worktree's temporary folder.
	Temp string
	// Checkout is the user's own copy of the project.
	Checkout Checkout
	// Inherited has the user's variables that the worktree's processes may see.
	Inherited []string
}

// isolation is how a language's tools are kept to one worktree.
type isolation struct {
	// programs has the folders, from the worktree's root, that go first on PATH.
	programs string
	// env returns the variables to set. LookUp gives the value that one would have without them.
	env func(w Worktree, lookUp func(name string) string) []string
	// files returns the files that those variables need, by their paths.
	files func(w Worktree) map[string][]byte
	// forgetBuilds provides the language's part of [ForgetBuilds].
	forgetBuilds func(move) (touched bool, err error)
}

var programFolders = gather(func(l *language) string { return l.isolation.programs })

// Env returns the variables that keep toolchains to a worktree's own sources, dependencies and builds.
// They need the files of [Worktree.WriteEnvFiles].
func Env(w Worktree) []string {
	env := w.twinVariables()
	given := slices.Concat(w.Inherited, env)
	lookUp := func(name string) string { return valueIn(given, name) }
	folders, _ := w.searchPath()
	env = append(env, "PATH="+strings.Join(folders, listSeparator))
	for _, l := range languages {
		if l.isolation.env != nil {
			env = append(env, l.isolation.env(w, lookUp)...)
		}
	}
	return lastOfEach(env)
}

// valueIn returns the last value that a variable is given.
func valueIn(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

func lastOfEach(env []string) []string {
	var kept []string
	for i, variable := range env {
		name, _, _ := strings.Cut(variable, "=")
		if !slices.ContainsFunc(env[i+1:], func(later string) bool { return strings.HasPrefix(later, name+"=") }) {
			kept = append(kept, variable)
		}
	}
	return kept
}

// WriteEnvFiles writes the files that the variables of [Env] name.
func (w Worktree) WriteEnvFiles() error {
	files := map[string][]byte{}
	for _, l := range languages {
		if l.isolation.files != nil {
			maps.Copy(files, l.isolation.files(w))
		}
	}
	_, standIns := w.searchPath()
	for file, target := range standIns {
		files[file] = []byte("#!/bin/sh\nexec " + shell.Quote(target) + ` "$@"` + "\n")
	}
	if err := os.RemoveAll(filepath.Join(w.State, standInsFolder)); err != nil {
		return err
	}
	for file, content := range files {
		if err := writeIfChanged(file, content); err != nil {
			return err
		}
	}
	return nil
}

const standInsFolder = "path"

func (w Worktree) standInFolder(n int) string {
	return filepath.Join(w.State, standInsFolder, strconv.Itoa(n))
}

// writeIfChanged keeps forks out while the file is open: a child that inherits it for writing makes it "busy", so that it cannot be run.
func writeIfChanged(file string, content []byte) error {
	if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(file, content, 0o700)
}

// listFolders returns the folders that hold some paths, one a line.
func listFolders(paths []string) []byte {
	var folders []string
	for _, file := range paths {
		folders = append(folders, path.Dir(file))
	}
	slices.Sort(folders)
	return []byte(strings.Join(slices.Compact(folders), "\n"))
}

// ForgetBuilds is for a worktree that has moved to another commit. It sees to it that its build folders pass nothing
// off as built from that commit. Paths are those of the commit, in order, and changed are the files that the move changed.
// It reports whether it touched tracked files.
func ForgetBuilds(dir string, paths, changed []string) (bool, error) {
	if len(changed) == 0 {
		return false, nil
	}
	touched := false
	var errs []error
	for _, l := range languages {
		if l.isolation.forgetBuilds != nil {
			touchedOwn, err := l.isolation.forgetBuilds(move{dir: dir, paths: paths, changed: changed})
			touched = touched || touchedOwn
			errs = append(errs, err)
		}
	}
	return touched, errors.Join(errs...)
}

// A move is a worktree's change to another commit, as [ForgetBuilds] is told of it.
type move struct {
	dir            string
	paths, changed []string
}

// buildFolders returns the folders of some name beside manifests. It leaves out one that git tracks, or that is reached through a link.
func (m move) buildFolders(name string, manifests ...string) []string {
	var folders []string
	for _, file := range slices.Concat(m.paths, m.changed) {
		parent, base := path.Split(file)
		if !slices.Contains(manifests, base) {
			continue
		}
		folder := filepath.Join(m.dir, parent, name)
		_, isTracked := slices.BinarySearch(m.paths, parent+name)
		isLinked := exists(folder) && followLinks(folder) != filepath.Join(followLinks(m.dir), parent, name)
		if !isTracked && !isLinked {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
