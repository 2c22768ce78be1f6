package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// AddFeedback makes tasks of findings from outside a run, for the next run to build, and returns them with their ids.
// choose is given the state under the journal's lock, so that it can leave out what is there already.
// It starts no agent and no test, and fails while a run is live.
func AddFeedback(ctx context.Context, o Options, choose func(*state.Run) []state.Finding) (_ []state.Finding, err error) {
	o.Only, o.OnEvent = nil, nil
	ctx = o.knowSecrets(ctx)
	r, err := preflight(ctx, o)
	if err != nil {
		return nil, err
	}
	_, err = r.takeOver(ctx, inboxPace)
	if errors.Is(err, journal.ErrLive) {
		return nil, fmt.Errorf("a run of %s is live; wait for its end, or stop it, and then ask again", o.Spec.Name)
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.journal.Close()) }()
	var findings []state.Finding
	for _, f := range choose(r.state) {
		findings = append(findings, state.Finding{Review: f.Review, Title: r.mask.Text(f.Title), Detail: r.mask.Text(f.Detail)})
	}
	if len(findings) == 0 {
		return nil, nil
	}
	grown, err := r.number(findings)
	if err != nil {
		return nil, err
	}
	planned, err := r.replan(grown)
	if err == nil {
		err = r.record(state.FeedbackAdded{Findings: findings}, planned)
	}
	if err != nil {
		return nil, err
	}
	return findings, nil
}

// number gives each finding an id that no task or landing has, and returns the spec that has them as tasks.
func (r *run) number(findings []state.Finding) (grown *specs.Spec, err error) {
	grown, number, landed := r.spec, 0, r.landings(r.tips, nil).latest
	for i := range findings {
		f := &findings[i]
		for f.ID == "" || r.state.Task(f.ID) != nil || landed[f.ID].commit != "" {
			number++
			f.ID = fmt.Sprint("F", number)
		}
		grown, err = grown.WithFinding(specs.Finding(*f))
		if err != nil {
			return nil, err
		}
	}
	return grown, nil
}
