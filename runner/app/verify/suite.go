package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/testrun"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A suite is a testing plan as one feature, with a scenario for each row.
type suite struct {
	Options
	rows    []specs.Row
	bench   testrun.Bench
	reports results.Reports // a command that rows share runs once
	took    map[int]time.Duration
	broken  error // what kept a command from running
}

// feature writes the Gherkin. Steps never read a command back from it, so no text of the plan's can change what runs.
func (s *suite) feature() []godog.Feature {
	var b strings.Builder
	fmt.Fprintf(&b, "Feature: Testing plan: %s\n", oneLine(s.Spec.Name))
	for _, r := range s.rows {
		words := strings.FieldsFunc(strings.ToLower(r.Type), func(c rune) bool { return strings.ContainsRune(" /(,:—", c) })
		names := slices.Concat([]string{r.ID}, words[:min(len(words), 1)], r.Requirements)
		for _, id := range r.Requirements {
			names = append(names, strings.Split(id, ".")[0])
		}
		if r.Manual {
			names = append(names, "manual")
		}
		fmt.Fprintf(&b, "\n  %s\n  Scenario: %s\n", tags(names), nameOf(r))
		steps := make([]string, len(r.Commands))
		for i, command := range r.Commands {
			steps[i] = "`" + oneLine(secrets.Redact(command, "")) + "` passes"
		}
		if r.Manual {
			steps = append(steps, "a person has done it")
		}
		fmt.Fprintf(&b, "    Then %s\n", strings.Join(steps, "\n    And "))
	}
	return []godog.Feature{{Name: featureName, Contents: []byte(b.String())}}
}

func nameOf(r specs.Row) string { return oneLine(r.ID + " " + r.Type) }

// each runs the feature, and calls do for each step with its row, and the step's place in it.
func (s *suite) each(format, tags string, out io.Writer, do func(row specs.Row, step int) error) int {
	var rows []specs.Row // that are still to come; godog takes them in order
	return godog.TestSuite{
		Name:                 s.Spec.Name,
		Options:              &godog.Options{Format: format, Output: out, Tags: tags, FeatureContents: s.feature()},
		TestSuiteInitializer: func(c *godog.TestSuiteContext) { c.BeforeSuite(func() { rows = s.rows }) },
		ScenarioInitializer: func(c *godog.ScenarioContext) {
			var row specs.Row
			step := -1
			c.Before(func(ctx context.Context, scenario *godog.Scenario) (context.Context, error) {
				i := slices.IndexFunc(rows, func(r specs.Row) bool { return nameOf(r) == scenario.Name })
				row, rows = rows[i], rows[i+1:]
				return ctx, nil
			})
			c.Step(`.`, func() error {
				step++
				return do(row, step)
			})
		},
	}.Run()
}

// selected returns the rows that have the tags, as godog sees it.
func (s *suite) selected(tags string) (rows []specs.Row) {
	s.each("progress", tags, io.Discard, func(row specs.Row, _ int) error {
		rows = append(rows, row)
		return godog.ErrSkip
	})
	return rows
}

// reworded passes godog's lines on, less its words for code that is yet to be written, and its
// places in a feature and in steps that the user does not have.
type reworded struct {
	io.Writer
	colour bool
}

var places = regexp.MustCompile(` *(?:\x1b\[[0-9;]*m)? ?# (?:` + featureName + `:\d+|\S+\.go:\d+ -> [^\x1b\n]*)`)

const featureName = "testing-plan"

func (w reworded) Write(p []byte) (int, error) {
	text := strings.ReplaceAll(places.ReplaceAllString(string(p), ""), "TODO: write pending definition", proof.ForAPerson)
	if !w.colour {
		text = colourCode.ReplaceAllString(text, "")
	}
	_, err := io.WriteString(w.Writer, text)
	return len(p), err
}

func (s *suite) run(ctx context.Context) error {
	format, out := s.Format, s.Output
	switch format {
	case "junit": // godog's has a pending step as an error, and not as skipped
		format, out = "progress", io.Discard
	case "pretty", "progress":
		out = reworded{out, s.Colour}
	}
	s.took = map[int]time.Duration{}
	status := s.each(format, s.Tags, out, func(row specs.Row, step int) error {
		defer func(start time.Time) { s.took[row.Line] += time.Since(start) }(time.Now())
		return s.step(ctx, row, step)
	})
	if status > 1 {
		return errors.New("godog could not run the testing plan")
	}
	return s.broken
}

// step runs all of a row's commands at the first, since godog skips the steps behind one that fails.
func (s *suite) step(ctx context.Context, row specs.Row, step int) error {
	for _, command := range row.Commands {
		if s.broken == nil && !slices.ContainsFunc(s.reports, func(r results.Report) bool { return r.Command == command }) {
			var reports results.Reports
			reports, s.broken = s.bench.Run(ctx, []string{command})
			s.reports = append(s.reports, reports...)
		}
	}
	switch {
	case s.broken != nil:
		return godog.ErrSkip
	case step == len(row.Commands):
		return godog.ErrPending
	}
	if r := proof.JudgeRow(specs.Row{Commands: row.Commands[step : step+1]}, s.reports, secrets.Redact); r.Result == state.ResultFailed {
		return errors.New(printable(r.Summary + "\n\n" + r.Output))
	}
	return nil
}
