package schedule

import (
	"slices"

	"github.com/loop/loop/runner/state"
)

// A stage is what a job is doing.
type stage int

const (
	attempting stage = iota
	previewing       // ready, and having its files looked at before its review
	queued           // ready to land
	landing
)

// A job is one of the run's slots. A task holds it from its start until it is settled,
// so that a fix resumes the same conversation, and a run with one job can have no conflict.
type job struct {
	task      string
	stage     stage
	cancelled bool
	alone     bool // A train has left the task behind, so it must land by itself.

	aside  state.Phase // the phase of the turn beside the work, such as a review, that the task last asked for
	inTurn bool
	// promised is what the turn at hand may cost.
	promised float64
}

// jobs has the queued ones in the order in which they are to land.
type jobs []*job

func (js jobs) find(task string) *job {
	if i := slices.IndexFunc(js, func(j *job) bool { return j.task == task }); i >= 0 {
		return js[i]
	}
	return nil
}

func (js jobs) in(stage stage) jobs {
	return slices.DeleteFunc(slices.Clone(js), func(j *job) bool { return j.stage != stage })
}

func (js jobs) cancelAll() {
	for _, j := range js {
		j.cancelled = true
	}
}

func (js *jobs) remove(j *job) {
	*js = slices.DeleteFunc(*js, func(other *job) bool { return other == j })
}

// enqueue puts a job at the end of the landing queue.
func (js *jobs) enqueue(j *job) {
	j.stage = queued
	js.remove(j)
	*js = append(*js, j)
}

// requeue puts a job at the front of the landing queue.
func (js *jobs) requeue(j *job) {
	j.stage = queued
	js.remove(j)
	*js = slices.Insert(*js, 0, j)
}

func (js jobs) endTurn(task string) {
	if j := js.find(task); j != nil {
		j.inTurn = false
	}
}
