package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
)

// A File is what a tree holds at a path. The zero File means that nothing is there.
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
	err := r.objects.read(func(store *objectStore) error {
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
	err = r.objects.read(func(store *objectStore) error {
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

// IsExecutable reports whether a file may be run.
func (f File) IsExecutable() bool { return f.Mode == filemode.Executable }

// Parents returns the parents of a commit.
func (r *Repo) Parents(id string) (parents []string, err error) {
	err = r.objects.read(func(store *objectStore) error {
		commit, err := object.GetCommit(store, plumbing.NewHash(id))
		if err != nil {
			return err
		}
		parents = nil
		for _, parent := range commit.ParentHashes {
			parents = append(parents, parent.String())
		}
		return nil
	})
	return parents, err
}

// Size returns how many bytes a file has, without reading it.
func (r *Repo) Size(file File) (size int64, err error) {
	if !file.IsPlain() {
		return 0, nil
	}
	err = r.objects.read(func(store *objectStore) error {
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

// maxHeldBytes is the size up to which a blob is read without git.
const maxHeldBytes = 1 << 20

// StreamBlobs calls read with the content of each blob, in no certain order, and holds no large one in memory.
// For a pointer of Git LFS that is the file which it points to, if the repository has that.
func (r *Repo) StreamBlobs(ctx context.Context, blobs []string, read func(blob string, content io.Reader) error) error {
	var others []string
	for _, blob := range blobs {
		if err := ctx.Err(); err != nil {
			return err
		}
		content, ok := smallBlob(r, blob)
		if !ok {
			others = append(others, blob)
			continue
		}
		size := int64(len(content))
		if err := readThroughLFS(r.Common, bytes.NewReader(content), size, func(content io.Reader) error { return read(blob, content) }); err != nil {
			return err
		}
	}
	return streamByGit(ctx, r, others, read)
}

// smallBlob returns a blob's content, unless that is large or only git can get it, as in a partial clone.
func smallBlob(r *Repo, blob string) (content []byte, ok bool) {
	file := File{blob, filemode.Regular}
	if size, err := r.Size(file); err != nil || size > maxHeldBytes {
		return nil, false
	}
	content, err := r.Content(file)
	return content, err == nil
}

func streamByGit(ctx context.Context, r *Repo, blobs []string, read func(blob string, content io.Reader) error) error {
	if len(blobs) == 0 {
		return nil
	}
	output, input := io.Pipe()
	var stderr printed.Excerpt
	go func() {
		_, err := proc.Run(ctx, proc.Command{
			Args: []string{"git", "cat-file", "--batch=%(objectsize)"}, Dir: r.Root, Stdin: strings.Join(blobs, "\n") + "\n",
			Stdout: input, Stderr: &stderr, Limit: commandTimeout, Trusted: true,
		})
		input.CloseWithError(errors.Join(err, fmt.Errorf("git cat-file ended early: %s", stderr.String())))
	}()
	defer output.Close()
	batch := bufio.NewReader(output)
	for _, blob := range blobs {
		var size int64
		if _, err := fmt.Fscanf(batch, "%d\n", &size); err != nil {
			return fmt.Errorf("cannot read the blob %s: %w", blob, err)
		}
		content := io.LimitReader(batch, size)
		if err := readThroughLFS(r.Common, content, size, func(content io.Reader) error { return read(blob, content) }); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return err
		}
		if _, err := batch.Discard(len("\n")); err != nil {
			return err
		}
	}
	return nil
}
