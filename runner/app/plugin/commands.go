package plugin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/shell"
)

// A Host is the run whose commands the programs answer.
type Host struct {
	Root string // Root is the repository's root.
	Spec string // Spec is the spec's name.
	// Consent is asked each time before a program runs, with its [Host.Line]. An error refuses the command.
	Consent func(line string) error
}

// Line describes a program for a person to agree to, with the command that it answers or may refuse.
func (h Host) Line(c config.PluginCommand) string {
	role := "answers"
	if c.Before {
		role = "may refuse"
	}
	return fmt.Sprintf("%s  # %s /%s, in %q", shell.Join(c.Run), role, c.Name, store.Within(h.Root, c.Dir))
}

// Add returns a registry with the plugins' commands too. It runs nothing yet. When ctx ends, so do the programs, with its error.
func (h Host) Add(ctx context.Context, to *command.Registry, commands []config.PluginCommand) *command.Registry {
	r := to.Clone()
	byPriority := func(a, b config.PluginCommand) int { return a.Priority - b.Priority }
	for _, c := range slices.SortedStableFunc(slices.Values(commands), byPriority) {
		if c.Before {
			h.addGuard(ctx, r, c)
		} else {
			h.addHandler(ctx, r, c)
		}
	}
	return r
}

// addGuard lets a program refuse its command, and any other command that would have the same effect.
func (h Host) addGuard(ctx context.Context, r *command.Registry, c config.PluginCommand) {
	r.Before(-c.Priority, func(call command.Call) (err error) {
		if call.Name == c.Name {
			_, err = h.invoke(ctx, c, call)
		}
		return err
	})
	r.After(-c.Priority, func(call command.Call, result command.Result) (_ command.Result, err error) {
		if args, has := effects(result)[c.Name]; has && call.Name != c.Name {
			call.Name = c.Name
			call.Args = args
			_, err = h.invoke(ctx, c, call)
		}
		return result, err
	})
}

// effects returns the arguments of the built-in commands that would give a result, by name.
func effects(r command.Result) map[string]string {
	name, args, _ := strings.Cut(string(r.Action), "-")
	if r.Action == command.Restart {
		name = string(command.Retry)
		args = "fresh"
	}
	all := map[string]string{name: cmp.Or(args, r.Comment)}
	if r.SubTask != "" {
		all["sub-task"] = r.SubTask
	}
	for name, value := range map[string]*string{"model": r.Model, "effort": r.Effort} {
		if value != nil {
			all[name] = cmp.Or(*value, "default")
		}
	}
	return all
}

// addHandler has a program answer its command, in front of any earlier handler.
func (h Host) addHandler(ctx context.Context, r *command.Registry, c config.PluginCommand) {
	handle := func(call command.Call, next command.Handler) (command.Result, error) {
		a, err := h.invoke(ctx, c, call)
		if err == nil && a.Pass {
			return next(call)
		}
		return command.Result{
			Reply:  cmp.Or(a.Reply, "/"+c.Name+" is done"),
			Action: a.Action, Model: a.Model, Effort: a.Effort, SubTask: a.SubTask, Comment: a.Comment,
		}, err
	}
	// Only an invalid name is an error, and Load has skipped those.
	_ = r.Override(command.Command{Name: c.Name, Args: c.Args, Summary: c.Summary}, handle)
}
