package audit_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/app/audit"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/specs"
)

func TestWhichCommitIsAudited(t *testing.T) {
	const fetched = "task 1; git update-ref refs/remotes/origin/loop/calc HEAD; "
	for _, c := range []struct{ name, history, ref string }{
		{"the spec's branch", "task 1; git branch loop/calc; git reset -q --hard HEAD^", "loop/calc"},
		{"a branch that was only fetched", fetched + "git reset -q --hard HEAD^", "origin/loop/calc"},
		{"a branch that was fetched and merged", fetched + "commit later", "HEAD"},
		{"no branch", "task 1", "HEAD"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := newHistory(t, c.history)
			o := options(t, root)
			o.Quick = true
			report := run(t, o)
			expect(t, "ref", report.Ref, c.ref)
			expect(t, "tip", report.Tip, gittest.Sh(t, root, "git rev-parse "+c.ref))
			expect(t, "report", describe(report), "1 holds")
		})
	}
}

func TestCommitsThatArePartOfNoProofAreListed(t *testing.T) {
	root := newHistory(t, `touch early; commit 'Before the spec'
		task 1
		touch hand; commit 'By hand'
		echo >> `+document+`; commit 'Only the document'
		git switch -qc side HEAD^; touch side; commit 'On the side'; git switch -q main; git merge -q side -m 'A plain merge'
		git switch -q side; commit nothing; git switch -q main; git merge -q --no-commit side; touch extra; commit 'A merge with more'
		touch other; commit "$(printf 'Take in another spec\n\nLoop-Kind: spec\nLoop-Spec: other')"
		SPEC=other; task 2`)
	o := options(t, root)
	o.Quick = true
	var subjects []string
	for _, c := range run(t, o).Others {
		subjects = append(subjects, c.Subject)
	}
	expect(t, "others", strings.Join(subjects, "; "), "By hand; On the side; A merge with more")
}

func TestNothingRunsWithoutConsent(t *testing.T) {
	root := newHistory(t, `land 1 checked 'touch 1' 'Suite: touch "$SCRATCH/ran"' 'Check: true'`)
	o := options(t, root)
	o.Config.Test.Setup = []string{`touch "$SCRATCH/set-up"`}
	var shown []string
	declined := errors.New("declined")
	o.Consent = func(commands []string) error {
		shown = commands
		return declined
	}
	if _, err := audit.Run(t.Context(), o); !errors.Is(err, declined) {
		t.Errorf("got the error %v", err)
	}
	expect(t, "commands shown", strings.Join(shown, "; "), `touch "$SCRATCH/set-up"; touch "$SCRATCH/ran"; true`)

	o.Consent = nil
	_, err := audit.Run(t.Context(), o)
	expect(t, "error", err, "nobody has agreed to the commands that would run")
	expect(t, "traces", gittest.Sh(t, root, `ls "$SCRATCH"`), "")

	o.Consent = func([]string) error { return nil }
	expect(t, "report", describe(run(t, o)), "1 holds")
	expect(t, "traces", gittest.Sh(t, root, `echo $(ls "$SCRATCH")`), "ran set-up")
	expect(t, "left in the checkout", gittest.Sh(t, root, "git status --short; git worktree list | sed 1d"), "")
}

func TestWhatKeepsAnAuditFromBeingMade(t *testing.T) {
	for _, c := range []struct{ name, history, folder, want string }{
		{"a shallow clone", `task 1; git clone -q --depth 1 "file://$PWD" shallow`, "shallow", "this clone is shallow..."},
		{"no commits", "git update-ref -d HEAD", "", "the repository has no commits"},
		{"a missing program", "land 1 checked 'touch 1' 'Suite: no-such-runner'", "", "cannot replay ..."},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := audit.Run(t.Context(), options(t, filepath.Join(newHistory(t, c.history), c.folder)))
			expect(t, "error", err, c.want)
		})
	}
}

func TestWorkWithoutADocumentIsFoundByItsName(t *testing.T) {
	t.Chdir(newHistory(t, "task 1"))
	expect(t, "report", describe(run(t, audit.Options{Spec: &specs.Spec{Name: "calc"}, Quick: true})), "1 holds")
	_, err := audit.Run(t.Context(), audit.Options{Spec: &specs.Spec{Name: "other"}, Quick: true})
	expect(t, "error", err, `there is no spec "other", and no work has landed under that name...`)
}

func TestJUnitFailsAMismatchAndSkipsWhatWasNotReplayed(t *testing.T) {
	report := audit.Report{Spec: "calc", Entries: []audit.Entry{
		{ID: "1", Title: "A", Verdict: audit.Holds},
		{ID: "2", Title: "B", Verdict: audit.Mismatch, Faults: []string{"first", "second"}},
		{ID: "3", Title: "C", Verdict: audit.Word, Proof: "attested"},
		{ID: "4", Title: "D", Verdict: audit.Unproven, Notes: []string{"squashed"}},
	}}
	var xml strings.Builder
	if err := report.WriteJUnit(&xml); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`<testsuite name="calc" tests="4" failures="1" errors="0" skipped="2">`,
		`<testcase name="1 A" classname="calc" status="holds"></testcase>`,
		`<failure message="first">first&#xA;second</failure>`,
		`<skipped message="attested, and so not replayed">`,
		`<skipped message="squashed">`,
	} {
		if !strings.Contains(xml.String(), want) {
			t.Errorf("%s is not in\n%s", want, &xml)
		}
	}
	expect(t, "mismatches", report.Count(audit.Mismatch), "1")
}
