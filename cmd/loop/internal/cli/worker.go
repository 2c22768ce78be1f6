package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/remote"
)

const remoteUsage = "send commits through the git remote `NAME` (default origin)"

// fleetFlags are the flags by which a run uses workers.
type fleetFlags struct {
	cmd     *cobra.Command
	address string
	fleet   runner.Fleet
}

func addFleetFlags(cmd *cobra.Command) *fleetFlags {
	f := &fleetFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.StringVar(&f.address, "temporal", "", "have workers take the turns, through the Temporal server at `HOST:PORT`")
	flags.StringVar(&f.fleet.Remote, "remote", "", "with workers: "+remoteUsage)
	flags.StringVar(&f.fleet.Label, "label", "", "with workers: use only those that have the label `NAME`")
	flags.DurationVar(&f.fleet.Patience, "heartbeat-timeout", time.Minute, "with workers: give one up when it has been silent for a `DURATION`")
	return f
}

func (f *fleetFlags) check() error {
	flags := f.cmd.Flags()
	for _, name := range []string{"temporal", "remote", "label", "heartbeat-timeout"} {
		if flags.Changed(name) && f.address == "" {
			return usageError(f.cmd, fmt.Errorf("--%s needs the address of a server, as in --temporal 127.0.0.1:7233", name))
		}
	}
	if f.fleet.Patience < time.Second {
		return usageError(f.cmd, errors.New("--heartbeat-timeout must be at least 1s"))
	}
	return nil
}

// apply leaves the agent to each worker, unless one was asked for. The agent in the settings is only for this machine.
func (f *fleetFlags) apply(o *runner.Options, agent string) {
	if f.address != "" {
		f.fleet.Server = remote.Temporal(f.address)
		o.Fleet = &f.fleet
		o.Config.Agent = agent
	}
}

func workerCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker --temporal HOST:PORT",
		Short: "Take turns for runs on other machines",
		Long: `Work for any "loop run --temporal" of this repository, with this machine's agents,
credentials and settings. Start it in a clone that can push to the run's git remote.
The namespace, TLS and API key are those of Temporal's own settings.

Its own commands are shown first, and a task's when that arrives. Stop it at any
moment: its turns are handed in, and other workers go on from there.`,
		Example: "  loop worker --temporal 127.0.0.1:7233\n  loop worker --temporal temporal.example.com:7233 --yes -j 8 --label gpu",
		Args:    cobra.NoArgs,
	}
	o := runner.WorkerOptions{Dir: ".", Kit: standardKit}
	flags := cmd.Flags()
	address := flags.String("temporal", "", "find runs through the Temporal server at `HOST:PORT`")
	flags.StringVar(&o.Remote, "remote", "", remoteUsage)
	flags.StringSliceVar(&o.Labels, "label", nil, "also work for runs that ask for the label `NAME`; may be repeated")
	agent := flags.String("agent", "", "the agent's `NAME`, where a run names none")
	jobs := flags.IntP("jobs", "j", 0, "work on `N` tasks at once (default 4, or as configured)")
	yes := flags.BoolP("yes", "y", false, "agree to the commands without being asked, also to those of every task to come")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		if *address == "" {
			return usageError(cmd, errors.New("a worker needs the address of a server, as in --temporal 127.0.0.1:7233"))
		}
		root, err := kit.Root(ctx, o.Dir)
		if err != nil {
			return err
		}
		o.Config, err = loadSettings(*configFile, root)
		if err != nil {
			return err
		}
		o.Cache, err = cacheFolder()
		if err != nil {
			return err
		}
		warnOfPlugins(o.Config)
		o.Config.Agent = cmp.Or(*agent, o.Config.Agent)
		if flags.Changed("jobs") {
			o.Config.Jobs = *jobs
		}
		printer := printerFor(os.Stderr)
		o.Server = remote.Temporal(*address)
		o.Consent = func(commands []runner.Command) error { return askConsent(ctx, commands, *yes) }
		o.Say = func(line string) { printer.Message(time.Now().Format(time.TimeOnly) + "  " + line) }
		o.Announce = func(agents []runner.AgentTerms) {
			for _, a := range agents {
				printer.Message(fmt.Sprintf("agent %s: %s\n", a.Name, a.Billing))
			}
		}
		return runner.Work(ctx, o)
	}
	return cmd
}
