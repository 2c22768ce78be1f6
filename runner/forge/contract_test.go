package forge_test

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/gitea"
	"github.com/loop/loop/runner/forge/github"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/internal/forgeclient/forgetest"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

var adapters = map[string]func(forge.Address, string) forge.API{"github": github.New, "gitea": gitea.New}

func TestContractWithTheGitHubStandIn(t *testing.T) { contract(t, standIn(t)) }

func standIn(t *testing.T) forgetest.Site {
	t.Helper()
	site, stop, err := forgetest.GitHub(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return site
}

// A trial is the contract at work on one repository, which has the branches main, and loop/a to loop/d.
type trial struct {
	*testing.T
	forgetest.Site
	link *forgetest.Link
	dir  string // This is a clone of the repository.
	tip  string // Every branch but main starts at this commit.
}

// contract is what holds of every adapter. Its parts share the repository, and each makes what it reads.
func contract(t *testing.T, site forgetest.Site) { //nolint:thelper // it is the test
	dir := gittest.New(t, gittest.Files{"calc.go": "package calc\n"})
	remote := strings.Replace(site.Remote, "://", "://token:"+site.Tokens[forgetest.Author]+"@", 1)
	gittest.Sh(t, dir, "git remote add origin '"+remote+`'; git push origin main
		seq 9 >> calc.go; git commit -qam more; git push origin $(printf 'HEAD:refs/heads/loop/%s ' a b c d)`)
	tip := gittest.Sh(t, dir, "git rev-parse HEAD")
	link := forgetest.NewLink(site.URL)
	defer link.Close()
	eventually(func() bool { return site.Send(forgetest.Author, http.MethodGet, "/pulls", nil) == nil })
	for _, part := range []struct {
		name string
		run  func(trial)
	}{
		{"the repository and its people", trial.repository},
		{"issues", trial.issues},
		{"comments", trial.comments},
		{"pull requests", trial.pulls},
		{"reviews", trial.reviews},
		{"drafts", trial.drafts},
		{"checks", trial.checks},
		{"refusals", trial.refusals},
		{"markers", trial.markers},
		{"lost replies", trial.lostReplies},
		{"unknown outcomes", trial.unknownOutcomes},
		{"a line that has changed", trial.changedLine},
		{"merging", trial.merging},
		{"pull requests that have ended", trial.ended},
	} {
		t.Run(part.name, func(t *testing.T) {
			link.Break()
			part.run(trial{t, site, link, dir, tip})
		})
	}
}

// eventually is for what Gitea does a moment after a push. If it gives up, what follows fails.
func eventually(holds func() bool) {
	for end := time.Now().Add(time.Minute); !holds() && time.Now().Before(end); {
		time.Sleep(50 * time.Millisecond)
	}
}

func (t trial) api(token, name string) forge.API {
	return adapters[t.Kind](forge.Address{URL: t.link.URL, Owner: forgetest.Owner, Name: name}, token)
}

// as returns a new client, as another process would have.
func (t trial) as(account string) *forgeclient.Client {
	return forgeclient.New(t.api(t.Tokens[account], t.Name))
}

func (t trial) equal(got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// got is for a read that must work, and wrote for a write. A panic names the line.
func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wrote[T any](value T, _ bool, err error) T { return got(value, err) }

func made[T any](_ T, made bool, err error) bool { return got(made, err) }

func code[T any](_ T, err error) forge.Code { return forge.CodeOf(err) }

func codeOfWrite[T any](_ T, _ bool, err error) forge.Code { return forge.CodeOf(err) }

func each[S, T any](items []S, f func(S) T) (all []T) {
	for _, item := range items {
		all = append(all, f(item))
	}
	return all
}

func textOf(c forge.Comment) string { return c.Author + ": " + forgeclient.Unmarked(c.Body) }

func (t trial) newIssue() int {
	return wrote(t.as(forgetest.Author).CreateIssue(t.Context(), "", t.T.Name(), "")).Number
}

func (t trial) newPull(head string) forge.Pull {
	return wrote(t.as(forgetest.Author).CreatePull(t.Context(), forge.NewPull{Title: "Add " + head, Body: "Why.", Head: head, Base: "main"}))
}

func (t trial) repository() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	t.equal(got(c.Me(ctx)), forgetest.Author)
	t.equal(got(c.Repository(ctx)), forge.Repository{Name: "team/" + t.Name, URL: t.URL + "/team/" + t.Name, DefaultBranch: "main"})
	t.equal(got(c.Branch(ctx, "loop/a")), t.tip)
	for login, want := range map[string]bool{forgetest.Author: true, forgetest.Reviewer: true, forgetest.Stranger: false, "app[bot]": false} {
		t.equal(fmt.Sprint(login, got(c.CanWrite(ctx, login))), fmt.Sprint(login, want))
	}
}

func (t trial) issues() {
	ctx := t.Context()
	c := t.as(forgetest.Reviewer)
	var numbers []int
	for i := range forgetest.PageSize + 2 {
		numbers = slices.Insert(numbers, 0, wrote(c.CreateIssue(ctx, "", fmt.Sprint("Überlauf ", i), "It wraps.")).Number)
	}
	t.newIssue()
	wrote(c.CreatePull(ctx, forge.NewPull{Title: "No issue", Head: "loop/d", Base: "main"}))
	list := func(f forge.Filter) []int {
		f.Author = forgetest.Reviewer
		return slices.Sorted(slices.Values(each(got(c.Issues(ctx, f)), func(i forge.Issue) int { return i.Number })))
	}
	first := numbers[len(numbers)-1]
	t.equal(list(forge.Filter{}), slices.Sorted(slices.Values(numbers)))
	t.equal(list(forge.Filter{Limit: 1}), numbers[:1])

	t.equal(made(c.EditIssue(ctx, first, forge.Edit{Body: new("It saturates."), State: forge.Closed})), true)
	t.equal(made(c.EditIssue(ctx, first, forge.Edit{Body: new("It saturates.")})), false)
	i := got(forgeclient.New(t.api("", t.Name)).Issue(ctx, first))
	i.Body = forgeclient.Unmarked(i.Body)
	t.equal(i, forge.Issue{Number: first, Title: "Überlauf 0", State: forge.Closed, Author: forgetest.Reviewer, URL: fmt.Sprint(t.URL, "/team/", t.Name, "/issues/", first), Body: "It saturates."})
	t.equal(list(forge.Filter{State: forge.Closed}), []int{first})
	t.equal(made(t.as(forgetest.Reviewer).CreateIssue(ctx, "", "Überlauf 0", "It wraps.")), false) // It is found although it is closed, edited and on the last page.
}

func (t trial) comments() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	number := t.newIssue()
	var want []string
	for i := range 2*forgetest.PageSize + 1 {
		want = append(want, textOf(wrote(c.CreateComment(ctx, "", number, fmt.Sprint("Remark ", i)))))
	}
	t.equal(each(got(c.Comments(ctx, number)), textOf), want)
	t.equal(want[6], "author: Remark 6")
	t.equal(made(t.as(forgetest.Author).CreateComment(ctx, "", number, "Remark 6")), false)
	t.equal(made(c.CreateComment(ctx, "again", number, "Remark 6")), true)
	t.equal(made(c.CreateComment(ctx, "", number, strings.Repeat("x", forgeclient.MaxBody))), true)

	t.link.Break()
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { t.equal(codeOfWrite(c.CreateComment(ctx, "", number, "All at once")), forge.Code("")) })
	}
	calls.Wait()
	t.equal(t.link.Writes(), 1)
}

