package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/state"
)

// AddFeedback makes tasks of findings from outside a run, for the next run to build, and returns them with their ids.
// choose is given the state under the journal's lock, so that it can leave out what is there already.
// It starts no agent and no test, and fails while a run is live.
func AddFeedback(ctx context.Context, o Options, choose func(*state.Run) []state.Finding) ([]state.Finding, error) {
	ctx = o.withSecrets(ctx)
	r, err := newRun(ctx, o.forAmending())
	if err != nil {
		return nil, err
	}
	_, err = r.open(ctx, toAmend)
	if errors.Is(err, journal.ErrLive) {
		return nil, fmt.Errorf("a run of %s is live; wait for its end, or stop it, and then ask again", o.Spec.Name)
	}
	if err != nil {
		return nil, err
	}
	findings, err := r.addFeedback(choose(r.tasks.State))
	return findings, errors.Join(err, r.events.journal.Close())
}

func (r *run) addFeedback(chosen []state.Finding) ([]state.Finding, error) {
	if len(chosen) == 0 {
		return nil, nil
	}
	var findings []state.Finding
	for _, f := range chosen {
		findings = append(findings, state.Finding{Review: f.Review, Title: r.mask.Text(f.Title), Detail: r.mask.Text(f.Detail)})
	}
	findings, planned, err := r.tasks.AddFindings(findings)
	if err != nil {
		return nil, err
	}
	if err := r.events.record(state.FeedbackAdded{Findings: findings}, planned); err != nil {
		return nil, err
	}
	return findings, nil
}
