package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/loop/loop/cmd/loop/internal/demo"
	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

const replayName = "demo-agent"

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Watch loop build a small program, without a model",
		Long: `Make DIR, or a temporary folder, a repository with a spec for a small Go program,
and build it just as "loop run" would. The agent replays recorded edits; git,
the tests and the judging are real. It needs Go and git, and takes about a minute.`,
		Args: cobra.MaximumNArgs(1),
	}
	d := addDisplayFlags(cmd)
	d.banner = "Demo: no model is involved. The agent replays recorded edits."
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		out := d.printer(os.Stdout)
		self, err := os.Executable()
		if err != nil {
			return err
		}
		dir, err := demo.Create(ctx, append(args, "")[0])
		if err != nil {
			return err
		}
		if err := os.Chdir(dir); err != nil {
			return err
		}
		spec, err := specs.Load(demo.Spec)
		if err != nil {
			return err
		}
		settings, err := config.Load(config.FileName)
		if err != nil {
			return err
		}
		settings.Agent = "replay"
		settings.Agents = map[string]config.Agent{"replay": {Command: []string{self, replayName}}}

		out.Message(demo.Introduction(dir))
		out.Plan(spec)
		out.Message("")
		agree := func([]runner.Command) error { return nil } // The demo's commands are loop's own.
		cache, err := cacheFolder()
		if err != nil {
			return err
		}
		run, err := d.run(ctx, runner.Options{Spec: spec, Config: settings, Cache: cache, Consent: agree})
		if err != nil {
			return err
		}
		if run.Outcome != state.Finished { // The usual summary would suggest "loop run", which calls a real agent.
			out.Message(fmt.Sprintf("The demo did not finish.\nNext: loop demo %q", dir))
			return exitFor(run.Outcome)
		}
		out.Status(run, false, spec.Path)
		return demo.Show(ctx, dir, out.Raw())
	}
	return cmd
}

func replayCommand() *cobra.Command {
	return &cobra.Command{
		Use:    replayName,
		Short:  "Replay one turn of the demo's recorded edits",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			turn := demo.Turn{
				Task:    os.Getenv("LOOP_TASK"),
				Phase:   os.Getenv("LOOP_PHASE"),
				Attempt: os.Getenv("LOOP_ATTEMPT"),
				Verdict: os.Getenv("LOOP_VERDICT"),
			}
			return demo.Replay(cmd.Context(), turn, os.Stdout)
		},
	}
}
