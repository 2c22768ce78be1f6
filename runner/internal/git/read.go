package git

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// A File is what a tree holds at a path. The zero File is no file.
type File struct {
	Blob string
	Mode filemode.FileMode
}

// IsSubmodule reports whether it is the link to a commit of another repository.
func (f File) IsSubmodule() bool { return f.Mode == filemode.Submodule }

// A Change is a path that differs between two trees.
type Change struct {
	Path     string
	From, To File
}

// objects is the repository's object store, opened on first need.
type objects struct {
	folder string
	mu     sync.Mutex
	store  *filesystem.Storage
}

// cached is room for the trees at hand. The default would take a night to fill with old ones.
const cached = 4 * cache.MiByte

// read calls f with the store. A store that has lost sight of an object, as it
// does when git repacks, is opened again.
func (o *objects) read(f func(*filesystem.Storage) error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.store != nil && f(o.store) == nil {
		return nil
	}
	// Not PlainOpen, which refuses any repository with a sparse checkout.
	o.store = filesystem.NewStorageWithOptions(osfs.New(o.folder), cache.NewObjectLRU(cached),
		filesystem.Options{AlternatesFS: osfs.New(filepath.VolumeName(o.folder) + string(filepath.Separator))})
	if err := f(o.store); err != nil {
		return fmt.Errorf("cannot read from %s: %w", o.folder, err)
	}
	return nil
}

// treeOf takes the id of a commit or of a tree.
func treeOf(store *filesystem.Storage, id string) (*object.Tree, error) {
	if commit, err := object.GetCommit(store, plumbing.NewHash(id)); err == nil {
		return commit.Tree()
	}
	return object.GetTree(store, plumbing.NewHash(id))
}

// Changes returns the files that differ between two commits or trees, by path.
func (r *Repo) Changes(from, to string) (changes []Change, err error) {
	err = r.objects.read(func(store *filesystem.Storage) error {
		a, errA := treeOf(store, from)
		b, errB := treeOf(store, to)
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		diff, err := object.DiffTree(a, b)
		changes = nil
		for _, d := range diff {
			c := Change{Path: max(d.From.Name, d.To.Name), From: fileOf(d.From.TreeEntry), To: fileOf(d.To.TreeEntry)}
			changes = append(changes, c)
		}
		return err
	})
	return changes, err
}

// ChangesOf returns what a commit changes against its first parent.
func (r *Repo) ChangesOf(id string) ([]Change, error) {
	parent := id
	err := r.objects.read(func(store *filesystem.Storage) error {
		commit, err := object.GetCommit(store, plumbing.NewHash(id))
		if err == nil && len(commit.ParentHashes) > 0 {
			parent = commit.ParentHashes[0].String()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.Changes(parent, id)
}

func fileOf(e object.TreeEntry) File {
	if e.Hash.IsZero() {
		return File{}
	}
	return File{e.Hash.String(), e.Mode}
}

// File returns what a commit or tree holds at path, which may be a folder or nothing.
func (r *Repo) File(id, path string) (file File, err error) {
	err = r.objects.read(func(store *filesystem.Storage) error {
		tree, err := treeOf(store, id)
		if err != nil {
			return err
		}
		// Not FindEntry, whose error for a path through a file is that of a lost object.
		for names := strings.Split(path, "/"); err == nil; names = names[1:] {
			i := slices.IndexFunc(tree.Entries, func(e object.TreeEntry) bool { return e.Name == names[0] })
			if i >= 0 && len(names) == 1 {
				file = fileOf(tree.Entries[i])
			}
			if i < 0 || len(names) == 1 || tree.Entries[i].Mode != filemode.Dir {
				return nil
			}
			tree, err = object.GetTree(store, tree.Entries[i].Hash)
		}
		return err
	})
	return file, err
}

// Read returns the content of a file of a commit or tree, or nil where there is none.
func (r *Repo) Read(id, path string) ([]byte, error) {
	file, err := r.File(id, path)
	if err != nil {
		return nil, err
	}
	return r.Content(file)
}

// Content returns what a file holds, or nil if it is none.
func (r *Repo) Content(file File) (content []byte, err error) {
	if !file.Mode.IsFile() {
		return nil, nil
	}
	err = r.objects.read(func(store *filesystem.Storage) error {
		blob, err := store.EncodedObject(plumbing.BlobObject, plumbing.NewHash(file.Blob))
		if err != nil {
			return err
		}
		reader, err := blob.Reader()
		if err != nil {
			return err
		}
		content, err = io.ReadAll(reader)
		return errors.Join(err, reader.Close())
	})
	return content, err
}

// Paths returns the path of every file and folder of a commit or tree.
func (r *Repo) Paths(id string) (paths []string, err error) {
	err = r.objects.read(func(store *filesystem.Storage) error {
		tree, err := treeOf(store, id)
		if err != nil {
			return err
		}
		walker := object.NewTreeWalker(tree, true, nil)
		defer walker.Close()
		for paths = nil; ; {
			path, _, err := walker.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			paths = append(paths, path)
		}
	})
	slices.Sort(paths)
	return paths, err
}
