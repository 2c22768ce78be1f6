package state

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// These bound the notes of one task, over all its turns.
const (
	MaxNoteLines = 10
	MaxNoteRunes = 1000
)

// UsesNotes reports whether a turn of the phase is shown the agents' notes, and may leave some. No turn that judges the work does.
func (p Phase) UsesNotes() bool { return p == PhaseRed || p == PhaseGreen || p == PhaseFix }

// NewNotes returns the lines that a turn adds to a task's earlier notes, and whether the cap has cut any off.
// A line that an earlier turn left is not added again, and none of those ever makes way.
func NewNotes(earlier, more []string) (added []string, isCut bool) {
	room := MaxNoteRunes - utf8.RuneCountInString(strings.Join(earlier, ""))
	for _, line := range more {
		length := utf8.RuneCountInString(line)
		switch {
		case slices.Contains(earlier, line):
		case len(earlier)+len(added) >= MaxNoteLines, length > room && room <= 1:
			return added, true
		case length > room:
			return append(added, fmt.Sprintf("%.*s…", room-1, line)), true
		default:
			added = append(added, line)
			room -= length
		}
	}
	return added, false
}

func (w *Work) addNotes(lines []string) {
	added, _ := NewNotes(w.Notes, lines)
	w.Notes = append(slices.Clip(w.Notes), added...)
}
