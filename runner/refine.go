package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Refinement is what [Refine] has done.
type Refinement struct {
	// Placed counts the tasks that the order file has gained an entry for. With none, the file is as it was.
	Placed int
	// Faults says why other tasks keep their places.
	Faults []string
	Usage  state.Usage
}

// Refine takes a planning turn now, and writes its answer to the spec's order file. It asks only about the tasks that
// the file has nothing for, and takes no turn if there are none. What the agent does is written to activity.
//
// It goes by o's Spec, Config, Cache, Kit, Announce and Consent. It makes no branch and no journal.
func Refine(ctx context.Context, o Options, activity io.Writer) (Refinement, error) {
	ctx = o.withSecrets(ctx)
	o.Fleet = nil
	o.Config.Test.Setup = []string{} // A planner only reads.
	r, err := newRun(ctx, o)
	if err != nil {
		return Refinement{}, err
	}
	defer r.toolbox.Close()
	if !o.Spec.HasImpliedOrder() || len(o.Spec.Unplaced(nil)) == 0 {
		return Refinement{}, nil
	}
	p := &planner{run: r, activity: activity}
	reply, err := p.ask(ctx)
	refinement := Refinement{Usage: p.spent()}
	if err != nil {
		return refinement, err
	}
	answer, err := o.Spec.ReadAnswer([]byte(reply.Text))
	if err != nil {
		return refinement, fmt.Errorf("%s, so nothing was written; try again, or name another agent with --agent", reply.Explain(err))
	}
	if o.Config.Require == config.RedGreen { // No model decides which tasks that holds for.
		for i := range answer.Placements {
			answer.Placements[i].Kind = ""
		}
	}
	refinement.Faults = answer.Faults
	refinement.Placed = countPlaced(o.Spec, answer)
	if refinement.Placed == 0 {
		return refinement, errors.New("the answer places none of the tasks that were asked about, so nothing was written; try again")
	}
	return refinement, os.WriteFile(o.Spec.OrderFile(), o.Spec.OrderFileWith(answer.Placements), 0o644)
}

func countPlaced(spec *specs.Spec, answer specs.Answer) int {
	isAsked := map[string]bool{}
	for _, p := range spec.Unplaced(nil) {
		isAsked[p.ID] = true
	}
	n := 0
	for _, p := range answer.Placements {
		if isAsked[p.ID] && !p.InPlace {
			n++
		}
	}
	return n
}

// A planner takes a planning turn outside any run, within a task's budget.
type planner struct {
	*run
	activity io.Writer
	begun    time.Time

	mu    sync.Mutex // The turn's meter runs beside it.
	usage state.Usage
	turns int
}

func (p *planner) ask(ctx context.Context) (_ state.Reply, err error) {
	chosen, err := p.admitAgent()
	if err != nil {
		return state.Reply{}, err
	}
	in, err := p.input(ctx)
	if err != nil {
		return state.Reply{}, err
	}
	folder, err := os.MkdirTemp(p.options.Cache, "refine-")
	if err != nil {
		return state.Reply{}, err
	}
	owner := proc.OwnerOf(folder)
	env := p.envIn(folder, chosen)
	defer func() {
		owner.EndAll()
		errWorktrees := env.Agents.Remove(context.WithoutCancel(ctx))
		err = errors.Join(err, errWorktrees, os.RemoveAll(folder))
	}()
	p.begun = time.Now()
	out, err := env.Run(owner.Own(ctx), in)
	switch {
	case err != nil:
		return state.Reply{}, err
	case out.Outcome != schedule.Answered:
		return state.Reply{}, errors.New(out.Reason + out.Denial.Reason)
	}
	return *out.Work.Reply, nil
}

