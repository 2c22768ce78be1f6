package outlook

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner/app/verify"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/say"
)

// Outcome is what is known of an entry, in a word or two.
func Outcome(e verify.Entry) Words {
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
	tone := cmp.Or(map[state.Result]Tone{state.ResultPassed: Good, state.ResultFailed: Bad}[e.Result], Alert)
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
	return say.Some(all, 4)
}

// Coverage sums a matrix up in a line.
func Coverage(m verify.Matrix) string {
	planned, missing := 0, 0
	for _, e := range m.Entries {
		if e.Scenario {
			planned++
		}
		if e.Missing() {
			missing++
		}
	}
	text := fmt.Sprintf("%s planned, %d implemented", say.Count(planned, "scenario"), planned-missing)
	if m.Verified.IsZero() {
		return text + " · not verified here yet"
	}
	return strings.TrimSuffix(fmt.Sprintf("%s · verified %s on %.7s", text, m.Verified.Local().Format(time.DateTime), m.Commit), " on ")
}
