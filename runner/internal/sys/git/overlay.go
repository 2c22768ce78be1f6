package git

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Overlay returns the tree of base, the id of a commit or a tree, with files put in. A zero File takes one out.
// Only the folders on the way to those are made anew. An index would cost as much as the repository has files.
func (r *Repo) Overlay(ctx context.Context, base string, files map[string]File) (string, error) {
	for path := range files {
		if slices.ContainsFunc(strings.Split(path, "/"), isReserved) {
			return "", fmt.Errorf("git cannot hold a file at %q", path)
		}
	}
	var root object.TreeEntry
	var made [][]byte
	err := r.objects.readTrees(func(f treeReader) (err error) {
		made = nil
		root, err = f.overlay(f.root(base), files, &made)
		return err
	})
	if err != nil {
		return "", err
	}
	for _, tree := range made {
		if _, err := writeObject(ctx, r, plumbing.TreeObject, tree); err != nil {
			return "", err
		}
	}
	return root.Hash.String(), nil
}

func isReserved(name string) bool {
	return slices.Contains([]string{"", ".", ".."}, name) || strings.EqualFold(name, ".git") || strings.Contains(name, "\x00")
}

var emptyTree = plumbing.ComputeHash(plumbing.TreeObject, nil)

// overlay returns a folder with files put in, and adds each tree that is new to made, after those within it.
func (f treeReader) overlay(dir object.TreeEntry, files map[string]File, made *[][]byte) (object.TreeEntry, error) {
	old, err := f.open(dir, "")
	if err != nil || len(files) == 0 {
		return dir, err
	}
	changed := map[string]object.TreeEntry{}
	below := map[string]map[string]File{}
	for path, file := range files {
		name, rest, nested := strings.Cut(path, "/")
		switch {
		case nested && below[name] == nil:
			below[name] = map[string]File{rest: file}
		case nested:
			below[name][rest] = file
		case file != File{} || old.entry(name).Mode != filemode.Dir: // Taking a file out leaves a folder of its name.
			changed[name] = object.TreeEntry{Name: name, Mode: file.Mode, Hash: plumbing.NewHash(file.Blob)}
		}
	}
	for name, files := range below {
		dir := old.entry(name)
		if file, replaced := changed[name]; replaced {
			dir = file
		}
		inner, err := f.overlay(dir, files, made)
		if err != nil {
			return dir, err
		}
		inner.Name = name
		if inner.Hash != emptyTree {
			changed[name] = inner
		} else if dir.Mode == filemode.Dir {
			changed[name] = object.TreeEntry{}
		}
	}
	entries := slices.DeleteFunc(slices.Clone(old), func(e object.TreeEntry) bool {
		_, is := changed[e.Name]
		return is
	})
	entries = slices.DeleteFunc(slices.AppendSeq(entries, maps.Values(changed)), func(e object.TreeEntry) bool { return e.Hash.IsZero() })
	sort.Sort(object.TreeEntrySorter(entries))
	var encoded []byte
	for _, e := range entries {
		encoded = fmt.Appendf(encoded, "%o %s\x00%s", uint32(e.Mode), e.Name, e.Hash[:])
	}
	hash := plumbing.ComputeHash(plumbing.TreeObject, encoded)
	if hash != dir.Hash {
		*made = append(*made, encoded)
	}
	return object.TreeEntry{Mode: filemode.Dir, Hash: hash}, nil
}
