package draft

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/prompt"
)

func (d *drafting) rounds(ctx context.Context) (err error) {
	d.last, err = d.check()
	if err != nil {
		return err
	}
	ctx = leak.WithSecrets(ctx, d.folder.root, d.settings)
	d.mask = secrets.MaskOf(ctx)
	step := d.settings.WithDefaults(config.Step{Agent: d.agent.Name()})
	turn := agent.Turn{
		Task: d.folder.name(), Phase: phase, Dir: d.copy.dir(), Private: d.copy.private(), Env: git.AgentEnv(d.copy.dir()),
		Model: step.Model, Effort: step.Effort, Limit: d.settings.Timeouts.Turn, Idle: d.settings.Timeouts.Idle,
		Activity: d.Options.Progress, Objective: "write the spec " + d.folder.name(),
		Tests:    map[string][]string{"suite": d.suite()},
		Writable: func() []string { return sandbox.Writable(d.settings.Sandbox, d.folder.root, d.copy.dir()) },
	}
	spending := budget{caps: d.settings.Budget.Task, started: awake.Now()}
	for turn.Attempt = 1; turn.Attempt <= d.settings.Attempts; turn.Attempt++ {
		d.say("Round %d of %d%s", turn.Attempt, d.settings.Attempts, faultCount(d.last))
		if err := d.copy.put(d.folder.path, d.documents()); err != nil {
			return err
		}
		taken, errTurn := d.take(ctx, &spending, turn)
		d.collect()
		timedOut := errors.Is(errTurn, proc.ErrTimeout)
		if errTurn != nil && !timedOut {
			return errTurn
		}
		before := d.last
		d.last, err = d.check()
		if err != nil {
			return err
		}
		d.result.Question = d.copy.question()
		if d.result.Question != "" {
			return nil
		}
		turn.Conversation = taken.Conversation
		if timedOut { // The drafts may be half-written, even if they are clean.
			d.say("The turn %v.", errTurn)
		} else if !d.needsAnotherRound(d.last, before) {
			return nil
		}
	}
	return nil
}

func (d *drafting) take(ctx context.Context, spending *budget, t agent.Turn) (agent.Result, error) {
	task := prompt.Task{Title: d.folder.name(), Text: d.idea, Spec: d.folder.name()}
	worker, unequip, err := agent.PrepareTools(ctx, d.agent, t, agent.Script{Prompts: d.prompts, Sections: []string{string(phase)}, Task: task})
	if err != nil {
		return agent.Result{}, err
	}
	defer unequip()
	t.Brief = d.brief(worker)
	t.Request = d.request(d.last)
	return spending.take(ctx, agent.WithContinuations(worker, goal.Cap(d.settings.Continuations), d.progress), t)
}

// documents returns the spec as it is checked: the user's as they wrote them, and the drafts. One that is missing is nil.
func (d *drafting) documents() map[string][]byte {
	all := maps.Clone(d.own)
	for _, name := range d.missing {
		all[name] = d.drafts[name]
	}
	return all
}

func faultCount(c checkResult) string {
	if len(c.fixable) == 0 {
		return ""
	}
	return fmt.Sprintf("; faults to mend: %d", len(c.fixable))
}

// collect takes the drafts from the copy. One that the agent has since removed or emptied stays as it was.
func (d *drafting) collect() {
	for _, name := range d.missing {
		if content := d.copy.read(filepath.Join(d.folder.path, name)); content != nil {
			d.drafts[name] = []byte(d.mask.Text(string(content)))
		}
	}
}

// progress returns the drafts as they are now.
func (d *drafting) progress() string {
	d.collect()
	return fmt.Sprintf("%s", d.drafts)
}
