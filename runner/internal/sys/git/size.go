package git

import (
	"errors"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Size returns how many bytes a file has, without reading it.
func (r *Repo) Size(file File) (size int64, err error) {
	if !file.IsPlain() {
		return 0, nil
	}
	err = r.objects.read(func(store *store) error {
		id := plumbing.NewHash(file.Blob)
		size, err = store.EncodedObjectSize(id)
		for _, other := range store.borrowed {
			if errors.Is(err, plumbing.ErrObjectNotFound) {
				size, err = other.EncodedObjectSize(id)
			}
		}
		return err
	})
	return size, err
}

// IsExecutable reports whether a file may be run.
func (f File) IsExecutable() bool { return f.Mode == filemode.Executable }
