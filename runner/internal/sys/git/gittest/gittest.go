// Package gittest makes real, throwaway repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Files maps paths to their content.
type Files map[string]string

// isolation keeps the user's own git settings out, and saves git from waiting for the disk.
var isolation = map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_TEST_FSYNC": "0"}

// Isolate sets the variables that [New] needs for the whole process. A TestMain calls it so that parallel tests can use New.
func Isolate() {
	for name, value := range isolation {
		_ = os.Setenv(name, value) // The names and values are valid.
	}
}

// settings give a repository an identity, and keep each commit from starting a second process.
const settings = `[user]\n\tname = Test\n\temail = test@example.com\n[maintenance]\n\tauto = false\n`

// New returns a repository whose one commit holds the files. The user's own git settings do not apply.
func New(t *testing.T, files Files) string {
	t.Helper()
	for name, value := range isolation {
		if os.Getenv(name) != value {
			t.Setenv(name, value)
		}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Write(t, dir, files)
	Sh(t, dir, "git init -qb main; printf '"+settings+"' >> .git/config; git add -A; git commit -qm start --allow-empty")
	return dir
}

// Write puts files under dir.
func Write(t *testing.T, dir string, files Files) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// Sh runs a script in dir, and returns its output without the space around it.
func Sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// GodogModule returns the go.mod and go.sum of a module that can import godog without a download: it requires what loop does.
func GodogModule(t *testing.T, name string) Files {
	t.Helper()
	root := filepath.Dir(Sh(t, ".", "go env GOMOD"))
	_, requirements, _ := strings.Cut(Sh(t, root, "cat go.mod"), "\n")
	return Files{"go.mod": "module " + name + "\n" + requirements + "\n", "go.sum": Sh(t, root, "cat go.sum") + "\n"}
}
