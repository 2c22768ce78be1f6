// Package draft has an agent write the documents that a spec lacks, until a strict plan of them is clean.
//
// The agent works in a copy of the checkout, out of which only those documents are taken.
// The package knows nothing of runs, and nothing of the terminal.
package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

const phase state.Phase = "draft"

// Options say what to draft, and how. Only Dir, Name, Kit, Forge and Progress may be left out.
type Options struct {
	Dir   string   // a folder of the repository, from which paths are taken
	Args  []string // the words of an idea; or a file, a folder or an issue's address, and any remarks
	Name  string   // of the spec; "" makes one from Args
	Cache string   // a folder for the agent's copy
	Kit   kit.Kit  // for an agent that has a provider
	// Settings returns those of the repository at root.
	Settings func(root string) (config.Config, error)
	// Forge returns the way to issues for the repository at root. Without it, no address is read.
	Forge func(root string) (forge.Access, error)
	// Consent is asked before the agent's command runs. An error refuses.
	Consent func(command string) error
	// Progress gets the rounds, and the agent's output as it is.
	Progress io.Writer
}

// A Result is how a draft ended. Its paths are from Options.Dir.
type Result struct {
	Name        string // of the spec
	Folder      string
	Written     []string
	Missing     []string // documents that the agent did not write
	Diagnostics []specs.Diagnostic
	Question    string // the agent's, if it stopped to ask one
}

// drafting is one call of Run.
type drafting struct {
	Options Options
	subject
	repo             *git.Repo
	settings         config.Config
	agent            agent.Agent
	mask             secrets.Mask
	toolbox          agent.Toolbox
	prompts          prompt.File
	copy             workingCopy
	present, missing []string          // documents, as they were at the start
	own, drafts      map[string][]byte // the text of each, by name
	last             check
	result           Result
}

// Run drafts what is missing. Whatever was drafted is written to the checkout however
// it ends, so with an error the result's Written still holds.
func Run(ctx context.Context, o Options) (Result, error) {
	if o.Cache == "" || o.Settings == nil || o.Consent == nil {
		return Result{}, errors.New("a draft needs a Cache folder, Settings and Consent")
	}
	o.Dir, o.Progress = cmp.Or(o.Dir, "."), cmp.Or(o.Progress, io.Discard)
	d := &drafting{Options: o, toolbox: agent.Toolbox{Kit: o.Kit}, own: map[string][]byte{}, drafts: map[string][]byte{}}
	defer d.toolbox.Close()
	if err := d.survey(ctx); err != nil {
		return Result{}, err
	}
	var err error
	if len(d.missing) == 0 {
		d.last, err = d.check()
	} else if err = d.admit(); err == nil {
		err = d.draft(ctx)
	}
	d.result.Diagnostics = within(d.result.Folder, d.last.all)
	return d.result, err
}

// survey finds the chain, and reads what it has.
func (d *drafting) survey(ctx context.Context) (err error) {
	d.repo, err = git.Open(ctx, d.Options.Dir)
	if err != nil {
		return err
	}
	if args := d.Options.Args; d.Options.Forge != nil && len(args) > 0 && isAddress(args[0]) {
		err = d.fromIssue(ctx, args[0], args[1:])
	} else {
		d.subject, err = understand(d.repo, d.Options.Dir, args, d.Options.Name)
	}
	if err != nil {
		return err
	}
	d.present, d.missing, err = d.Survey()
	if err != nil {
		return err
	}
	d.result.Name, d.result.Folder = d.Name(), d.From(d.Options.Dir)
	for _, name := range d.present {
		d.own[name], err = os.ReadFile(filepath.Join(d.Dir(), name))
		if err != nil {
			return fmt.Errorf("%s cannot be read (%w); mend it, or remove it to have it drafted", filepath.Join(d.result.Folder, name), errors.Unwrap(err))
		}
	}
	return nil
}