func (t trial) pulls() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	p := t.newPull("loop/a")
	t.equal(p, forge.Pull{Issue: forge.Issue{Number: p.Number, Title: "Add loop/a", State: forge.Open, Author: forgetest.Author, URL: p.URL, Body: "Why."}, Head: "loop/a", Base: "main", Commit: t.tip})
	t.equal(got(c.Pull(ctx, p.Number)), p)
	t.equal(got(c.Pulls(ctx, forge.Filter{State: forge.Open, Head: "loop/a"})), []forge.Pull{p})
	t.equal(made(t.as(forgetest.Reviewer).CreatePull(ctx, forge.NewPull{Title: "Another", Head: "loop/a", Base: "main"})), false)

	edited := wrote(c.EditPull(ctx, p.Number, forge.Edit{Title: "Renamed"}))
	t.equal(edited.Title+" "+edited.Body, "Renamed Why.")
	edited = wrote(c.EditPull(ctx, p.Number, forge.Edit{Body: new(""), State: forge.Closed}))
	t.equal([]any{edited.Title, edited.Body, edited.State}, []any{"Renamed", "", forge.Closed})
	t.equal(len(got(c.Pulls(ctx, forge.Filter{State: forge.Open, Head: "loop/a"}))), 0)
	t.equal(t.newPull("loop/a").Number > p.Number, true)
}

