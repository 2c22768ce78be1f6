package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A submoduleRepo is the repository that loop keeps for one submodule. Its worktree is the submodule's folder.
type submoduleRepo struct{ w Worktree }

func submoduleRepoOf(w Worktree) submoduleRepo { return submoduleRepo{w} }

// checkOut puts a submodule at its commit.
func (r submoduleRepo) checkOut(ctx context.Context, commit string, from source, keep []string) error {
	if err := r.setUp(ctx, from); err != nil {
		return err
	}
	if failure := r.fetch(ctx, from.url, commit); failure != nil {
		return submoduleError(ctx, filepath.ToSlash(from.path), failure)
	}
	if err := r.w.Checkout(ctx, commit, keep); err != nil {
		return err
	}
	return submodulesOf(r.w).checkOut(ctx, from, keep)
}

// fetch fetches a commit of a submodule, unless that is at hand. The URL may
// be an agent's, so only the protocols that git allows any submodule may be used.
func (r submoduleRepo) fetch(ctx context.Context, url, commit string) (failure error) {
	for _, what := range []string{"+refs/heads/*:refs/remotes/origin/*", commit} {
		if _, lacking := r.w.call("").run(ctx, "cat-file", "-e", commit); lacking == nil {
			break
		}
		_, failure = r.w.call("").with("GIT_PROTOCOL_FROM_USER=0").run(ctx, "fetch", "--quiet", "--no-recurse-submodules", "--", url, what)
	}
	return failure
}

// isPublished reports whether a commit of a submodule is in the history of the user's copy, or of its remote.
func (r submoduleRepo) isPublished(ctx context.Context, commit string, m submodule) bool {
	if !m.Undeclared {
		_ = r.fetch(ctx, "origin", commit) // If the commit cannot be fetched, the answer is no.
	}
	own, err := r.w.call("").run(ctx, "rev-list", "-1", commit, "--not", m.Commit, "--remotes", "--alternate-refs", "--")
	return own == "" && err == nil
}

// setUp makes loop's repository for a submodule unless it is there, and lets it read the user's.
func (r submoduleRepo) setUp(ctx context.Context, from source) error {
	if err := errors.Join(os.MkdirAll(r.w.Dir, 0o777), os.MkdirAll(r.w.gitDir, 0o777), r.w.unlock()); err != nil {
		return err
	}
	if !exists(alternatesFile(r.w.gitDir)) {
		if err := r.create(ctx, from); err != nil {
			return err
		}
	}
	return r.setStores(from.stores)
}

// create makes the repository. It is bare, since every call names the work tree, and the holder's settings include its own.
func (r submoduleRepo) create(ctx context.Context, from source) error {
	if _, err := (call{dir: r.w.gitDir}).run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	settings := []setting{{key: "remote.origin.url", value: from.url}, {key: "remote.origin.fetch", value: "+refs/heads/*:refs/remotes/origin/*"}}
	if len(from.stores) > 0 {
		settings = append(settings, setting{key: "lfs.storage", value: filepath.Join(from.stores[0], "lfs")})
		if err := copyFile(filepath.Join(from.stores[0], "shallow"), filepath.Join(r.w.gitDir, "shallow")); err != nil {
			return err
		}
	}
	file := filepath.Join(r.w.gitDir, "config")
	return replaceFile(file, []byte(readText(file)+"\n"+configText(settings)))
}

// stores returns the user's git folders from which a submodule borrows.
func (r submoduleRepo) stores() (gitDirs []string) {
	for _, folder := range readLines(alternatesFile(r.w.gitDir)) {
		gitDirs = append(gitDirs, filepath.Dir(folder))
	}
	return gitDirs
}

func (r submoduleRepo) setStores(stores []string) error {
	var text strings.Builder
	for _, store := range stores {
		text.WriteString(filepath.Join(store, "objects") + "\n")
	}
	return replaceFile(alternatesFile(r.w.gitDir), []byte(text.String()))
}

// A source is where a repository's objects come from.
type source struct {
	path     string   // It is relative to the root.
	checkout string   // This is the user's checkout of it, which need not exist.
	stores   []string // These are the user's git folders for it.
	url      string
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
	return slices.ContainsFunc(s.stores, func(store string) bool { return (&objectDB{folder: store}).commit(commit) != nil })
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
