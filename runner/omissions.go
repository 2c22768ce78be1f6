package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
)

// noteOmissions says what a person might expect to be part of the run, and is not.
func (r *run) noteOmissions(ctx context.Context, start string) error {
	ofCheckout, err := r.branch.omissions(ctx, start)
	if err != nil {
		return err
	}
	var notes []state.Event
	for _, text := range slices.Concat(ofCheckout, omissionsOfPlan(r.tasks)) {
		notes = append(notes, state.Noted{Text: text})
	}
	return r.events.record(notes...)
}

// omissions says what of the user's checkout a run that begins on start lacks.
func (w *branchWriter) omissions(ctx context.Context, start string) ([]string, error) {
	site := w.site
	changed, errChanged := site.repo.Checkout.Uncommitted(ctx)
	ahead, errAhead := site.repo.History.Between(ctx, start, w.tips.Head)
	if err := errors.Join(errChanged, errAhead); err != nil {
		return nil, err
	}
	changed = slices.DeleteFunc(changed, func(file string) bool {
		return file == config.FileName || slices.Contains(site.documents, file) || strings.HasPrefix(file, ".loop/")
	})
	if len(changed) > 3 {
		changed = append(changed[:3], "…")
	}

	notes := listed("uncommitted changes are not part of the run", changed)
	if dropped := w.tasks.State.Checkout.Dropped; len(dropped) > 0 {
		remedy := branch.DroppedRemedy(site.name, w.tasks.Plan.Spec.Path, dropped[0].ID)
		notes = append(notes, branch.DescribeDropped(site.name, dropped)+"; to build without that: "+remedy)
	} else if len(ahead) > 0 {
		notes = append(notes, fmt.Sprintf("your branch has commits that %s lacks; if the tasks need them, run with --update", site.name.Branch()))
	}
	return append(notes, listed("git ignores these documents, so they are not committed or ticked", site.ignored)...), nil
}

func omissionsOfPlan(tasks *schedule.Tasks) []string {
	var stale, manual, unchecked []string
	for _, t := range tasks.State.Tasks {
		if t.Stale != "" {
			stale = append(stale, fmt.Sprintf("task %s is stale: %s", t.ID, t.Stale))
		}
	}
	for _, n := range tasks.Open() {
		if tasks.NeedsPerson(n.ID) {
			manual = append(manual, n.ID)
		}
	}
	for _, n := range tasks.Plan.Nodes {
		if n.Role.Traits().Unchecked {
			unchecked = append(unchecked, n.ID)
		}
	}
	return slices.Concat(
		stale,
		listed("these tasks will wait for a person, and hold up what depends on them", manual),
		listed("these checkpoints are only prose, so nothing checks them", unchecked),
	)
}

// listed returns one note that lists some items, or no note if there are none.
func listed(heading string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	return []string{heading + ": " + strings.Join(items, ", ")}
}
