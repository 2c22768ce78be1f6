// Package demo holds a small project with its spec, and the recorded edits that build it.
//
// It knows nothing of how a run works: to the runner, its agent is a command like any other.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"
)

// Spec is the folder of the demo's spec.
const Spec = "docs/specs/wordfreq"

//go:embed project.txtar
var project []byte

// Create makes dir, or for "" a temporary folder, the demo's repository, and
// returns its absolute path. One that an earlier demo made is taken as it is.
func Create(ctx context.Context, dir string) (_ string, err error) {
	for _, program := range []string{"go", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			return "", fmt.Errorf("the demo needs %s, which is not on PATH; install it", program)
		}
	}
	dir, err = makeFolder(dir)
	if err != nil {
		return "", err
	}
	marker := filepath.Join(dir, ".git", "loop-demo")
	if _, err := os.Stat(marker); err == nil {
		return dir, nil
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		return "", errors.Join(err, fmt.Errorf("%s is not empty; name a new folder, or none for a temporary one", dir))
	}
	for _, f := range txtar.Parse(project).Files {
		if err := write(filepath.Join(dir, f.Name), f.Data); err != nil {
			return "", err
		}
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main", "--object-format=sha1"},
		{"config", "user.name", "loop demo"},
		{"config", "user.email", "demo@example.com"},
		{"config", "commit.gpgSign", "false"},
		{"config", "core.hooksPath", ".git/hooks"},
		{"add", "--all", "--force"},
		{"commit", "--quiet", "--no-verify", "--message=Specify wordfreq"},
	} {
		var output strings.Builder
		if err := run(ctx, dir, &output, append([]string{"git"}, args...)); err != nil {
			return "", fmt.Errorf("%w: %s", err, &output)
		}
	}
	return dir, write(marker, nil)
}

func makeFolder(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "loop-demo-")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o777)
}

// Introduction says what is about to happen.
func Introduction(dir string) string {
	return "This demo builds wordfreq, a small Go program, from its spec in\n" + dir + `

No model is involved: the agent replays recorded edits and verdicts. Git, the
tests and the judging are real. Task 3 is first a stub, one edit for task 4 is
wrong, and tasks 7 and 8 conflict. A checkpoint holds task 6, and the testing
plan is verified at the end.
`
}

// Show merges the built branch as its owner would, and runs the program.
func Show(ctx context.Context, dir string, w io.Writer) error {
	for _, command := range []string{
		"git merge --quiet --ff-only loop/wordfreq",
		"git log --first-parent --oneline --no-decorate",
		"go run . -n 6 sample.txt",
	} {
		fmt.Fprintf(w, "\n$ %s\n", command)
		if err := run(ctx, dir, w, strings.Fields(command)); err != nil {
			return err
		}
	}
	fmt.Fprintf(w, "\nThe repository stays in %s\nTry \"loop logs 3\", \"loop scenarios\" and \"git log --graph\" there.\n", dir)
	return nil
}

func run(ctx context.Context, dir string, output io.Writer, args []string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.WaitDelay = time.Second
	// Nothing may aim git or go at a repository or a workspace around the demo's.
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=") || strings.HasPrefix(v, "GIT_INDEX_FILE=")
	}), "GOWORK=off")
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return nil
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
