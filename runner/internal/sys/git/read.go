package git

import (
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A File is what a tree holds at a path. The zero File is no file.
type File struct {
	Blob string
	Mode filemode.FileMode
}

// IsSubmodule reports whether it is the link to a commit of another repository.
func (f File) IsSubmodule() bool { return f.Mode == filemode.Submodule }

// IsPlain reports whether it is a file with content, and no link or folder.
func (f File) IsPlain() bool { return f.Mode.IsRegular() || f.Mode == filemode.Executable }

// IsEmpty reports whether it is a file without a byte.
func (f File) IsEmpty() bool {
	return f.Blob == plumbing.ComputeHash(plumbing.BlobObject, nil).String()
}

// A Change is a path that differs between two trees.
type Change struct {
	Path     string
	From, To File
}

// IsNew reports whether the earlier tree has no such file.
func (c Change) IsNew() bool { return c.From == File{} }

// Added returns the paths of the changes that are new files.
func Added(changes []Change) []string {
	var paths []string
	for _, c := range changes {
		if c.IsNew() {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// ChangesOf returns what a commit changes against its first parent.
func (r *Repo) ChangesOf(id string) ([]Change, error) {
	parent := id
	err := r.objects.read(func(store *store) error {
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
	err = r.objects.read(func(store *store) error {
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
