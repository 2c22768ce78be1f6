package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient/forgetest"
)

// The contract is in the package above. These are the ways of GitHub alone.

func TestEachKindOfSiteHasItsEndpoints(t *testing.T) {
	for site, want := range map[string]string{
		"https://github.com":         "https://api.github.com/ https://api.github.com/graphql",
		"https://team.ghe.com":       "https://api.team.ghe.com/ https://api.team.ghe.com/graphql",
		"https://github.example.com": "https://github.example.com/api/v3/ https://github.example.com/api/graphql",
	} {
		if rest, graphQL := endpoints(site); rest+" "+graphQL != want {
			t.Errorf("%s: got %s %s", site, rest, graphQL)
		}
	}
}

// answering gives an answer by the end of the request's address, and 403 to any other.
func answering(t *testing.T, answers map[string]string) forge.API {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for end, answer := range answers {
			if strings.HasSuffix(r.URL.String(), end) {
				link, body, _ := strings.Cut(answer, "\n")
				w.Header().Set("Link", link)
				fmt.Fprint(w, body)
				return
			}
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	return New(forge.Address{URL: server.URL, Owner: "team", Name: "calc"}, "token")
}

func TestAnAppsTokenKnowsItsLogin(t *testing.T) {
	if me, err := answering(t, map[string]string{"/graphql": "\n" + `{"data": {"viewer": {"login": "builder[bot]"}}}`}).Me(t.Context()); me != "builder[bot]" {
		t.Errorf("got %q, %v", me, err)
	}
}

func TestAnAppCannotPassForTheUserOfItsName(t *testing.T) {
	threads, err := answering(t, map[string]string{"/graphql": "\n" + `{"data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": [{"comments": {"nodes": [
		{"fullDatabaseId": "1", "author": {"__typename": "Bot", "login": "reviewer"}}, {"fullDatabaseId": "2", "author": null}]}}]}}}}}`}).Threads(t.Context(), 1)
	if got := fmt.Sprint(threads); got != "[{ 0 false [{1 reviewer[bot]   false} {2    false}]}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestGraphQLHasItsRateLimitInAGoodAnswer(t *testing.T) {
	if _, err := answering(t, map[string]string{"/graphql": "\n" + `{"errors": [{"type": "RATE_LIMITED"}]}`}).Threads(t.Context(), 1); forge.CodeOf(err) != forge.RateLimited {
		t.Errorf("got %v", err)
	}
}

func TestIssuesAreFollowedByACursor(t *testing.T) {
	issues, err := answering(t, map[string]string{
		"/issues?page=1&per_page=100&state=all":            `<https://github.example.com/issues?after=next&page=2>; rel="next"` + "\n" + `[{"number": 3}]`,
		"/issues?after=next&page=2&per_page=100&state=all": "\n" + `[{"number": 2, "pull_request": {}}, {"number": 1}]`,
	}).Issues(t.Context(), forge.Filter{})
	if len(issues) != 2 || issues[1].Number != 1 {
		t.Errorf("got %v, %v", issues, err)
	}
}

func TestAForksBranchOfTheSameNameIsNotOurs(t *testing.T) {
	pulls, err := answering(t, map[string]string{
		"/repos/team/calc": "\n" + `{"full_name": "moved/calc"}`,
		"head=moved%3Awork&page=1&per_page=100&state=all": "\n" + `[{"number": 2, "head": {"ref": "work", "repo": {"id": 9}}, "base": {"repo": {"id": 1}}},
			{"number": 1, "head": {"ref": "work", "repo": {"id": 1}}, "base": {"repo": {"id": 1}}}]`,
	}).Pulls(t.Context(), forge.Filter{Head: "work"})
	if len(pulls) != 1 || pulls[0].Number != 1 {
		t.Errorf("got %v, %v", pulls, err)
	}
}

func TestOnlyTheNewestRunOfAJobCounts(t *testing.T) {
	site, stop, err := forgetest.GitHub(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	for _, run := range []struct {
		name, conclusion, event string
		workflow                int
	}{
		{"lint", "failure", "", 0},
		{"lint", "success", "", 0},
		{"test", "failure", "push", 1},
		{"test", "timed_out", "push", 2},
		{"test", "", "pull_request", 1},
		{"test", "success", "push", 1},
	} {
		body := map[string]any{"head_sha": "c", "name": run.name, "conclusion": run.conclusion, "event": run.event, "workflow": run.workflow}
		if err := site.Send(forgetest.Reviewer, http.MethodPost, "/check-runs", body); err != nil {
			t.Fatal(err)
		}
	}
	checks, err := New(forge.Address{URL: site.URL, Owner: forgetest.Owner, Name: site.Name}, site.Tokens[forgetest.Author]).Checks(t.Context(), "c")
	var got []string
	for _, c := range checks {
		got = append(got, c.Name+" "+string(c.Result))
	}
	if strings.Join(got, ", ") != "lint passed, test failed, test pending, test passed" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNoJobOfActionsReplacesAnotherWhileTheirWorkflowsAreHidden(t *testing.T) {
	checks, err := answering(t, map[string]string{"/status?page=1&per_page=100": "\n{}", "/check-runs?page=1&per_page=100": "\n" + `{"check_runs": [
		{"id": 2, "name": "test", "conclusion": "success", "app": {"slug": "github-actions"}, "check_suite": {"id": 2}},
		{"id": 1, "name": "test", "conclusion": "failure", "app": {"slug": "github-actions"}, "check_suite": {"id": 1}}]}`}).Checks(t.Context(), "c")
	if len(checks) != 2 || err != nil {
		t.Errorf("got %v, %v", checks, err)
	}
}

func TestStatusesAreReadWhereCheckRunsAreDenied(t *testing.T) {
	checks, err := answering(t, map[string]string{"/status?page=1&per_page=100": "\n" + `{"statuses": [{"context": "lint"}]}`}).Checks(t.Context(), "c")
	if len(checks) != 1 || forge.CodeOf(err) != forge.Denied {
		t.Errorf("got %v, %v", checks, err)
	}
}
