package git

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/loop/loop/runner/internal/sys/fault"
)

// writeObject stores an object, which is on disk when it returns. No filter applies.
// It leaves to git a store with permissions or a format of its own, and a write that fails, so that git says why.
func writeObject(ctx context.Context, r *Repo, kind plumbing.ObjectType, content []byte) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	users, err := r.settings(ctx)
	if err != nil {
		return "", err
	}
	isSpecial := hasAny(users, "core.sharedrepository", "extensions.objectformat", "extensions.compatobjectformat")
	if !isSpecial && os.Getenv("GIT_OBJECT_DIRECTORY") == "" {
		id := plumbing.ComputeHash(kind, content).String()
		file := filepath.Join(r.Common, "objects", id[:2], id[2:])
		if fault.Around("git object", func() error { return writeLoose(file, kind, content) }) == nil {
			return id, nil
		}
	}
	return call{dir: r.Root, stdin: string(content)}.run(ctx, "hash-object", "-w", "--literally", "-t", kind.String(), "--stdin")
}

// writeLoose writes an object's file as git does: it gets its name only once it is whole and synced.
// One that is there already gets a new time, which keeps "git gc" from pruning it.
func writeLoose(file string, kind plumbing.ObjectType, content []byte) error {
	now := time.Now()
	if sizeOf(file) > 0 && os.Chtimes(file, now, now) == nil {
		return nil
	}
	temporary := filepath.Join(filepath.Dir(file), "tmp_obj_"+rand.Text()) // "git gc" removes such a file if a kill leaves it.
	return writeByWayOf(temporary, file, compress(kind, content), 0o444)
}

// writeByWayOf makes a temporary file, which must not exist, and renames it once it is whole and synced.
func writeByWayOf(temporary, file string, content []byte, permissions os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	_, err = out.Write(content)
	err = errors.Join(err, out.Sync(), out.Close())
	if err == nil {
		err = os.Rename(temporary, file)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// compressors are reused, because each takes a megabyte.
var compressors = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // The level is valid.
	return writer
}}

// compress returns what the file of a loose object holds.
func compress(kind plumbing.ObjectType, content []byte) []byte {
	var out bytes.Buffer // Writing to it cannot fail.
	writer, _ := compressors.Get().(*zlib.Writer)
	defer compressors.Put(writer)
	writer.Reset(&out)
	fmt.Fprintf(writer, "%s %d\x00", kind, len(content))
	_, _ = writer.Write(content)
	_ = writer.Close()
	return out.Bytes()
}
