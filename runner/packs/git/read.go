package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/tool"
)

// pageSize leaves room for a note within a tool's bound.
const pageSize = 30 << 10

// A page keeps the start of git's output.
type page struct {
	text []byte
	cut  bool
}

func (p *page) Write(b []byte) (int, error) {
	room := min(len(b), pageSize-len(p.text))
	p.text = append(p.text, b[:room]...)
	p.cut = p.cut || room < len(b)
	return len(b), nil
}

// render returns the text, or what to say if there is none. A text that was cut ends with the advice.
func (p *page) render(empty, advice string) string {
	if p.cut {
		return string(p.text) + "\n[cut here; " + advice + "]"
	}
	return cmp.Or(string(p.text), empty)
}

// plainDiff keeps a diff from the programs that settings name, a submodule's own settings included.
var plainDiff = []string{"--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--submodule=short", "--ignore-submodules=dirty"}

func statusTool(ctx context.Context, c checkout, _ struct{}) (string, error) {
	head, err := c.lookUp(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	var p page
	if _, err := c.run(ctx, &p, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty"); err != nil {
		return "", err
	}
	return "head: " + head + "\n" + p.render("no changes", "use git_diff with paths"), nil
}

type diffArgs struct {
	From  string   `json:"from,omitempty" jsonschema:"a commit; HEAD if left out"`
	To    string   `json:"to,omitempty" jsonschema:"a commit; the files as they are now if left out"`
	Paths []string `json:"paths,omitempty" jsonschema:"only these files or folders"`
	Stat  bool     `json:"stat,omitempty" jsonschema:"only count the changed lines"`
}

// diffTool uses git's plumbing, which never writes the index.
func diffTool(ctx context.Context, c checkout, a diffArgs) (string, error) {
	paths, err := c.pathspecs(a.Paths)
	if err != nil {
		return "", err
	}
	from, err := c.resolve(ctx, a.From)
	if err != nil {
		return "", err
	}
	command := "diff-index"
	commits := []string{from}
	form := "--patch"
	if a.To != "" {
		to, err := c.resolve(ctx, a.To)
		if err != nil {
			return "", err
		}
		command = "diff-tree"
		commits = append(commits, to)
	}
	if a.Stat {
		form = "--stat=200"
	}
	var p, untracked page
	_, err = c.run(ctx, &p, slices.Concat([]string{command, form}, plainDiff, commits, paths)...)
	if err == nil && a.To == "" {
		_, err = c.run(ctx, &untracked, append([]string{"ls-files", "--others", "--exclude-standard"}, paths...)...)
	}
	if err != nil {
		return "", err
	}
	if len(untracked.text) > 0 {
		fmt.Fprintf(&p, "New files, which are not shown:\n%s", untracked.text)
	}
	return p.render("no changes", "give paths, or set stat to true"), nil
}

type showArgs struct {
	Revision string `json:"revision,omitempty" jsonschema:"a commit; HEAD if left out"`
	Path     string `json:"path,omitempty" jsonschema:"show this file's content in place of the commit"`
}

func showTool(ctx context.Context, c checkout, a showArgs) (string, error) {
	commit, err := c.resolve(ctx, a.Revision)
	if err != nil {
		return "", err
	}
	var p page
	if a.Path == "" {
		args := []string{"show", "--format=medium", "--stat", "--patch", "--diff-merges=first-parent"}
		_, err := c.run(ctx, &p, slices.Concat(args, plainDiff, []string{commit, "--"})...)
		return p.render("", "use git_diff with from, to and paths"), err
	}
	entry, err := c.root.Entry(a.Path)
	if err != nil {
		return "", err
	}
	if _, err := c.run(ctx, &p, "cat-file", "-p", commit+":./"+entry); err != nil {
		return "", err
	}
	if bytes.IndexByte(p.text, 0) >= 0 {
		return "", errors.New("that is a binary file; only text can be shown")
	}
	return p.render("[the file is empty]", "use git_diff to see how it differs from the file now"), nil
}

type logArgs struct {
	Revision string   `json:"revision,omitempty" jsonschema:"the commit to start at; HEAD if left out"`
	Paths    []string `json:"paths,omitempty" jsonschema:"only commits that change these"`
	Limit    int      `json:"limit,omitempty" jsonschema:"20 if left out"`
}

func logTool(ctx context.Context, c checkout, a logArgs) (string, error) {
	const maxLimit = 1000
	limit := cmp.Or(a.Limit, 20)
	if limit < 0 || limit > maxLimit {
		return "", tool.Errorf(tool.Invalid, "give a limit from 1 to %d", maxLimit)
	}
	paths, err := c.pathspecs(a.Paths)
	if err != nil {
		return "", err
	}
	commit, err := c.resolve(ctx, a.Revision)
	if err != nil {
		return "", err
	}
	var p page
	args := []string{"log", "--no-color", "--abbrev=12", "--format=%h %as %an:%d %s", "--max-count=" + strconv.Itoa(limit+1), commit}
	if _, err := c.run(ctx, &p, append(args, paths...)...); err != nil {
		return "", err
	}
	if lines := slices.Collect(strings.Lines(string(p.text))); len(lines) > limit {
		return strings.Join(lines[:limit], "") + "[there are more; start at an older revision]", nil
	}
	return p.render("no commits", "start at an older revision"), nil
}
