package git

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A Worktree is a folder into which loop checks commits out.
//
// loop's own calls treat it as another work tree of the user's repository, with an index that is kept beside the folder.
// They never go through its .git, which belongs to its holder: see [Worktree.Lend].
type Worktree struct {
	Dir string

	repo    *Repo
	state   string // This folder has loop's index, and all that is saved with the worktree.
	gitDir  string // loop's calls use the user's git folder or, for a submodule, one in state.
	objects *objectDB
}

// StateSuffix ends the name of the folder beside a worktree in which loop keeps what it knows of that.
const StateSuffix = ".loop"

// The package saves its own state under these names.
const (
	baseName   = "base"
	originName = "origin"
)

// Reusable reports whether this version made the worktree. One that an earlier version made shares the user's refs and settings.
func (w Worktree) Reusable() bool { return w.state == w.Dir+StateSuffix }

func (w Worktree) index() string { return filepath.Join(w.state, "index") }

func (w Worktree) unlock() error { return removeIfThere(w.index() + ".lock") }

func (w Worktree) isSubmodule() bool { return w.gitDir != w.repo.gitDir }

// fullIndexSettings keeps the user's settings from leaving files out of loop's index, or parts of that in other files.
// They also keep it in the form of a [plainIndex].
var fullIndexSettings = []string{
	"core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false", "core.ignoreStat=false", "submodule.recurse=false",
	"index.version=2", "index.skipHash=false",
}

func (w Worktree) call(stdin string) call {
	env := []string{"GIT_DIR=" + w.gitDir, "GIT_WORK_TREE=" + w.Dir, "GIT_INDEX_FILE=" + w.index()}
	return call{dir: w.Dir, stdin: stdin, env: env, settings: fullIndexSettings}
}

// SaveState keeps a value with the worktree, for a later process too. It is gone with the worktree.
func (w Worktree) SaveState(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	path := filepath.Join(w.state, "loop-"+name+".json")
	if had, _ := os.ReadFile(path); bytes.Equal(had, text) { // Some file systems flush a file that replaces another.
		return nil
	}
	return replaceFile(path, text)
}

// LoadState reads what [Worktree.SaveState] has saved into value, and reports whether there was any.
func (w Worktree) LoadState(name string, value any) bool {
	text, err := os.ReadFile(filepath.Join(w.state, "loop-"+name+".json"))
	return err == nil && json.Unmarshal(text, value) == nil
}

// base returns the commit of the last checkout, or "" if there has been none.
func (w Worktree) base() (commit string) {
	w.LoadState(baseName, &commit)
	return commit
}

// Checkout makes the worktree's files those of commit. Ignored files stay, as do those that a pattern in keep matches.
func (w Worktree) Checkout(ctx context.Context, commit string, keep []string) error {
	if err := w.switchTo(ctx, commit); err != nil {
		return err
	}
	if names, ok := strays(w); ok && patterns(keep).matchAll(names) {
		return nil
	}
	return w.clean(ctx, keep)
}

// Renew is [Worktree.Checkout], and then [Worktree.RemoveIgnored] with keepIgnored.
func (w Worktree) Renew(ctx context.Context, commit string, keep, keepIgnored []string) error {
	if err := w.switchTo(ctx, commit); err != nil {
		return err
	}
	if len(w.submodules()) == 0 && len(keepIgnored) > 0 {
		kept, ok := removeStrays(w, keepIgnored)
		switch {
		case ok && patterns(keep).matchAll(kept):
			return nil
		case ok: // Only git knows which of them it ignores.
			return w.clean(ctx, keep)
		}
		// Each of the two steps below searches every folder, so it pays to look whether there is anything to remove.
		always := slices.DeleteFunc(slices.Clone(keep), func(pattern string) bool { return !slices.Contains(keepIgnored, pattern) })
		others, err := w.call("").raw(ctx, append([]string{"ls-files", "--others", "--directory"}, excluding(always)...)...)
		if err != nil || others == "" {
			return err
		}
	}
	if err := w.clean(ctx, keep); err != nil {
		return err
	}
	return w.RemoveIgnored(ctx, keepIgnored)
}

