package github

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v93/github"

	"github.com/loop/loop/runner/forge"
)

// Checks has both of GitHub's kinds: check runs, and the older statuses. A token may be denied either.
func (a api) Checks(ctx context.Context, commit string) ([]forge.Check, error) {
	runs, errRuns := a.runs(ctx, commit)
	if errRuns != nil && forge.CodeOf(errRuns) != forge.Denied {
		return nil, errRuns
	}
	statuses, err := list(0, func(page sdk.ListOptions) ([]*sdk.RepoStatus, *sdk.Response, error) {
		found, answer, err := a.sdk.Repositories.GetCombinedStatus(ctx, a.owner, a.name, commit, &page)
		return found.GetStatuses(), answer, err
	}, func(s *sdk.RepoStatus) (forge.Check, bool) {
		return forge.Check{Name: s.GetContext(), Result: resultOf(s.GetState()), URL: s.GetTargetURL(), Summary: s.GetDescription()}, true
	})
	return append(runs, statuses...), cmp.Or(err, errRuns)
}

// A job identifies check runs of which a later one replaces an earlier one.
type job struct {
	app  int64
	name string
	origin
}

// An origin tells apart the jobs of Actions that share a name.
type origin struct {
	workflow int64
	event    string
	suite    int64 // The suite is set only if the other fields are not known.
}

const actionsApp = "github-actions"

// runs keeps the newest of each job. GitHub does that only within a suite, and each run of a workflow is another.
func (a api) runs(ctx context.Context, commit string) (checks []forge.Check, err error) {
	all, err := list(0, func(page sdk.ListOptions) ([]*sdk.CheckRun, *sdk.Response, error) {
		found, answer, err := a.sdk.Checks.ListCheckRunsForRef(ctx, a.owner, a.name, commit, &sdk.ListCheckRunsOptions{ListOptions: page})
		return found.GetCheckRuns(), answer, err
	}, func(r *sdk.CheckRun) (*sdk.CheckRun, bool) { return r, true })
	var origins map[int64]origin
	if slices.ContainsFunc(all, func(r *sdk.CheckRun) bool { return r.GetApp().GetSlug() == actionsApp }) {
		origins, err = a.origins(ctx, commit)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b *sdk.CheckRun) int { return cmp.Compare(b.GetID(), a.GetID()) })
	seen := map[job]bool{}
	explained := 0
	for _, r := range all {
		j := job{app: r.GetApp().GetID(), name: r.GetName()}
		if r.GetApp().GetSlug() == actionsApp {
			suite := r.GetCheckSuite().GetID()
			j.origin = cmp.Or(origins[suite], origin{suite: suite})
		}
		if seen[j] {
			continue
		}
		seen[j] = true
		check := forge.Check{Name: r.GetName(), Result: resultOf(r.GetConclusion()), URL: r.GetHTMLURL()}
		check.Summary = strings.TrimSpace(r.GetOutput().GetTitle() + "\n" + r.GetOutput().GetSummary())
		if check.Result == forge.Failing && explained < maxExplained {
			check.Summary = strings.TrimSpace(check.Summary + "\n" + a.whyFailed(ctx, r))
			explained++
		}
		checks = append(checks, check)
	}
	slices.Reverse(checks)
	return checks, nil
}

// origins returns the origin of each suite, or none if the token may not read Actions.
func (a api) origins(ctx context.Context, commit string) (map[int64]origin, error) {
	all, err := list(0, func(page sdk.ListOptions) ([]*sdk.WorkflowRun, *sdk.Response, error) {
		options := &sdk.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: page}
		found, answer, err := a.sdk.Actions.ListRepositoryWorkflowRuns(ctx, a.owner, a.name, options)
		return found.GetWorkflowRuns(), answer, err
	}, func(r *sdk.WorkflowRun) (*sdk.WorkflowRun, bool) { return r, true })
	if code := forge.CodeOf(err); code == forge.Denied || code == forge.NotFound {
		err = nil
	}
	origins := map[int64]origin{}
	for _, r := range all {
		origins[r.GetCheckSuiteID()] = origin{workflow: r.GetWorkflowID(), event: r.GetEvent()}
	}
	return origins, err
}

func resultOf(word string) forge.Result {
	switch word {
	case "", "pending", "action_required":
		return forge.Pending
	case "success":
		return forge.Passed
	case "failure", "error", "timed_out", "startup_failure":
		return forge.Failing
	}
	return forge.Neutral
}
