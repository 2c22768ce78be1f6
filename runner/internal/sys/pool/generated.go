package pool

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A listing has the state of each file and folder among a worktree's dependencies, by its path from the root.
// Two of them show what the commands in between have generated.
type listing map[string]fileState

// A fileState changes when a file is written. That of a folder is zero.
type fileState struct{ size, modified int64 }

func listDependencies(ctx context.Context, w git.Worktree) (listing, error) {
	made, err := leftBySetup(ctx, w)
	if err != nil {
		return nil, err
	}
	all := listing{}
	for _, name := range made {
		if slices.Contains(toolchain.BuildFolders(), filepath.Base(name)+"/") {
			continue
		}
		err := filepath.WalkDir(filepath.Join(w.Dir, name), func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return all.add(file[len(w.Dir)+1:], entry)
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (l listing) add(name string, entry fs.DirEntry) error {
	if entry.IsDir() {
		l[name] = fileState{}
		return nil
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	l[name] = fileState{info.Size(), info.ModTime().UnixNano()}
	return nil
}

// addedSince returns the outermost paths that an earlier listing lacks, and whether all of that one is still as it was.
func (l listing) addedSince(earlier listing) (added []string, intact bool) {
	for name, was := range earlier {
		if is, found := l[name]; !found || is != was {
			return nil, false
		}
	}
	isNew := func(name string) bool {
		_, is := l[name]
		_, was := earlier[name]
		return is && !was
	}
	for name := range l {
		if isNew(name) && !isNew(filepath.Dir(name)) {
			added = append(added, name)
		}
	}
	slices.Sort(added)
	return added, true
}

// removeGenerated takes a worktree's dependencies back to what the install left.
func removeGenerated(dir string, generated []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range generated {
		err = errors.Join(err, root.RemoveAll(name))
	}
	return err
}

// leftBySetup returns the outermost files and folders that git does not track, but for those that tools make anew by themselves.
func leftBySetup(ctx context.Context, w git.Worktree) ([]string, error) {
	made, err := w.OutermostUntracked(ctx)
	return slices.DeleteFunc(made, func(name string) bool { return toolchain.IsScratch(filepath.Base(name)) }), err
}
