package git

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// treeEntries are the entries of a tree, by name. They are shared, and never changed.
type treeEntries []object.TreeEntry

func byName(e object.TreeEntry, name string) int { return strings.Compare(e.Name, name) }

// entry returns the zero entry for a name that it lacks.
func (f treeEntries) entry(name string) object.TreeEntry {
	if i, found := slices.BinarySearchFunc(f, name, byName); found {
		return f[i]
	}
	return object.TreeEntry{}
}

// treeCache keeps the folders that have been read, since one commit has nearly all of the last one's.
type treeCache struct {
	known   map[plumbing.Hash]treeEntries
	entries int

	lastCommit, lastTree plumbing.Hash // A walk through a commit asks for its tree at every folder.
}

const (
	maxCachedEntries = 100_000 // They take about 8 MB.
	maxTreeDepth     = 2048    // Git has the same limit.
)

// A treeReader reads trees. It is not go-git's walker, which refuses some names that git allows, and ends silently at a tree that it cannot read.
type treeReader struct {
	*treeCache
	store *objectStore
}

func (o *objectDB) readTrees(f func(treeReader) error) error {
	return o.read(func(store *objectStore) error { return f(treeReader{&o.trees, store}) })
}

// root returns the entry for the top of a commit or a tree.
func (f treeReader) root(id string) object.TreeEntry {
	hash := plumbing.NewHash(id)
	if _, isTree := f.known[hash]; !isTree && hash != f.lastCommit {
		if commit, err := object.GetCommit(f.store, hash); err == nil {
			f.lastCommit = hash
			f.lastTree = commit.TreeHash
		}
	}
	if hash == f.lastCommit {
		hash = f.lastTree
	}
	return object.TreeEntry{Mode: filemode.Dir, Hash: hash}
}

// open returns what is in the entry at a path, which is nothing unless that is a folder.
func (f treeReader) open(e object.TreeEntry, at string) (treeEntries, error) {
	if e.Mode != filemode.Dir || e.Hash == emptyTree { // Git knows the empty tree without storing it.
		return nil, nil
	}
	if strings.Count(at, "/") > maxTreeDepth {
		return nil, fmt.Errorf("%.80s… is more than %d folders deep", at, maxTreeDepth)
	}
	if entries, known := f.known[e.Hash]; known {
		return entries, nil
	}
	tree, err := object.GetTree(f.store, e.Hash)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(tree.Entries, func(a, b object.TreeEntry) int { return byName(a, b.Name) })
	if f.known == nil || f.entries > maxCachedEntries {
		*f.treeCache = treeCache{known: map[plumbing.Hash]treeEntries{}}
	}
	f.known[e.Hash] = tree.Entries
	f.entries += len(tree.Entries)
	return tree.Entries, nil
}

// Tree returns the id of a commit's tree. That of a tree is its own.
func (r *Repo) Tree(id string) (tree string, err error) {
	err = r.objects.readTrees(func(f treeReader) error {
		root := f.root(id)
		tree = root.Hash.String()
		_, err := f.open(root, "")
		return err
	})
	return tree, err
}

func fileOf(e object.TreeEntry) File {
	if e.Hash.IsZero() {
		return File{}
	}
	return File{e.Hash.String(), e.Mode}
}

// File returns what a commit or tree holds at a path, which may be a folder or nothing.
func (r *Repo) File(id, at string) (file File, err error) {
	err = r.objects.readTrees(func(f treeReader) error {
		e := f.root(id)
		for name := range strings.SplitSeq(at, "/") {
			entries, err := f.open(e, at)
			if err != nil {
				return err
			}
			e = entries.entry(name)
		}
		file = fileOf(e)
		return nil
	})
	return file, err
}

// Paths returns the path of every file and folder of a commit or tree, in order.
func (r *Repo) Paths(id string) (paths []string, err error) {
	err = r.objects.readTrees(func(f treeReader) error {
		paths = nil
		return f.walk(f.root(id), "", func(prefix string, e object.TreeEntry) { paths = append(paths, prefix+e.Name) })
	})
	slices.Sort(paths)
	return paths, err
}

// entries returns what a commit or tree holds with one mode, by path.
func (o *objectDB) entries(id string, mode filemode.FileMode) (found map[string]File, err error) {
	err = o.readTrees(func(f treeReader) error {
		found = map[string]File{}
		return f.walk(f.root(id), "", func(prefix string, e object.TreeEntry) {
			if e.Mode == mode {
				found[prefix+e.Name] = fileOf(e)
			}
		})
	})
	return found, err
}

func (f treeReader) walk(dir object.TreeEntry, prefix string, found func(prefix string, e object.TreeEntry)) error {
	entries, err := f.open(dir, prefix)
	if err != nil {
		return err
	}
	for _, e := range entries {
		found(prefix, e)
		if e.Mode != filemode.Dir {
			continue
		}
		if err := f.walk(e, prefix+e.Name+"/", found); err != nil {
			return err
		}
	}
	return nil
}

// Changes returns the files that differ between two commits or trees, by path.
func (r *Repo) Changes(from, to string) (changes []Change, err error) {
	err = r.objects.readTrees(func(f treeReader) error {
		changes = nil
		return f.diff(f.root(from), f.root(to), "", func(c Change) { changes = append(changes, c) })
	})
	return changes, err
}

// diff compares two entries, each of which may be a file, a folder or nothing.
func (f treeReader) diff(a, b object.TreeEntry, at string, found func(Change)) error {
	leaf := func(e object.TreeEntry) File {
		if e.Mode == filemode.Dir {
			return File{}
		}
		return fileOf(e)
	}
	if c := (Change{at, leaf(a), leaf(b)}); c.From != c.To {
		found(c)
	}
	before, err := f.open(a, at)
	if err != nil {
		return err
	}
	after, err := f.open(b, at)
	for err == nil && (len(before) > 0 || len(after) > 0) {
		var was, is object.TreeEntry
		if len(before) > 0 && (len(after) == 0 || before[0].Name <= after[0].Name) {
			was, before = before[0], before[1:]
		}
		if len(after) > 0 && (was.Name == "" || was.Name == after[0].Name) {
			is, after = after[0], after[1:]
		}
		if was != is {
			err = f.diff(was, is, strings.TrimPrefix(at+"/", "/")+max(was.Name, is.Name), found)
		}
	}
	return err
}