// admit finds the agent, and gets consent.
func (d *drafting) admit() (err error) {
	d.settings, err = d.Options.Settings(d.Root)
	if err != nil {
		return err
	}
	if err := d.settings.Validate(); err != nil {
		return err
	}
	var program []string
	d.agent, program, err = agent.Choose(d.settings, d.Root, &d.toolbox)
	if err != nil {
		return err
	}
	d.prompts, err = d.toolbox.Prompts(d.settings, d.Root)
	if err != nil {
		return err
	}
	d.say("Drafting %s in %s.", strings.Join(d.missing, ", "), d.result.Folder)
	d.say("The agent %s %s.", d.agent.Name(), agent.Describe(d.settings, d.agent.Name()).Billing)
	lines := []string{cmp.Or(shell.Join(program), d.agent.Name())}
	if to := agent.Destination(d.settings.Agents[d.agent.Name()]); to != "" {
		lines = slices.Concat([]string{"the built-in agent, with " + to}, kit.Reach(d.settings, d.Root), d.suite())
	}
	for _, line := range agent.Secrets(d.settings, d.agent.Name(), d.Root) {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	lines = append(lines, agent.Allowances(d.settings, d.agent.Name())...)
	return d.Options.Consent(strings.Join(lines, "\n"))
}

func (d *drafting) draft(ctx context.Context) (err error) {
	d.copy, err = claimCopy(d.Options.Cache, d.Chain)
	if err != nil {
		return err
	}
	defer d.copy.lock.Close()
	d.collect()
	if len(d.drafts) > 0 {
		d.say("Going on from the drafts of a command that was killed.")
	}
	err = d.copy.fill(ctx, d.repo, d.source)
	if err == nil {
		err = d.rounds(ctx)
	}
	safe, errKeep := d.keep()
	if safe {
		if err := d.copy.remove(); err != nil {
			d.say("warning: the agent's copy is left behind: %v", err)
		}
	}
	return errors.Join(err, errKeep)
}

func (d *drafting) rounds(ctx context.Context) (err error) {
	d.last, err = d.check()
	if err != nil {
		return err
	}
	ctx = leak.Know(ctx, d.Root, d.settings)
	d.mask = secrets.MaskOf(ctx)
	step := d.settings.WithDefaults(config.Step{Agent: d.agent.Name()})
	turn := agent.Turn{
		Task: d.Name(), Phase: phase, Dir: d.copy.dir(), Private: d.copy.private(), Env: git.AgentEnv(d.copy.dir()),
		Model: step.Model, Effort: step.Effort, Limit: d.settings.Timeouts.Turn, Idle: d.settings.Timeouts.Idle,
		Activity: d.Options.Progress, Objective: "write the spec " + d.Name(),
		Tests:    map[string][]string{"suite": d.suite()},
		Writable: func() []string { return sandbox.Writable(d.settings.Sandbox, d.Root, d.copy.dir()) },
	}
	account := account{caps: d.settings.Budget.Task, begun: awake.Now()}
	for turn.Attempt = 1; turn.Attempt <= d.settings.Attempts; turn.Attempt++ {
		d.say("Round %d of %d%s", turn.Attempt, d.settings.Attempts, mending(d.last))
		if err := d.copy.put(d.Folder, d.documents()); err != nil {
			return err
		}
		taken, errTurn := d.take(ctx, &account, turn)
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
		if timedOut { // its drafts may be half-written, however clean
			d.say("The turn %v.", errTurn)
		} else if !d.worthARound(d.last, before) {
			return nil
		}
	}
	return nil
}

func (d *drafting) take(ctx context.Context, account *account, t agent.Turn) (agent.Result, error) {
	task := prompt.Task{Title: d.Name(), Text: d.idea, Spec: d.Name()}
	worker, unequip, err := agent.Equip(ctx, d.agent, t, agent.Script{Prompts: d.prompts, Sections: []string{string(phase)}, Task: task})
	if err != nil {
		return agent.Result{}, err
	}
	defer unequip()
	t.Brief = d.brief(worker)
	t.Request = d.request(d.last)
	return account.take(ctx, agent.Pursuing(worker, goal.Cap(d.settings.Continuations), d.progress), t)
}

// documents returns the chain as it is checked: the user's as they wrote them, and the drafts. One that is missing is nil.
func (d *drafting) documents() map[string][]byte {
	all := maps.Clone(d.own)
	for _, name := range d.missing {
		all[name] = d.drafts[name]
	}
	return all
}

func mending(c check) string {
	if len(c.mendable) == 0 {
		return ""
	}
	return fmt.Sprintf("; faults to mend: %d", len(c.mendable))
}

// collect takes the drafts from the copy. One that the agent has since removed or emptied stays as it was.
func (d *drafting) collect() {
	for _, name := range d.missing {
		if content := d.copy.read(filepath.Join(d.Folder, name)); content != nil {
			d.drafts[name] = []byte(d.mask.Text(string(content)))
		}
	}
}

// progress returns the drafts as they are now.
func (d *drafting) progress() string {
	d.collect()
	return fmt.Sprintf("%s", d.drafts)
}

// keep writes the drafts to the checkout, and reports whether each is now somewhere outside the copy.
func (d *drafting) keep() (safe bool, err error) {
	safe = true
	for _, name := range d.missing {
		path := filepath.Join(d.result.Folder, name)
		content := d.drafts[name]
		if content == nil {
			d.result.Missing = append(d.result.Missing, path)
			continue
		}
		refused := d.Create(name, content)
		if refused == nil {
			d.result.Written = append(d.result.Written, path)
			continue
		}
		kept, errRescue := d.copy.rescue(name, content)
		if errRescue != nil {
			safe = false
			kept = filepath.Join(d.copy.dir(), d.Folder, name)
		}
		err = errors.Join(err, fmt.Errorf("%w; the draft is kept at %s", refused, kept))
	}
	return safe, err
}

func (d *drafting) say(format string, args ...any) {
	fmt.Fprintf(d.Options.Progress, format+"\n", args...)
}
