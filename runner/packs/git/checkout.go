package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	repository "github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/packs/internal/confine"
	"github.com/loop/loop/runner/tool"
)

// A checkout is the workspace's worktree, for the length of one call. Methods that change a setting return a copy.
type checkout struct {
	root           *confine.Root
	private        string
	gitDir, common string // These are the worktree's own git folder, and the one that all worktrees share.
	userConfig     string // This is the user's git configuration file, if the repository is an agent's own.
	options        []string
	env            []string
	stdin          string
	writable       []string
}

// open finds the repository whose top is root. It never takes one from further up.
//
// A sandboxed process can point .git at settings of its own making, and git runs the filters that
// those name. So git is held to the same sandbox, with as much of the repository as the effect needs.
func open(ctx context.Context, root *confine.Root, w tool.Workspace, effect tool.Effect) (checkout, error) {
	c := checkout{root: root, private: w.Private}
	if !root.Exists(".git") {
		return c, errors.New("the worktree is not the top of a git checkout; do without git")
	}
	out, err := c.git(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--show-prefix")
	if err != nil {
		return c, err
	}
	folders := strings.Split(out, "\n")
	if len(folders) != 3 || folders[2] != "" {
		return c, errors.New("the worktree's .git is damaged; do without git")
	}
	c.gitDir = folders[0]
	c.common = folders[1]
	c.userConfig = repository.SettingsFile(root.Dir)
	c.env = []string{"GIT_DIR=" + c.gitDir, "GIT_WORK_TREE=" + root.Dir}
	needed := c.common
	if effect == tool.Reads {
		needed = filepath.Join(c.common, "lfs") // The LFS filter writes even to compare a file.
	} else if !c.ownsGitDir() {
		return c, tool.Errorf(tool.Denied, "the worktree's .git leads to another checkout; change files only")
	}
	c.writable = w.Writable
	if w.Writable != nil && exists(needed) {
		c.writable = append(slices.Clone(w.Writable), needed)
	}
	return c, nil
}

// ownsGitDir reports whether the git folder is this worktree's, and not another's that a changed .git leads to.
func (c checkout) ownsGitDir() bool {
	link := c.gitDir
	if back, err := os.ReadFile(filepath.Join(c.gitDir, "gitdir")); err == nil {
		link = strings.TrimSpace(string(back))
		if !filepath.IsAbs(link) {
			link = filepath.Join(c.gitDir, link)
		}
	}
	return sameFile(filepath.Dir(link), c.root.Dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (c checkout) withStdin(stdin string) checkout {
	c.stdin = stdin
	return c
}

func (c checkout) withIndex(file string) checkout {
	c.env = append(slices.Clone(c.env), "GIT_INDEX_FILE="+file)
	return c
}

// asUser adds the user's remotes and signing, which an agent's own repository lacks. Only a grant of these tools reaches them.
func (c checkout) asUser() checkout {
	if c.userConfig != "" {
		c.options = []string{"-c", "include.path=" + c.userConfig}
	}
	return c
}

// unconfined drops the sandbox: for a signer, whose files are in the home folder, and for a remote, which may be a folder anywhere.
func (c checkout) unconfined() checkout {
	c.writable = nil
	return c
}

// These arguments and variables keep git from starting a hook, a pager or a prompt, and its output in one form.
var (
	fixedArgs = []string{
		"--no-pager", "--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false",
		"-c", "core.quotePath=false", "-c", "core.safecrlf=false", "-c", "log.showSignature=false",
	}
	fixedEnv = []string{
		"LC_ALL=C", "GIT_LITERAL_PATHSPECS=0", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=",
		"SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force", "GCM_INTERACTIVE=never",
	}
)

// An exitError is a failure that git itself reports, as opposed to its being killed or timing out.
type exitError struct {
	status int
	stderr string
}

func (r exitError) Error() string {
	return cmp.Or(r.stderr, fmt.Sprintf("git: exit status %d", r.status))
}

func isExitError(err error) bool { return errors.As(err, new(exitError)) }

// exitedWithOne reports whether git answered a question with status 1.
func exitedWithOne(err error) bool {
	r, ok := errors.AsType[exitError](err)
	return ok && r.status == 1
}

// run runs git, and returns its standard error.
func (c checkout) run(ctx context.Context, stdout io.Writer, args ...string) (string, error) {
	var stderr printed.Excerpt
	status, err := proc.Run(ctx, proc.Command{
		Args: slices.Concat([]string{"git"}, c.options, fixedArgs, args), Dir: c.root.Dir, Env: slices.Concat(fixedEnv, c.env),
		Stdin: c.stdin, Stdout: stdout, Stderr: &stderr, Limit: slowTimeout, Writable: c.writable,
	})
	if err == nil && status < 0 {
		err = errors.New("a signal ended git")
	} else if err == nil && status > 0 {
		err = exitError{status, stderr.String()}
	}
	return stderr.String(), err
}

// git runs git, and returns its output without the final newline.
func (c checkout) git(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	_, err := c.run(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// splitNUL splits the output of a command that was given -z.
func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
