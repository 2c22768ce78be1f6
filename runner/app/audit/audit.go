// Package audit replays the proofs in a spec's history.
//
// It goes by git alone: it needs no journal and no agent, and changes no ref and no file of the checkout.
package audit

import (
	"context"
	"fmt"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Options say what to audit.
type Options struct {
	// Spec needs only its Name for the work of "loop do", which is then looked for around the working directory.
	Spec *specs.Spec
	// Config gives the set-up, worktrees, sandbox, test files, keys, time-outs and jobs.
	Config config.Config
	// Quick has the commits checked, and nothing run.
	Quick bool
	// Consent is shown the commands, which come from commit messages, and returns nil to agree. If it is nil, none are agreed to.
	Consent func(commands []string) error
}

// A Verdict is what an audit made of one landing.
type Verdict string

// The verdicts.
const (
	Holds    Verdict = "holds"
	Mismatch Verdict = "mismatch"
	Word     Verdict = "word"     // The landing rests on the word of an agent or a person, which cannot be replayed.
	Unproven Verdict = "unproven" // History has no proof, as after a squash.
)

// An Entry is a landing, or a tick that has none.
type Entry struct {
	ID         string      `json:"id"`
	Title      string      `json:"title"`
	Commit     string      `json:"commit"`
	Proof      state.Proof `json:"proof"`
	Verdict    Verdict     `json:"verdict"`
	Faults     []string    `json:"faults"`
	Notes      []string    `json:"notes"`
	Exceptions []string    `json:"exceptions"`
	ApprovedBy []string    `json:"approved_by"`
	// Strength is the score that the commit gives, as in "5/6", or "" if it has none.
	Strength string `json:"strength"`
	// Reviewed says that the commit names a review's approval, which is only listed.
	Reviewed bool `json:"reviewed"`
}

// A Commit is one that is part of no proof.
type Commit struct {
	ID      string `json:"commit"`
	Subject string `json:"subject"`
}

// A Report is what an audit found.
type Report struct {
	Spec, Ref, Tip string
	Quick          bool
	Entries        []Entry  // The landings come first, from the oldest on, and then the ticks.
	Others         []Commit // These were made since the spec's first commit.
	Owed           []string // These test files are still owed at the tip.
}

// Count returns how many entries have a verdict.
func (r Report) Count(v Verdict) int {
	n := 0
	for _, e := range r.Entries {
		if e.Verdict == v {
			n++
		}
	}
	return n
}

// Run audits the spec's branch, or all that HEAD has if there is no such branch.
// A mismatch is in the report. The error is for what kept the audit from being made.
func Run(ctx context.Context, o Options) (Report, error) {
	ctx = leak.WithSecrets(ctx, store.Checkout(o.Spec.Path), o.Config)
	s, err := openSubject(ctx, o.Spec)
	if err != nil {
		return Report{}, err
	}
	report := Report{Spec: s.runName, Ref: s.ref, Tip: s.tip, Quick: o.Quick}
	o.Config.Test, err = pool.RelativeTest(ctx, s.repo, o.Config.Test)
	if err != nil {
		return report, err
	}
	if o.Spec.Path == "" && len(s.claims) == 0 {
		const format = `there is no spec %q, and no work has landed under that name; if "loop do" built it elsewhere, fetch %s`
		return report, fmt.Errorf(format, o.Spec.Name, s.name.Branch())
	}
	structure := structureChecker{subject: s, tasks: o.Spec.Tasks, config: o.Config}
	for _, c := range s.claims {
		if err := structure.check(ctx, c); err != nil {
			return report, err
		}
		c.upgrade(ctx, s.repo)
	}
	if !o.Quick {
		if err := replayAll(ctx, s, o); err != nil {
			return report, err
		}
	}
	report.Entries = s.entries()
	for _, debt := range s.debts {
		report.Owed = append(report.Owed, debt.File)
	}
	report.Others, err = s.otherCommits(ctx)
	return report, err
}
