package history

import (
	"regexp"
	"strings"

	"github.com/loop/loop/runner/state"
)

// Feedback is what a task from a pull request is a finding of.
const Feedback = "pull-request"

var source = regexp.MustCompile(`^((?:Comment|Review) \d+|Check \S+(?: at \w+)?): `)

// Sources returns what the text of a task from feedback says that it came from. No quoted line counts, since each begins with a sign.
func Sources(text string) (sources []string) {
	for line := range strings.Lines(text) {
		if m := source.FindStringSubmatch(strings.Join(strings.Fields(line), " ")); m != nil {
			sources = append(sources, m[1])
		}
	}
	return sources
}

// Finding returns the one that the landing mended, if any, with its sources and without what it quoted.
// Other people's words stay out of commits, where they could close an issue.
func (l Landing) Finding() (state.Finding, bool) {
	f := state.Finding{ID: l.Task, Review: l.Trailers.One("Finding"), Title: l.Title}
	for _, source := range l.Trailers["Source"] {
		f.Detail += source + ": see the pull request\n"
	}
	return f, f.Review != ""
}
