package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Checkout reads the user's own checkout, and never changes it.
type Checkout struct{ repo *Repo }

// Uncommitted returns the files of the user's checkout that differ from its commit: of the given ones, or with none, of all.
func (c Checkout) Uncommitted(ctx context.Context, among ...string) ([]string, error) {
	args := []string{"--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--"}
	out, err := c.repo.git(ctx, append(args, among...)...)
	paths := splitNul(out)
	for i, entry := range paths {
		paths[i] = entry[len("XY "):]
	}
	return paths, err
}

// Snapshot returns the tree that a commit of all the checkout's work would have, less the new files that patterns match.
// It stages in a copy of the user's index.
func (c Checkout) Snapshot(ctx context.Context, skip []string) (string, error) {
	folder, err := os.MkdirTemp("", "loop-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	index := filepath.Join(folder, "index")
	if err := copyIndex(filepath.Join(c.repo.gitDir, "index"), index); err != nil {
		return "", err
	}
	staging := call{dir: c.repo.Root, env: []string{"GIT_INDEX_FILE=" + index}, settings: []string{"core.splitIndex=false"}}
	if _, err := staging.run(ctx, "add", "--update"); err != nil {
		return "", err
	}
	untracked, err := staging.run(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, excluding(skip)...)...)
	if err != nil {
		return "", err
	}
	isRepository := func(path string) bool { return strings.HasSuffix(path, "/") }
	staging.stdin = strings.Join(append(slices.DeleteFunc(splitNul(untracked), isRepository), ""), "\x00")
	if _, err := staging.run(ctx, "update-index", "--add", "-z", "--stdin"); err != nil {
		return "", err
	}
	return staging.run(ctx, "write-tree")
}

// copyIndex keeps the index's time, by which git knows that a file may have changed in the moment of its staging.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := copyFile(from, to); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Files returns the files of the user's checkout that git tracks, or would.
func (c Checkout) Files(ctx context.Context) ([]string, error) {
	out, err := c.repo.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	return slices.Sorted(slices.Values(splitNul(out))), err
}

// ReadFiltered returns a file of the user's checkout as git would commit it: after
// its filters and its conversion of line endings.
func (c Checkout) ReadFiltered(ctx context.Context, path string) ([]byte, error) {
	blob, err := c.repo.git(ctx, "hash-object", "-w", "--", path)
	if err != nil {
		return nil, err
	}
	content, err := call{dir: c.repo.Root}.raw(ctx, "cat-file", "blob", blob)
	return []byte(content), err
}

// Ignores returns those of some paths that the user's checkout ignores, whether they exist or not. A tracked file is never ignored.
func (c Checkout) Ignores(ctx context.Context, paths ...string) ([]string, error) {
	var asked []string
	for _, path := range paths {
		if hasOnlyFolders(c.repo.Root, filepath.Dir(path)) { // Git refuses a path that leads through a link.
			asked = append(asked, "./"+path) // A leading colon would be read as magic.
		}
	}
	out, err := call{dir: c.repo.Root, stdin: strings.Join(asked, "\x00")}.run(ctx, "check-ignore", "-z", "--stdin")
	if isExitOne(err) {
		return nil, nil
	}
	ignored := splitNul(out)
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	return ignored, err
}

// IgnoredFiles returns, in order, the ignored files of the user's checkout that patterns match. Those are as in
// .gitignore, and a later one overrides an earlier. Repositories within the checkout are not looked into.
func (c Checkout) IgnoredFiles(ctx context.Context, patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	matched, err := c.repo.git(ctx, append([]string{"ls-files", "-z", "--others", "--ignored"}, excluding(patterns)...)...)
	if matched == "" || err != nil {
		return nil, err
	}
	ignored, err := call{dir: c.repo.Root, stdin: matched}.run(ctx, "check-ignore", "-z", "--stdin")
	if isExitOne(err) {
		return nil, nil
	}
	files := slices.Sorted(slices.Values(splitNul(ignored)))
	return slices.DeleteFunc(files, func(path string) bool { return strings.HasSuffix(path, "/") }), err
}
