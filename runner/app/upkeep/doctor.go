package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/kit"
)

// DoctorOptions say what [Doctor] examines.
type DoctorOptions struct {
	Dir      string  // in the repository
	Cache    string  // as runs are given it
	Kit      kit.Kit // likewise
	Settings func(root string) (config.Config, error)
	// Consent is shown the repository's commands, and returns nil to agree. Without it, what needs them is skipped.
	Consent func(commands []string) error
	// Report is called with each finding as it is made.
	Report func(Finding)
}

// A Health is how a check came out.
type Health string

// The healths. Only Failed would stop a run.
const (
	Sound   Health = "ok"
	Warning Health = "warning"
	Failed  Health = "failed"
	Skipped Health = "skipped"
)

// A Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"` // "git", "settings", "disk", "sandbox", "agent", "prompts", "plugins", "setup", "tests", "checks", "format" or "hook"; more may be added
	Health Health `json:"health"`
	Text   string `json:"text"`
}

type doctor struct {
	DoctorOptions
	repo     *git.Repo
	settings config.Config
	hook     git.Hook
	head     string            // the user's last commit
	project  toolchain.Project // on that commit
}

// Doctor checks what a run needs. It asks no model, and runs the project's commands in a worktree that it then removes.
func Doctor(ctx context.Context, o DoctorOptions) (err error) {
	d := &doctor{DoctorOptions: o}
	if !d.checkGit(ctx) || !d.checkSettings(ctx) {
		return ctx.Err()
	}
	d.checkDisk()
	d.checkSandbox()
	ctx = leak.Know(ctx, d.repo.Root, d.settings)
	// Its folder is like a spec's, under a name that none can have, so that cleaning finds what a kill leaves.
	folder := filepath.Join(store.Cache(o.Cache, d.repo), ".doctor")
	lock, err := journal.Lock(ctx, folder, time.Second)
	if errors.Is(err, journal.ErrLive) {
		return errors.New(`another "loop doctor" is at work in this repository; wait for it`)
	} else if err != nil {
		return err
	}
	owner := proc.OwnerOf(folder)
	worktrees := pool.New(d.repo, folder, store.Judges, d.settings)
	ctx = owner.Own(ctx)
	defer func() {
		owner.EndAll()
		err = errors.Join(err, worktrees.Remove(context.WithoutCancel(ctx)), lock.Close(), os.RemoveAll(folder))
		_ = os.Remove(filepath.Dir(folder)) // unless a spec has worktrees there
	}()

	refusal := errors.New("nobody has agreed to the commands")
	if o.Consent != nil {
		refusal = o.Consent(d.commands())
	}
	d.checkAgents(ctx, refusal)
	if refusal != nil {
		d.skip(refusal.Error(), "setup", "tests", "checks", "hook")
	} else {
		d.checkProject(ctx, worktrees)
	}
	return ctx.Err()
}

// tell reports a check as failed if there is an error, and else as sound.
func (d *doctor) tell(check string, err error, format string, args ...any) bool {
	if err != nil {
		d.Report(Finding{check, Failed, err.Error()})
	} else {
		d.Report(Finding{check, Sound, fmt.Sprintf(format, args...)})
	}
	return err == nil
}

func (d *doctor) skip(why string, checks ...string) {
	for _, check := range checks {
		d.Report(Finding{check, Skipped, why})
	}
}

func (d *doctor) checkGit(ctx context.Context) bool {
	var err error
	d.repo, err = git.Open(ctx, d.Dir)
	if err == nil {
		err = d.repo.CheckUsable(ctx)
	}
	if err == nil {
		d.head, err = d.repo.Resolve(ctx, "HEAD")
	}
	if err != nil {
		return d.tell("git", err, "")
	}
	signs, errSigning := d.repo.CheckSigning(ctx)
	lfs, errLFS := d.repo.CheckLFS(ctx)
	text := "it can commit and merge"
	if signs {
		text += ", and sign"
	}
	if lfs {
		text += "; LFS works"
	}
	d.tell("git", errors.Join(errSigning, errLFS), "%s", text)
	return true
}

