package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/specs"
)

// A specFinder finds and loads one sort of spec: task documents, or testing plans.
type specFinder struct {
	find    func(root string) []string
	load    func(path string) (*specs.Spec, error)
	errNone error // This is the error if there is no such spec.
}

var taskDocuments = specFinder{specs.Find, specs.Load, errNoSpec}

type dialectKey struct{}

// documentsFor returns the task documents as a command is to read them: in the dialect that --dialect names, if any.
func documentsFor(ctx context.Context) specFinder {
	dialect, _ := ctx.Value(dialectKey{}).(string)
	return specFinder{specs.Find, specs.Options{Dialect: dialect}.Load, errNoSpec}
}

// withEager returns the spec as it is read with or without --eager.
func withEager(s *specs.Spec, eager bool) *specs.Spec {
	o := s.Options
	o.Eager = eager
	return s.Reread(o)
}

const eagerUsage = "drop the order that the dialect only implies, where tasks name different files"

// findAll returns the specs of the nearest folder that has any. It starts no program, because "loop plan" must not.
func (s specFinder) findAll() ([]*specs.Spec, error) {
	for _, folder := range foldersToSearch() {
		var found []*specs.Spec
		for _, path := range s.find(folder) {
			spec, err := s.load(path)
			if err != nil {
				return nil, err
			}
			found = append(found, spec)
		}
		if len(found) > 0 {
			return found, nil
		}
	}
	return nil, s.errNone
}

// foldersToSearch returns the working directory and, within a repository, each folder above it up to the root.
func foldersToSearch() []string {
	folders := []string{"."}
	dir, err := os.Getwd()
	if err != nil {
		return folders
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return folders
		}
		folders = append(folders, filepath.Join(folders[len(folders)-1], ".."))
	}
	return []string{"."}
}

var errNoSpec = errors.New(`no spec was found here, in docs/specs or specs, ` +
	`or in the folders of Kiro, OpenSpec, Task Master, superpowers or ralphex; ` +
	`name a task document, write one with "loop new" or "loop draft", or try "loop demo"`)

// loadRun is loadSpec for a command about a run. With no argument, it takes the
// live one, or else the latest. A live run has its own plan, so errors that its
// document has come to have do not matter.
func loadRun(ctx context.Context, args []string) (*specs.Spec, error) {
	recent, _ := runner.Recent(ctx, ".")
	if len(args) == 0 && len(recent) > 1 && recent[1].Live {
		return nil, fmt.Errorf("several runs are live, such as %s and %s; name the spec", recent[0].Name, recent[1].Name)
	}
	if len(args) == 0 && len(recent) > 0 {
		here, _ := os.Getwd()
		relative, _ := filepath.Rel(here, recent[0].Document)
		args = []string{cmp.Or(relative, recent[0].Document)}
	}
	if all, err := documentsFor(ctx).resolve(args); err == nil && len(all) == 1 {
		isLive := slices.ContainsFunc(recent, func(t runner.Trace) bool { return t.Live && t.Name == all[0].Name })
		if isLive {
			return all[0], nil
		}
	}
	return loadSpec(ctx, args)
}

// resolve loads the specs that the arguments name, or with none, those that there are.
func (s specFinder) resolve(args []string) ([]*specs.Spec, error) {
	if len(args) == 0 {
		return s.findAll()
	}
	var all []*specs.Spec
	for _, arg := range args {
		spec, err := s.load(arg)
		if err != nil && filepath.Base(arg) == arg { // The argument may be a spec's name.
			found, _ := s.findAll()
			if i := slices.IndexFunc(found, func(s *specs.Spec) bool { return s.Name == arg }); i >= 0 {
				spec = found[i]
				err = nil
			} else if len(found) > 0 && errors.Is(err, fs.ErrNotExist) {
				err = fmt.Errorf("there is no spec %q; these are here:%s", arg, formatSpecList(found))
			}
		}
		if err != nil {
			return nil, err
		}
		all = append(all, spec)
	}
	return all, nil
}

// loadSpec loads the one spec that a command is about. Of several, it takes the
// only one that has open tasks. A spec with errors ends the command.
func loadSpec(ctx context.Context, args []string) (*specs.Spec, error) {
	all, err := documentsFor(ctx).resolve(args)
	if err != nil && len(args) == 1 { // The argument may be the name of an ad-hoc task.
		recent, _ := runner.Recent(ctx, ".")
		if i := slices.IndexFunc(recent, func(t runner.Trace) bool { return t.Name == args[0] }); i >= 0 {
			all, err = taskDocuments.resolve([]string{recent[i].Document})
		}
	}
	if err != nil {
		return nil, err
	}
	if len(all) > 1 {
		open := slices.DeleteFunc(slices.Clone(all), func(s *specs.Spec) bool {
			return !s.Has(specs.Error) && !slices.ContainsFunc(s.Tasks, func(t specs.Task) bool { return !t.Done })
		})
		if len(open) != 1 {
			return nil, fmt.Errorf("there are several specs; name one of them:%s", formatSpecList(all))
		}
		all = open
	}
	if all[0].Has(specs.Error) {
		masked(ctx, printerFor(os.Stderr)).Diagnostics(all[0])
		return nil, exitFailure
	}
	return all[0], nil
}

func formatSpecList(all []*specs.Spec) string {
	var list strings.Builder
	for _, s := range all {
		fmt.Fprintf(&list, "\n  %s (%s)", s.Name, s.Path)
	}
	return list.String()
}

// complete offers the specs that can be found, and files where none fits.
func (s specFinder) complete(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	found, _ := s.findAll()
	var names []string
	for _, spec := range found {
		if strings.HasPrefix(spec.Name, typed) && !strings.ContainsFunc(spec.Name, unicode.IsControl) {
			names = append(names, spec.Name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func completeTasks(spec []string) ([]string, cobra.ShellCompDirective) {
	all, _ := taskDocuments.resolve(spec)
	var ids []string
	for _, s := range all {
		for _, t := range s.Tasks {
			ids = append(ids, t.ID)
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
