package schedule

import (
	"fmt"
	"math"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
)

// minCost is the least amount to start a turn with, in US dollars.
const minCost = 0.001

// CapReached says which cap is reached and how to raise it, or returns "". The scope is "task" or "run".
func CapReached(scope string, caps config.Caps, spent state.Spent) string {
	var key, amount string
	switch {
	case caps.Cost > 0 && caps.Cost-spent.Cost < minCost:
		key = "cost"
		amount = fmt.Sprintf("$%.2f", caps.Cost)
	case caps.Tokens > 0 && spent.Tokens >= caps.Tokens:
		key = "tokens"
		amount = fmt.Sprintf("%d tokens", caps.Tokens)
	case caps.Time > 0 && spent.Time >= caps.Time:
		key = "time"
		amount = caps.Time.String()
	default:
		return ""
	}
	remedy := fmt.Sprintf("raise budget.%s.%s in %s", scope, key, config.FileName)
	if scope == "run" {
		remedy += ", or pass --max-" + key
	}
	return fmt.Sprintf("the %s has spent its %s; %s", scope, amount, remedy)
}

// shareOfBudget returns what one more turn may cost, or 0 for any amount. Turns that are under way have been promised
// some of the run's budget, and the rest is divided among the takers, so that together they cannot overspend.
func shareOfBudget(b config.Budget, task, run state.Spent, promised float64, takers int) (cost float64, ok bool) {
	cost = math.Inf(1)
	if b.Run.Cost > 0 {
		left := b.Run.Cost - run.Cost - promised
		if left < minCost {
			return 0, false
		}
		cost = max(left/float64(max(1, takers)), min(left, minShare))
	}
	if b.Task.Cost > 0 {
		cost = min(cost, b.Task.Cost-task.Cost)
	}
	if math.IsInf(cost, 1) {
		return 0, true
	}
	return cost, true
}

// remaining returns the tokens and the time that a task has before it or the run reaches a cap, or 0 where neither has one.
func remaining(b config.Budget, task, run state.Spent) (tokens int64, duration time.Duration) {
	return nearerCap(b.Task.Tokens, task.Tokens, b.Run.Tokens, run.Tokens), nearerCap(b.Task.Time, task.Time, b.Run.Time, run.Time)
}

func nearerCap[T ~int64](taskCap, task, runCap, run T) (left T) {
	if taskCap > 0 {
		left = max(1, taskCap-task)
	}
	if runCap > 0 && (left == 0 || runCap-run < left) {
		left = max(1, runCap-run)
	}
	return left
}

// minShare keeps the end of a budget from being divided into turns that are too small to do anything.
const minShare = 1

// backoff returns how long to pause an agent whose provider has not said, after so many pauses in a row.
func backoff(strikes int) time.Duration {
	return min(30*time.Second<<min(strikes, 6), 30*time.Minute)
}
