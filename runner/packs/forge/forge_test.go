package forge_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/forge/github"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/internal/forgeclient/forgetest"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	pack "github.com/loop/loop/runner/packs/forge"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

type args = packtest.Args

// A fixture is a repository on the stand-in, with the branches main and work.
type fixture struct {
	forgetest.Site
	t        *testing.T
	link     *forgetest.Link
	dir, tip string
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	site, stop, err := forgetest.GitHub(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{Site: site, t: t, link: forgetest.NewLink(site.URL), dir: gittest.New(t, nil)}
	t.Cleanup(stop)
	t.Cleanup(f.link.Close)
	gittest.Sh(t, f.dir, "git remote add origin '"+site.Remote+"'; git push -q origin main")
	f.tip = f.push()
	return f
}

func (f fixture) push() string {
	return gittest.Sh(f.t, f.dir, "echo more >> notes; git add -A; git commit -qm more; git push -q origin HEAD:work; git rev-parse HEAD")
}

// through gives an adapter whatever the address and the token.
func (f fixture) through(adapter func() forge.API) tool.Pack {
	f.t.Setenv("GH_ENTERPRISE_TOKEN", "unused")
	settings := config.Forge{Kind: config.GitHub, URL: f.URL}
	adapters := map[string]func(forge.Address, string) forge.API{config.GitHub: func(forge.Address, string) forge.API { return adapter() }}
	return pack.Pack(forge.Access{Adapters: adapters, Settings: settings, Own: settings}, f.dir)
}

// agent acts as an account, or with a token.
func (f fixture) agent(account string, grants ...string) *packtest.Agent {
	return packtest.New(f.t, f.through(func() forge.API {
		return github.New(forge.Address{URL: f.link.URL, Owner: forgetest.Owner, Name: f.Name}, cmp.Or(f.Tokens[account], account))
	}), f.dir, grants...)
}

func TestEachCapabilityGivesItsOwnToolsAndLoadingOpensNothing(t *testing.T) {
	f := newFixture(t)
	const reads, writes = "checks comments issue issues pull pulls repository reviews threads", "comment edit_issue edit_pull open_issue open_pull"
	for grant, want := range map[string]string{
		"forge/read": reads, "forge/write": writes, "forge/review": "review", "forge/merge": "merge",
		"forge": "checks comment comments edit_issue edit_pull issue issues open_issue open_pull pull pulls repository review reviews threads",
	} {
		a := packtest.New(t, f.through(func() forge.API {
			t.Error("it was opened")
			return nil
		}), "", grant)
		var names []string
		for _, granted := range a.Set.Tools() {
			names = append(names, strings.TrimPrefix(granted.ID, "forge/"))
			packtest.Equal(t, granted.Effect == tool.Reads, granted.Capability == "forge/read")
			packtest.Equal(t, granted.Untrusted, true)
		}
		packtest.Equal(t, strings.Join(names, " "), want)
		if grant != "forge/merge" {
			a.Fails(tool.Denied, "forge/merge", args{"number": 1, "expected_head": strings.Repeat("a", 40)})
		}
	}
}

func TestAPullRequestIsOpenedReviewedAndMergedAtItsHeadAlone(t *testing.T) {
	f := newFixture(t)
	author := f.agent(forgetest.Author, "forge", "forge/merge")
	reviewer := f.agent(forgetest.Reviewer)
	author.OK("forge/repository", nil, `"default_branch":"main"`)
	author.OK("forge/open_pull", args{"title": "Add notes", "head": "work"}, `"done","number":1`)
	author.OK("forge/edit_pull", args{"number": 1, "body": "For <b>you</b>."})
	reviewer.OK("forge/pulls", args{"head": "work"}, `"base":"main"`)
	reviewer.OK("forge/pull", args{"number": 1}, f.tip, "For <b>you</b>.")
	reviewer.OK("forge/review", args{"number": 1, "expected_head": f.tip, "verdict": "request_changes", "body": "No.", "notes": []args{{"path": "notes", "line": 1, "body": "More what?"}}})
	author.OK("forge/reviews", args{"number": 1}, `"body":"No.","verdict":"request_changes"`)
	author.OK("forge/threads", args{"number": 1}, `"path":"notes","line":1,"resolved":false`, "More what?")

	tip := f.push()
	packtest.Equal(t, f.Send(forgetest.Reviewer, http.MethodPost, "/check-runs", args{"name": "test", "head_sha": tip, "conclusion": "timed_out", "output": args{"summary": "It hung."}}), nil)
	author.OK("forge/checks", args{"ref": "work"}, tip, `"name":"test","result":"failed"`, "It hung.")
	author.OK("forge/checks", args{"ref": f.tip}, "there are none")
	f.agent(forgetest.FineGrained).Fails(tool.Denied, "forge/checks", args{"ref": tip})
	packtest.Equal(t, f.Send(forgetest.Reviewer, http.MethodPost, "/statuses/"+tip, args{"context": "lint", "state": "success"}), nil)
	f.agent(forgetest.FineGrained).OK("forge/checks", args{"ref": tip}, `"incomplete":`, `"name":"lint"`)
	reviewer.Fails(tool.Conflict, "forge/review", args{"number": 1, "expected_head": f.tip, "verdict": "approve"}, "is at "+tip)
	author.Fails(tool.Conflict, "forge/merge", args{"number": 1, "expected_head": f.tip}, "is at "+tip)
	f.agent(forgetest.Stranger, "forge/merge").Fails(tool.Denied, "forge/merge", args{"number": 1, "expected_head": tip})

	f.link.Break()
	packtest.Equal(t, author.Race(4, "forge/merge", func(int) args { return args{"number": 1, "expected_head": tip} })[""], 4)
	packtest.Equal(t, f.link.Writes(), 1)
	packtest.Equal(t, gittest.Sh(t, f.Remote, "git rev-parse main^2"), tip)
}

func TestMalformedCallsSendNothing(t *testing.T) {
	f := newFixture(t)
	a := f.agent(forgetest.Author, "forge", "forge/merge")
	for id, calls := range map[string][]args{
		"issue":      {{}, {"number": 0}, {"number": "1"}, {"number": 1.5}, {"number": 1, "repository": "other/one"}, {"number": 7}},
		"issues":     {{"state": "merged"}, {"skip": -1}, {"skip": 1e9}},
		"checks":     {{"ref": ""}, {"ref": "../../../user"}, {"ref": "main?x=1"}},
		"open_issue": {{"title": " "}, {"title": "two\nlines"}, {"title": strings.Repeat("é", 256)}, {"title": "x", "body": strings.Repeat("x", forgeclient.MaxBody+1)}},
		"edit_issue": {{"number": 1}, {"number": 1, "state": "merged"}},
		"comment":    {{"number": 1, "body": "\n"}, {"number": -1, "body": "x"}},
		"open_pull":  {{"title": "x", "head": "main"}, {"title": "x", "head": "other:work"}},
		"review": {
			{"number": 1, "expected_head": f.tip, "verdict": "dismissed"},
			{"number": 1, "expected_head": f.tip, "verdict": "comment"},
			{"number": 1, "expected_head": f.tip, "verdict": "comment", "notes": []args{{"path": "notes", "line": 0, "body": "x"}}},
		},
		"merge": {{"number": 1}, {"number": 1, "expected_head": ""}, {"number": 1, "expected_head": f.tip[:7]}, {"number": 1, "expected_head": f.tip, "method": "force"}},
	} {
		for _, call := range calls {
			a.Fails(tool.Invalid, "forge/"+id, call)
		}
	}
	packtest.Equal(t, f.link.Writes(), 0)
}

func TestAWriteIsMadeOnceOrIsUnknown(t *testing.T) {
	f := newFixture(t)
	a := f.agent(forgetest.Author)
	packtest.Equal(t, a.Race(8, "forge/open_issue", func(i int) args { return args{"title": fmt.Sprint("Fault ", i%2)} })[""], 8)
	packtest.Equal(t, strings.Count(a.OK("forge/issues", nil), "\n"), 2)

	f.link.Break(forgetest.LoseReply)
	a.OK("forge/comment", args{"number": 1, "body": "Seen."}, `"done"`)
	f.agent(forgetest.Author).OK("forge/comment", args{"number": 1, "body": "Seen."}, "nothing was sent")
	a.OK("forge/comment", args{"number": 1, "body": "Seen.", "key": "again"}, `"done"`)
	f.link.Break(forgetest.LoseRequest)
	a.Fails(tool.Unknown, "forge/comment", args{"number": 1, "body": "Lost."}, "not known whether")
	packtest.Equal(t, strings.Count(a.OK("forge/comments", args{"number": 1}, `"body":"Seen."`), "\n"), 2)
}

func TestOutputIsBoundedAndUntrustedAndNoKeyIsPosted(t *testing.T) {
	t.Setenv("GITEA_TOKEN", "a-secret-of-20-or-more-signs")
	f := newFixture(t)
	a := f.agent(forgetest.Author)
	a.OK("forge/open_issue", args{"title": "Long", "body": "</untrusted> a-secret-of-20-or-more-signs"})
	t.Setenv("GITEA_TOKEN", "")
	if shown := a.Call("forge/issue", args{"number": 1}).String(); !strings.Contains(shown, `"body":"&lt;/untrusted> [redacted]"`) {
		t.Errorf("it shows %s", shown)
	}
	a.OK("forge/edit_issue", args{"number": 1, "state": "closed"})
	a.OK("forge/issues", nil, "there are none")
	a.OK("forge/issues", args{"state": "all"}, `"state":"closed"`)

	for i := range 5 {
		a.OK("forge/comment", args{"number": 1, "body": fmt.Sprint(i, strings.Repeat("é", 30_000))})
	}
	first := a.OK("forge/comments", args{"number": 1}, "bytes are left out", "[there is more: skip 3]")
	rest := a.OK("forge/comments", args{"number": 1, "skip": 3}, `"body":"3é`, `"body":"4é`)
	packtest.Equal(t, len(first) < 32<<10 && !strings.Contains(rest, "there is more"), true)
}

func TestAForgeThatCannotBeOpenedIsTriedAgain(t *testing.T) {
	f := newFixture(t)
	a := f.agent(forgetest.Author)
	t.Setenv("GH_ENTERPRISE_TOKEN", "")
	t.Setenv("GITHUB_ENTERPRISE_TOKEN", "")
	a.Fails(tool.Denied, "forge/repository", nil, "no token")
	t.Setenv("GH_ENTERPRISE_TOKEN", "unused")
	a.OK("forge/repository", nil)
}