func (d *doctor) checkSettings(ctx context.Context) bool {
	var err error
	d.settings, err = d.Settings(d.repo.Root)
	if err == nil {
		err = d.settings.Validate()
	}
	if err == nil {
		d.settings.Test, err = pool.RelativeTest(ctx, d.repo, d.settings.Test)
	}
	if err == nil {
		d.project, err = toolchain.Detect(d.repo.At(d.head), toolchain.GivenIn(d.settings.Test))
	}
	if err == nil && !d.settings.Worktrees.SkipHooks {
		d.hook, err = d.repo.Checkout.PreCommit(ctx)
	}
	programs, _ := shell.Programs(d.settings.Notify)
	for _, program := range programs {
		if _, missing := exec.LookPath(program); missing != nil {
			err = errors.Join(err, fmt.Errorf("notify needs %s, which is not on PATH; install it, or change the command", program))
		}
	}
	for _, skipped := range d.settings.Plugins.Skipped {
		d.Report(Finding{"plugins", Warning, skipped})
	}
	return d.tell("settings", err, "%d tasks at a time, with %d attempts each", d.settings.Jobs, d.settings.Attempts)
}

// ample is the room below which a night of builds may well fill a disk.
const ample = 2 << 30

func (d *doctor) checkDisk() {
	used := disk.Used(store.Runs(d.repo))
	for _, folder := range store.Caches(d.Cache, d.repo) {
		used += disk.Used(folder)
	}
	forGit, _ := disk.Free(d.repo.Common)
	forWorktrees, known := disk.Free(d.Cache)
	text := fmt.Sprintf("%s free for git and %s for worktrees; runs take up %s", disk.Size(forGit), disk.Size(forWorktrees), disk.Size(used))
	if err := disk.Check(d.repo.Common, d.Cache, os.TempDir()); err == nil && known && min(forGit, forWorktrees) < ample {
		d.Report(Finding{"disk", Warning, text + `; that is little, so make room ("loop clean" helps)`})
	} else {
		d.tell("disk", err, "%s", text)
	}
}

func (d *doctor) checkSandbox() {
	switch why := sandbox.Check(); {
	case d.settings.Sandbox.Off:
		d.skip("it is off, so tests can write wherever you can", "sandbox")
	case why != nil:
		d.Report(Finding{"sandbox", Warning, "there is none, so tests can write wherever you can: " + why.Error()})
	default:
		places := append([]string{"their worktree", "temporary folders", "toolchain caches"}, d.settings.Sandbox.Write...)
		d.tell("sandbox", nil, "tests write only to %s", strings.Join(places, ", "))
	}
}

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
	for range len(c.Agents) { // each round goes one step further down the fallbacks
		for _, name := range names {
			add(c.Agents[name].Fallback)
		}
	}
	return names
}

func (d *doctor) commands() (commands []string) {
	for _, name := range d.agents() {
		commands = append(commands, shell.Join(d.settings.Agents[name].ACP))
	}
	commands = append(commands, sandbox.Exemptions(d.settings.Sandbox, d.repo.Root)...)
	for _, step := range d.project.Setup {
		commands = append(commands, step.Command)
	}
	commands = slices.Concat(commands, d.project.Suite.Texts(), d.project.Checks.Texts(), d.project.FormatCommands(), []string{d.hook.Path})
	return slices.DeleteFunc(commands, func(command string) bool { return command == "" })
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
		d.tell("agent", err, "%s: %s; %s", name, summary, agent.Describe(d.settings, name).Billing)
	}
	if prompts, err := toolbox.Prompts(d.settings, d.repo.Root); err != nil || prompts.Name != "" {
		d.tell("prompts", err, "%s is read, and its Lua compiles", prompts.Name)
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
