package outlook

import (
	"fmt"
	"time"

	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// Outcome is what is known of an entry, in a word or two.
func Outcome(e verify.Entry) Phrase {
	switch {
	case e.Missing() && len(e.Places) > 0:
		return Bad.of("skeleton")
	case e.Missing():
		return Bad.of("missing")
	case len(e.Rows) == 0 && !e.Scenario:
		return Alert.of("no row")
	case e.Result == "":
		return Faint.of("not run")
	}
	tone := Alert
	switch e.Result {
	case state.ResultPassed:
		tone = Good
	case state.ResultFailed:
		tone = Bad
	default:
	}
	if e.ByRow {
		return tone.of("row %s", e.Result)
	}
	return tone.of("%s", e.Result)
}

// Places says where an entry is implemented.
func Places(e verify.Entry) string {
	all := make([]string, len(e.Places))
	for i, p := range e.Places {
		all[i] = fmt.Sprint(p.File, ":", p.Line)
	}
	return say.List(all, 4)
}

// Coverage says in one line how many scenarios are implemented, and when they were last verified.
func Coverage(m verify.Matrix) string {
	text := ScenarioCounts(m)
	if m.Verified.IsZero() {
		return text + " · not verified here yet"
	}
	text += " · verified " + m.Verified.Local().Format(time.DateTime)
	if m.Commit != "" {
		text += fmt.Sprintf(" on %.7s", m.Commit)
	}
	return text
}

// ScenarioCounts says how many scenarios are planned, and how many are implemented.
func ScenarioCounts(m verify.Matrix) string {
	var planned, missing int
	for _, e := range m.Entries {
		if e.Scenario {
			planned++
		}
		if e.Missing() {
			missing++
		}
	}
	return fmt.Sprintf("%s planned, %d implemented", say.Count(planned, "scenario"), planned-missing)
}

// Shows is a requirement's standing, in its tone.
func Shows(s verify.Showing) Phrase {
	switch s.Standing {
	case verify.Shown:
		return Good.of("%s", s.Standing)
	case verify.NotBuilt:
		return Faint.of("%s", s.Standing)
	default:
		return Alert.of("%s", s.Standing)
	}
}

// ShowingCounts says how many requirements are shown by a test.
func ShowingCounts(all []verify.Showing) string {
	shown := 0
	for _, s := range all {
		if s.Standing == verify.Shown {
			shown++
		}
	}
	return fmt.Sprintf("%d of %d shown by a passing test", shown, len(all))
}