func (t trial) reviews() {
	ctx := t.Context()
	c := t.as(forgetest.Reviewer)
	number := t.newPull("loop/b").Number
	review := forge.NewReview{Commit: t.tip, Verdict: forge.RequestChanges, Body: "Not yet."}
	for line := 2; line <= forgetest.PageSize+2; line++ {
		review.Notes = append(review.Notes, forge.Note{Path: "calc.go", Line: line, Body: fmt.Sprint("Why ", line, "?")})
	}
	t.equal(wrote(c.CreateReview(ctx, "", number, review)).Verdict, forge.RequestChanges)
	t.equal(made(t.as(forgetest.Reviewer).CreateReview(ctx, "", number, review)), false)
	for i := range forgetest.PageSize {
		wrote(t.as(forgetest.Author).CreateReview(ctx, "", number, forge.NewReview{Commit: t.tip, Verdict: forge.Remark, Notes: []forge.Note{{Path: "calc.go", Line: 2, Body: fmt.Sprint("Reason ", i)}}}))
	}
	draft := map[string]any{"body": "A draft", "comments": []any{map[string]any{"path": "calc.go", "line": 9, "new_position": 9, "body": "Unsent"}}}
	t.equal(t.Send(forgetest.Stranger, http.MethodPost, fmt.Sprint("/pulls/", number, "/reviews"), draft), nil)
	t.equal(each(got(t.as(forgetest.Stranger).Reviews(ctx, number)), func(r forge.Review) string { return fmt.Sprint(r.Verdict, " ", textOf(r.Comment), r.Commit == t.tip) }),
		[]string{"request_changes reviewer: Not yet.true", "comment author: true", "comment author: true", "comment author: true"})

	t.equal(t.Resolve(got(c.Threads(ctx, number))[1].Comments[0].ID), nil)
	t.equal(each(got(t.as(forgetest.Stranger).Threads(ctx, number)), func(h forge.Thread) string {
		return fmt.Sprint(h.Path, ":", h.Line, h.Resolved, each(h.Comments, textOf))
	}), []string{
		"calc.go:2 false [reviewer: Why 2? author: Reason 0 author: Reason 1 author: Reason 2]",
		"calc.go:3 true [reviewer: Why 3?]", "calc.go:4 false [reviewer: Why 4?]", "calc.go:5 false [reviewer: Why 5?]",
	})

	approval := forge.NewReview{Commit: t.tip, Verdict: forge.Approve, Notes: []forge.Note{{Path: "other.go", Line: 2, Body: "Good."}}}
	t.equal(codeOfWrite(c.CreateReview(ctx, "", number, approval)), forge.Invalid)
	approval.Notes[0].Path = "calc.go"
	t.equal(codeOfWrite(t.as(forgetest.Author).CreateReview(ctx, "", number, approval)), forge.Invalid) // Nobody may approve their own pull request.
	t.equal(wrote(c.CreateReview(ctx, "", number, approval)).Verdict, forge.Approve)
	t.equal(each(got(c.Threads(ctx, number))[0].Comments, func(c forge.Comment) bool { return c.Approving }), []bool{false, false, false, false, true})
	approval.Commit = got(c.Branch(ctx, "main"))
	t.equal(codeOfWrite(c.CreateReview(ctx, "", number, approval)), forge.Conflict)
}

