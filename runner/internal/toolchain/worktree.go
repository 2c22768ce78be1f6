package toolchain

import (
	"bytes"
	_ "embed"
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
	Dir       string
	State     string   // a folder outside it, for the files that [Worktree.Equip] writes
	Temp      string   // its temporary folder
	Checkout  Checkout // the user's
	Inherited []string // the variables of the user's that its processes may see
}

// Env returns the variables that keep toolchains to a worktree's own sources, dependencies and builds. They need [Worktree.Equip].
func Env(w Worktree) []string {
	env := w.twinVariables()
	lookUp := func(name string) string { return valueIn(slices.Concat(w.Inherited, env), name) }
	folders, _ := w.searchPath()
	guard := filepath.Join(w.State, guardFolder)
	own := []string{
		"PATH=" + strings.Join(folders, listSeparator),
		"PYTHONPATH=" + strings.TrimSuffix(guard+listSeparator+lookUp("PYTHONPATH"), listSeparator),
		"LOOP_PYTHON_GUARD=" + guard,
	}
	all := slices.Concat(env, pythonEnv(w.Dir), own, w.buildEnv(lookUp))
	if lookUp("VIRTUAL_ENV") != "" && exists(filepath.Join(w.Dir, venv, "pyvenv.cfg")) {
		all = append(all, "VIRTUAL_ENV="+filepath.Join(w.Dir, venv))
	}
	return lastOfEach(all)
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

// pythonGuard keeps Python from importing the project from anywhere but the worktree. Python runs it at every start.
//
//go:embed python/sitecustomize.py
var pythonGuard []byte

const guardFolder = "python"

// Equip writes the files that the variables of [Env] name.
func (w Worktree) Equip() error {
	places := append([]string{strings.Join(outputFolders, " "), followLinks(w.Dir)}, w.Checkout.roots...)
	files := map[string][]byte{
		filepath.Join(w.State, guardFolder, "sitecustomize.py"): pythonGuard,
		filepath.Join(w.State, guardFolder, "loop-places"):      []byte(strings.Join(places, "\x00")),
		filepath.Join(w.State, guardFolder, "loop-folders"):     w.Checkout.folderList,
	}
	_, standIns := w.searchPath()
	for file, target := range standIns {
		files[file] = []byte("#!/bin/sh\nexec " + shell.Quote(target) + ` "$@"` + "\n")
	}
	if w.sharesCargoTarget() {
		files[filepath.Join(w.Dir, ownBuildFolder, ".gitignore")] = []byte("*\n")
	}
	if err := os.RemoveAll(filepath.Join(w.State, standInsFolder)); err != nil {
		return err
	}
	for file, content := range files {
		if err := writeIfOther(file, content); err != nil {
			return err
		}
	}
	return nil
}

const standInsFolder = "path"

func (w Worktree) standInFolder(n int) string {
	return filepath.Join(w.State, standInsFolder, strconv.Itoa(n))
}

// writeIfOther keeps forks out while the file is open: a child that inherits it for writing makes it "busy", so that it cannot be run.
func writeIfOther(file string, content []byte) error {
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
