package attempt

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// readNotes returns the lines of the notes in a private folder, as plain text and without secrets.
func readNotes(ctx context.Context, private string) []string {
	text, hasMore := store.ReadNotes(private)
	mask := secrets.MaskOf(ctx)
	// The text is masked before and after it is made plain, since that may change a secret as well as join its parts.
	var masked strings.Builder
	w := &secrets.Writer{Mask: mask, To: &masked}
	_, _ = io.WriteString(w, plainText(mask.Text(text)))
	if !hasMore { // Otherwise what is held back may be the start of a secret.
		w.Flush()
	}
	return noteLines(masked.String())
}

// plainText has "\n" for any kind of line break. It drops invalid bytes, and whatever a terminal would obey or a person could not see.
func plainText(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", r):
			return '\n'
		case r == '\t':
			return ' '
		case unicode.Is(unicode.Join_Control, r): // Some scripts are spelt with these.
			return r
		case r == unicode.ReplacementChar, unicode.In(r, unicode.Cc, unicode.Cf):
			return -1
		}
		return r
	}, text)
}

// noteLines returns the lines that are not blank, trimmed.
func noteLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	return lines
}

// notesOfCutOffTurn returns what the last turn has noted if a kill kept that from the journal. It must be called before the private folder is cleared.
func notesOfCutOffTurn(ctx context.Context, a *attempt) []string {
	if a.Work.Turn == "" && !a.Work.IsNewlyMoved { // A move forgets the turn.
		return nil
	}
	return readNotes(ctx, a.Private(a.Task.ID))
}

// collectNotes returns what the turn adds to its task's notes, and logs that.
func (t *workTurn) collectNotes(ctx context.Context) []string {
	a := t.a
	if !t.turn.Phase.UsesNotes() {
		return nil
	}
	isInherited := func(line string) bool { return slices.Contains(t.inheritedNotes, line) }
	own := slices.DeleteFunc(readNotes(ctx, t.turn.Private), isInherited)
	added, isCut := state.NewNotes(a.Work.Notes, slices.Concat(t.inheritedNotes, own))
	for _, line := range added {
		a.logf("the agent notes: %s", line)
	}
	if isCut {
		a.logf("the rest of its notes is left out: a task keeps at most %d lines and %d characters", state.MaxNoteLines, state.MaxNoteRunes)
	}
	return added
}

// removeNotes is called once the journal has them, so that no reviewer comes upon the file. If that stays, it only repeats what is kept.
func (t *workTurn) removeNotes() { _ = os.RemoveAll(filepath.Join(t.turn.Private, store.Notes)) }

// mayHaveNoted reports whether a turn could have left the notes that its end has.
func mayHaveNoted(w state.Work, e state.TurnEnded) bool {
	if len(e.Notes) == 0 {
		return true
	}
	if e.Aside != "" || !w.Phase.UsesNotes() {
		return false
	}
	kept, _ := state.NewNotes(nil, noteLines(plainText(strings.Join(e.Notes, "\n"))))
	return slices.Equal(kept, e.Notes)
}
