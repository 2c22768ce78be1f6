package forge

import (
	"cmp"
	"context"
	"strings"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/tool"
)

func (s *connector) readers() []tool.Tool {
	return []tool.Tool{
		define(s, reading, "repository", "Describe the repository on its forge.", repository),
		define(s, reading, "issues", "List issues, newest first and without their text.", issues),
		define(s, reading, "issue", "Read an issue.", issue),
		define(s, reading, "comments", "List the comments on an issue or a pull request, oldest first.", comments),
		define(s, reading, "pulls", "List pull requests, newest first and without their text.", pulls),
		define(s, reading, "pull", "Read a pull request, with the commit at its head.", pull),
		define(s, reading, "reviews", "List the reviews of a pull request, with their verdicts.", reviews),
		define(s, reading, "threads", "List the review comments on the lines of a pull request, and whether each is resolved.", threads),
		define(s, reading, "checks", "List what CI says of a commit, or of the tip of a branch.", checks),
	}
}

func repository(ctx context.Context, c *forgeclient.Client, _ struct{}) (string, error) {
	r, err := c.Repository(ctx)
	return jsonLine(r), err
}

type stateArgs struct {
	pageArgs
	State forge.State `json:"state,omitempty" enum:"open,closed,all" jsonschema:"open if left out"`
}

func (a stateArgs) filter() forge.Filter {
	if a.State == "all" {
		return forge.Filter{Limit: a.limit()}
	}
	return forge.Filter{State: cmp.Or(a.State, forge.Open), Limit: a.limit()}
}

func issues(ctx context.Context, c *forgeclient.Client, a stateArgs) (string, error) {
	all, err := c.Issues(ctx, a.filter())
	return page(a.pageArgs, all, func(i forge.Issue) any {
		i.Body = ""
		return i
	}), err
}

func issue(ctx context.Context, c *forgeclient.Client, a numberArg) (string, error) {
	i, err := c.Issue(ctx, a.Number)
	i.Body = truncate(i.Body, forgeclient.MaxBody)
	return jsonLine(i), err
}

type partsArgs struct {
	numberArg
	pageArgs
}

func comments(ctx context.Context, c *forgeclient.Client, a partsArgs) (string, error) {
	all, err := c.Comments(ctx, a.Number)
	return page(a.pageArgs, all, func(c forge.Comment) any { return truncateComment(c) }), err
}

func truncateComment(c forge.Comment) forge.Comment {
	c.Body = truncate(c.Body, maxItemBytes)
	return c
}

type pullsArgs struct {
	stateArgs
	Head string `json:"head,omitempty" jsonschema:"only those of this branch"`
}

func pulls(ctx context.Context, c *forgeclient.Client, a pullsArgs) (string, error) {
	f := a.filter()
	f.Head = a.Head
	all, err := c.Pulls(ctx, f)
	return page(a.pageArgs, all, func(p forge.Pull) any {
		p.Body = ""
		return p
	}), err
}

func pull(ctx context.Context, c *forgeclient.Client, a numberArg) (string, error) {
	p, err := c.Pull(ctx, a.Number)
	p.Body = truncate(p.Body, forgeclient.MaxBody)
	return jsonLine(p), err
}

func reviews(ctx context.Context, c *forgeclient.Client, a partsArgs) (string, error) {
	all, err := c.Reviews(ctx, a.Number)
	return page(a.pageArgs, all, func(r forge.Review) any {
		r.Comment = truncateComment(r.Comment)
		return r
	}), err
}

// threads gives each comment a line, so that a long thread has pages too.
func threads(ctx context.Context, c *forgeclient.Client, a partsArgs) (string, error) {
	type note struct {
		Thread   int64  `json:"thread"`
		Path     string `json:"path"`
		Line     int    `json:"line"`
		Resolved bool   `json:"resolved"`
		forge.Comment
	}
	all, err := c.Threads(ctx, a.Number)
	var notes []note
	for _, t := range all {
		for _, comment := range t.Comments {
			notes = append(notes, note{t.Comments[0].ID, t.Path, t.Line, t.Resolved, truncateComment(comment)})
		}
	}
	return page(a.pageArgs, notes, func(n note) any { return n }), err
}

type checksArgs struct {
	pageArgs
	Ref string `json:"ref" jsonschema:"a branch on the forge, or all 40 digits of a commit"`
}

func (a checksArgs) check() error {
	badDots := strings.Contains(a.Ref, "..") || strings.Contains("/"+a.Ref, "/.")
	if a.Ref == "" || badDots || strings.ContainsAny(a.Ref, " ~^:?*[\\\n") {
		return tool.Errorf(tool.Invalid, "%.80q is neither a branch nor a commit", a.Ref)
	}
	return nil
}

func checks(ctx context.Context, c *forgeclient.Client, a checksArgs) (_ string, err error) {
	commit := a.Ref
	if !forgeclient.IsCommitID(commit) {
		commit, err = c.Branch(ctx, a.Ref)
		if err != nil {
			return "", err
		}
	}
	all, err := c.Checks(ctx, commit)
	head := map[string]string{"commit": commit}
	if forge.CodeOf(err) == forge.Denied && len(all) > 0 {
		head["incomplete"] = err.Error()
		err = nil
	}
	return jsonLine(head) + page(a.pageArgs, all, func(c forge.Check) any {
		c.Summary = truncate(c.Summary, maxItemBytes)
		return c
	}), err
}
