package git

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/tool"
)

func (c checkout) checkRemote(ctx context.Context, name string) error {
	out, err := c.git(ctx, "remote")
	if names := strings.Fields(out); err == nil && !slices.Contains(names, name) {
		return tool.Errorf(tool.Denied, "%.80q is not a configured remote; use one of: %s",
			name, cmp.Or(strings.Join(names, ", "), "there are none"))
	}
	return err
}

type fetchArgs struct {
	Remote   string `json:"remote" jsonschema:"its name, such as origin"`
	Branch   string `json:"branch"`
	Expected string `json:"expected_head" jsonschema:"the commit that REMOTE/BRANCH is at here before the fetch, or none"`
}

// fetchTool lets git move no ref, since the remote's settings could name any. It moves the tracking branch itself.
func fetchTool(ctx context.Context, c checkout, a fetchArgs) (string, error) {
	c = c.asUser()
	if err := c.checkRemote(ctx, a.Remote); err != nil {
		return "", err
	}
	ref, err := c.branchRef(ctx, a.Branch)
	if err != nil {
		return "", err
	}
	name := a.Remote + "/" + a.Branch
	old, err := c.expectHead(ctx, "refs/remotes/"+name, a.Expected)
	if err != nil {
		return "", err
	}
	if _, err := c.unconfined().run(ctx, io.Discard, "fetch", "--quiet", "--refmap=", "--write-fetch-head", "--no-tags", "--no-prune",
		"--no-recurse-submodules", "--no-auto-maintenance", "--", a.Remote, ref); err != nil {
		return "", err
	}
	commit, err := c.resolve(ctx, "FETCH_HEAD")
	if err != nil {
		return "", err
	}
	if err := c.updateRef(ctx, "refs/remotes/"+name, old, commit); err != nil {
		return "", err
	}
	return name + " is at " + commit, nil
}
