// Package git is loop's only way to a repository. It reads objects with go-git,
// and leaves every write, merge and ref to the git program, whose locks, filters
// and formats go-git does not honour.
//
// It knows nothing of tasks. Nothing here touches the user's index or files.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/loop/loop/runner/internal/sys/fault"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// ErrNoRepository says that a folder is not inside a git checkout.
var ErrNoRepository = errors.New("not in a git repository")

// A Repo is a repository, as seen from the user's checkout. It is safe for concurrent use.
type Repo struct {
	Root   string // of the user's checkout
	Common string // the git folder that all worktrees share

	Refs      Refs
	History   History
	Worktrees Worktrees
	Checkout  Checkout

	gitDir     string // the checkout's own
	objects    objects
	signing    signing
	configured userSettings
	listedRefs atomic.Pointer[string] // as they were last lent
}

// Refs reads and moves the refs of a repository.
type Refs struct{ repo *Repo }

// History answers questions about the commit graph of a repository.
type History struct{ repo *Repo }

// Worktrees adds, finds and removes loop's worktrees of a repository.
type Worktrees struct{ repo *Repo }

// Checkout reads the user's own checkout, and never changes it.
type Checkout struct{ repo *Repo }

// Open finds the repository around dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	out, err := call{dir: dir, env: []string{"LC_ALL=C"}}.run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-dir")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not on PATH; install git 2.38 or later")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		abs, _ := filepath.Abs(dir)
		return nil, fmt.Errorf(`%s is %w; run "git init" there and commit the project`, abs, ErrNoRepository)
	case err != nil:
		return nil, err
	}
	folders := strings.Split(out, "\n")
	if len(folders) != 3 {
		return nil, fmt.Errorf("the repository around %q has a line break in its path; rename that folder", dir)
	}
	r := &Repo{Root: filepath.Clean(folders[0]), Common: filepath.Clean(folders[1]), gitDir: filepath.Clean(folders[2])}
	r.objects.folder = r.Common
	r.Refs = Refs{r}
	r.History = History{r}
	r.Worktrees = Worktrees{r}
	r.Checkout = Checkout{r}
	return r, nil
}

// CheckUsable reports what would keep loop from making commits here.
func (r *Repo) CheckUsable(ctx context.Context) error {
	version, err := r.git(ctx, "version")
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err == nil && major == 2 && minor < 38 {
		return fmt.Errorf("%s cannot merge without a checkout; install git 2.38 or later", version)
	}
	head, err := r.Resolve(ctx, "HEAD")
	switch {
	case err != nil:
		return err
	case head == "":
		return fmt.Errorf(`%s has no commits to build on; make one with "git add -A && git commit"`, r.Root)
	case len(head) != 40:
		return fmt.Errorf("%s uses SHA-256 objects, which loop cannot read; use a SHA-1 repository", r.Root)
	}
	for _, who := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := r.git(ctx, "-c", "user.useConfigOnly=true", "var", who); err != nil {
			return errors.New(`git has no identity to commit with; set one with "git config user.name NAME" and "git config user.email ADDRESS"`)
		}
	}
	return nil
}

// Path returns a file's path within the repository, with slashes.
func (r *Repo) Path(file string) (string, error) {
	abs, err := filepath.Abs(file)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(r.Root, abs)
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s leads outside the repository %s; move it inside", file, r.Root)
	}
	return filepath.ToSlash(rel), nil
}

const limit = 10 * time.Minute

// A call is one run of the git program.
type call struct {
	dir, stdin string
	env        []string
	settings   []string // as "git -c" takes them
}

// with returns the call with more variables, which override its own.
func (c call) with(env ...string) call {
	c.env = slices.Concat(c.env, env)
	return c
}

// fixedSettings hold for every call. The user's hooks and file monitor are
// for the user's checkout, and no line end is a reason to lose a turn.
var fixedSettings = []string{"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.fsync=committed", "core.safecrlf=false"}

// exitError is git's refusal.
type exitError struct {
	command, stderr string
	status          int
}

func (e *exitError) Error() string {
	return fmt.Sprintf("git %s: %s", e.command, cmp.Or(e.stderr, fmt.Sprintf("exit status %d", e.status)))
}

// isRefusal reports whether git ran and failed, as opposed to its not starting or being ended.
func isRefusal(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.status > 0
}

// saysNo reports whether git answered a question with status 1.
func saysNo(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.status == 1
}

// reading are the commands that write nothing.
var reading = strings.Fields("-c --no-optional-locks cat-file check-ignore config diff-index diff-tree for-each-ref grep ls-files ls-tree merge-base merge-file rev-list rev-parse var version")

func (c call) raw(ctx context.Context, args ...string) (out string, err error) {
	if slices.Contains(reading, args[0]) {
		return c.exec(ctx, args)
	}
	err = fault.Around("git "+args[0], func() error {
		out, err = c.exec(ctx, args)
		return err
	})
	return out, err
}

func (c call) exec(ctx context.Context, args []string) (string, error) {
	var stdout strings.Builder
	var stderr proc.Excerpt
	program := []string{"git"}
	for _, setting := range slices.Concat(fixedSettings, c.settings) {
		program = append(program, "-c", setting)
	}
	status, err := proc.Run(ctx, proc.Command{
		Args: append(program, args...), Dir: c.dir, Env: append(c.env, "GIT_TERMINAL_PROMPT=0"),
		Stdin: c.stdin, Stdout: &stdout, Stderr: &stderr, Limit: limit, Trusted: true,
	})
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	if status != 0 {
		return stdout.String(), &exitError{args[0], secrets.MaskOf(ctx).Text(stderr.String()), status}
	}
	return stdout.String(), nil
}

func (c call) run(ctx context.Context, args ...string) (string, error) {
	out, err := c.raw(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return call{dir: r.Root}.run(ctx, args...)
}

// fields splits the output of a command that was given -z.
func fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
