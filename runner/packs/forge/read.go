package forge

import (
	"cmp"
	"context"
	"strings"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/tool"
)

func (s *site) readers() []tool.Tool {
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
	return line(r), err
}

type stateArgs struct {
	listed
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
	return page(a.listed, all, func(i forge.Issue) any {
		i.Body = ""
		return i
	}), err
}

func issue(ctx context.Context, c *forgeclient.Client, a numbered) (string, error) {
	i, err := c.Issue(ctx, a.Number)
	i.Body = clip(i.Body, forgeclient.MaxBody)
	return line(i), err
}

type partsArgs struct {
	numbered
	listed
}

func comments(ctx context.Context, c *forgeclient.Client, a partsArgs) (string, error) {
	all, err := c.Comments(ctx, a.Number)
	return page(a.listed, all, func(c forge.Comment) any { return clipped(c) }), err
}

func clipped(c forge.Comment) forge.Comment {
	c.Body = clip(c.Body, longestItem)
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
	return page(a.listed, all, func(p forge.Pull) any {
		p.Body = ""
		return p
	}), err
}

func pull(ctx context.Context, c *forgeclient.Client, a numbered) (string, error) {
	p, err := c.Pull(ctx, a.Number)
	p.Body = clip(p.Body, forgeclient.MaxBody)
	return line(p), err
}

func reviews(ctx context.Context, c *forgeclient.Client, a partsArgs) (string, error) {
	all, err := c.Reviews(ctx, a.Number)
	return page(a.listed, all, func(r forge.Review) any {
		r.Comment = clipped(r.Comment)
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
			notes = append(notes, note{t.Comments[0].ID, t.Path, t.Line, t.Resolved, clipped(comment)})
		}
	}
	return page(a.listed, notes, func(n note) any { return n }), err
}

type checksArgs struct {
	listed
	Ref string `json:"ref" jsonschema:"a branch on the forge, or all 40 digits of a commit"`
}

func (a checksArgs) check() error {
	if a.Ref == "" || strings.Contains(a.Ref, "..") || strings.ContainsAny(a.Ref, " ~^:?*[\\\n") || strings.Contains("/"+a.Ref, "/.") {
		return tool.Errorf(tool.Invalid, "%.80q is neither a branch nor a commit", a.Ref)
	}
	return nil
}

func checks(ctx context.Context, c *forgeclient.Client, a checksArgs) (_ string, err error) {
	commit := a.Ref
	if len(commit) != 40 || strings.Trim(commit, "0123456789abcdef") != "" {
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
	return line(head) + page(a.listed, all, func(c forge.Check) any {
		c.Summary = clip(c.Summary, longestItem)
		return c
	}), err
}
