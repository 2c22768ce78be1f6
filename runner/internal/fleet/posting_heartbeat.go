package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/loop/loop/runner/state"
)

// pollHeartbeat reads the worker's latest heartbeat. Silence is counted in polls that the server answers,
// so that no worker is blamed for a time in which the server or this process was away.
func (p *posting) pollHeartbeat(ctx context.Context, interval time.Duration) error {
	heartbeat, taken, err := p.conn.LastHeartbeat(ctx, p.id)
	p.observeServer(err)
	switch {
	case errors.Is(err, ErrUnreachable), errors.Is(err, ErrGone):
		return nil
	case err != nil:
		return err
	case !taken:
		p.unclaimedFor += interval
		if !p.taken && p.unclaimedFor >= 3*interval {
			p.unclaimedFor = 0
			p.warnIfNoWorker(ctx)
		}
		return nil
	case p.taken && heartbeat == p.heartbeat:
		if !p.workersAreReconnecting() {
			p.silentFor += interval
		}
	default:
		p.silentFor = 0
	}
	previous := p.heartbeat
	p.heartbeat = heartbeat
	p.taken = true
	if err := p.meter(ctx, previous); err != nil {
		return err
	}
	if heartbeat.Message != "" && heartbeat.Message != previous.Message {
		p.fetchLogs(ctx, heartbeat.Message)
	}
	return nil
}

// fetchLogs gives up soon, since a stop must not wait long for mere logs. Those that it misses come with the next message.
func (p *posting) fetchLogs(ctx context.Context, hash string) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, _ = p.receive(ctx, hash)
}

// meter records what the current turn has consumed, and has the worker end the turn once that is too much.
func (p *posting) meter(ctx context.Context, previous Heartbeat) error {
	turn := p.TaskState(p.task).Posting.Turn
	if turn == 0 {
		return nil
	}
	if usage := p.heartbeat.usageIn(turn); usage != (state.Usage{}) && usage != previous.usageIn(turn) {
		if err := p.Record(state.TurnMetered{Of: state.Of{Task: p.task}, Usage: usage}); err != nil {
			return err
		}
	}
	if p.overdrawnTurn == turn || !p.attemptEnv.Overdrawn(p.task) {
		return nil
	}
	p.overdrawnTurn = turn
	return p.signal(ctx, Signal{Kind: signalOverdrawn, Seq: turn})
}

// usageIn returns what a heartbeat says that a turn has consumed. That is nothing if it is from another turn.
func (h Heartbeat) usageIn(turn int) state.Usage {
	if h.Turn != turn {
		return state.Usage{}
	}
	return state.Usage{InputTokens: h.InputTokens, OutputTokens: h.OutputTokens, CostUSD: h.CostUSD}
}
