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

// New returns a repository whose one commit holds the files. The user's own git settings do not apply.
func New(t *testing.T, files Files) string {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Write(t, dir, files)
	Sh(t, dir, "git init -qb main && git config user.name Test && git config user.email test@example.com && git add -A && git commit -qm start --allow-empty")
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
