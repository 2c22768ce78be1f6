package git

import (
	"cmp"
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
	TrackedOnly        bool // its setting "ignore" says that new files in it are no change
	Undeclared         bool
	Unavailable        bool // it is undeclared and the user lacks its commit, so its folder is empty, and Commit is the empty tree
}

const submoduleList = "submodules"

// submodules returns those that are still folders of the worktree. A link in place of one may lead to the user's files.
func (w Worktree) submodules() (all []submodule) {
	w.Recall(submoduleList, &all)
	return slices.DeleteFunc(all, func(m submodule) bool { return !exists(w.Dir, m.Path) || !isPlainWay(w.Dir, m.Path) })
}

func (w Worktree) submodulePaths() (paths []string) {
	for _, m := range w.submodules() {
		paths = append(paths, m.Path)
	}
	return paths
}

func (w Worktree) inside(m submodule) Worktree {
	gitDir := filepath.Join(w.state, "modules", m.Name)
	return Worktree{Dir: filepath.Join(w.Dir, m.Path), repo: w.repo, state: gitDir, gitDir: gitDir, objects: &objects{folder: gitDir}}
}

// stores returns the user's git folders from which a submodule borrows.
func (w Worktree) stores() (gitDirs []string) {
	for _, folder := range lines(alternatesFile(w.gitDir)) {
		gitDirs = append(gitDirs, filepath.Dir(folder))
	}
	return gitDirs
}

// moveStores has the submodules borrow from where the user's repository is now.
func (w Worktree) moveStores(from, to origin) error {
	const separator = string(filepath.Separator)
	for _, m := range w.submodules() {
		inner := w.inside(m)
		stores := inner.stores()
		for i, store := range stores {
			if rest, moved := strings.CutPrefix(store, from.Common+separator); moved {
				stores[i] = filepath.Join(to.Common, rest)
			} else if rest, moved := strings.CutPrefix(store, from.Root+separator); moved {
				stores[i] = filepath.Join(to.Root, rest)
			}
		}
		if err := inner.setStores(stores); err != nil {
			return err
		}
		if err := inner.moveStores(from, to); err != nil {
			return err
		}
	}
	return nil
}

// A SubmoduleError says that a commit names a submodule which cannot be had.
type SubmoduleError struct{ Path, Output string }

func (e *SubmoduleError) Error() string {
	return fmt.Sprintf("the submodule %s cannot be checked out: %s", e.Path, e.Output)
}

// A source is where a repository's objects come from.
type source struct {
	path     string   // from the root
	checkout string   // the user's, which need not exist
	stores   []string // the user's git folders for it
	url      string
}

// CheckOutSubmodules puts the submodules of a worktree, and theirs, at the commits that its own names, as
// [Worktree.Checkout] does. Only a commit that the user does not have is fetched.
func (r *Repo) CheckOutSubmodules(ctx context.Context, w Worktree, keep []string) error {
	return w.checkOutSubmodules(ctx, source{checkout: r.Root, stores: gitFolders(linkedTo(r.Root), r.Common), url: r.Root}, keep)
}

func gitFolders(candidates ...string) []string {
	return slices.Compact(slices.DeleteFunc(candidates, func(dir string) bool { return dir == "" || !exists(dir, "HEAD") }))
}

// within returns the source of one of its submodules.
func (s source) within(m submodule, settings map[string]string) source {
	inner := source{path: filepath.Join(s.path, m.Path), checkout: filepath.Join(s.checkout, m.Path)}
	inner.url = resolveURL(cmp.Or(settings["remote.origin.url"], s.url), settings["submodule."+m.Name+".url"])
	stores := []string{gitFolderOf(inner.checkout)}
	for _, store := range s.stores {
		stores = append(stores, filepath.Join(store, "modules", m.Name))
	}
	inner.stores = gitFolders(stores...)
	return inner
}

func (s source) has(commit string) bool {
	return slices.ContainsFunc(s.stores, func(store string) bool { return (&objects{folder: store}).commit(commit) != nil })
}

func (w Worktree) checkOutSubmodules(ctx context.Context, from source, keep []string) error {
	settings, err := w.submoduleSettings(ctx, from)
	if err != nil {
		return err
	}
	wanted, err := w.wantedSubmodules(from, settings)
	if err != nil {
		return err
	}
	if err := w.replaceSubmodules(ctx, wanted, keep); err != nil {
		return err
	}
	for _, m := range wanted {
		if err := w.inside(m).fill(ctx, m.Commit, from.within(m, settings), keep); err != nil {
			return err
		}
	}
	return nil
}

// submoduleSettings returns the user's over those of .gitmodules.
func (w Worktree) submoduleSettings(ctx context.Context, from source) (map[string]string, error) {
	if !exists(w.Dir, ".gitmodules") {
		return nil, nil
	}
	settings, err := w.settingsIn(ctx, ".gitmodules")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), error(&SubmoduleError{filepath.Join(from.path, ".gitmodules"), err.Error()}))
	}
	for _, store := range slices.Backward(from.stores) {
		if !exists(store, "config") {
			continue
		}
		own, err := w.settingsIn(ctx, filepath.Join(store, "config"))
		if err != nil {
			return nil, err
		}
		maps.Copy(settings, own)
	}
	return settings, nil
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