// admitAgent finds the agent, and gets consent for it.
func (p *planner) admitAgent() (agent.Agent, error) {
	settings, root := p.tasks.Config, p.site.repo.Root
	chosen, commands, err := findAgent(settings, settings.Agent, root, p.toolbox)
	if err != nil {
		return nil, err
	}
	if err := p.briefs.readPrompts(p.toolbox); err != nil {
		return nil, err
	}
	if p.options.Announce != nil {
		p.options.Announce(Terms{Agents: []AgentTerms{termsOfAgent(settings, chosen.Name())}, Budget: settings.Budget})
	}
	consent := consentKeeper{
		ask:    p.options.Consent,
		mask:   p.mask,
		agreed: func() []string { return nil },
		record: func([]string) error { return nil },
	}
	return chosen, consent.require(append(commands, toolAccess(settings, root, p.toolbox)...))
}

// input has the turn look at the user's last commit, with the spec's documents as they are now.
func (p *planner) input(ctx context.Context) (attempt.Input, error) {
	spec, settings := p.options.Spec, p.tasks.Config
	tips, err := p.site.branch.Tips(ctx)
	if err != nil {
		return attempt.Input{}, err
	}
	p.tasks.State = &state.Run{}
	p.tasks.Plan = &schedule.Plan{Spec: spec}
	p.branch.tips.Head = tips.Head
	set, err := p.branch.takeInSpec(ctx, tips.Head)
	if err != nil {
		return attempt.Input{}, err
	}
	unplaced := spec.Unplaced(nil)
	in := attempt.Input{
		Spec:          p.site.name,
		Task:          schedule.PlanningTask(unplaced),
		Role:          state.RolePlanning,
		Companions:    p.site.documents[1:],
		Listing:       attempt.ListingOf(spec, unplaced, func(t specs.Task) bool { return t.Done }),
		Rules:         p.briefs.rules(),
		Prompts:       p.briefs.prompts,
		Attempts:      1,
		TurnLimit:     settings.Timeouts.Turn,
		IdleLimit:     settings.Timeouts.Idle,
		Continuations: goal.Cap(settings.Continuations),
	}
	in.Work.Apply(state.TaskStarted{Base: set.Commit, Phase: state.PhasePlan, Step: state.StepTurn})
	return in, nil
}

func (p *planner) envIn(folder string, chosen agent.Agent) *attempt.Env {
	return &attempt.Env{
		Repo:         p.site.repo,
		AgentsByName: map[string]agent.Agent{chosen.Name(): chosen},
		Agents:       pool.New(p.site.repo, folder, store.Agents, p.site.withIgnoredDocuments(p.tasks.Config)),
		TaskFiles:    store.TaskFiles(folder),
		Log:          func(store.LogName) io.Writer { return p.mask.Messages(p.activity) },
		Record:       p.record,
		Steer:        func(string) schedule.Steering { return schedule.Steering{} },
		Permit:       func(string, state.Phase) schedule.Permit { return p.permit(chosen.Name()) },
		Overdrawn:    func(string) bool { return p.reachedCap() != "" },
	}
}

func (p *planner) record(event state.TaskEvent) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case state.TurnMetered:
		p.usage = e.Usage
	case state.TurnEnded:
		p.usage = e.Usage
		p.turns++
	}
	return nil
}

func (p *planner) spent() state.Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.usage
}

func (p *planner) reachedCap() string {
	usage := p.spent()
	return schedule.CapReached("task", p.tasks.Config.Budget.Task, state.Spent{Cost: usage.CostUSD, Tokens: usage.Tokens(), Time: time.Since(p.begun)})
}

// permit allows one turn. Only a turn that was ended at its cap would be taken again.
func (p *planner) permit(name string) schedule.Permit {
	settings := p.tasks.Config
	if p.turns > 0 {
		reason := cmp.Or(p.reachedCap(), "the turn has spent its budget; raise budget.task.cost in "+config.FileName)
		return schedule.Permit{Denied: schedule.Denial{Awaiting: state.AwaitingBudget, Reason: reason}}
	}
	step := settings.WithDefaults(config.Step{Agent: name})
	return schedule.Permit{Agent: name, Model: step.Model, Effort: step.Effort, MaxCost: settings.Budget.Task.Cost}
}
