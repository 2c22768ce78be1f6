// Package verify holds a checkout to its spec's testing plan: it runs the plan as a
// godog suite, and traces the planned scenarios to where they are implemented.
//
// It needs no agent and no journal, and works without a repository.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain/testrun"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Options say what to verify, and how to report it.
type Options struct {
	// Spec must have a testing plan.
	Spec *specs.Spec
	// Format is "pretty", "progress", "junit" or "cucumber".
	Format string
	// Tags select rows in godog's notation: "@T1,@T2" for either, "@unit && ~@manual" for both.
	Tags string
	// Limit is how long each command may take, and Idle how long it may print nothing. An Idle of 0 means no limit.
	Limit, Idle time.Duration
	// Memory is how many bytes a command may use. Zero is a share of the machine, and a negative number means no limit.
	Memory int64
	// Reports are globs of the JUnit files that commands write.
	Reports []string
	// Keys are the variables with API keys that the commands are given.
	// They get no others: none with a usual name, and none in Withheld.
	Keys, Withheld []string

	Output io.Writer
	Colour bool
	// Consent is shown the rows before any of them runs, and returns nil to agree. If it is nil, none are agreed to.
	Consent func([]specs.Row) error
}

var validTags = regexp.MustCompile(`^$|^\s*~?@?[^\s@~,&()]+\s*(?:(?:,|&&)\s*~?@?[^\s@~,&()]+\s*)*$`)

// Run runs each row that applies and has the tags, on the files as they are. A row that
// fails is a result. The error is for what kept the rows from running.
func Run(ctx context.Context, o Options) (v state.Verification, err error) {
	ctx = secrets.With(ctx, slices.Concat(o.Keys, o.Withheld))
	all := proof.Rows(o.Spec)
	switch {
	case !slices.Contains([]string{"pretty", "progress", "junit", "cucumber"}, o.Format) || o.Limit <= 0 || o.Output == nil:
		return v, errors.New("verifying needs a Format, a Limit and an Output")
	case len(all) == 0:
		return v, fmt.Errorf(`no row of the testing plan of %s applies; `+
			`it needs a table with the columns "#", "Type", "Applies?" and "Where it runs"`, o.Spec.Name)
	case !validTags.MatchString(o.Tags):
		return v, fmt.Errorf(`the tags %q cannot be read; write "@T1,@T2" for either, "@unit && @R1" for both, and "~@manual" for not`, o.Tags)
	}
	s := &suite{Options: o, rows: all}
	if err := s.checkTags(); err != nil {
		return v, err
	}
	rows := s.selected(o.Tags)
	if len(proof.RowCommands(rows)) > 0 {
		if err := proc.AskConsent(o.Consent, rows); err != nil {
			return v, err
		}
	}
	c := checkoutOf(ctx, o.Spec)
	s.bench = testrun.Bench{Dir: c.root, Limit: o.Limit, Idle: o.Idle, Env: secrets.Environ(o.Keys...), Log: io.Discard, Reports: o.Reports}
	s.bench.Memory = cmp.Or(o.Memory, proc.MemoryShare(1))
	if err := s.run(ctx); err != nil {
		return v, err
	}
	v = proof.JudgeRows(rows, s.reports, time.Now(), secrets.Redact)
	if o.Format == "junit" {
		err = writeJUnit(o.Output, o.Spec.Name, rows, v, s.durations)
	}
	c.saveResults(ctx, v, proof.RowsHash(all))
	return v, err
}

// checkTags requires that each tag selects a row, and not only all of them together.
// Otherwise a row that was renamed would drop out of CI unnoticed.
func (s *suite) checkTags() error {
	single := strings.FieldsFunc(s.Tags, func(r rune) bool { return r == ',' || r == '&' })
	single = slices.DeleteFunc(single, func(tag string) bool { return strings.Contains(tag, "~") })
	for _, tags := range append(single, s.Tags) {
		if len(s.selected(tags)) == 0 {
			return fmt.Errorf("no row has the tags %q; a row has its id, its type, its requirements and, if it is so, @manual",
				strings.TrimSpace(tags))
		}
	}
	return nil
}

// A checkout is where a spec's commands run.
type checkout struct {
	root string
	repo *git.Repo // The repository is nil if the spec is in none.
	last report.LastResults
}

var specsFolder = regexp.MustCompile(`[/\\](?:docs[/\\])?specs(?:[/\\][^/\\]+)?$`)

// checkoutOf returns the spec's repository. Without one, the root is the folder above
// docs/specs or specs, or else the working directory.
func checkoutOf(ctx context.Context, spec *specs.Spec) checkout {
	folder, _ := filepath.Abs(filepath.Dir(spec.Path))
	if repo, err := git.Open(ctx, folder); err == nil {
		return checkout{repo.Root, repo, report.LastResultsOf(repo, history.SpecNamed(store.RunName(repo, spec)))}
	}
	if at := specsFolder.FindStringIndex(folder); at != nil {
		return checkout{root: folder[:at[0]+1]}
	}
	here, _ := os.Getwd()
	return checkout{root: here}
}

// saveResults keeps results for [Trace], beside the earlier ones of what did not run this time.
func (c checkout) saveResults(ctx context.Context, v state.Verification, plan string) {
	if c.repo == nil {
		return
	}
	if earlier := c.last.Read(); earlier.Plan == plan && v.Plan != plan {
		v.Rows = slices.Concat(v.Rows, earlier.Rows)
		v.Scenarios = slices.Concat(v.Scenarios, earlier.Scenarios)
		v.Rows = uniqueBy(v.Rows, func(r state.RowResult) string { return r.ID })
		v.Scenarios = uniqueBy(v.Scenarios, func(s state.ScenarioResult) string { return s.File + "::" + s.Title })
	}
	v.Plan = plan
	v.Commit, _ = c.repo.Resolve(ctx, "HEAD")
	_ = c.last.Write(v) // A read-only checkout can be verified all the same.
}

func uniqueBy[T any](items []T, key func(T) string) []T {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		again := seen[key(item)]
		seen[key(item)] = true
		return again
	})
}
