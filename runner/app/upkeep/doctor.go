package upkeep

import (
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
	// Dir is a folder of the repository.
	Dir string
	// Cache and Kit are the ones that runs are given.
	Cache string
	Kit   kit.Kit
	// Settings returns the settings of the repository at root.
	Settings func(root string) (config.Config, error)
	// Consent is shown the repository's commands, and returns nil to agree. Without it, what needs them is skipped.
	Consent func(commands []string) error
	// Report is called with each finding as it is made.
	Report func(Finding)
}

// A Status is how a check came out.
type Status string

// These are the ways in which a check can come out. Only Failed would stop a run.
const (
	Passed  Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// A Finding is the result of one check.
type Finding struct {
	// Check is "git", "settings", "disk", "sandbox", "agent", "prompts", "plugins", "setup",
	// "tests", "checks", "format" or "hook". More may be added.
	Check  string `json:"check"`
	Status Status `json:"health"`
	Text   string `json:"text"`
}

type doctor struct {
	DoctorOptions
	repo     *git.Repo
	settings config.Config
	hook     git.Hook
	head     string            // This is the user's last commit.
	project  toolchain.Project // The project is detected on head.
}

// Doctor checks what a run needs. It asks no model, and runs the project's commands in a worktree that it then removes.
func Doctor(ctx context.Context, o DoctorOptions) (err error) {
	d := &doctor{DoctorOptions: o}
	if !d.checkGit(ctx) || !d.checkSettings(ctx) {
		return ctx.Err()
	}
	d.checkDisk()
	d.checkSandbox()
	ctx = leak.WithSecrets(ctx, d.repo.Root, d.settings)
	// Its folder is like a spec's, under a name that none can have, so that cleaning finds what a kill leaves.
	folder := filepath.Join(store.Cache(o.Cache, d.repo), ".doctor")
	lock, err := journal.Lock(ctx, folder, time.Second)
	if errors.Is(err, journal.ErrLive) {
		return errors.New(`another "loop doctor" is at work in this repository; wait for it`)
	}
	if err != nil {
		return err
	}
	owner := proc.OwnerOf(folder)
	worktrees := pool.New(d.repo, folder, store.Judges, d.settings)
	ctx = owner.Own(ctx)
	defer func() {
		owner.EndAll()
		err = errors.Join(err, worktrees.Remove(context.WithoutCancel(ctx)), lock.Close(), os.RemoveAll(folder))
		_ = os.Remove(filepath.Dir(folder)) // This fails, as it should, if a spec has worktrees there.
	}()

	refusal := proc.AskConsent(o.Consent, d.commands())
	d.checkAgents(ctx, refusal)
	if refusal != nil {
		d.skip(refusal.Error(), "setup", "tests", "checks", "hook")
	} else {
		d.checkProject(ctx, worktrees)
	}
	return ctx.Err()
}

// report reports a check as failed if there is an error, and otherwise as passed, with a text. It returns whether it passed.
func (d *doctor) report(check string, err error, format string, args ...any) bool {
	if err != nil {
		d.Report(Finding{check, Failed, err.Error()})
	} else {
		d.Report(Finding{check, Passed, fmt.Sprintf(format, args...)})
	}
	return err == nil
}

func (d *doctor) fail(check string, err error) { d.Report(Finding{check, Failed, err.Error()}) }

func (d *doctor) skip(why string, checks ...string) {
	for _, check := range checks {
		d.Report(Finding{check, Skipped, why})
	}
}

func (d *doctor) openRepository(ctx context.Context) (err error) {
	d.repo, err = git.Open(ctx, d.Dir)
	if err != nil {
		return err
	}
	if err := d.repo.CheckUsable(ctx); err != nil {
		return err
	}
	d.head, err = d.repo.Resolve(ctx, "HEAD")
	return err
}

// checkGit reports whether the other checks can go on.
func (d *doctor) checkGit(ctx context.Context) bool {
	if err := d.openRepository(ctx); err != nil {
		d.fail("git", err)
		return false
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
	d.report("git", errors.Join(errSigning, errLFS), "%s", text)
	return true
}

func (d *doctor) loadSettings(ctx context.Context) (err error) {
	d.settings, err = d.Settings(d.repo.Root)
	if err != nil {
		return err
	}
	if err := d.settings.Validate(); err != nil {
		return err
	}
	d.settings.Test, err = pool.RelativeTest(ctx, d.repo, d.settings.Test)
	if err != nil {
		return err
	}
	d.project, err = toolchain.Detect(d.repo.At(d.head), toolchain.GivenIn(d.settings.Test))
	if err != nil || d.settings.Worktrees.SkipHooks {
		return err
	}
	d.hook, err = d.repo.Checkout.PreCommit(ctx)
	return err
}

// checkSettings reports whether the other checks can go on.
func (d *doctor) checkSettings(ctx context.Context) bool {
	err := d.loadSettings(ctx)
	programs, _ := shell.Programs(d.settings.Notify)
	for _, program := range programs {
		if _, missing := exec.LookPath(program); missing != nil {
			err = errors.Join(err, fmt.Errorf("notify needs %s, which is not on PATH; install it, or change the command", program))
		}
	}
	for _, skipped := range d.settings.Plugins.Skipped {
		d.Report(Finding{"plugins", Warning, skipped})
	}
	return d.report("settings", err, "%d tasks at a time, with %d attempts each", d.settings.Jobs, d.settings.Attempts)
}

// lowDiskBytes is the free space below which a night of builds may well fill a disk.
const lowDiskBytes = 2 << 30

func (d *doctor) checkDisk() {
	used := disk.Used(store.Runs(d.repo))
	for _, folder := range store.Caches(d.Cache, d.repo) {
		used += disk.Used(folder)
	}
	forGit, _ := disk.Free(d.repo.Common)
	forWorktrees, known := disk.Free(d.Cache)
	text := fmt.Sprintf("%s free for git and %s for worktrees; runs take up %s", disk.Size(forGit), disk.Size(forWorktrees), disk.Size(used))
	err := disk.Check(d.repo.Common, d.Cache, os.TempDir())
	if err == nil && known && min(forGit, forWorktrees) < lowDiskBytes {
		d.Report(Finding{"disk", Warning, text + `; that is little, so make room ("loop clean" helps)`})
	} else {
		d.report("disk", err, "%s", text)
	}
}

func (d *doctor) checkSandbox() {
	why := sandbox.Check()
	switch {
	case d.settings.Sandbox.Off:
		d.skip("it is off, so tests can write wherever you can", "sandbox")
	case why != nil:
		d.Report(Finding{"sandbox", Warning, "there is none, so tests can write wherever you can: " + why.Error()})
	default:
		places := append([]string{"their worktree", "temporary folders", "toolchain caches"}, d.settings.Sandbox.Write...)
		d.report("sandbox", nil, "tests write only to %s", strings.Join(places, ", "))
	}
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
