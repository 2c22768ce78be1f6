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
	rows      []specs.Row
	bench     testrun.Bench
	reports   results.Reports // A command that several rows share runs only once.
	durations map[int]time.Duration
	runErr    error // This error kept a command from running.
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
		fmt.Fprintf(&b, "\n  %s\n  Scenario: %s\n", formatTags(names), scenarioName(r))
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

func scenarioName(r specs.Row) string { return oneLine(r.ID + " " + r.Type) }

// runFeature runs the feature, and calls do for each step with its row, and the step's place in it.
func (s *suite) runFeature(format, tags string, out io.Writer, do func(row specs.Row, step int) error) int {
	var rows []specs.Row // These rows are still to come. godog takes them in order.
	return godog.TestSuite{
		Name:                 s.Spec.Name,
		Options:              &godog.Options{Format: format, Output: out, Tags: tags, FeatureContents: s.feature()},
		TestSuiteInitializer: func(c *godog.TestSuiteContext) { c.BeforeSuite(func() { rows = s.rows }) },
		ScenarioInitializer: func(c *godog.ScenarioContext) {
			var row specs.Row
			step := -1
			c.Before(func(ctx context.Context, scenario *godog.Scenario) (context.Context, error) {
				i := slices.IndexFunc(rows, func(r specs.Row) bool { return scenarioName(r) == scenario.Name })
				row = rows[i]
				rows = rows[i+1:]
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
	s.runFeature("progress", tags, io.Discard, func(row specs.Row, _ int) error {
		rows = append(rows, row)
		return godog.ErrSkip
	})
	return rows
}

// An outputFilter passes godog's output on. It rewords the note on pending steps, and removes
// the locations in the generated feature and in loop's own source, which the user does not have.
type outputFilter struct {
	io.Writer
	colour bool
}

var godogLocations = regexp.MustCompile(` *(?:\x1b\[[0-9;]*m)? ?# (?:` + featureName + `:\d+|\S+\.go:\d+ -> [^\x1b\n]*)`)

const featureName = "testing-plan"

func (w outputFilter) Write(p []byte) (int, error) {
	text := strings.ReplaceAll(godogLocations.ReplaceAllString(string(p), ""), "TODO: write pending definition", proof.ManualRowSummary)
	if !w.colour {
		text = colourCode.ReplaceAllString(text, "")
	}
	_, err := io.WriteString(w.Writer, text)
	return len(p), err
}

func (s *suite) run(ctx context.Context) error {
	format := s.Format
	out := s.Output
	switch format {
	case "junit": // godog's own JUnit reports a pending step as an error, and not as skipped.
		format = "progress"
		out = io.Discard
	case "pretty", "progress":
		out = outputFilter{out, s.Colour}
	}
	s.durations = map[int]time.Duration{}
	status := s.runFeature(format, s.Tags, out, func(row specs.Row, step int) error {
		defer func(start time.Time) { s.durations[row.Line] += time.Since(start) }(time.Now())
		return s.step(ctx, row, step)
	})
	if status > 1 {
		return errors.New("godog could not run the testing plan")
	}
	return s.runErr
}

// step runs all of a row's commands at the first, since godog skips the steps behind one that fails.
func (s *suite) step(ctx context.Context, row specs.Row, step int) error {
	for _, command := range row.Commands {
		if s.runErr == nil && !slices.ContainsFunc(s.reports, func(r results.Report) bool { return r.Command == command }) {
			var reports results.Reports
			reports, s.runErr = s.bench.Run(ctx, []string{command})
			s.reports = append(s.reports, reports...)
		}
	}
	switch {
	case s.runErr != nil:
		return godog.ErrSkip
	case step == len(row.Commands):
		return godog.ErrPending
	}
	r := proof.JudgeRow(specs.Row{Commands: row.Commands[step : step+1]}, s.reports, secrets.Redact)
	if r.Result == state.ResultFailed {
		return errors.New(printable(r.Summary + "\n\n" + r.Output))
	}
	return nil
}
