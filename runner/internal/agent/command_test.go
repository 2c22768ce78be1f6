package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

func newTurn(t *testing.T) Turn {
	t.Helper()
	return Turn{Dir: t.TempDir(), Private: t.TempDir(), Brief: "brief", Request: "request", Limit: time.Minute, Activity: io.Discard}
}

func choose(t *testing.T, name string, entry config.Agent) Agent {
	t.Helper()
	a, _, err := Choose(config.Config{Agent: name, Agents: map[string]config.Agent{name: entry}}, "", &Toolbox{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// script returns a command agent, in which "report" writes its argument to the report.
func script(t *testing.T, text string, keys ...string) Agent {
	t.Helper()
	return choose(t, "mine", config.Agent{Command: []string{"sh", "-c", `report() { printf %s "$1" > "$LOOP_REPORT"; }; ` + text}, Keys: keys})
}

// stopClock sets the time from which waits are counted.
func stopClock(t *testing.T) time.Time {
	t.Helper()
	noon := time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
	now = func() time.Time { return noon }
	t.Cleanup(func() { now = time.Now })
	return noon
}

func TestACommandReportsItsUsage(t *testing.T) {
	for text, want := range map[string]state.Usage{
		`report '{"usage": {"input_tokens": 3, "output_tokens": 2, "cost_usd": 0.5}}'`:   {InputTokens: 3, OutputTokens: 2, CostUSD: 0.5},
		`report '{"usage": {"input_tokens": -3, "output_tokens": 2, "cost_usd": -0.5}}'`: {OutputTokens: 2},
		`report '{"usage": {"input_tokens": "many", "cost_usd": 1}}'`:                    {CostUSD: 1},
		`report '{"usage": {"cost_usd": 1}}'; exit 1`:                                    {CostUSD: 1},
		`report '{"usage": {"cost_usd": 1}'`:                                             {},
		`report "$(printf '{"usage": {"cost_usd": 1}%70000s}' '')"`:                      {},
		`mkfifo "$LOOP_REPORT"`:                    {},
		`: the report of an earlier turn is there`: {},
	} {
		turn := newTurn(t)
		if err := os.WriteFile(filepath.Join(turn.Private, reportFile), []byte(`{"usage": {"cost_usd": 9}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := script(t, text).Take(t.Context(), turn); got.Usage != want || (err != nil) != strings.HasSuffix(text, "exit 1") {
			t.Errorf("%s: %+v, %v; want %+v", text, got.Usage, err, want)
		}
	}
}

// shorten sets one of the package's waits for the length of a test.
func shorten(t *testing.T, wait *time.Duration, to time.Duration) {
	t.Helper()
	before := *wait
	*wait = to
	t.Cleanup(func() { *wait = before })
}

func TestACommandIsMeteredWhileItWorks(t *testing.T) {
	shorten(t, &reportInterval, time.Millisecond)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	turn := newTurn(t)
	turn.Meter = func(state.Usage) { cancel() }
	got, err := script(t, `report '{"usage": {"cost_usd": 2}}'; sleep 600`).Take(ctx, turn)
	if got.Usage.CostUSD != 2 || !errors.Is(err, context.Canceled) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestACommandReportsThatItIsUnavailable(t *testing.T) {
	noon := stopClock(t)
	for text, want := range map[string]Unavailable{
		`report '{"unavailable": {"cause": "rate-limit", "retry_after": 1.5, "detail": "slow\ndown"}}'`: {Cause: RateLimit, Until: noon.Add(1500 * time.Millisecond), Detail: "slow down"},
		`report '{"unavailable": {"cause": "outage", "until": "2030-01-02T13:00:00Z"}}'; exit 1`:        {Cause: Outage, Until: noon.Add(time.Hour), Detail: "mine gave no reason"},
		`report '{"unavailable": {"cause": "outage", "until": "soon", "retry_after": -1}}'`:             {Cause: Outage, Detail: "mine gave no reason"},
	} {
		_, err := script(t, text).Take(t.Context(), newTurn(t))
		if got, ok := errors.AsType[*Unavailable](err); !ok || got.Cause != want.Cause || !got.Until.Equal(want.Until) || got.Detail != want.Detail {
			t.Errorf("%s: %#v; want %+v", text, err, want)
		}
	}
	if _, err := script(t, `echo 'API Error: 429 rate limit reached'`).Take(t.Context(), newTurn(t)); err != nil {
		t.Errorf("a quoted limit gives %v", err)
	}
	_, err := script(t, `report '{"unavailable": {"cause": "tired"}}'`).Take(t.Context(), newTurn(t))
	if _, unavailable := errors.AsType[*Unavailable](err); unavailable || err == nil || !strings.Contains(err.Error(), `"tired"`) {
		t.Errorf("an unknown cause gives %v", err)
	}
}

func TestACommandGetsOnlyItsOwnKeys(t *testing.T) {
	t.Setenv("MINE", "secret-key-1")
	t.Setenv("OTHER_API_KEY", "secret-key-2")
	a := script(t, `report '{"unavailable": {"cause": "login", "detail": "'"$MINE, ${OTHER_API_KEY-none}"'"}}'`, "MINE")
	_, err := a.Take(secrets.With(t.Context(), []string{"MINE"}), newTurn(t))
	if got, ok := errors.AsType[*Unavailable](err); !ok || got.Cause != Login || got.Detail != "[redacted], none" || !strings.Contains(got.Remedy, "agents.mine.keys") {
		t.Errorf("%#v", err)
	}
}

func TestASilentCommandIsEnded(t *testing.T) {
	turn := newTurn(t)
	turn.Idle = time.Millisecond
	if _, err := script(t, "sleep 600").Take(t.Context(), turn); !errors.Is(err, proc.ErrTimeout) || !strings.Contains(err.Error(), "without output") {
		t.Error(err)
	}
}
