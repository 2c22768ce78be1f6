// Package store names and keeps what a run has outside git's objects: its folders in the repository and in the cache,
// each task's private files and hidden tests, and the logs. The journal is in the package below it.
//
// Every path that depends on a task's id is made here. The package must not know what the files mean to a run.
package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
)

// These are the names of a run's two pools of worktrees.
const (
	Agents = "agent"
	Judges = "judge"
)

const (
	takenSuffix = ".taken"
	specEscape  = "@" // No spec's name has this character.
)

// SpecFolder returns the folder of a spec's worktrees and [TaskFiles], within one that [Cache] gives.
func SpecFolder(cache string, spec history.Spec) string {
	folder := filepath.Join(cache, string(spec))
	if IsTakenFolder(strings.ToLower(folder)) { // It must not be the taken folder of another spec.
		return folder + specEscape
	}
	return folder
}

// TakenFolder returns the folder of the worktrees that people have taken, which is beside their spec's folder.
func TakenFolder(specFolder string) string { return specFolder + takenSuffix }

// IsTakenFolder reports whether [TakenFolder] gives such a path.
func IsTakenFolder(folder string) bool { return strings.HasSuffix(folder, takenSuffix) }

// SpecOfFolder returns the spec that a folder in the cache belongs to, given the folder's base name.
func SpecOfFolder(name string) history.Spec {
	return history.Spec(strings.TrimSuffix(strings.TrimSuffix(name, takenSuffix), specEscape))
}

// Runs returns the folder that has a folder for each spec, with its journal and its logs.
func Runs(repo *git.Repo) string { return filepath.Join(repo.Common, "loop", "runs") }

// Tokens returns the file of the tokens that give access to the repository's runs over the network.
func Tokens(repo *git.Repo) string { return filepath.Join(repo.Common, "loop", "tokens.json") }

// Trace is the file beside a journal that has the checkout, or the task document, of its last run.
const Trace = "spec"

// IsAdHoc reports whether a task document is that of "loop do", which is in its run's folder.
func IsAdHoc(document string) bool {
	runs := filepath.Dir(filepath.Dir(document))
	_, err := os.Stat(filepath.Join(filepath.Dir(document), Trace))
	return err == nil && filepath.Base(runs) == "runs" && filepath.Base(filepath.Dir(runs)) == "loop"
}

// Checkout returns a folder of the checkout that a task document belongs to.
func Checkout(document string) string {
	if !IsAdHoc(document) {
		return filepath.Dir(document)
	}
	root, _ := os.ReadFile(filepath.Join(filepath.Dir(document), Trace))
	if _, err := os.Stat(string(root)); err != nil { // The repository has moved. The document is in its .git/loop/runs/NAME.
		return filepath.Join(filepath.Dir(document), "..", "..", "..", "..")
	}
	return string(root)
}

// Logs returns the folder of a run's logs.
func Logs(run string) string { return filepath.Join(run, "logs") }

// Cache returns this checkout's part of the cache, which has a folder for each spec.
func Cache(cache string, repo *git.Repo) string {
	return filepath.Join(cache, filepath.Base(repo.Root)+cacheSuffix(repo.Common))
}

// Caches returns the existing folders that [Cache] gives for any checkout of the repository, also from before it was moved.
func Caches(cache string, repo *git.Repo) []string {
	return append(cachesOf(cache, repo.Common), FormerCaches(cache, repo)...)
}

func cachesOf(cache, gitFolder string) (folders []string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), cacheSuffix(gitFolder)) {
			folders = append(folders, filepath.Join(cache, entry.Name()))
		}
	}
	return folders
}

func cacheSuffix(gitFolder string) string {
	sum := sha256.Sum256([]byte(gitFolder))
	return fmt.Sprintf("-%x", sum[:4])
}

// Within returns a path relative to root if it is inside root, and otherwise unchanged.
func Within(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}
