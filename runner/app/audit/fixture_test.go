package audit_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/app/audit"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/specs"
)

const document = "docs/specs/calc/tasks.md"

// tapRunner runs the test files that it is given, or else all in tests/. It passes over those that are gone.
const tapRunner = `[ $# != 0 ] || set -- tests/*.sh
for test; do
	[ -f "$test" ] || continue
	count=$((count + 1))
	(. "./$test") || { printf 'not '; status=1; }
	echo "ok - $test"
done
echo "1..${count:-0}"
exit ${status:-0}
`

// helpers are the shell functions with which tests write history by hand, in the released format.
const helpers = `
# commit SUBJECT: commit all that has changed.
commit() { git add -A; git commit -qm "$1" --allow-empty; }

# land ID PROOF WORK TRAILER...: run WORK, and land what that commits and leaves as a merge.
land() {
	id=$1 proof=$2 work=$3; shift 3
	tip=$(git rev-parse HEAD)
	eval "$work"
	commit work
	git reset -q --soft $({
		printf 'Task %s: Add part %s\n\n' $id $id
		printf 'Loop-%s\n' 'Kind: task' "Spec: ${SPEC:-calc}" "Task: $id" "Proof: $proof" "$@" | sed "s/RED/$red/"
	} | git commit-tree -p $tip -p HEAD HEAD^{tree})
}

# red ID: commit the test of a part, which is RED in trailers.
red() { echo "test -f $1" > tests/$1.sh; commit tests; red=$(git rev-parse HEAD); }

# task ID [RED [GREEN]]: land a part red-green. The scripts add to its two commits.
task() {
	land $1 red-green "${2:-:}; red $1; touch $1; ${3:-:}" "Test: sh tap.sh tests/$1.sh" 'Red: RED' 'Red-By: assertion' \
		"Failed: tap::tests/$1.sh" "Passed: tap::tests/$1.sh" 'Suite: sh tap.sh'
}

# forge SED: put in the last landing's place one with the files as they are now, and its message edited.
forge() {
	git add -A
	git reset -q --soft $(git log -1 --format=%B | sed "$1" | git commit-tree -p HEAD^ -p HEAD^2 $(git write-tree))
}
`

// newHistory returns a repository on whose main branch a script has written history.
func newHistory(t *testing.T, script string) string {
	t.Helper()
	t.Setenv("SCRATCH", t.TempDir())
	root := gittest.New(t, gittest.Files{
		document:       "- [x] 1. Add part 1\n",
		"tap.sh":       tapRunner,
		"tests/old.sh": "test ! -f clash\n",
	})
	gittest.Sh(t, root, helpers+script)
	return root
}

// options are those of a full audit whose commands are agreed to.
func options(t *testing.T, root string) audit.Options {
	t.Helper()
	spec, err := specs.Load(filepath.Join(root, document))
	if err != nil {
		t.Fatal(err)
	}
	settings := config.Default()
	settings.Jobs = 1
	settings.Test.Suite = []string{"sh tap.sh"}
	return audit.Options{Spec: spec, Config: settings, Consent: func([]string) error { return nil }}
}

func run(t *testing.T, o audit.Options) audit.Report {
	t.Helper()
	report, err := audit.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const notReviewed = "not reviewed"

// describe gives each entry's id and verdict, with its faults, and its notes apart from the one that most of them have.
func describe(report audit.Report) string {
	var entries []string
	for _, e := range report.Entries {
		text := strings.Join(append([]string{e.ID + " " + string(e.Verdict)}, e.Faults...), ": ")
		notes := slices.DeleteFunc(slices.Clone(e.Notes), func(note string) bool { return note == notReviewed })
		if len(notes) > 0 {
			text += " (" + strings.Join(notes, ") (") + ")"
		}
		entries = append(entries, text)
	}
	return strings.Join(entries, "; ")
}

// expect compares a value, as fmt prints it, with a text. A text that ends in "..." is compared up to there.
func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	text := fmt.Sprint(got)
	start, isCut := strings.CutSuffix(want, "...")
	if text != want && (!isCut || !strings.HasPrefix(text, start)) {
		t.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}
