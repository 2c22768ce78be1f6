package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
)

// recorded returns what a real program printed.
func recorded(t *testing.T, recording string) []byte {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/events.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files[slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == recording })].Data
}

func prints(t *testing.T, recording string) (command string) {
	t.Helper()
	return "printf %s " + shell.Quote(string(recorded(t, recording))) + "\n"
}

// standIn installs a script as a known agent, on a machine of its own.
func standIn(t *testing.T, name, script string, variables ...string) Agent {
	t.Helper()
	write(t, filepath.Join(machine(t, variables...), "bin", name), "#!/bin/sh\nPATH=/usr/bin:/bin\n"+script)
	return choose(t, name, config.Agent{})
}

func resuming(t *testing.T, agent string, total state.Usage) Turn {
	t.Helper()
	turn := newTurn(t)
	turn.Conversation = state.Conversation{Agent: agent, ID: "one", Worktree: turn.Dir, Total: total}
	return turn
}

func unavailable(err error) Unavailable {
	if u, ok := errors.AsType[*Unavailable](err); ok {
		return *u
	}
	return Unavailable{}
}

func TestRecordedFaultsAreRecognisedAndKeepTheConversation(t *testing.T) {
	noon := stopClock(t)
	for recording, want := range map[string]Unavailable{
		"claude 429":                     {Cause: RateLimit, Detail: "Slow down"},
		"claude subscription limit":      {Cause: RateLimit, Until: noon.Add(3 * time.Hour), Detail: "5-hour limit"},
		"claude 529":                     {Cause: Outage, Detail: "Overloaded"},
		"claude 500":                     {Cause: Outage},
		"claude no connection":           {Cause: Outage},
		"claude 401":                     {Cause: Login, Remedy: "run `claude auth login`; ANTHROPIC_API_KEY is set and withheld: to have a key billed, list it under agents.claude.keys"},
		"claude 403":                     {Cause: Login},
		"claude no login":                {Cause: Login},
		"claude no credit":               {Cause: Login},
		"claude 400":                     {},
		"codex 429":                      {Cause: RateLimit},
		"codex subscription limit":       {Cause: RateLimit, Until: noon.Add(3*time.Hour + time.Minute)},
		"codex subscription limit today": {Cause: RateLimit, Until: noon.Add(9*time.Hour + time.Minute)},
		"codex 500":                      {Cause: Outage},
		"codex 503":                      {Cause: Outage},
		"codex 529":                      {Cause: Outage, Detail: "Overloaded"},
		"codex 401":                      {Cause: Login, Remedy: "run `codex login`"},
		"codex 403":                      {Cause: Login},
		"codex no credit":                {Cause: Login},
		"codex no key":                   {Cause: Login},
		"codex 400":                      {},
	} {
		t.Run(recording, func(t *testing.T) {
			name, _, _ := strings.Cut(recording, " ")
			turn := resuming(t, name, state.Usage{CostUSD: 1})
			result, err := standIn(t, name, prints(t, recording)+"echo >> starts; exit 1", "ANTHROPIC_API_KEY=secret-key").Take(t.Context(), turn)
			got := unavailable(err)
			if err == nil || got.Cause != want.Cause || !got.Until.Equal(want.Until) || !strings.Contains(got.Detail, want.Detail) || want.Remedy != "" && got.Remedy != want.Remedy {
				t.Errorf("%#v; want %+v", err, want)
			}
			if starts, _ := os.ReadFile(filepath.Join(turn.Dir, "starts")); result.Conversation != turn.Conversation || want.Cause != "" && len(starts) != 1 {
				t.Errorf("%+v after %d starts", result.Conversation, len(starts))
			}
		})
	}
}

func TestAQuotedLimitIsNoLimit(t *testing.T) {
	quote := strings.NewReplacer("Hello.", "API Error: 429 rate_limit", "Done.", "You’ve hit your usage limit.")
	for _, name := range []string{"claude", "codex"} {
		if _, err := standIn(t, name, quote.Replace(prints(t, name+" done"))).Take(t.Context(), newTurn(t)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAWaitForTheProviderIsAFaultAndNoTimeOut(t *testing.T) {
	if _, err := standIn(t, "codex", prints(t, "codex no connection")+"sleep 600").Take(t.Context(), newTurn(t)); unavailable(err).Cause != Outage {
		t.Errorf("codex: %v", err)
	}
	fallsSilent := func(_ context.Context, _ program, turn Turn, s *stream) error {
		if turn.Idle != defaultIdle {
			t.Errorf("it may be silent for %s", turn.Idle)
		}
		_, _ = (&printed.Lines{Each: (&claudeReader{stream: s}).read}).Write(recorded(t, "claude retrying"))
		return proc.ErrTimeout
	}
	if _, err := (streamingAgent{drive: fallsSilent}).Take(t.Context(), newTurn(t)); unavailable(err).Cause != RateLimit {
		t.Errorf("claude: %v", err)
	}
}

func TestAForgottenConversationIsBegunAgainWithTheBrief(t *testing.T) {
	script := `case "$*" in *--resume*) ` + prints(t, "claude forgotten") + "exit 1; esac; grep -q brief && " + prints(t, "claude done")
	got, err := standIn(t, "claude", script).Take(t.Context(), resuming(t, "claude", state.Usage{CostUSD: 0.001}))
	if want := (state.Usage{InputTokens: 1000, OutputTokens: 10, CostUSD: 0.0023}); err != nil || got.Usage != want {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestClaudeCountsEachMessageOnceAndStopsAtItsBudget(t *testing.T) {
	var told []int64
	turn := resuming(t, "claude", state.Usage{CostUSD: 0.0023})
	turn.MaxCost = 0.003
	turn.Meter = func(u state.Usage) { told = append(told, u.InputTokens+u.OutputTokens) }
	got, err := standIn(t, "claude", `case "$*" in *'--max-budget-usd 0.003 '*) `+prints(t, "claude budget")+"esac; exit 1").Take(t.Context(), turn)
	if !errors.Is(err, ErrSpent) || got.Usage.CostUSD != 0.0023 || !slices.Equal(told, []int64{1001, 1010, 2011, 2020, 2020}) {
		t.Errorf("%+v, %v, after %v", got, err, told)
	}
}

func TestATurnThatIsCutOffKeepsItsTokensAndItsConversation(t *testing.T) {
	const rollout = `d=$HOME/.codex/sessions/2030/01/02; mkdir -p "$d"
for n in 500 1500; do echo '{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":'$n',"output_tokens":10}}}}'; done > "$d/rollout-x-one.jsonl"
echo '{"type":"thread.started","thread_id":"one"}'; echo '{"type":"turn.started"}'
`
	for name, script := range map[string]string{"claude": prints(t, "claude cut off"), "codex": rollout} {
		ctx, cancel := context.WithCancel(t.Context())
		want := state.Usage{InputTokens: 1000, OutputTokens: 10}
		turn := resuming(t, name, state.Usage{InputTokens: 500})
		turn.Meter = func(u state.Usage) {
			if u == want {
				cancel()
			}
		}
		got, err := standIn(t, name, script+"sleep 600").Take(ctx, turn)
		cancel()
		if !errors.Is(err, context.Canceled) || got.Usage != want || got.Conversation.ID != "one" {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}
