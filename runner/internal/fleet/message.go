package fleet

import (
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/state"
)

// These are the kinds of signal with which a worker calls the run. Its calls are numbered from 1, and it makes one at a time.
const (
	callHello        = 1 // It comes with a message.
	callRecord       = 2 // It comes with a message.
	callSteer        = 3
	callPermit       = 4
	callPermitReview = 5
	callPermitHidden = 6
	callPermitPlan   = 7
)

// These are the kinds of signal that the run sends. A reply has the Seq of its call.
const (
	replyOK         = 20
	replyDismissed  = 21 // The worker has no more to do.
	signalStop      = 22 // The worker must cut the current turn off, and hand it in.
	signalOverdrawn = 23 // The turn that began with the signal's Seq has spent too much.
)

// signalResult is the kind of a worker's result. A result without a message means that the worker could not use the remote.
const signalResult = 40

// asidePhase returns the phase of the turn that a call asks a permit for, or "" for a turn of the task's own agent.
func asidePhase(kind int) state.Phase {
	switch kind {
	case callPermitReview:
		return state.PhaseReview
	case callPermitHidden:
		return state.PhaseHidden
	case callPermitPlan:
		return state.PhasePlan
	}
	return ""
}

// permitCall is the inverse of [asidePhase].
func permitCall(aside state.Phase) int {
	switch aside {
	case state.PhaseReview:
		return callPermitReview
	case state.PhaseHidden:
		return callPermitHidden
	case state.PhasePlan:
		return callPermitPlan
	}
	return callPermit
}

// A message is whatever one side has to say that is more than numbers. Most have only one of the optional fields.
type message struct {
	N    int    `json:"n"`              // Each side numbers its messages from 1.
	Prev string `json:"prev,omitempty"` // This is the hash of the side's previous message.

	// The run sends these. Work is the result of its own judgement, and replaces the worker's event.
	Assignment *assignment        `json:"order,omitempty"`
	Steering   *schedule.Steering `json:"steering,omitempty"`
	Permit     *schedule.Permit   `json:"permit,omitempty"`
	Work       *state.Work        `json:"work,omitempty"`

	// The worker sends these. Logs has the new text of each of [logNames].
	Hello  *hello          `json:"hello,omitempty"`
	Event  *journal.Packed `json:"event,omitempty"`
	Logs   [3][]byte       `json:"logs,omitzero"`
	Report *report         `json:"report,omitempty"`

	// Hidden has the tests that a worker's event is about, or those that the run holds.
	Hidden store.HiddenTests `json:"hidden,omitempty"`

	// Encrypted is the whole message, in a form that only the other side can read.
	Encrypted []byte `json:"sealed,omitempty"`
}

func logNames(task string) [3]store.LogName {
	return [3]store.LogName{store.TaskLog(task), store.PhaseLog(task, state.PhaseRed), store.PhaseLog(task, state.PhaseGreen)}
}

// An assignment is the run's first message of a posting.
type assignment struct {
	Version   string        `json:"version"`
	Input     attempt.Input `json:"input"`
	PublicKey []byte        `json:"key"`
}

// A hello is the worker's first message of a posting.
type hello struct {
	Agent     string `json:"agent"`             // This is the worker's default agent.
	NoCost    bool   `json:"no_cost,omitempty"` // That agent reports no cost.
	PublicKey []byte `json:"key"`
}

// A report says why a worker has stopped, where the run cannot tell that from the work.
type report struct {
	Refusal     string             `json:"refusal,omitempty"` // This worker cannot do the task, though another may.
	Left        bool               `json:"left,omitempty"`    // The worker was stopped, or had no job free.
	Question    string             `json:"question,omitempty"`
	Blocked     string             `json:"blocked,omitempty"`
	Error       string             `json:"error,omitempty"`
	Unavailable *agent.Unavailable `json:"unavailable,omitempty"`
}
