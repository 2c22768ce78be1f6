package state

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func notesOf(r *Run) string { return strings.Join(workOf(r).Notes, "|") }

func TestNotesAddUpUntilTheTaskStartsOver(t *testing.T) {
	replay(t, begun(), notesOf, []line{
		{TurnEnded{Of: one, Notes: []string{"a"}}, "a"},
		{RedSeen{Of: one}, "a"},
		{TurnEnded{Of: one}, "a"},
		{TurnEnded{Of: one, Error: "timed out", Notes: []string{"a", "b"}}, "a|b"},
		{TurnEnded{Of: one, Aside: PhaseHidden, Notes: []string{"c"}}, "a|b"},
		{TaskRetried{Of: one}, "a|b"},
		{TestsReopened{Of: one}, ""},
		{TurnEnded{Of: one, Notes: []string{"d"}}, "d"},
		{TaskLanded{Of: one, Commit: "tip"}, "d"},
		{TaskReset{Of: one}, ""},
	})
}

func TestNotesOutlastALandingAfterWhichTheNodeGoesOn(t *testing.T) {
	noted := TurnEnded{Of: one, Notes: []string{"a"}}
	open := apply(planned(Node{ID: "1", Open: true}), noted, TaskLanded{Of: one, Commit: "tip"})
	same(t, "those of an open task", notesOf(open), "a")
	gate := apply(planned(Node{ID: "1", Role: RoleGate}), noted, ReworkLanded{Of: one, Commit: "tip"})
	same(t, "those of a gate's rework", notesOf(gate), "a")
}

func TestNotesAreCapped(t *testing.T) {
	var many []string
	for n := range MaxNoteLines + 1 {
		many = append(many, strconv.Itoa(n))
	}
	long := func(runes int) string { return strings.Repeat("é", runes) }
	for name, c := range map[string]struct {
		earlier, more, want []string
		isCut               bool
	}{
		"as many lines as fit":        {more: many[1:], want: many[1:]},
		"one line more":               {more: many, want: many[:MaxNoteLines], isCut: true},
		"earlier lines count":         {earlier: many[2:], more: many, want: many[:1], isCut: true},
		"a repetition at the cap":     {earlier: many[1:], more: many[1:]},
		"as long a line as fits":      {more: []string{long(MaxNoteRunes)}, want: []string{long(MaxNoteRunes)}},
		"a longer one":                {more: []string{long(MaxNoteRunes + 1), "b"}, want: []string{long(MaxNoteRunes-1) + "…"}, isCut: true},
		"earlier characters count":    {earlier: []string{long(MaxNoteRunes - 3)}, more: []string{"abcd"}, want: []string{"ab…"}, isCut: true},
		"no room but for the mark":    {earlier: []string{long(MaxNoteRunes - 1)}, more: []string{"abcd"}, isCut: true},
		"a line twice in one snippet": {more: []string{"}", "}"}, want: []string{"}", "}"}},
	} {
		if got, isCut := NewNotes(c.earlier, c.more); !slices.Equal(got, c.want) || isCut != c.isCut {
			t.Errorf("%s: got %q, %t", name, got, isCut)
		}
	}
	r := apply(begun(), TurnEnded{Of: one, Notes: many[:6]}, TurnEnded{Of: one, Notes: many[6:]})
	same(t, "what the fold keeps", workOf(r).Notes, many[:MaxNoteLines])
}
