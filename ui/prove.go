package ui

import (
	"fmt"
	"io"
	"strings"

	"github.com/loop/loop/runner/app/prove"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

var resultStyles = map[prove.Result]style{prove.Passed: green, prove.Failed: red, prove.Doubted: yellow, prove.Skipped: faint}

// maxOutputLines is how much of the end of a failure's output a report shows. Its JSON has all.
const maxOutputLines = 40

// Proof shows how a checkout's work was judged.
func (p Printer) Proof(r prove.Report) {
	p.line(bold.of("%s", describeWork(r)))
	p.line()
	for _, s := range r.Steps {
		p.line(plain.of("  %s", s.Name).padded(12), resultStyles[s.Result].of("%s", s.Result).padded(9), plain.of("%s", s.Summary))
	}
	if failure, _ := r.Failure(); failure.Output != "" {
		p.line()
		p.Message("    " + strings.ReplaceAll(endOf(failure.Output), "\n", "\n    "))
	}
	p.list(yellow, "Exceptions", say.Exceptions(r.Exceptions))
	var survivors []string
	for _, m := range r.Strength.Survivors() {
		survivors = append(survivors, fmt.Sprintf("%s:%d", m.File, m.Line), "  is:      "+m.Was, "  changed: "+m.Text)
	}
	p.list(bold, "Faults that no test noticed", survivors)
	p.list(faint, "Failing without the work too", r.Excused)
	p.list(faint, "Flaky", r.Flaky)
	if len(r.Steps)+len(r.Exceptions) > 0 {
		p.line()
	}
	tone := boldRed
	if r.Holds() {
		tone = boldGreen
	}
	p.line(tone.of("%s", describeOutcome(r)), plain.of(" %s", noReview))
}

// list writes lines under a heading, if there are any.
func (p Printer) list(tone style, heading string, lines []string) {
	if len(lines) == 0 {
		return
	}
	p.line()
	p.line(tone.of("%s", heading))
	for _, text := range lines {
		p.line(plain.of("  %s", text))
	}
}

const noReview = "It is " + say.NotReviewed + ": nobody has read it against a task."

func describeWork(r prove.Report) string {
	return fmt.Sprintf("%s changed since %s (%.7s)", say.Count(r.Files, "file"), r.Base, r.MergeBase)
}

func describeOutcome(r prove.Report) string {
	if failure, failed := r.Failure(); failed {
		return "The work does not hold: it fails at " + failure.Name + "."
	}
	if len(r.Exceptions) > 0 {
		return "The work does not hold: it has " + say.Count(len(r.Exceptions), "exception") + "."
	}
	return "The work holds, as " + string(r.Proof) + "."
}

func endOf(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-maxOutputLines):], "\n")
}

// ProofMarkdown writes a report for a pull request.
func ProofMarkdown(w io.Writer, r prove.Report) error {
	const maxRows = 50
	var b strings.Builder
	section := func(head string, rows [][]string) {
		if len(rows) > 0 {
			b.WriteString("\n" + table(head, rows, maxRows, "loop prove"))
		}
	}
	fmt.Fprintf(&b, "## %s\n\n`loop prove` judged the %s. %s\n", describeOutcome(r), escapeMarkdown(describeWork(r), 200), noReview)
	var steps, exceptions, survivors, others [][]string
	for _, s := range r.Steps {
		steps = append(steps, []string{s.Name, string(s.Result), s.Summary})
	}
	for _, e := range r.Exceptions {
		exceptions = append(exceptions, []string{string(e.Kind), e.Subject, e.Detail})
	}
	for _, m := range r.Strength.Survivors() {
		survivors = append(survivors, []string{fmt.Sprintf("%s:%d", m.File, m.Line), m.Was, m.Text})
	}
	for _, id := range r.Excused {
		others = append(others, []string{id, "fails without the work too"})
	}
	for _, id := range r.Flaky {
		others = append(others, []string{id, "is flaky"})
	}
	section("Step | Result | What was seen", steps)
	if failure, _ := r.Failure(); failure.Output != "" { // An indented block is one that its content cannot close.
		b.WriteString("\nThe failure:\n\n")
		for line := range strings.Lines(endOf(failure.Output)) {
			b.WriteString("    " + truncate(say.OneLine(line), 300) + "\n")
		}
	}
	section("Exception | Of | Why", exceptions)
	section("Fault that no test noticed | The line | Changed to", survivors)
	section("Not held against the work | Why", others)
	_, err := io.WriteString(w, b.String())
	return err
}

// ProofJSON writes a report for a program to read.
func ProofJSON(w io.Writer, r prove.Report) error {
	type exceptionJSON struct {
		Kind    state.ExceptionKind `json:"kind"`
		Subject string              `json:"subject"`
		Detail  string              `json:"detail"`
	}
	exceptions := []exceptionJSON{}
	for _, e := range r.Exceptions {
		exceptions = append(exceptions, exceptionJSON{Kind: e.Kind, Subject: e.Subject, Detail: e.Detail})
	}
	return writeJSON(w, struct {
		Version    int             `json:"version"`
		Holds      bool            `json:"holds"`
		Proof      state.Proof     `json:"proof"`
		Reviewed   bool            `json:"reviewed"`
		Base       string          `json:"base"`
		MergeBase  string          `json:"merge_base"`
		Steps      []prove.Step    `json:"steps"`
		Strength   *strengthJSON   `json:"strength"`
		Exceptions []exceptionJSON `json:"exceptions"`
		Excused    []string        `json:"excused"`
		Flaky      []string        `json:"flaky"`
	}{
		Version:    jsonVersion,
		Holds:      r.Holds(),
		Proof:      r.Proof,
		Base:       r.Base,
		MergeBase:  r.MergeBase,
		Steps:      orEmpty(r.Steps),
		Strength:   newStrengthJSON(r.Strength),
		Exceptions: exceptions,
		Excused:    orEmpty(r.Excused),
		Flaky:      orEmpty(r.Flaky),
	})
}
