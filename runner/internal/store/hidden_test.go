package store

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestSealedTestsComeBackAndCannotBeSearchedFor(t *testing.T) {
	name := filepath.Join(t.TempDir(), "sealed", "1")
	tests := HiddenTests{"a/secret_test.go": []byte("func TestSecret")}
	if err := tests.Seal(name); err != nil {
		t.Fatal(err)
	}
	if got := UnsealHidden(name); !reflect.DeepEqual(got, tests) {
		t.Errorf("unsealed %q", got)
	}
	sealed, _ := os.ReadFile(name)
	if bytes.Contains(sealed, []byte("Secret")) {
		t.Error("the file has the tests' text")
	}
	if err := os.WriteFile(name, sealed[:len(sealed)/2], 0o600); err != nil || UnsealHidden(name) != nil {
		t.Errorf("half a file is read as tests (%v)", err)
	}
}

func TestTestsAreLaidOnlyInTheirFolder(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	remove, err := HiddenTests{"a/a_test.go": nil, "link/b_test.go": nil}.WriteInto(dir)
	if escaped, _ := os.ReadDir(outside); err == nil || len(escaped) > 0 {
		t.Errorf("a link was followed out of the worktree: %v, %v", escaped, err)
	}
	before, _ := os.ReadDir(filepath.Join(dir, "a"))
	remove()
	if after, _ := os.ReadDir(filepath.Join(dir, "a")); len(before) != 1 || len(after) != 0 {
		t.Errorf("there were %v, and are %v", before, after)
	}
}
