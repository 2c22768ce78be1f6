package attempt

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
)

// needsStep ends the attempt of a task that has gone ahead of its document's order, once its agent says that it needs another.
var needsStep = step{
	isDue: func(a *attempt) bool {
		w := a.Work
		return w.Plea != nil && len(w.Plea.Needs) > 0 && len(w.Footing.Lacks) > 0
	},
	run: endWith(schedule.NeedsTasks),
}

const maxListedTasks = 40

// aboutPlannedFiles keeps tasks that are built side by side from choosing the same files, or two layouts.
func (p prompter) aboutPlannedFiles() string {
	if !p.in.Task.HasPlannedFiles || p.in.Work.Phase == state.PhaseReview {
		return ""
	}
	return "\n# The files that are planned for it\n\nOther tasks have been given other files, so use these names where they fit. " +
		"They are only a guess: the task comes first.\n\n" + indent(p.in.Task.Files...)
}

// aboutFooting tells the agent what its worktree has gained since its last turn, and what it lacks.
func (p prompter) aboutFooting() string {
	w := p.in.Work
	var b strings.Builder
	if w.IsNewlyMoved {
		b.WriteString("\nSince your last turn, your work has been moved onto newer work of other tasks. Read again what you build on.\n")
	}
	for _, redo := range w.Redo {
		fmt.Fprintf(&b, "\nWork that you began on was withdrawn, and these changes of yours went with it. Make them again where you have not yet, "+
			"and bring back nothing of the withdrawn work. `git diff %.12s %.12s` shows all that you had then.\n\n%s", redo.From, redo.To, indent(redo.Patch))
	}
	place, lacks := p.place(store.Exception), w.Footing.Lacks
	if len(lacks) == 0 || place == "" {
		return b.String()
	}
	b.WriteString("\nThe document puts these tasks before yours, but they were not thought to be needed for it, so your worktree may lack them:\n\n")
	for _, id := range lacks[:min(len(lacks), maxListedTasks)] {
		fmt.Fprintf(&b, "- Task %s: %.200s\n", id, p.in.Titles[id])
	}
	if more := len(lacks) - maxListedTasks; more > 0 {
		fmt.Fprintf(&b, "- and %d more\n", more)
	}
	fmt.Fprintf(&b, "\nIf you need what one of them builds, do not build it, or a stand-in for it. "+
		`Write {"needs": ["ID"], "reason": "…"} to %s and stop. Your work is kept, and you go on once that task has landed.`+"\n", place)
	return b.String()
}

// maxNeeds bounds the ids in a plea, and maxIDRunes each of them.
const (
	maxNeeds   = 200
	maxIDRunes = 100
)

// taskIDs are ids as agents write them: in a list or alone, and as strings or as numbers.
type taskIDs []string

func (ids *taskIDs) UnmarshalJSON(src []byte) error {
	items := []json.RawMessage{src}
	_ = json.Unmarshal(src, &items) // What is no list is one id.
	for _, item := range items[:min(len(items), maxNeeds)] {
		id := strings.TrimSpace(strings.TrimPrefix(strings.ToLower(strings.Trim(string(item), `"`)), "task "))
		if id != "" && id != "none" {
			*ids = append(*ids, fmt.Sprintf("%.*s", maxIDRunes, id))
		}
	}
	return nil
}