func (t trial) changedLine() {
	ctx := t.Context()
	c := t.as(forgetest.Reviewer)
	number := t.newPull("loop/d").Number
	remark := func(commit, text string) {
		wrote(c.CreateReview(ctx, "", number, forge.NewReview{Commit: commit, Verdict: forge.Remark, Notes: []forge.Note{{Path: "calc.go", Line: 2, Body: text}}}))
	}
	remark(t.tip, "Wrong")
	t.equal(t.Resolve(got(c.Threads(ctx, number))[0].Comments[0].ID), nil)
	gittest.Sh(t.T, t.dir, "(echo package calc; echo one; seq 2 9) > calc.go; git commit -qam mended; git push origin HEAD:loop/d")
	mended := gittest.Sh(t.T, t.dir, "git rev-parse HEAD")
	eventually(func() bool {
		return gittest.Sh(t.T, t.dir, fmt.Sprintf("git ls-remote origin refs/pull/%d/head | grep -v %s || true", number, mended)) == ""
	})
	remark(mended, "Still wrong")
	t.equal(each(got(c.Threads(ctx, number)), func(h forge.Thread) string { return fmt.Sprint(h.Resolved, each(h.Comments, textOf)) }),
		[]string{"true [reviewer: Wrong]", "false [reviewer: Still wrong]"})
}

func (t trial) checks() {
	c := t.as(forgetest.Author)
	t.equal(len(got(c.Checks(t.Context(), t.tip))), 0)
	for _, status := range []string{"test pending", "lint failure", "build error", "docs pending", "test failure", "lint success"} {
		name, state, _ := strings.Cut(status, " ")
		t.equal(t.Send(forgetest.Reviewer, http.MethodPost, "/statuses/"+t.tip, map[string]string{"context": name, "state": state, "description": status, "target_url": "https://ci.example.com/" + name}), nil)
	}
	checks := got(c.Checks(t.Context(), t.tip))
	t.equal(slices.Sorted(slices.Values(each(checks, func(c forge.Check) string { return c.Name + " " + string(c.Result) }))), []string{"build failed", "docs pending", "lint passed", "test failed"})
	t.equal(slices.Contains(checks, forge.Check{Name: "test", Result: forge.Failing, URL: "https://ci.example.com/test", Summary: "test failure"}), true)
	if t.Kind == "gitea" { // Gitea's own CI gives only a path.
		t.equal(t.Send(forgetest.Reviewer, http.MethodPost, "/statuses/"+t.tip, map[string]string{"context": "own", "state": "failure", "target_url": "/team/calc/actions/runs/1"}), nil)
		t.equal(slices.Contains(got(c.Checks(t.Context(), t.tip)), forge.Check{Name: "own", Result: forge.Failing, URL: t.link.URL + "/team/calc/actions/runs/1"}), true)
	}
}

func (t trial) refusals() {
	ctx := t.Context()
	c := t.as(forgetest.Author)
	number := t.newIssue()
	for _, missing := range []forge.Code{
		code(c.Issue(ctx, 999)), code(c.Pull(ctx, number)), code(c.Reviews(ctx, 999)), code(c.Threads(ctx, 999)), code(c.Branch(ctx, "none")),
		code(t.api("", "none").Repository(ctx)), codeOfWrite(c.EditIssue(ctx, 999, forge.Edit{Title: "x"})), codeOfWrite(c.CreateComment(ctx, "", 999, "x")),
	} {
		t.equal(missing, forge.NotFound)
	}
	t.equal(code(t.api("0123456789012345678901234567890123456789", t.Name).Me(ctx)), forge.Denied)
	t.equal(code(t.api("", t.Name).CreateComment(ctx, number, "x")), forge.Denied)
	t.equal(codeOfWrite(t.as(forgetest.Stranger).EditIssue(ctx, number, forge.Edit{Title: "Mine"})), forge.Denied)
}
