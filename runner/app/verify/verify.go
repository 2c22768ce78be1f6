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
	Spec    *specs.Spec   // with a testing plan
	Format  string        // "pretty", "progress", "junit" or "cucumber"
	Tags    string        // godog's: "@T1,@T2" for either, "@unit && ~@manual" for both
	Limit   time.Duration // for each command
	Idle    time.Duration // how long one may print nothing; 0 is until Limit
	Memory  int64         // the bytes that one may use; 0 is a share of the machine, and negative any amount
	Reports []string      // globs of the JUnit files that commands write
	// Keys are the variables with API keys that the commands are given. They get no others: none with a usual name, and none in Withheld.
	Keys, Withheld []string
	Output         io.Writer
	Colour         bool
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
		return v, fmt.Errorf(`no row of the testing plan of %s applies; it needs a table with the columns "#", "Type", "Applies?" and "Where it runs"`, o.Spec.Name)
	case !validTags.MatchString(o.Tags):
		return v, fmt.Errorf(`the tags %q cannot be read; write "@T1,@T2" for either, "@unit && @R1" for both, and "~@manual" for not`, o.Tags)
	}
	s := &suite{Options: o, rows: all}
	// Each tag must fit too, or a row that was renamed would drop out of CI unseen.
	for _, tags := range append(strings.FieldsFunc(o.Tags, func(r rune) bool { return r == ',' || r == '&' }), o.Tags) {
		if (tags == o.Tags || !strings.Contains(tags, "~")) && len(s.selected(tags)) == 0 {
			return v, fmt.Errorf("no row has the tags %q; a row has its id, its type, its requirements and, if it is so, @manual", strings.TrimSpace(tags))
		}
	}
	rows := s.selected(o.Tags)
	switch {
	case len(proof.RowCommands(rows)) == 0:
	case o.Consent == nil:
		return v, errors.New("nobody has agreed to the commands that would run")
	default:
		if err := o.Consent(rows); err != nil {
			return v, err
		}
	}
	c := checkoutOf(ctx, o.Spec)
	s.bench = testrun.Bench{Dir: c.root, Limit: o.Limit, Idle: o.Idle, Env: secrets.Give(o.Keys...), Log: io.Discard, Reports: o.Reports}
	s.bench.Memory = cmp.Or(o.Memory, proc.MemoryShare(1))
	if err := s.run(ctx); err != nil {
		return v, err
	}
	v = proof.Judge(rows, s.reports, time.Now(), secrets.Redact)
	if o.Format == "junit" {
		err = writeJUnit(o.Output, o.Spec.Name, rows, v, s.took)
	}
	c.remember(ctx, v, proof.Hash(all))
	return v, err
}

// A checkout is where a spec's commands run.
type checkout struct {
	root string
	repo *git.Repo // nil outside one
	last report.Last
}

var usualPlace = regexp.MustCompile(`[/\\](?:docs[/\\])?specs(?:[/\\][^/\\]+)?$`)

// checkoutOf is the repository; without one, what the spec has a usual place in, or else the working directory.
func checkoutOf(ctx context.Context, spec *specs.Spec) checkout {
	folder, _ := filepath.Abs(filepath.Dir(spec.Path))
	if repo, err := git.Open(ctx, folder); err == nil {
		return checkout{repo.Root, repo, report.LastOf(repo, history.SpecNamed(store.RunName(repo, spec)))}
	}
	if at := usualPlace.FindStringIndex(folder); at != nil {
		return checkout{root: folder[:at[0]+1]}
	}
	here, _ := os.Getwd()
	return checkout{root: here}
}

// remember keeps results for [Trace], beside the earlier ones of what did not run this time.
func (c checkout) remember(ctx context.Context, v state.Verification, plan string) {
	if c.repo == nil {
		return
	}
	if earlier := c.last.Read(); earlier.Plan == plan && v.Plan != plan {
		v.Rows, v.Scenarios = slices.Concat(v.Rows, earlier.Rows), slices.Concat(v.Scenarios, earlier.Scenarios)
		v.Rows = firstOfEach(v.Rows, func(r state.RowResult) string { return r.ID })
		v.Scenarios = firstOfEach(v.Scenarios, func(s state.ScenarioResult) string { return s.File + "::" + s.Title })
	}
	v.Plan = plan
	v.Commit, _ = c.repo.Resolve(ctx, "HEAD")
	_ = c.last.Write(v) // a checkout that is read-only can be verified all the same
}

func firstOfEach[T any](items []T, key func(T) string) []T {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		again := seen[key(item)]
		seen[key(item)] = true
		return again
	})
}
