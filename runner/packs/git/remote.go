package git

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/tool"
)

func (c checkout) checkRemote(ctx context.Context, name string) error {
	out, err := c.git(ctx, "remote")
	if names := strings.Fields(out); err == nil && !slices.Contains(names, name) {
		return tool.Errorf(tool.Denied, "%.80q is not a configured remote; use one of: %s", name, cmp.Or(strings.Join(names, ", "), "there are none"))
	}
	return err
}

type fetchArgs struct {
	Remote   string `json:"remote" jsonschema:"its name, such as origin"`
	Branch   string `json:"branch"`
	Expected string `json:"expected_head" jsonschema:"the commit that REMOTE/BRANCH is at here before the fetch, or none"`
}

// fetch lets git move no ref, since the remote's settings could name any. It swaps the one itself.
func (c checkout) fetch(ctx context.Context, a fetchArgs) (string, error) {
	c = c.asUser()
	if err := c.checkRemote(ctx, a.Remote); err != nil {
		return "", err
	}
	ref, err := c.branchRef(ctx, a.Branch)
	if err != nil {
		return "", err
	}
	name := a.Remote + "/" + a.Branch
	old, err := c.expect(ctx, "refs/remotes/"+name, a.Expected)
	if err != nil {
		return "", err
	}
	if _, err := c.unconfined().run(ctx, io.Discard, "fetch", "--quiet", "--refmap=", "--write-fetch-head", "--no-tags", "--no-prune",
		"--no-recurse-submodules", "--no-auto-maintenance", "--", a.Remote, ref); err != nil {
		return "", err
	}
	commit, err := c.resolve(ctx, "FETCH_HEAD")
	if err == nil {
		err = c.swap(ctx, "refs/remotes/"+name, old, commit)
	}
	if err != nil {
		return "", err
	}
	return name + " is at " + commit, nil
}

type pushArgs struct {
	Remote   string `json:"remote" jsonschema:"its name, such as origin"`
	Branch   string `json:"branch"`
	Expected string `json:"expected_head" jsonschema:"the commit that the remote's branch is at now, or none for a new branch"`
	Revision string `json:"revision,omitempty" jsonschema:"the commit to push; HEAD if left out"`
}

// push rehearses first: a remote that cannot be reached is then a plain failure, and only a lost answer is unknown.
func (c checkout) push(ctx context.Context, a pushArgs) (string, error) {
	c = c.asUser()
	u, err := c.planUpdate(ctx, a)
	if err != nil {
		return "", err
	}
	said, verdict := c.send(ctx, u, "--dry-run")
	if verdict == accepted {
		said, verdict = c.send(ctx, u)
		if verdict == silent {
			return said, tool.Errorf(tool.Unknown, "the remote did not say whether it took the push; look with git_fetch before you try again")
		}
		if verdict == rejected { // in the remote's own words, which may be about a push that came first
			if _, now := c.send(ctx, u, "--dry-run"); now == stale {
				verdict = stale
			}
		}
	}
	switch verdict {
	case accepted:
		return strings.TrimSpace(fmt.Sprintf("%s of %s is at %s\n%s", a.Branch, a.Remote, u.commit, said)), nil
	case stale:
		return "", tool.Errorf(tool.Conflict, "%s of %s is not at %s; look with git_fetch before you try again", a.Branch, a.Remote, a.Expected)
	}
	return said, tool.Errorf(tool.Failed, "nothing was pushed")
}

// An update moves a remote's ref to commit, if it is at lease. An empty lease means that it must not exist.
type update struct{ remote, ref, lease, commit string }

func (c checkout) planUpdate(ctx context.Context, a pushArgs) (u update, err error) {
	if err := cmp.Or(checkExpected(a.Expected), c.checkRemote(ctx, a.Remote)); err != nil {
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
		if err != nil || !strings.HasPrefix(u.lease, a.Expected) {
			return u, cmp.Or(err, tool.Errorf(tool.Invalid, "%s is no commit that is known here; give expected_head in full", a.Expected))
		}
	}
	return u, cmp.Or(c.checkDestination(ctx, u.remote), c.checkTracking(ctx, u))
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
		if common, err := c.git(ctx, "--git-dir="+gitDir, "rev-parse", "--path-format=absolute", "--git-common-dir"); err == nil && c.isOwn(common) {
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
	return sameFile(common, c.common) || c.users != "" && sameFile(common, filepath.Dir(c.users))
}

// checkTracking denies a push that git would record here in anything but a remote-tracking branch, as a mirror's settings make it.
func (c checkout) checkTracking(ctx context.Context, u update) error {
	refspecs, err := c.git(ctx, "config", "--get-all", "remote."+u.remote+".fetch")
	if err != nil && !saysNo(err) {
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

// A verdict is what git reports of an update.
type verdict int

const (
	silent verdict = iota
	accepted
	stale // the lease does not hold
	rejected
)

// send returns what git and the remote said, and the verdict. That is read from stdout, where the remote cannot start a line.
func (c checkout) send(ctx context.Context, u update, options ...string) (string, verdict) {
	var out page
	said, err := c.unconfined().run(ctx, &out, slices.Concat([]string{"push"}, options, []string{
		"--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--force-with-lease=" + u.ref + ":" + u.lease,
		"--", u.remote, u.commit + ":" + u.ref,
	})...)
	if err != nil && !refused(err) {
		said += "\n" + err.Error()
	}
	for line := range strings.Lines(string(out.text)) {
		flag, summary, found := strings.Cut(line, "\t"+u.commit+":"+u.ref+"\t")
		switch {
		case !found:
		case flag != "!":
			return said, accepted
		case strings.HasPrefix(summary, "[rejected] (stale info)"):
			return said, stale
		case strings.HasPrefix(summary, "[rejected]"), strings.HasPrefix(summary, "[remote rejected]"):
			return summary + said, rejected
		}
	}
	return said, silent
}
