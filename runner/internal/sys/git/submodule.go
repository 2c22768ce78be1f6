package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A submodule is a link to a commit of another repository, whether or not .gitmodules declares it. loop keeps a repository for
// it that borrows the user's objects. "git submodule update" would clone it anew for each worktree, and write to the user's configuration.
type submodule struct {
	Name, Path, Commit string
	TrackedOnly        bool // The submodule's setting "ignore" says that new files do not count as changes.
	Undeclared         bool
	Unavailable        bool // It is undeclared and the user lacks its commit, so its folder is empty, and Commit is the empty tree.
}

const submoduleList = "submodules"

// submodules returns the submodules that are still folders of the worktree. A link in place of one may lead to the user's files.
func (w Worktree) submodules() (all []submodule) {
	w.LoadState(submoduleList, &all)
	return slices.DeleteFunc(all, func(m submodule) bool { return !exists(w.Dir, m.Path) || !hasOnlyFolders(w.Dir, m.Path) })
}

func (w Worktree) inside(m submodule) Worktree {
	gitDir := filepath.Join(w.state, "modules", m.Name)
	return Worktree{Dir: filepath.Join(w.Dir, m.Path), repo: w.repo, state: gitDir, gitDir: gitDir, objects: &objectDB{folder: gitDir}}
}

// A SubmoduleError says that a commit names a submodule which cannot be had.
type SubmoduleError struct{ Path, Output string }

func (e *SubmoduleError) Error() string {
	return fmt.Sprintf("the submodule %s cannot be checked out: %s", e.Path, e.Output)
}

// submoduleError blames a failure on a submodule, unless it came from the end of ctx.
func submoduleError(ctx context.Context, path string, failure error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return &SubmoduleError{path, failure.Error()}
}

// CheckOutSubmodules puts the submodules of a worktree, and theirs, at the commits that its own names, as
// [Worktree.Checkout] does. Only a commit that the user does not have is fetched.
func (w Worktree) CheckOutSubmodules(ctx context.Context, keep []string) error {
	root := w.repo.Root
	from := source{checkout: root, stores: gitFolders(linkedTo(root), w.repo.Common), url: root}
	return submodulesOf(w).checkOut(ctx, from, keep)
}

// A submoduleSet is the submodules that are directly within one worktree.
type submoduleSet struct{ w Worktree }

func submodulesOf(w Worktree) submoduleSet { return submoduleSet{w} }

func (s submoduleSet) paths() (paths []string) {
	for _, m := range s.w.submodules() {
		paths = append(paths, m.Path)
	}
	return paths
}

func (s submoduleSet) checkOut(ctx context.Context, from source, keep []string) error {
	settings, err := s.settings(ctx, from)
	if err != nil {
		return err
	}
	wanted, err := s.wanted(from, settings)
	if err != nil {
		return err
	}
	if err := s.replace(ctx, wanted, keep); err != nil {
		return err
	}
	for _, m := range wanted {
		if err := submoduleRepoOf(s.w.inside(m)).checkOut(ctx, m.Commit, from.within(m, settings), keep); err != nil {
			return err
		}
	}
	return nil
}

// settings returns the settings of .gitmodules, overridden by the user's own.
func (s submoduleSet) settings(ctx context.Context, from source) (map[string]string, error) {
	if !exists(s.w.Dir, ".gitmodules") {
		return nil, nil
	}
	settings, err := s.readSettings(ctx, ".gitmodules")
	if err != nil {
		return nil, submoduleError(ctx, filepath.Join(from.path, ".gitmodules"), err)
	}
	for _, store := range slices.Backward(from.stores) {
		if !exists(store, "config") {
			continue
		}
		own, err := s.readSettings(ctx, filepath.Join(store, "config"))
		if err != nil {
			return nil, err
		}
		maps.Copy(settings, own)
	}
	return settings, nil
}

func (s submoduleSet) readSettings(ctx context.Context, file string) (map[string]string, error) {
	out, err := s.w.call("").raw(ctx, "config", "-z", "--list", "--file", file)
	settings := map[string]string{}
	for _, entry := range splitNul(out) {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = value
	}
	return settings, err
}

// submoduleNames returns the names of the declared submodules, by path.
func submoduleNames(settings map[string]string) map[string]string {
	names := map[string]string{}
	for key, path := range settings {
		rest, isSubmodule := strings.CutPrefix(key, "submodule.")
		name, isPath := strings.CutSuffix(rest, ".path")
		if isSubmodule && isPath && filepath.IsLocal(name) {
			names[path] = name
		}
	}
	return names
}

// wanted returns the submodules of the worktree's commit, less the ones that the settings leave out.
func (s submoduleSet) wanted(from source, settings map[string]string) (wanted []submodule, err error) {
	links, err := s.w.objects.entries(s.w.base(), filemode.Submodule)
	names := submoduleNames(settings)
	for _, path := range slices.Sorted(maps.Keys(links)) {
		m := submodule{Name: names[path], Path: path, Commit: links[path].Blob}
		if m.Name == "" {
			m.Name = path
			m.Undeclared = true
		}
		if m.Undeclared && !from.within(m, nil).has(m.Commit) {
			m.Commit = emptyTree.String()
			m.Unavailable = true
		}
		ignore := settings["submodule."+m.Name+".ignore"]
		m.TrackedOnly = ignore != "" && ignore != "none"
		if settings["submodule."+m.Name+".update"] != "none" {
			wanted = append(wanted, m)
		}
	}
	return wanted, err
}

// replace records which submodules there are now, and removes the files of any other.
func (s submoduleSet) replace(ctx context.Context, wanted []submodule, keep []string) (err error) {
	var before []submodule
	s.w.LoadState(submoduleList, &before)
	if slices.Equal(before, wanted) {
		return nil
	}
	removed := false
	for _, old := range s.w.submodules() {
		if !slices.ContainsFunc(wanted, func(m submodule) bool { return m.Path == old.Path && m.Name == old.Name }) {
			removed = true
			err = errors.Join(err, os.RemoveAll(s.w.inside(old).Dir))
		}
	}
	if removed && err == nil { // The commit may have files of its own there.
		err = s.w.Checkout(ctx, s.w.base(), keep)
	}
	return errors.Join(err, s.w.SaveState(submoduleList, wanted))
}

// relocate has the submodules borrow from where the user's repository is now.
func (s submoduleSet) relocate(from, to origin) error {
	const separator = string(filepath.Separator)
	for _, m := range s.w.submodules() {
		inner := s.w.inside(m)
		stores := submoduleRepoOf(inner).stores()
		for i, store := range stores {
			if rest, moved := strings.CutPrefix(store, from.Common+separator); moved {
				stores[i] = filepath.Join(to.Common, rest)
			} else if rest, moved := strings.CutPrefix(store, from.Root+separator); moved {
				stores[i] = filepath.Join(to.Root, rest)
			}
		}
		if err := submoduleRepoOf(inner).setStores(stores); err != nil {
			return err
		}
		if err := submodulesOf(inner).relocate(from, to); err != nil {
			return err
		}
	}
	return nil
}
