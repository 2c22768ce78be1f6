package runner

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Who skips a task, where no person does. Such a skip lasts only as long as its cause.
const byFlag, byDocument = "--skip-optional", "its document, which has it as cancelled, deferred or closed"

// choose returns the events that settle which tasks the run is for: optional and shelved ones, and stale ones that it is asked for by name.
func (r *run) choose() (events []state.Event) {
	for _, t := range r.state.Tasks {
		task := r.plan.Node(t.ID).Task
		named := slices.Contains(r.Only, t.ID)
		by := ""
		var cause state.DropCause
		switch {
		case named:
		case task.Shelved:
			by = byDocument
			cause = state.DroppedAsShelved
		case task.Optional && r.SkipOptional:
			by = byFlag
			cause = state.DroppedAsOptional
		}
		switch of := (state.Of{Task: t.ID}); {
		case named && t.Stale != "":
			events = append(events, restart(t))
		case by != "" && !t.Finished():
			events = append(events, state.TaskDropped{Of: of, Status: state.Skipped, By: by, Cause: cause})
		case by == "" && t.Status == state.Skipped && t.SkipCause.IsConditional() && r.wanted(t.ID):
			events = append(events, state.TaskRetried{Of: of})
		}
	}
	return events
}

// staleness says what has changed of a task since its landing, or returns "".
func (l pastLanding) staleness(t specs.Task) string {
	switch required := l.Trailers.One("Required-Hash"); {
	case l.Hash != history.Hash(t):
		return "its text has changed"
	case required != "" && required != history.RequiredHash(t):
		return "a requirement that it cites has changed"
	}
	return ""
}

// resembles reports whether a task's title is the landing's, or an edit of it. With another, the id has gone to a new task.
func (l pastLanding) resembles(t specs.Task) bool {
	if l.Titled(t) {
		return true
	}
	was := strings.ToLower(secrets.BeforePlaceholder(l.Title))
	is := strings.ToLower(t.Title)
	grown := was != "" && is != "" && (strings.HasPrefix(is, was) || strings.HasPrefix(was, is))
	return grown || len(was)+len(is) < 2000 && 4*levenshtein.ComputeDistance(was, is) <= utf8.RuneCountInString(was)
}