func (w Worktree) switchTo(ctx context.Context, commit string) error {
	if !rewriteTo(ctx, w, commit) {
		if _, err := w.call("").run(ctx, "read-tree", "--reset", "-u", commit); err != nil {
			return err
		}
	}
	if err := removeNestedGit(w, commit); err != nil {
		return err
	}
	if err := w.setList(addedLinksList, nil); err != nil {
		return err
	}
	return w.SaveState(baseName, commit)
}

// removeNestedGit removes each .git from the folders of a commit. git neither lists nor cleans one in a folder that it tracks.
func removeNestedGit(w Worktree, commit string) error {
	folders, err := w.objects.entries(commit, filemode.Dir)
	if err != nil {
		return err
	}
	for folder := range folders {
		nested := filepath.Join(w.Dir, folder, ".git")
		if _, err := os.Lstat(nested); err != nil || !hasOnlyFolders(w.Dir, folder) {
			continue
		}
		if err := RemoveAll(nested); err != nil {
			return err
		}
	}
	return nil
}

func (w Worktree) clean(ctx context.Context, keep []string) error {
	_, err := w.call("").run(ctx, append([]string{"clean", "-ffdq"}, excluding(keep)...)...)
	return err
}

// Edited reports whether the next checkout would undo a change to a tracked file, in submodules too.
func (w Worktree) Edited(ctx context.Context) (bool, error) {
	_, errRefresh := w.call("").run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
	paths, err := w.call("").raw(ctx, "diff-index", "--name-only", "--ignore-submodules=dirty", w.base(), "--")
	edited := paths != ""
	err = errors.Join(errRefresh, err)
	for _, m := range w.submodules() {
		inner, errInner := w.inside(m).Edited(ctx)
		edited = edited || inner
		err = errors.Join(err, errInner)
	}
	return edited, err
}

// RemoveIgnored removes the ignored files, in submodules too, unless a pattern in keep matches them.
// Without any pattern, nothing is left to be excluded.
func (w Worktree) RemoveIgnored(ctx context.Context, keep []string) error {
	_, err := w.call("").run(ctx, append([]string{"clean", "-ffdqx"}, excluding(keep)...)...)
	if len(keep) == 0 && err == nil {
		err = errors.Join(w.setList(excludedList, nil), w.setList(marksList, nil))
	}
	for _, m := range w.submodules() {
		err = errors.Join(err, w.inside(m).RemoveIgnored(ctx, keep))
	}
	return err
}

// Untracked returns the files that git does not track, ignored or not and in submodules too, unless they were
// copied in or a pattern in skip matches them.
func (w Worktree) Untracked(ctx context.Context, skip []string) ([]string, error) {
	paths, err := w.listUntracked(ctx, excluding(skip)...)
	for _, m := range w.submodules() {
		inner, errInner := w.inside(m).Untracked(ctx, skip)
		for _, path := range inner {
			paths = append(paths, m.Path+"/"+path)
		}
		err = errors.Join(err, errInner)
	}
	return paths, err
}

// OutermostUntracked returns the outermost files and folders that git does not track.
func (w Worktree) OutermostUntracked(ctx context.Context) ([]string, error) {
	return w.listUntracked(ctx, "--directory", "--no-empty-directory")
}

func (w Worktree) listUntracked(ctx context.Context, options ...string) ([]string, error) {
	paths, err := w.call("").raw(ctx, append([]string{"ls-files", "-z", "--others"}, options...)...)
	return without(splitNul(paths), w.list(copiedList)), err
}

// without takes a sorted list out of paths.
func without(paths, sorted []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		_, found := slices.BinarySearch(sorted, path)
		return found
	})
}

func excluding(patterns []string) []string {
	options := make([]string, len(patterns))
	for i, pattern := range patterns {
		options[i] = "--exclude=" + pattern
	}
	return options
}
