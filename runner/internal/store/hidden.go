package store

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// HiddenTests are test files by their paths. Until their task lands, they are in no worktree, ref, git object or log,
// but in one compressed file that no search of text finds.
//
// That keeps them from an agent that looks around. One that runs as the user and sets out to unpack them can do so.
type HiddenTests map[string][]byte

// Seal writes the tests to a file.
func (t HiddenTests) Seal(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(f)
	return errors.Join(json.NewEncoder(packed).Encode(t), packed.Close(), f.Sync(), f.Close())
}

// UnsealHidden returns the tests in a file, or none if it is gone or damaged.
func UnsealHidden(name string) (t HiddenTests) {
	f, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	packed, err := gzip.NewReader(f)
	if err != nil {
		return nil
	}
	if err := json.NewDecoder(packed).Decode(&t); err != nil {
		return nil
	}
	return t
}

// WriteInto writes the tests under dir, and returns a function that removes them again.
func (t HiddenTests) WriteInto(dir string) (remove func(), err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return func() {}, err
	}
	for name, content := range t {
		err = errors.Join(err, root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, content, 0o666))
	}
	return func() {
		for name := range t {
			_ = root.Remove(name) // A test may have removed the file already.
		}
		_ = root.Close()
	}, err
}
