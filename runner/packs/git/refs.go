package git

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"unicode"

	"github.com/loop/loop/runner/tool"
)

// none stands for the head of what does not exist.
const none = "none"

var (
	commitID = regexp.MustCompile(`^[\da-f]{7,64}$`)
	fullID   = regexp.MustCompile(`^([\da-f]{40}|[\da-f]{64})$`)
	// ambiguousBranch matches the branch names that git would read as something else.
	ambiguousBranch = regexp.MustCompile(`(?i)^([-+]|(refs|heads|tags|remotes)/|(@|head|(fetch|orig|merge)_head|[\da-f]{40})$)|\x00`)
)

// lookUp returns the commit that a name stands for, or none.
func (c checkout) lookUp(ctx context.Context, name string) (string, error) {
	commit, err := c.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if exitedWithOne(err) || err == nil && !fullID.MatchString(commit) { // "^HEAD" passes --verify too.
		return none, nil
	}
	return commit, err
}

// resolve returns the commit that a model's revision names, or else HEAD's. Only that id goes on to git's commands.
func (c checkout) resolve(ctx context.Context, revision string) (string, error) {
	revision = cmp.Or(revision, "HEAD")
	if !strings.ContainsFunc(revision, unicode.IsControl) {
		if commit, err := c.lookUp(ctx, revision); commit != none {
			return commit, err
		}
	}
	return "", tool.Errorf(tool.Invalid, "%.80q is not a commit; give one commit's id, a branch, or HEAD~1", revision)
}

func checkExpected(expected string) error {
	if expected != none && !commitID.MatchString(expected) {
		return tool.Errorf(tool.Invalid, `expected_head must be a commit's id of 7 digits or more, or "none"`)
	}
	return nil
}

// checkHead returns a conflict unless head, the commit that name is at, is the expected one.
func checkHead(name, head, expected string) error {
	if err := checkExpected(expected); err != nil || strings.HasPrefix(head, expected) {
		return err
	}
	return tool.Errorf(tool.Conflict, "%s is at %s, not %s; look at what changed before you try again", name, head, expected)
}

// expectHead returns where a ref is, if that is as expected.
func (c checkout) expectHead(ctx context.Context, ref, expected string) (string, error) {
	head, err := c.lookUp(ctx, ref)
	if err != nil {
		return "", err
	}
	return head, checkHead(ref, head, expected)
}

// updateRef moves a ref itself, never one that it points to, and only if it is still at old.
func (c checkout) updateRef(ctx context.Context, ref, old, commit string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := c.git(ctx, "update-ref", "--no-deref", "-m", "by an agent", ref, commit, strings.TrimPrefix(old, none))
	if err == nil {
		return nil
	}
	if !isExitError(err) {
		return tool.Errorf(tool.Unknown, "%s may have moved (%v); look with git_log", ref, err)
	}
	if _, moved := c.expectHead(ctx, ref, old); moved != nil {
		return moved
	}
	return err
}

// branchRef returns the ref of a branch that a model names.
func (c checkout) branchRef(ctx context.Context, name string) (string, error) {
	ref := "refs/heads/" + name
	if !ambiguousBranch.MatchString(name) {
		if _, err := c.git(ctx, "check-ref-format", ref); !exitedWithOne(err) {
			return ref, err
		}
	}
	return "", tool.Errorf(tool.Invalid, "%.80q cannot be a branch's name; use one like fix/parser", name)
}

// movableRef is branchRef for a branch that is to be moved, which none of loop's own may be.
func (c checkout) movableRef(ctx context.Context, name string) (string, error) {
	if first, _, _ := strings.Cut(name, "/"); strings.EqualFold(first, "loop") {
		return "", tool.Errorf(tool.Denied, "only loop itself moves %s; choose a name outside loop/", name)
	}
	return c.branchRef(ctx, name)
}

// pathspecs returns the last arguments of a command that is limited to some paths, each taken literally.
func (c checkout) pathspecs(paths []string) ([]string, error) {
	args := []string{"--"}
	for _, path := range paths {
		entry, err := c.root.Entry(path)
		if err != nil {
			return nil, err
		}
		args = append(args, ":(literal)"+entry)
	}
	return args, nil
}
