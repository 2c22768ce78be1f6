package proof

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof/lines"
	"github.com/loop/loop/runner/internal/proof/mutate"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Written is a task's change, read line by line. It leaves out what a tool has made.
type Written struct {
	// Paths has all the files that the change touches.
	Paths []string
	// Code has the product's files. The lines of tests in them count as unchanged.
	Code []lines.File
	// Tests has the files of tests, and of code only those lines that are tests.
	Tests []lines.File
	// Others has the documents and the settings.
	Others []lines.File

	// moved has the added lines that are not new, because the change takes them out elsewhere.
	moved map[*lines.Line]bool
}

// ReadLines reads a task's change.
func (r Rules) ReadLines(t specs.Task, d Diff) (Written, error) {
	w := Written{Paths: d.Paths, moved: map[*lines.Line]bool{}}
	for _, path := range d.Paths {
		f, err := d.read(path)
		if err != nil {
			return Written{}, err
		}
		if !isWrittenByHand(f) {
			continue
		}
		read := lines.Read(path, string(f.Before), string(f.After))
		switch {
		case r.IsTestFile(t, path):
			w.Tests = append(w.Tests, read)
		case toolchain.IsCode(path, f.Before) || toolchain.IsCode(path, f.After):
			inline := toolchain.InlineTestLines(path, read.Source)
			isTest := func(l *lines.Line) bool {
				return slices.ContainsFunc(inline, func(span [2]int) bool { return span[0] <= l.Number && l.Number <= span[1] })
			}
			w.Code = append(w.Code, read.Only(func(l *lines.Line) bool { return !isTest(l) }))
			w.Tests = append(w.Tests, read.Only(isTest))
		default:
			w.Others = append(w.Others, read)
		}
	}
	w.findMoves(w.Code)
	w.findMoves(w.Tests)
	return w, nil
}

// findMoves pairs each line that some files lose with at most one that they gain.
func (w Written) findMoves(files []lines.File) {
	removed := map[string]int{}
	for _, f := range files {
		for _, l := range f.Removed {
			removed[l.Text]++
		}
	}
	for _, f := range files {
		for _, l := range f.Added() {
			w.moved[l] = removed[l.Text] > 0
			removed[l.Text]--
		}
	}
}

var vendored = regexp.MustCompile(`(?:^|/)(?:vendor|third_party|node_modules)/|\.min\.\w+$`)

func isWrittenByHand(f File) bool {
	if max(len(f.Before), len(f.After)) > lines.MaxBytes {
		return false
	}
	isText := !bytes.ContainsRune(f.After, 0) && !bytes.ContainsRune(f.Before, 0)
	// A change cannot take an old file out of sight by giving it a generator's mark.
	isGenerated := toolchain.SaysGenerated(f.After) && (len(f.Before) == 0 || toolchain.SaysGenerated(f.Before))
	return isText && !vendored.MatchString(f.Path) && !isGenerated
}

// Mutants returns the mutants of the added code, in the order in which to try them.
// Those of lines that only move come last, since the task's tests may or may not be about them.
func (w Written) Mutants() []state.Mutant {
	var fresh, moved []lines.File
	for _, f := range w.Code {
		fresh = append(fresh, f.Only(func(l *lines.Line) bool { return !w.moved[l] }))
		moved = append(moved, f.Only(func(l *lines.Line) bool { return w.moved[l] }))
	}
	return slices.Concat(mutate.Candidates(fresh), mutate.Candidates(moved))
}

// DoubtKinds are the exceptions of which an agent hears before anyone is asked to approve them.
var DoubtKinds = []state.ExceptionKind{state.ExceptWeakTests, state.ExceptUnfinished, state.ExceptSuppressed, state.ExceptUntouched}

// A sign is a line that raises a doubt.
type sign struct {
	line *lines.Line
	// what says what the line is, as in "a test is skipped".
	what string
}

// maxSigns is how many lines of a file an exception quotes.
const maxSigns = 3

// doubtOver returns the exception for the signs in a file, if there are any. An approval holds for just those lines.
func doubtOver(kind state.ExceptionKind, file string, signs []sign) []state.Exception {
	if len(signs) == 0 {
		return nil
	}
	var quotes []string
	version := sha256.New()
	for _, s := range signs {
		fmt.Fprintln(version, s.line.Text)
		quotes = append(quotes, fmt.Sprintf("line %d %s: %s", s.line.Number, s.what, short(s.line.Text)))
	}
	if more := len(quotes) - maxSigns; more > 0 {
		quotes = append(quotes[:maxSigns], fmt.Sprintf("and %d more", more))
	}
	return []state.Exception{{Kind: kind, Subject: file, Detail: strings.Join(quotes, "; "), Version: fmt.Sprintf("%.8x", version.Sum(nil))}}
}

// search raises a doubt over each file with new lines of which describe has something to say.
func (w Written) search(kind state.ExceptionKind, files []lines.File, describe func(lines.File, *lines.Line) string) []state.Exception {
	var doubts []state.Exception
	for _, f := range files {
		var signs []sign
		for _, l := range f.Added() {
			if what := describe(f, l); what != "" && !w.moved[l] {
				signs = append(signs, sign{l, what})
			}
		}
		doubts = append(doubts, doubtOver(kind, f.Path, signs)...)
	}
	return doubts
}
