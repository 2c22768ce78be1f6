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
)

// A submodule is one as loop has checked it out. It is a repository of the worktree's own that borrows the user's
// objects. "git submodule update" would clone it anew for each worktree, and write to the user's configuration.
type submodule struct {
	Name, Path, Commit string
	TrackedOnly        bool // its setting "ignore" says that new files in it are no change
}

const submoduleList = "submodules"

// submodules returns those that are still folders of the worktree. A link in place of one may lead to the user's files.
func (w Worktree) submodules() (all []submodule) {
	w.Recall(submoduleList, &all)
	return slices.DeleteFunc(all, func(m submodule) bool { return !exists(w.Dir, m.Path) || !isPlainWay(w.Dir, m.Path) })
}

func (w Worktree) inside(m submodule) Worktree {
	return Worktree{filepath.Join(w.Dir, m.Path), filepath.Join(w.gitDir, "modules", m.Name)}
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

func (w Worktree) checkOutSubmodules(ctx context.Context, from source, keep []string) error {
	wanted, settings, err := w.declared(ctx, from)
	if err != nil {
		return err
	}
	if err := w.replaceSubmodules(ctx, wanted, keep); err != nil {
		return err
	}
	for _, m := range wanted {
		inner := source{path: filepath.Join(from.path, m.Path), checkout: filepath.Join(from.checkout, m.Path)}
		inner.url = resolveURL(cmp.Or(settings["remote.origin.url"], from.url), settings["submodule."+m.Name+".url"])
		inner.stores = []string{linkedTo(inner.checkout), filepath.Join(inner.checkout, ".git")}
		for _, store := range from.stores {
			inner.stores = append(inner.stores, filepath.Join(store, "modules", m.Name))
		}
		inner.stores = gitFolders(inner.stores...)
		if err := w.inside(m).fill(ctx, m.Commit, inner, keep); err != nil {
			return err
		}
	}
	return nil
}

// declared returns the submodules that are to be checked out, and their settings: the user's over those of .gitmodules.
func (w Worktree) declared(ctx context.Context, from source) (all []submodule, settings map[string]string, err error) {
	if !exists(w.Dir, ".gitmodules") {
		return nil, nil, nil
	}
	if settings, err = w.settingsIn(ctx, ".gitmodules"); err != nil {
		return nil, nil, cmp.Or(ctx.Err(), error(&SubmoduleError{filepath.Join(from.path, ".gitmodules"), err.Error()}))
	}
	names := map[string]string{}
	for key, path := range settings {
		if name, isPath := strings.CutSuffix(strings.TrimPrefix(key, "submodule."), ".path"); isPath && filepath.IsLocal(name) {
			names[path] = name
		}
	}
	for _, store := range slices.Backward(from.stores) {
		if exists(store, "config") {
			own, errOwn := w.settingsIn(ctx, filepath.Join(store, "config"))
			maps.Copy(settings, own)
			err = errors.Join(err, errOwn)
		}
	}
	index, errIndex := w.call("").raw(ctx, "ls-files", "-z", "--stage")
	for _, entry := range fields(index) {
		if link, isLink := strings.CutPrefix(entry, "160000 "); isLink {
			commit, path, _ := strings.Cut(link, " 0\t")
			if name := names[path]; name != "" && settings["submodule."+name+".update"] != "none" {
				ignore := settings["submodule."+name+".ignore"]
				all = append(all, submodule{name, path, commit, ignore != "" && ignore != "none"})
			}
		}
	}
	return all, settings, errors.Join(err, errIndex)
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
	if w.Recall(submoduleList, &before); slices.Equal(before, wanted) {
		return nil
	}
	removed := false
	for _, old := range w.submodules() {
		if !slices.ContainsFunc(wanted, func(m submodule) bool { return m.Path == old.Path && m.Name == old.Name }) {
			removed, err = true, errors.Join(err, os.RemoveAll(w.inside(old).Dir))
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
	above, url = strings.TrimSuffix(filepath.ToSlash(above), "/")+"/", strings.TrimPrefix(url, "./")
	for strings.HasPrefix(url, "../") && above != "" {
		above, url = above[:strings.LastIndexAny(above[:len(above)-1], "/:")+1], url[len("../"):]
	}
	return above + url
}

// fill puts a submodule at its commit.
func (w Worktree) fill(ctx context.Context, commit string, from source, keep []string) error {
	if err := w.borrow(ctx, from); err != nil {
		return err
	}
	// The URL may be an agent's, so only the protocols that git allows any submodule may be used.
	fetch := w.call("")
	fetch.env = append(fetch.env, "GIT_PROTOCOL_FROM_USER=0")
	var failure error
	for _, what := range []string{"+refs/heads/*:refs/remotes/origin/*", commit} {
		if _, lacking := w.call("").run(ctx, "cat-file", "-e", commit); lacking == nil {
			break
		}
		_, failure = fetch.run(ctx, "fetch", "--quiet", "--no-recurse-submodules", "--", from.url, what)
	}
	if failure != nil {
		return cmp.Or(ctx.Err(), error(&SubmoduleError{filepath.ToSlash(from.path), failure.Error()}))
	}
	if err := w.Checkout(ctx, commit, keep); err != nil {
		return err
	}
	return w.checkOutSubmodules(ctx, from, keep)
}

// borrow makes a submodule's repository unless it is there, and lets it read the user's.
func (w Worktree) borrow(ctx context.Context, from source) error {
	err := errors.Join(os.MkdirAll(w.Dir, 0o777), os.MkdirAll(w.gitDir, 0o777), w.unlock())
	if err == nil && !exists(w.gitDir, "objects", "info", "alternates") {
		settings := "[remote \"origin\"]\n\turl = " + quoted(from.url) + "\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n"
		if len(from.stores) > 0 {
			settings += "[lfs]\n\tstorage = " + quoted(filepath.Join(from.stores[0], "lfs")) + "\n"
			err = copyFile(filepath.Join(from.stores[0], "shallow"), filepath.Join(w.gitDir, "shallow"))
		}
		err = errors.Join(err, w.create(ctx, settings))
	}
	if err != nil {
		return err
	}
	link := filepath.Join(w.Dir, ".git")
	return errors.Join(w.setAlternates(from.stores...), os.RemoveAll(link), os.WriteFile(link, []byte("gitdir: "+w.gitDir+"\n"), 0o666))
}

// create makes an empty repository in the worktree's git folder, with more lines in its configuration.
func (w Worktree) create(ctx context.Context, settings string) error {
	if _, err := w.call("").run(ctx, "init", "--quiet", "--template="); err != nil {
		return err
	}
	file := filepath.Join(w.gitDir, "config")
	own, err := os.ReadFile(file)
	return errors.Join(err, replaceFile(file, append(own, settings...)))
}

func (w Worktree) setAlternates(stores ...string) error {
	var lines strings.Builder
	for _, store := range stores {
		lines.WriteString(filepath.Join(store, "objects") + "\n")
	}
	return replaceFile(filepath.Join(w.gitDir, "objects", "info", "alternates"), []byte(lines.String()))
}

// quoted returns a value as a configuration file has it.
func quoted(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}
