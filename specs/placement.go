package specs

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/loop/loop/specs/internal/markdown"
)

// A Placement says what a task really waits for, where its document only implies an order. It comes from a planning turn, or from an order file.
type Placement struct {
	ID string
	// Seen is the fingerprint of the task as it was placed. The placement lapses once that differs, unless Seen is "".
	Seen string
	// InPlace says that nothing usable was said of the task, which keeps its place in the document's order.
	InPlace bool
	Needs   []string
	// Why has the reasons for Needs, by id.
	Why map[string]string
	// Kind, Files and Sections replace what was guessed from the task's words, unless they are empty. Sections are the design's.
	Kind            string
	Files, Sections []string
	// Line is the placement's in the order file, or 0.
	Line int
}

// fingerprint identifies the task's text, however its lines are wrapped.
func (t Task) fingerprint() string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(markdown.OneLine(t.Text))))
}

func (p Placement) holdsFor(t Task) bool { return p.Seen == "" || p.Seen == t.fingerprint() }

// isPlaceable is false for a task that goes with its parent, or with its review.
func (t Task) isPlaceable() bool { return t.Parent == "" && t.Finding == "" }

// maxPlacedTasks is how many tasks one planning turn is asked about, and how many one task may be freed from.
const maxPlacedTasks = 200

// HasImpliedOrder reports whether an open task waits for another only because of where it stands.
func (s *Spec) HasImpliedOrder() bool {
	isOpen := map[string]bool{}
	for _, t := range s.Tasks {
		isOpen[t.ID] = !t.Done
	}
	isImplied := func(e Edge) bool { return e.implied() && isOpen[e.On] }
	return slices.ContainsFunc(s.Tasks, func(t Task) bool { return !t.Done && slices.ContainsFunc(t.WrittenEdges(), isImplied) })
}

// Unplaced returns the first open tasks that are new or have changed since they were placed, each as a placement that leaves it where it is.
// It passes over those for which isFinished, which may be nil, is true.
func (s *Spec) Unplaced(isFinished func(id string) bool) []Placement {
	var unplaced []Placement
	for _, t := range s.Tasks {
		_, isPlaced := s.placements[t.ID]
		isOpen := !t.Done && (isFinished == nil || !isFinished(t.ID))
		if isOpen && t.isPlaceable() && !isPlaced && len(unplaced) < maxPlacedTasks {
			unplaced = append(unplaced, Placement{ID: t.ID, Seen: t.fingerprint(), InPlace: true})
		}
	}
	return unplaced
}

// WithPlacements returns the spec with the placements of planning turns, in place of any that it was given before.
// Of several for one task, the last counts. Its order file overrules them all.
func (s *Spec) WithPlacements(planned []Placement) *Spec {
	placed := s.WithoutPlacements()
	placerOf(placed).place(slices.Concat(planned, s.companions.order.placements))
	return placed
}

// WithoutPlacements returns the spec as it would be with no order file and no planning turn.
func (s *Spec) WithoutPlacements() *Spec {
	plain := *s
	if s.unplacedTasks != nil {
		plain.Tasks = s.unplacedTasks
	}
	plain.unplacedTasks = nil
	plain.placements = nil
	return &plain
}

// A placer gives a spec's tasks another order than their document's.
type placer struct{ *Spec }

func placerOf(s *Spec) placer { return placer{s} }

// place applies those of some placements that still hold. It replaces the spec's tasks, and leaves the former ones as they are.
func (pl placer) place(all []Placement) {
	if len(all) == 0 {
		return
	}
	c, err := newPlacementChecker(pl.Spec)
	if err != nil { // The document has a cycle, and that is reported.
		return
	}
	pl.placements = c.holding(all)
	if !hasAnswer(pl.placements) || len(c.cycle(pl.placements)) > 0 {
		return
	}
	rule := pl.placedRule()
	pl.unplacedTasks = pl.Tasks
	pl.Tasks = slices.Clone(pl.Tasks)
	for i := range pl.Tasks {
		if p, isPlaced := pl.placements[pl.Tasks[i].ID]; isPlaced {
			pl.replaceGuesses(&pl.Tasks[i], p)
		}
	}
	pl.reorder(c.written, rule)
}

