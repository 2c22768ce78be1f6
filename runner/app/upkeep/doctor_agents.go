package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/git"
)

// agents returns the run's agent, "" if that is to be detected, and the others that the settings have it use.
func (d *doctor) agents() []string {
	c := d.settings
	names := []string{cmp.Or(c.Agent, agent.Detect())}
	add := func(name string) {
		if name != "" && name != config.Person && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	add(c.Exceptions)
	for _, step := range c.Steps {
		add(step.Agent)
	}
	for _, phase := range c.Review {
		add(c.Reviewers[phase])
	}
	for range len(c.Agents) { // Each round goes one step further down the fallbacks.
		for _, name := range names {
			add(c.Agents[name].Fallback)
		}
	}
	return names
}

func (d *doctor) checkAgents(ctx context.Context, refusal error) {
	toolbox := &agent.Toolbox{Kit: d.Kit}
	defer toolbox.Close()
	for _, name := range d.agents() {
		if refusal != nil && len(d.settings.Agents[name].ACP) > 0 {
			d.skip(name+": "+refusal.Error(), "agent")
			continue
		}
		summary, err := agent.Check(ctx, d.settings, name, d.repo.Root, toolbox)
		if err == nil {
			err = d.checkScript(name)
		}
		d.report("agent", err, "%s: %s; %s", name, summary, agent.Describe(d.settings, name).Billing)
	}
	if prompts, err := toolbox.Prompts(d.settings, d.repo.Root); err != nil || prompts.Name != "" {
		d.report("prompts", err, "%s is read, and its Lua compiles", prompts.Name)
	}
}

// checkScript looks for an agent's argument that is a file here, and will be none in a worktree.
func (d *doctor) checkScript(name string) error {
	command := d.settings.Agents[name].Command
	if len(command) < 2 || len(d.settings.Worktrees.Copy) > 0 {
		return nil
	}
	for _, arg := range command[1:] {
		info, err := os.Stat(filepath.Join(d.repo.Root, arg))
		if err != nil || !filepath.IsLocal(arg) || !info.Mode().IsRegular() {
			continue
		}
		if file, err := d.repo.File(d.head, filepath.ToSlash(filepath.Clean(arg))); err == nil && file == (git.File{}) {
			return fmt.Errorf("agent %s names %s, which is not committed and so in no worktree; commit it, or give its absolute path", name, arg)
		}
	}
	return nil
}