// wantedSubmodules returns those of the worktree's commit, less the ones that the settings leave out.
func (w Worktree) wantedSubmodules(from source, settings map[string]string) (wanted []submodule, err error) {
	links, err := w.objects.entries(w.base(), filemode.Submodule)
	names := submoduleNames(settings)
	for _, path := range slices.Sorted(maps.Keys(links)) {
		m := submodule{Name: names[path], Path: path, Commit: links[path].Blob}
		if m.Name == "" {
			m.Name, m.Undeclared = path, true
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

func (w Worktree) settingsIn(ctx context.Context, file string) (map[string]string, error) {
	out, err := w.call("").raw(ctx, "config", "-z", "--list", "--file", file)
	settings := map[string]string{}
	for _, entry := range fields(out) {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = value
	}
	return settings, err
}

// replaceSubmodules notes which there are now, and removes the files of any other.
func (w Worktree) replaceSubmodules(ctx context.Context, wanted []submodule, keep []string) (err error) {
	var before []submodule
	w.Recall(submoduleList, &before)
	if slices.Equal(before, wanted) {
		return nil
	}
	removed := false
	for _, old := range w.submodules() {
		if !slices.ContainsFunc(wanted, func(m submodule) bool { return m.Path == old.Path && m.Name == old.Name }) {
			removed = true
			err = errors.Join(err, os.RemoveAll(w.inside(old).Dir))
		}
	}
	if removed && err == nil { // the commit may have files of its own there
		err = w.Checkout(ctx, w.base(), keep)
	}
	return errors.Join(err, w.Remember(submoduleList, wanted))
}

// resolveURL takes a URL that begins with ./ or ../ from that of the repository above.
func resolveURL(above, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	above = strings.TrimSuffix(filepath.ToSlash(above), "/") + "/"
	url = strings.TrimPrefix(url, "./")
	for strings.HasPrefix(url, "../") && above != "" {
		above = above[:strings.LastIndexAny(above[:len(above)-1], "/:")+1]
		url = url[len("../"):]
	}
	return above + url
}

// fill puts a submodule at its commit.
func (w Worktree) fill(ctx context.Context, commit string, from source, keep []string) error {
	if err := w.borrow(ctx, from); err != nil {
		return err
	}
	if failure := w.obtain(ctx, from.url, commit); failure != nil {
		return cmp.Or(ctx.Err(), error(&SubmoduleError{filepath.ToSlash(from.path), failure.Error()}))
	}
	if err := w.Checkout(ctx, commit, keep); err != nil {
		return err
	}
	return w.checkOutSubmodules(ctx, from, keep)
}

// obtain fetches a commit of a submodule, unless that is at hand. The URL may
// be an agent's, so only the protocols that git allows any submodule may be used.
func (w Worktree) obtain(ctx context.Context, url, commit string) (failure error) {
	for _, what := range []string{"+refs/heads/*:refs/remotes/origin/*", commit} {
		if _, lacking := w.call("").run(ctx, "cat-file", "-e", commit); lacking == nil {
			break
		}
		_, failure = w.call("").with("GIT_PROTOCOL_FROM_USER=0").run(ctx, "fetch", "--quiet", "--no-recurse-submodules", "--", url, what)
	}
	return failure
}

// borrow makes loop's repository for a submodule unless it is there, and lets it read the user's.
func (w Worktree) borrow(ctx context.Context, from source) error {
	if err := errors.Join(os.MkdirAll(w.Dir, 0o777), os.MkdirAll(w.gitDir, 0o777), w.unlock()); err != nil {
		return err
	}
	if !exists(alternatesFile(w.gitDir)) {
		if err := w.create(ctx, from); err != nil {
			return err
		}
	}
	return w.setStores(from.stores)
}

// create makes that repository. It is bare, since every call names the work tree, and the holder's settings include its own.
func (w Worktree) create(ctx context.Context, from source) error {
	if _, err := (call{dir: w.gitDir}).run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	settings := []setting{{key: "remote.origin.url", value: from.url}, {key: "remote.origin.fetch", value: "+refs/heads/*:refs/remotes/origin/*"}}
	if len(from.stores) > 0 {
		settings = append(settings, setting{key: "lfs.storage", value: filepath.Join(from.stores[0], "lfs")})
		if err := copyFile(filepath.Join(from.stores[0], "shallow"), filepath.Join(w.gitDir, "shallow")); err != nil {
			return err
		}
	}
	file := filepath.Join(w.gitDir, "config")
	return replaceFile(file, []byte(readText(file)+"\n"+configText(settings)))
}

func (w Worktree) setStores(stores []string) error {
	var text strings.Builder
	for _, store := range stores {
		text.WriteString(filepath.Join(store, "objects") + "\n")
	}
	return replaceFile(alternatesFile(w.gitDir), []byte(text.String()))
}
