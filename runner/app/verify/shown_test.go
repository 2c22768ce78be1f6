package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

const (
	shownRequirements = "### Requirement 1\n1. It SHALL add.\n2. It SHALL be exact.\n"
	shownTasks        = "- [ ] 1. Add sums\n  - _Requirements:_ R1\n- [ ] 2. Round them\n  - _Requirements:_ R1.2\n- [ ] 3. Tidy up\n"
)

// A shownProject is a repository whose branch gains landings that change nothing.
type shownProject struct {
	t    *testing.T
	root string
}

func (p shownProject) spec() *specs.Spec {
	spec, err := specs.Load(filepath.Join(p.root, "calc"))
	if err != nil {
		p.t.Fatal(err)
	}
	return spec
}

func (p shownProject) land(task int, r history.Record) {
	r.Task = p.spec().Tasks[task-1]
	r.Node = state.Node{ID: r.Task.ID}
	p.t.Setenv("MESSAGE", history.Spec("calc").LandingMessage(r))
	gittest.Sh(p.t, p.root, `tip=$(git rev-parse -q --verify loop/calc || git rev-parse HEAD)
		git branch -f loop/calc $(git commit-tree -p $tip -p $(git commit-tree -p $tip -m work HEAD^{tree}) -m "$MESSAGE" HEAD^{tree})`)
}

func (p shownProject) expect(want string) {
	p.t.Helper()
	m, err := Trace(p.t.Context(), p.spec())
	var rows []string
	for _, s := range m.Showings {
		rows = append(rows, fmt.Sprintf("%s %s %v", strings.TrimPrefix(s.Requirement+":"+s.Text, ":"), s.Standing, s.Tests))
	}
	if got := strings.Join(rows, "; "); got != want || err != nil {
		p.t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
}

func approving(criteria ...state.Criterion) history.Record {
	return history.Record{Review: state.Review{By: "reviewer", Criteria: criteria}}
}

func TestARequirementIsShownOnlyWhileItsTestAndItsTextStand(t *testing.T) {
	p := shownProject{t, gittest.New(t, gittest.Files{"calc/tasks.md": shownTasks, "calc/requirements.md": shownRequirements})}
	p.expect("R1.1:It SHALL add. not built []; R1.2:It SHALL be exact. not built []; Tidy up not built []")

	p.land(1, approving(
		state.Criterion{Requirement: "R1.1", Text: "It SHALL add.", Tests: []string{"m::TestAdd/small"}},
		state.Criterion{Requirement: "R1.2", Text: "It SHALL be exact.", Tests: []string{"m::TestAddExactly"}},
	))
	p.expect("R1.1:It SHALL add. shown [m::TestAdd/small]; R1.2:It SHALL be exact. in part [m::TestAddExactly]; Tidy up not built []")

	p.land(2, history.Record{})
	tidying := approving(state.Criterion{Text: "Nothing breaks", Tests: []string{"m::TestOld"}}, state.Criterion{Text: "It is neat"})
	tidying.Exceptions = []state.Exception{{Kind: state.ExceptRemoved, Subject: "m::TestAdd"}}
	p.land(3, tidying)
	const tidy = "; Nothing breaks shown [m::TestOld]; It is neat no test []; Tidy up no test []"
	p.expect("R1.1:It SHALL add. no test []; R1.2:It SHALL be exact. part not reviewed [m::TestAddExactly]" + tidy)

	edited := strings.Replace(shownRequirements, "exact", "quick", 1)
	if err := os.WriteFile(filepath.Join(p.root, "calc/requirements.md"), []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	p.expect("R1.1:It SHALL add. changed []; R1.2:It SHALL be quick. changed []" + tidy)
}
