package forge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient/forgetest"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func (t trial) markers() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	number := t.newIssue()
	// The marker depends on what is written alone, so this is the very one that the author's would have.
	theirs := wrote(t.as(forgetest.Stranger).CreateComment(ctx, "", number, "Fixed."))
	quoting := wrote(c.CreateComment(ctx, "", number, theirs.Body))
	t.equal(strings.Count(quoting.Body, "<!-- loop:write"), 1)
	t.equal(made(c.CreateComment(ctx, "", number, "Fixed.")), true)

	for _, text := range []string{"```\nunclosed", "<!-- unclosed", "-->\r\n"} {
		t.equal(made(c.CreateComment(ctx, "", number, text)), true)
		t.equal(made(c.CreateComment(ctx, "", number, text)), false)
	}
}

func (t trial) lostReplies() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	var number int
	for _, write := range []func() error{
		func() error { return errorOf(c.CreateIssue(ctx, "", "Lost", "")) },
		func() error {
			p, _, err := c.CreatePull(ctx, forge.NewPull{Title: "Lost", Head: "loop/c", Base: "main"})
			number = p.Number
			return err
		},
		func() error { return errorOf(c.CreateComment(ctx, "", number, "Lost")) },
		func() error { return errorOf(c.EditPull(ctx, number, forge.Edit{Body: new("Found")})) },
		func() error {
			return errorOf(c.CreateReview(ctx, "", number, forge.NewReview{Commit: t.tip, Verdict: forge.Remark, Body: "Lost"}))
		},
	} {
		t.link.Break(forgetest.LoseReply)
		t.equal(write(), nil)
		t.equal(write(), nil)
		t.equal(t.link.Writes(), 1)
	}
	t.link.Break(forgetest.BadGateway)
	t.equal(made(c.CreateComment(ctx, "", number, "Late")), true)
	t.equal(each(got(c.Comments(ctx, number)), textOf), []string{"author: Lost", "author: Late"})
}

func errorOf[T any](_ T, _ bool, err error) error { return err }

func (t trial) unknownOutcomes() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	number := t.newIssue()
	// It took effect, and the look fails too. Another process finds it.
	t.link.Break(slices.Repeat([]forgetest.Fault{forgetest.BadGateway}, 4)...)
	t.equal(codeOfWrite(c.CreateComment(ctx, "", number, "There")), forge.Unknown)
	t.equal(made(t.as(forgetest.Author).CreateComment(ctx, "", number, "There")), false)
	t.equal(made(c.CreateComment(ctx, "", number, "There")), false)

	// It is not there, but may be on its way.
	t.link.Break(forgetest.LoseRequest)
	t.equal(codeOfWrite(c.CreateComment(ctx, "", number, "Not there")), forge.Unknown)
	t.equal(codeOfWrite(c.CreateComment(ctx, "", number, "Not there")), forge.Unknown)
	t.equal(t.link.Writes(), 1)
	t.equal(made(t.as(forgetest.Author).CreateComment(ctx, "", number, "Not there")), true)
	t.equal(each(got(c.Comments(ctx, number)), textOf), []string{"author: There", "author: Not there"})
}

func (t trial) merging() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	number := t.newPull("loop/b").Number
	base := got(c.Branch(ctx, "main"))
	t.equal(codeOfWrite(c.Merge(ctx, number, base, forge.MergeCommit)), forge.Conflict)
	t.equal(forge.CodeOf(t.api(t.Tokens[forgetest.Author], t.Name).Merge(ctx, number, base, forge.MergeCommit)), forge.Conflict) // The forge itself checks the head too.
	t.equal(slices.Contains([]forge.Code{forge.Denied, forge.Conflict}, codeOfWrite(t.as(forgetest.Stranger).Merge(ctx, number, t.tip, forge.MergeCommit))), true)
	t.equal(got(c.Pull(ctx, number)).State, forge.Open)

	t.link.Break(forgetest.LoseReply)
	t.equal(wrote(c.Merge(ctx, number, t.tip, forge.MergeCommit)).State, forge.Merged)
	t.equal(made(c.Merge(ctx, number, t.tip, forge.MergeCommit)), false)
	t.equal(t.link.Writes(), 1)
	t.equal(got(c.Pulls(ctx, forge.Filter{State: forge.Closed, Head: "loop/b"}))[0].State, forge.Merged)
}

// drafts has the pending review that a person may have, or that a write which failed halfway leaves.
func (t trial) drafts() {
	ctx := t.Context()
	c := t.as(forgetest.Stranger)
	number := t.newPull("loop/a").Number
	draft := map[string]any{"body": "A draft", "comments": []any{map[string]any{"path": "calc.go", "line": 9, "new_position": 9, "body": "Private"}}}
	t.equal(t.Send(forgetest.Stranger, http.MethodPost, fmt.Sprint("/pulls/", number, "/reviews"), draft), nil)
	review := forge.NewReview{Commit: t.tip, Verdict: forge.Remark, Body: "Public"}
	t.equal(codeOfWrite(c.CreateReview(ctx, "", number, review)), forge.Conflict)
	t.equal(made(t.as(forgetest.Reviewer).CreateReview(ctx, "", number, review)), true)
	t.equal(len(got(c.Threads(ctx, number))), 0)
}

// ended has a pull request keep its commit, whatever becomes of its branch.
func (t trial) ended() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	wrote(c.EditPull(ctx, t.newPull("loop/c").Number, forge.Edit{State: forge.Closed}))
	for _, push := range []string{"HEAD:loop/b HEAD:loop/c", ":loop/b :loop/c"} {
		gittest.Sh(t.T, t.dir, "git commit -qm later --allow-empty; git push origin "+push)
		for head, state := range map[string]forge.State{"loop/b": forge.Merged, "loop/c": forge.Closed} {
			t.equal(each(got(c.Pulls(ctx, forge.Filter{Head: head})), func(p forge.Pull) string { return string(p.State) + p.Commit }), []string{string(state) + t.tip})
		}
	}
}
