package history

import (
	"regexp"
	"strings"

	"github.com/loop/loop/runner/state"
)

// Feedback stands in the place of a review's phase in a task that comes from the comments on a pull request.
const Feedback = "pull-request"

var sourceLine = regexp.MustCompile(`^((?:Comment|Review) \d+|Check \S+(?: at \w+)?): `)

// Sources returns the comments, reviews and checks that the text of a task from feedback names as its origin.
// A quoted line never counts, since each begins with a quote mark.
func Sources(text string) []string {
	var sources []string
	for line := range strings.Lines(text) {
		if m := sourceLine.FindStringSubmatch(strings.Join(strings.Fields(line), " ")); m != nil {
			sources = append(sources, m[1])
		}
	}
	return sources
}

// Finding returns the finding that the landing mended, if any, with its sources and without what it quoted.
// Other people's words stay out of commits, where they could close an issue.
func (l Landing) Finding() (state.Finding, bool) {
	f := state.Finding{ID: l.Task, Review: l.Trailers.First("Finding"), Title: l.Title}
	for _, source := range l.Trailers["Source"] {
		f.Detail += source + ": see the pull request\n"
	}
	return f, f.Review != ""
}
