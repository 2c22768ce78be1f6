package fleet

import (
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/state"
)

// The kinds of note. A worker's calls are numbered from 1, and it makes one at a time.
const (
	callHello        = 1 // with a letter
	callRecord       = 2 // with a letter
	callSteer        = 3
	callPermit       = 4
	callPermitReview = 5
	callPermitHidden = 6

	answered  = 20 // has the Seq of its call
	dismissed = 21 // likewise: the worker has no more to do
	stop      = 22 // the turn at hand is to be cut off, and handed in
	overdrawn = 23 // has the Seq that began the turn

	ended = 40 // the worker's result. Without a letter, it could not use the remote
)

// asideOf returns the phase of the turn aside that a call asks a permit for.
func asideOf(kind int) state.Phase {
	return map[int]state.Phase{callPermitReview: state.PhaseReview, callPermitHidden: state.PhaseHidden}[kind]
}

// A letter is what one side has to say that is more than numbers. Most have one part.
type letter struct {
	N    int    `json:"n"`              // from 1, for each side
	Prev string `json:"prev,omitempty"` // the hash of the one before

	// From the run.
	Order    *order            `json:"order,omitempty"`
	Steering *attempt.Steering `json:"steering,omitempty"`
	Permit   *attempt.Permit   `json:"permit,omitempty"`
	Work     *state.Work       `json:"work,omitempty"` // as the run has judged it, in place of the worker's event

	// From the worker.
	Hello  *hello            `json:"hello,omitempty"`
	Event  *journal.Packed   `json:"event,omitempty"`
	Logs   [3][]byte         `json:"logs,omitzero"` // more of each of logNames
	Report *report           `json:"report,omitempty"`
	Hidden store.HiddenTests `json:"hidden,omitempty"` // that its event is about, or that the run has

	Sealed []byte `json:"sealed,omitempty"` // the whole letter, which only the other side can read
}

func logNames(task string) [3]store.LogName {
	return [3]store.LogName{store.TaskLog(task), store.PhaseLog(task, state.PhaseRed), store.PhaseLog(task, state.PhaseGreen)}
}

// An order opens a posting.
type order struct {
	Shape string        `json:"shape"`
	Input attempt.Input `json:"input"`
	Key   []byte        `json:"key"` // public
}

type hello struct {
	Agent  string `json:"agent"`             // the worker's own
	NoCost bool   `json:"no_cost,omitempty"` // that agent reports none
	Key    []byte `json:"key"`               // public
}

// A report is why a worker has stopped, where the run cannot tell that from the work.
type report struct {
	Refusal     string             `json:"refusal,omitempty"` // why this worker cannot do it, though another may
	Left        bool               `json:"left,omitempty"`    // it was stopped, or had no job free
	Question    string             `json:"question,omitempty"`
	Blocked     string             `json:"blocked,omitempty"`
	Error       string             `json:"error,omitempty"`
	Unavailable *agent.Unavailable `json:"unavailable,omitempty"`
}

// shape is a hash of all that the two sides exchange. Versions of loop with the same one can work together.
func shape() string {
	sum := sha256.New()
	for _, sample := range []any{letter{}, Note{}, Pulse{}, state.TurnStarted{}, state.TurnEnded{}, state.TurnSaved{}, state.WorkRefused{}, state.HiddenJudged{}} {
		describe(sum, reflect.TypeOf(sample), map[reflect.Type]bool{})
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
}

func describe(w io.Writer, t reflect.Type, seen map[reflect.Type]bool) {
	fmt.Fprint(w, t.Kind(), " ")
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		describe(w, t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if f.IsExported() {
				fmt.Fprint(w, f.Name, f.Tag, " ")
				describe(w, f.Type, seen)
			}
		}
	}
}

// commitsOf returns those that an attempt may need in order to go on with work.
func commitsOf(w state.Work, more ...string) []string {
	commits := slices.Concat(more, w.Parents, []string{w.Base, w.Start, w.Head, w.Merged, w.Former, w.Red.Commit, w.Green.Commit, w.Green.FailsOn})
	for _, debt := range w.Owed {
		commits = append(commits, debt.Red)
	}
	if was := w.Unamended; was != nil {
		commits = slices.Concat(commits, was.Parents, []string{was.Base, was.Start, was.Merged, was.Red.Commit})
	}
	slices.Sort(commits)
	return slices.DeleteFunc(slices.Compact(commits), func(c string) bool { return c == "" })
}

const abroad = "worker:"

// IsAbroad reports whether a worktree of a task's work is on a worker.
func IsAbroad(worktree string) bool { return strings.HasPrefix(worktree, abroad) }

// placed returns an event with the worker's name on its worktree, which then passes for no folder of any other machine.
func placed(e state.TaskEvent, worker string) state.TaskEvent {
	on := func(dir string) string {
		if dir == "" {
			return ""
		}
		return abroad + worker + ":" + dir
	}
	switch e := e.(type) {
	case state.TurnStarted:
		e.Worktree = on(e.Worktree)
		return e
	case state.TurnEnded:
		e.Conversation.Worktree = on(e.Conversation.Worktree)
		return e
	}
	return e
}

// localised returns work as a worker can take it up. A conversation, and the folder of a goal, stay on the machine that has them.
func localised(w state.Work, worker string) state.Work {
	var here bool
	w.Conversation.Worktree, here = strings.CutPrefix(w.Conversation.Worktree, abroad+worker+":")
	if !here {
		w.Conversation = state.Conversation{}
	}
	w.TurnIn, here = strings.CutPrefix(w.TurnIn, abroad+worker+":")
	if !here {
		w.Turn, w.TurnIn = "", ""
		if w.Goal.Status == state.GoalActive {
			w.Goal, w.Stalled = state.Goal{}, 0
		}
	}
	return w
}
