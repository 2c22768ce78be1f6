package git

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/tool"
)

type pushArgs struct {
	Remote   string `json:"remote" jsonschema:"its name, such as origin"`
	Branch   string `json:"branch"`
	Expected string `json:"expected_head" jsonschema:"the commit that the remote's branch is at now, or none for a new branch"`
	Revision string `json:"revision,omitempty" jsonschema:"the commit to push; HEAD if left out"`
}

// pushTool does a dry run first: a remote that cannot be reached is then a plain failure, and only a lost answer is unknown.
func pushTool(ctx context.Context, c checkout, a pushArgs) (string, error) {
	c = c.asUser()
	u, err := c.planUpdate(ctx, a)
	if err != nil {
		return "", err
	}
	output, verdict := c.runPush(ctx, u, "--dry-run")
	if verdict == pushAccepted {
		output, verdict = c.runPush(ctx, u)
		if verdict == pushUnanswered {
			return output, tool.Errorf(tool.Unknown, "the remote did not say whether it took the push; look with git_fetch before you try again")
		}
		if verdict == pushRejected { // The remote may have refused because another push came first.
			if _, now := c.runPush(ctx, u, "--dry-run"); now == pushStale {
				verdict = pushStale
			}
		}
	}
	switch verdict {
	case pushAccepted:
		return strings.TrimSpace(fmt.Sprintf("%s of %s is at %s\n%s", a.Branch, a.Remote, u.commit, output)), nil
	case pushStale:
		return "", tool.Errorf(tool.Conflict, "%s of %s is not at %s; look with git_fetch before you try again", a.Branch, a.Remote, a.Expected)
	}
	return output, tool.Errorf(tool.Failed, "nothing was pushed")
}

// An update moves a remote's ref to commit, if it is at lease. An empty lease means that it must not exist.
type update struct{ remote, ref, lease, commit string }

func (c checkout) planUpdate(ctx context.Context, a pushArgs) (u update, err error) {
	if err := checkExpected(a.Expected); err != nil {
		return u, err
	}
	if err := c.checkRemote(ctx, a.Remote); err != nil {
		return u, err
	}
	u = update{remote: a.Remote, lease: strings.TrimPrefix(a.Expected, none)}
	u.ref, err = c.movableRef(ctx, a.Branch)
	if err != nil {
		return u, err
	}
	u.commit, err = c.resolve(ctx, a.Revision)
	if err != nil {
		return u, err
	}
	if u.lease != "" && !fullID.MatchString(u.lease) {
		u.lease, err = c.lookUp(ctx, u.lease)
		if err != nil {
			return u, err
		}
		if !strings.HasPrefix(u.lease, a.Expected) {
			return u, tool.Errorf(tool.Invalid, "%s is not a commit that is known here; give expected_head in full", a.Expected)
		}
	}
	if err := c.checkDestination(ctx, u.remote); err != nil {
		return u, err
	}
	return u, c.checkTracking(ctx, u)
}

// checkDestination denies a remote that is this repository, or several, of which only some might take a push.
func (c checkout) checkDestination(ctx context.Context, remote string) error {
	addresses, err := c.pushAddresses(ctx, remote)
	if err != nil {
		return err
	}
	if len(addresses) == 0 {
		return tool.Errorf(tool.Denied, "%s has no address; push to a remote with one", remote)
	}
	if len(addresses) > 1 {
		return tool.Errorf(tool.Denied, "%s has several addresses; push to a remote with one", remote)
	}
	address := addresses[0]
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
		address = parsed.Path
	}
	if !filepath.IsAbs(address) {
		address = c.root.Abs(address)
	}
	for _, gitDir := range []string{address, filepath.Join(address, ".git")} {
		common, err := c.git(ctx, "--git-dir="+gitDir, "rev-parse", "--path-format=absolute", "--git-common-dir")
		if err == nil && c.isOwn(common) {
			return tool.Errorf(tool.Denied, "%s is this repository; use git_branch", remote)
		}
	}
	return nil
}

// pushAddresses returns where a push to a remote goes. "git remote get-url" knows only the remotes in the repository's own settings.
func (c checkout) pushAddresses(ctx context.Context, remote string) ([]string, error) {
	list, err := c.git(ctx, "remote", "--verbose")
	var addresses []string
	for line := range strings.SplitSeq(list, "\n") {
		name, rest, _ := strings.Cut(line, "\t")
		if address, isPush := strings.CutSuffix(rest, " (push)"); isPush && name == remote {
			addresses = append(addresses, address)
		}
	}
	return addresses, err
}

// isOwn reports whether a git folder is the worktree's, or the user's from which that borrows.
func (c checkout) isOwn(common string) bool {
	return sameFile(common, c.common) || c.userConfig != "" && sameFile(common, filepath.Dir(c.userConfig))
}

// checkTracking denies a push that git would record here in anything but a remote-tracking branch, as a mirror's settings make it.
func (c checkout) checkTracking(ctx context.Context, u update) error {
	refspecs, err := c.git(ctx, "config", "--get-all", "remote."+u.remote+".fetch")
	if err != nil && !exitedWithOne(err) {
		return err
	}
	for refspec := range strings.FieldsSeq(refspecs) {
		theirs, ours, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		prefix, _, _ := strings.Cut(theirs, "*")
		if strings.HasPrefix(u.ref, prefix) && ours != "" && !strings.HasPrefix(ours, "refs/remotes/") {
			return tool.Errorf(tool.Denied, "a push to %s would move a branch here too; use another remote", u.remote)
		}
	}
	return nil
}

// A pushStatus is what git reports of an update.
type pushStatus int

const (
	pushUnanswered pushStatus = iota
	pushAccepted
	pushStale // The remote's branch is not where the lease says.
	pushRejected
)

// runPush returns the output of git and the remote, and the status. That is read from stdout, where the remote cannot start a line.
func (c checkout) runPush(ctx context.Context, u update, options ...string) (string, pushStatus) {
	var out page
	output, err := c.unconfined().run(ctx, &out, slices.Concat([]string{"push"}, options, []string{
		"--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--force-with-lease=" + u.ref + ":" + u.lease,
		"--", u.remote, u.commit + ":" + u.ref,
	})...)
	if err != nil && !isExitError(err) {
		output += "\n" + err.Error()
	}
	for line := range strings.Lines(string(out.text)) {
		flag, summary, found := strings.Cut(line, "\t"+u.commit+":"+u.ref+"\t")
		switch {
		case !found:
		case flag != "!":
			return output, pushAccepted
		case strings.HasPrefix(summary, "[rejected] (stale info)"):
			return output, pushStale
		case strings.HasPrefix(summary, "[rejected]"), strings.HasPrefix(summary, "[remote rejected]"):
			return summary + output, pushRejected
		}
	}
	return output, pushUnanswered
}