func hasAnswer(placements map[string]Placement) bool {
	for _, p := range placements {
		if !p.InPlace {
			return true
		}
	}
	return false
}

// placedRule gives each task the edges of its placement, and a sub-task those of its parent.
// What a wrong guess would not mend stays as the document has it.
func (pl placer) placedRule() orderRule {
	parents := map[string]string{}
	holdsAll := map[string]bool{} // This goes by the document's own kinds, so that no guess can hold a run up.
	for _, t := range pl.Tasks {
		parents[t.ID] = t.Parent
		holdsAll[t.ID] = t.Kind == Manual || t.isCheckpoint()
	}
	placementOf := func(t *Task) (Placement, bool) {
		id := t.ID
		for parents[id] != "" {
			id = parents[id]
		}
		p, isPlaced := pl.placements[id]
		return p, isPlaced && !p.InPlace
	}
	return orderRule{
		isBarrier: func(t *Task) bool {
			_, isPlaced := placementOf(t)
			return !t.Done && (!isPlaced || holdsAll[t.ID])
		},
		follows: func(t, earlier *Task) bool {
			mustSeeFailure := earlier.Test.MustFail && !earlier.Done && t.Kind != Tests
			verifies := t.Kind == Check || t.Kind == Manual
			return !t.Done && (verifies || mustSeeFailure)
		},
		edges: func(t *Task) []Edge {
			p, _ := placementOf(t)
			return p.edges()
		},
		maxPassed: maxPlacedTasks,
	}
}

func (p Placement) edges() []Edge {
	origin := FromPlanning
	if p.Line > 0 {
		origin = FromOrderFile
	}
	var edges []Edge
	for _, id := range p.Needs {
		edges = append(edges, Edge{id, origin, p.Line})
	}
	return edges
}

// isCheckpoint reports whether a task is a check that its author means all later work to wait for.
func (t Task) isCheckpoint() bool {
	return t.Kind == Check && checkpointTitle.matches(titleWords(t.Title))
}

// replaceGuesses gives a task the kind, the files and the design's sections that its placement names.
func (pl placer) replaceGuesses(t *Task, p Placement) {
	t.Why = p.Why
	if len(p.Files) > 0 {
		t.Files = p.Files
		t.HasPlannedFiles = true
	}
	if kind := Kind(p.Kind); kind != t.Kind && t.mayBecome(kind) {
		t.Kind = kind
		t.KindReason = "the planning turn says so"
		if p.Line > 0 {
			t.KindReason = fmt.Sprintf("%s says so, line %d", pl.orderFileName(), p.Line)
		}
	}
	if d := pl.companions.design; d != nil {
		t.sections = p.Sections
		for _, section := range d.citedBy(*t) {
			if !slices.Contains(t.Cited, section) {
				t.Cited = append(slices.Clip(t.Cited), section)
			}
		}
	}
}

// mayBecome reports whether a placement can give a task another kind. It cannot hand a person's task to an agent.
// A task that names a test can only come to be built test-first, and not if it is a check, whose commands may pass already.
func (t Task) mayBecome(kind Kind) bool {
	isSettled := t.statesKind || t.Kind == Manual || t.isCheckpoint() || t.Test.MustFail
	if isSettled || !slices.Contains(kinds, kind) {
		return false
	}
	isTestFirst := kind == Code || kind == Tests && t.Kind != Code
	return !t.Test.namesAny() || isTestFirst && t.Kind != Check
}

func (t Test) namesAny() bool {
	return t.RunsPlan || t.RunsSuite || len(slices.Concat(t.Commands, t.Paths, t.Rows, t.Scenarios, t.Checks)) > 0
}
