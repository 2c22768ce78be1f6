// Package draft creates the documents that a spec lacks: as blank templates, or by having an agent
// write them until a strict plan of them is clean. It never replaces a file.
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
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/proc"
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
	// Dir is a folder of the repository. Paths are relative to it.
	Dir string
	// Args are the words of an idea; or a file, a folder or an issue's URL, and any remarks.
	Args []string
	// Name is the spec's name. If it is empty, one is made from Args.
	Name string
	// Cache is a folder for the agent's working copy.
	Cache string
	// Kit has the providers and packs of the built-in agent.
	Kit kit.Kit
	// Settings returns the settings of the repository at root.
	Settings func(root string) (config.Config, error)
	// Forge returns access to the forge of the repository at root. Without it, no URL is read.
	Forge func(root string) (forge.Access, error)
	// Consent is asked before the agent's command runs. It returns nil to agree.
	Consent func(command string) error
	// Progress gets the rounds, and the agent's output as it is.
	Progress io.Writer
}

// A Result is how a draft ended. Its paths are from Options.Dir.
type Result struct {
	Name        string
	Folder      string
	Written     []string
	Missing     []string // The agent did not write these documents.
	Diagnostics []specs.Diagnostic
	Question    string // The agent stopped to ask this, if it is not empty.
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
	present, missing []string          // These are the documents as they were at the start.
	own, drafts      map[string][]byte // These have the user's and the agent's texts, by file name.
	last             checkResult
	result           Result
}

// Run drafts what is missing. Whatever was drafted is written to the checkout however
// it ends, so with an error the result's Written still holds.
func Run(ctx context.Context, o Options) (Result, error) {
	if o.Cache == "" || o.Settings == nil {
		return Result{}, errors.New("a draft needs a Cache folder and Settings")
	}
	o.Dir = cmp.Or(o.Dir, ".")
	o.Progress = cmp.Or(o.Progress, io.Discard)
	d := &drafting{Options: o, toolbox: agent.Toolbox{Kit: o.Kit}, own: map[string][]byte{}, drafts: map[string][]byte{}}
	defer d.toolbox.Close()
	if err := d.survey(ctx); err != nil {
		return Result{}, err
	}
	var err error
	if len(d.missing) == 0 {
		d.last, err = d.check()
	} else {
		err = d.draft(ctx)
	}
	d.result.Diagnostics = inFolder(d.result.Folder, d.last.all)
	return d.result, err
}

// survey finds the spec's folder, and reads what it has.
func (d *drafting) survey(ctx context.Context) (err error) {
	d.repo, err = git.Open(ctx, d.Options.Dir)
	if err != nil {
		return err
	}
	if args := d.Options.Args; d.Options.Forge != nil && len(args) > 0 && isURL(args[0]) {
		err = d.fromIssue(ctx, args[0], args[1:])
	} else {
		d.subject, err = parseSubject(d.repo, d.Options.Dir, args, d.Options.Name)
	}
	if err != nil {
		return err
	}
	d.present, d.missing, err = d.folder.survey()
	if err != nil {
		return err
	}
	d.result.Name = d.folder.name()
	d.result.Folder = d.folder.relativeTo(d.Options.Dir)
	for _, name := range d.present {
		d.own[name], err = os.ReadFile(filepath.Join(d.folder.dir(), name))
		if err != nil {
			return fmt.Errorf("%s cannot be read (%w); mend it, or remove it to have it drafted",
				filepath.Join(d.result.Folder, name), errors.Unwrap(err))
		}
	}
	return nil
}

// selectAgent reads the settings, finds the agent, and gets consent for it.
func (d *drafting) selectAgent() (err error) {
	d.settings, err = d.Options.Settings(d.folder.root)
	if err != nil {
		return err
	}
	if err := d.settings.Validate(); err != nil {
		return err
	}
	var program []string
	d.agent, program, err = agent.Choose(d.settings, d.folder.root, &d.toolbox)
	if err != nil {
		return err
	}
	d.prompts, err = d.toolbox.Prompts(d.settings, d.folder.root)
	if err != nil {
		return err
	}
	d.say("Drafting %s in %s.", strings.Join(d.missing, ", "), d.result.Folder)
	d.say("The agent %s %s.", d.agent.Name(), agent.Describe(d.settings, d.agent.Name()).Billing)
	lines := []string{cmp.Or(shell.Join(program), d.agent.Name())}
	if to := agent.Destination(d.settings.Agents[d.agent.Name()]); to != "" {
		lines = slices.Concat([]string{"the built-in agent, with " + to}, kit.Reach(d.settings, d.folder.root), d.suite())
	}
	for _, line := range agent.Secrets(d.settings, d.agent.Name(), d.folder.root) {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	lines = append(lines, agent.Allowances(d.settings, d.agent.Name())...)
	return proc.AskConsent(d.Options.Consent, strings.Join(lines, "\n"))
}

func (d *drafting) draft(ctx context.Context) (err error) {
	if err := d.selectAgent(); err != nil {
		return err
	}
	d.copy, err = lockCopy(d.Options.Cache, d.folder)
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
	safe, errSave := d.save()
	if safe {
		if err := d.copy.remove(); err != nil {
			d.say("warning: the agent's copy is left behind: %v", err)
		}
	}
	return errors.Join(err, errSave)
}

// save writes the drafts to the checkout, and reports whether each is now somewhere outside the copy.
func (d *drafting) save() (safe bool, err error) {
	safe = true
	for _, name := range d.missing {
		path := filepath.Join(d.result.Folder, name)
		content := d.drafts[name]
		if content == nil {
			d.result.Missing = append(d.result.Missing, path)
			continue
		}
		refused := d.folder.create(name, content)
		if refused == nil {
			d.result.Written = append(d.result.Written, path)
			continue
		}
		kept, errRescue := d.copy.rescue(name, content)
		if errRescue != nil {
			safe = false
			kept = filepath.Join(d.copy.dir(), d.folder.path, name)
		}
		err = errors.Join(err, fmt.Errorf("%w; the draft is kept at %s", refused, kept))
	}
	return safe, err
}

func (d *drafting) say(format string, args ...any) {
	fmt.Fprintf(d.Options.Progress, format+"\n", args...)
}
