package runner

import (
	"context"
	"slices"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// admit makes the last checks before anything runs, and gets consent.
func (r *run) admit(ctx context.Context) error {
	selection, err := r.tasks.Select()
	if err != nil {
		return err
	}
	if err := r.events.record(selection...); err != nil {
		return err
	}
	if err := r.tasks.CheckSelection(); err != nil {
		return err
	}
	if !r.hasWork() {
		return nil
	}
	if err := r.site.branch.CheckFree(ctx, r.branch.tips.Branch); err != nil {
		return err
	}
	if len(r.briefs.project.Suite) == 0 { // A project with tests must not be taken for one that has none yet.
		if err := toolchain.CheckUntested(r.site.repo.Root); err != nil {
			return err
		}
	}
	agents, err := r.findAgents(ctx)
	if err != nil {
		return err
	}
	if err := r.briefs.readPrompts(r.toolbox); err != nil {
		return err
	}
	if err := r.briefs.readRuleFiles(ctx); err != nil {
		return err
	}
	if r.options.Announce != nil {
		r.options.Announce(termsOf(r.tasks, r.env.AgentsByName))
	}
	setup, err := r.env.Judges.SetupCommands(r.branch.tips.Start)
	if err != nil {
		return err
	}
	commands := slices.Concat(agents, r.briefs.settingsCommands(r.toolbox), r.briefs.testCommands(setup, true))
	if err := r.consent().require(commands); err != nil {
		return err
	}
	return r.events.record(r.tasks.RestartSelected()...)
}

// hasWork reports whether anything is to be built or tested.
func (r *run) hasWork() bool {
	tips := r.branch.tips
	mayUpdate := r.options.Update && !tips.IsMerged()
	return len(r.tasks.Open()) > 0 || mayUpdate || r.branch.lacksRebuild(tips.Start)
}

// findAgents finds whoever is to take the turns, and returns what there is to agree to for the agents that would run here.
func (r *run) findAgents(ctx context.Context) ([]Command, error) {
	r.env.AgentsByName = map[string]agent.Agent{}
	if r.options.Fleet != nil {
		return nil, r.dialFleet(ctx)
	}
	finder := agentFinder{settings: r.tasks.Config, root: r.site.repo.Root, toolbox: r.toolbox, found: r.env.AgentsByName}
	own, err := finder.findAll(r.tasks)
	if err != nil {
		return nil, err
	}
	r.tasks.Config.Agent = own
	return finder.commands, nil
}

// consent keeps what a person agrees to in the journal.
func (r *run) consent() consentKeeper {
	return consentKeeper{
		ask:    r.options.Consent,
		mask:   r.mask,
		agreed: func() []string { return r.tasks.State.Agreed },
		record: func(texts []string) error { return r.events.record(state.CommandsAgreed{Commands: texts}) },
	}
}
