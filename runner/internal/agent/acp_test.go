package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
)

// speech is the vocabulary of a scripted ACP agent. It exits with 9 on a message that it does not expect.
const speech = `
hear() { read -r line; for part; do case $line in *"$part"*) ;; *) echo "no $part in $line" >&2; exit 9; esac; done; }
expect() { hear "$@"; id=${line#*'"id":'}; id=${id%%,*}; }
send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
reply() { send '"id":'$id',"result":'"$1"; }
refuse() { send '"id":'$id',"error":'"$1"; }
update() { send '"method":"session/update","params":{"sessionId":"one","update":{"sessionUpdate":'"$1"'}}'; }
say() { update '"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}'; }
overhear() { send '"method":"_loop/opencode","params":'"$1"; }
ask() {
	send '"id":"p","method":"session/request_permission","params":{"sessionId":"one","toolCall":'"$1"',"options":[{"optionId":"always","kind":"allow_always","name":"a"},{"optionId":"yes","kind":"allow_once","name":"y"},{"optionId":"no","kind":"reject_once","name":"n"}]}'
	hear '"optionId":"'$2'"'
}
greet() { expect initialize; reply '{"protocolVersion":1,"agentInfo":{"name":"it","version":"1.2.3"},"agentCapabilities":{'"$1"'}}'; }
begin() { greet '"loadSession":true'; expect session/new; reply '{"sessionId":"one"'"$1"'}'; }
load() { greet '"loadSession":true'; expect session/load '"one"'; say past; reply {}; }
finish() { reply '{"stopReason":"end_turn"'"$1"'}'; }
`

func speaking(t *testing.T, name, script string, variables ...string) Agent {
	t.Helper()
	return standIn(t, name, speech+script+"\ncat > /dev/null", variables...)
}

func logged(turn *Turn) *strings.Builder {
	log := &strings.Builder{}
	turn.Activity = log
	return log
}

func TestAnACPAgentIsShownAndKeptToItsTask(t *testing.T) {
	turn := newTurn(t)
	log := logged(&turn)
	got, err := speaking(t, "gemini", `begin; expect session/prompt brief request
		say 'It is secr'; say 'et-key-1.'
		update '"tool_call","toolCallId":"1","kind":"edit","title":"Write","locations":[{"path":"a.go"}]'; ask '{"toolCallId":"1"}' yes
		ask '{"toolCallId":"2","kind":"edit","locations":[{"path":"a.go"}],"content":[{"type":"diff","path":"/b.go"}]}' no
		ask '{"toolCallId":"3","kind":"edit","title":"Something"}' no
		ask '{"toolCallId":"4","kind":"execute","title":"go test ./..."}' yes
		ask '{"toolCallId":"5","kind":"execute","title":"go test","rawInput":{"command":"docker ps"}}' no
		ask '{"toolCallId":"6","kind":"fetch","title":"a page"}' no
		send '"id":"w","method":"fs/write_text_file","params":{}'; hear -32601
		update '"usage_update","used":1010,"size":9000'; say '429: rate limit'
		finish ',"usage":{"inputTokens":1000,"outputTokens":10,"cachedReadTokens":500,"thoughtTokens":5,"totalTokens":1010}'`,
		"GEMINI_API_KEY=secret-key-1").Take(t.Context(), turn)
	want := Result{Conversation: state.Conversation{Agent: "gemini", ID: "one", Worktree: turn.Dir}, Usage: state.Usage{InputTokens: 1000, OutputTokens: 15}}
	if err != nil || got.Conversation != want.Conversation || got.Usage != want.Usage || len(got.Denials) != 4 {
		t.Errorf("%+v, %v", got, err)
	}
	if strings.ReplaceAll(log.String(), "`", "'") != `It is [redacted].
→ edit a.go
→ edit a.go /b.go
denied: edit a.go /b.go
  '/b.go' writes outside the workspace
→ edit Something
denied: edit Something
  'edit Something' does not say which file it is about
→ execute go test ./...
→ execute docker ps
denied: execute docker ps
  'docker ps' is not among the allowed commands
→ fetch a page
denied: fetch a page
  'fetch a page' is not a command, and neither reads nor edits a file
429: rate limit
` {
		t.Error(log)
	}
}

func TestAToolCallIsJudgedByAllThatIsToldOfIt(t *testing.T) {
	turn := newTurn(t)
	write(t, filepath.Join(machine(t), "notes"), "")
	for messages, want := range map[string]bool{
		`"kind":"execute","rawInput":{"command":["go","test","-count=1","-run","A|B's"]}`: true,
		`"kind":"execute","rawInput":{"command":["/bin/bash","-lc","go test -count=1"]}`:  true,
		`"kind":"execute","rawInput":{"command":"touch ../x","workdir":"sub"}`:            true,
		`"kind":"execute","title":"` + "`npm install`" + `"`:                              true,
		`"kind":"edit","rawInput":{"file_path":"` + turn.Dir + `/.npmrc"}`:                true,
		`"kind":"search","rawInput":{"pattern":"/x/","paths":["."]}`:                      true,
		`"kind":"read"; "kind":"other","locations":[{"path":"/usr/lib"}]`:                 true,

		`"kind":"edit"; "kind":"other","locations":[{"path":"/usr/lib"}]`:                              false,
		`"kind":"execute","rawInput":{"command":"git push"}; "kind":"read","locations":[{"path":"."}]`: false,
		`"kind":"execute","rawInput":{"command":["bash","-lc","go test; git push"]}`:                   false,
		`"kind":"execute","rawInput":{"command":["go test -count=1"]}`:                                 false,
		`"kind":"execute","rawInput":{"command":"go test -count=1","workdir":"/"}`:                     false,
		`"kind":"execute"`:                                                 false,
		`"kind":"other","rawInput":{"path":"a.go"}`:                        false,
		`"kind":"move","rawInput":{"source":"a.go","destination":"/b.go"}`: false,
		`"kind":"read","rawInput":{"filePath":"~/notes"}`:                  false,
		`"kind":"read","rawInput":{"path":"file:///etc/passwd"}`:           false,
	} {
		var c toolCall
		for message := range strings.SplitSeq(messages, `; "`) {
			c.update([]byte(`{"` + strings.TrimPrefix(message, `"`) + `}`))
		}
		if denial := c.judge(permissions{}.policyOf(turn)); (denial == nil) != want {
			t.Errorf("%s: %v; want %t", messages, denial, want)
		}
	}
}

func TestAnACPTurnThatReachesTheAgentsOwnLimitIsOver(t *testing.T) {
	for _, reason := range []string{"max_tokens", "max_turn_requests"} {
		turn := newTurn(t)
		log := logged(&turn)
		_, err := speaking(t, "gemini", `begin; expect session/prompt; reply '{"stopReason":"`+reason+`"}'`).Take(t.Context(), turn)
		if err != nil || !strings.Contains(log.String(), reason) {
			t.Errorf("%v, after %q", err, log)
		}
	}
}

func TestAnACPSessionIsResumedWhereItCanBe(t *testing.T) {
	const anew = `if [ -e again ]; then begin; expect session/prompt brief; say new; finish; else : > again; greet '"loadSession":true'; expect session/load; `
	for name, c := range map[string]struct{ script, log string }{
		"loaded": {`greet '"loadSession":true'; expect session/load; for i in $(seq 3000); do say past; done; reply {}
			expect session/prompt '"text":"request"'; say new; finish`, "new\n"},
		"resumed":        {`greet '"loadSession":true,"sessionCapabilities":{"resume":{},"additionalDirectories":{}}'; expect session/resume additionalDirectories; reply {}; expect '"text":"request"'; finish`, ""},
		"forgotten":      {anew + `refuse '{"code":-32603,"message":"Gone"}'; fi`, "cannot resume the conversation (gemini: Gone); starting a new one\nnew\n"},
		"only not there": {anew + `refuse '{"code":-32000,"message":"Who?"}'; fi`, "cannot resume the conversation (Who?); starting a new one\nnew\n"},
	} {
		turn := resuming(t, "gemini", state.Usage{})
		log := logged(&turn)
		if got, err := speaking(t, "gemini", c.script).Take(t.Context(), turn); err != nil || got.Conversation != turn.Conversation || log.String() != c.log {
			t.Errorf("%s: %+v, %v, after %.200q", name, got, err, log)
		}
	}
	got, err := speaking(t, "gemini", `greet; expect session/new; reply '{"sessionId":"one"}'; expect prompt; say hello; finish`).Take(t.Context(), newTurn(t))
	if err != nil || got.Conversation.ID != "" {
		t.Errorf("an agent that loads nothing leaves %+v, %v", got, err)
	}
}

func TestAnACPAgentGetsItsModelAndEffort(t *testing.T) {
	option := func(id, category string) string {
		return fmt.Sprintf(`"configOptions":[{"id":%q,"category":%q,"name":"n","type":"select","currentValue":"a","options":[]}]`, id, category)
	}
	const done = "; expect session/prompt; finish"
	model := `begin ',` + option("m", "model") + `'; expect set_config_option '"m"' '"big"'; `
	for script, want := range map[string]string{
		model + `reply '{` + option("e", "thought_level") + `}'; expect set_config_option '"e"' '"low"'; reply '{"configOptions":[]}'` + done: "<nil>",
		model + `refuse '{"code":-32602,"message":"model not found"}'`:                                                                        `cannot choose the model "big": opencode: model not found`,
		`begin; expect session/set_model '"big"'; reply {}` + done:                                                                            "warning: opencode offers no choice of effort, so \"low\" is not applied\n<nil>",
		`begin; expect session/set_model; refuse '{"code":-32601,"message":"no"}'` + done:                                                     `warning: opencode offers no choice of model, so "big" is not applied`,
	} {
		turn := newTurn(t)
		turn.Model, turn.Effort = "big", "low"
		log := logged(&turn)
		if _, err := speaking(t, "opencode", script).Take(t.Context(), turn); !strings.HasPrefix(fmt.Sprintf("%s%v", log, err), want) {
			t.Errorf("%s%v; want %s", log, err, want)
		}
	}
}

// The errors are those of Gemini CLI 0.72.0 and opencode 1.19.5.
func TestACPFaultsAreRecognisedAndKeepTheConversation(t *testing.T) {
	noon := stopClock(t)
	shorten(t, &exitGracePeriod, time.Millisecond)
	const prompted = "load; expect session/prompt; "
	failed := func(data string) string {
		return prompted + `overhear '{"error":{"name":"APIError","data":{"message":"No",` + data + `}}}'
			refuse '{"code":-32603,"message":"Internal error: No","data":{"service":"session","errorName":"APIError"}}'`
	}
	for i, c := range []struct {
		agent, script string
		cause         Cause
		wait          time.Duration
	}{
		{"gemini", prompted + `refuse '{"code":429,"message":"Quota\nSuggested retry after 3000s."}'`, RateLimit, 3000 * time.Second},
		{"gemini", prompted + `refuse '{"code":503,"message":"overloaded"}'`, Outage, 0},
		{"gemini", prompted + `refuse '{"code":500,"message":"exception TypeError: fetch failed sending request"}'`, Outage, 0},
		{"gemini", prompted + `refuse '{"code":401,"message":"{\"error\":{\"code\":401,\"status\":\"UNAUTHENTICATED\"}}"}'`, Login, 0},
		{"gemini", prompted + `refuse '{"code":400,"message":"{\"error\":{\"details\":[{\"reason\":\"API_KEY_INVALID\"}]}}"}'`, Login, 0},
		{"gemini", `greet; expect session/; refuse '{"code":-32000,"message":"Gemini API key is missing or not configured."}'`, Login, 0},
		{"gemini", `printf '\033[2JPlease visit the following URL to authorize the application:\n'; exec sleep 600`, Login, 0},
		{"gemini", prompted + `say 'rate limit'; refuse '{"code":400,"message":"429 is no number"}'`, "", 0},
		{"gemini", prompted + `say 'rate limit'; reply '{"stopReason":"refusal"}'`, "", 0},
		{"gemini", prompted + `id=null; refuse '{"code":-32600,"message":"Invalid request"}'`, "", 0},
		{"gemini", prompted + `id=null; refuse '{"code":503,"message":"overloaded"}'`, Outage, 0},
		{"opencode", failed(`"statusCode":429,"isRetryable":true,"responseHeaders":{"retry-after":"60"}`), RateLimit, time.Minute},
		{"opencode", failed(`"statusCode":529,"isRetryable":true`), Outage, 0},
		{"opencode", failed(`"isRetryable":true`), Outage, 0},
		{"opencode", failed(`"statusCode":401`), Login, 0},
		{"opencode", failed(`"statusCode":400,"responseBody":"Your credit balance is too low"`), Login, 0},
		{"opencode", prompted + `refuse '{"code":-32000,"message":"Authentication required: provider authentication required"}'`, Login, 0},
		{"opencode", prompted + `overhear '{"retry":{"type":"retry","message":"Slow down","next":` + strconv.FormatInt(noon.Add(time.Hour).UnixMilli(), 10) + `}}'
			hear session/cancel; finish`, RateLimit, time.Hour},
	} {
		turn := resuming(t, c.agent, state.Usage{})
		result, err := speaking(t, c.agent, c.script).Take(t.Context(), turn)
		got := unavailable(err)
		if err == nil || got.Cause != c.cause || max(0, got.Until.Sub(noon)) != c.wait || (c.cause == Login) != strings.Contains(got.Remedy, c.agent) || result.Conversation != turn.Conversation {
			t.Errorf("%d: %#v, %+v", i, err, result)
		}
	}
}

func TestACPUsageIsTheTurnsOwn(t *testing.T) {
	const (
		message = `overhear '{"message":{"id":"%s","cost":0.25,"tokens":{"input":500,"output":10,"reasoning":1,"cache":{"read":500,"write":0}}}}'; `
		end     = `update '"usage_update","used":1000,"size":9000,"cost":{"amount":1.5,"currency":"USD"}'
			finish ',"usage":{"inputTokens":500,"outputTokens":10,"cachedReadTokens":500,"totalTokens":1010}'`
	)
	for script, want := range map[string]state.Usage{
		end: {InputTokens: 1000, OutputTokens: 10, CostUSD: 0.5},
		fmt.Sprintf(message+message+message, "a", "a", "b") + end: {InputTokens: 2000, OutputTokens: 22, CostUSD: 0.5},
		strings.ReplaceAll(end, "USD", "EUR"):                     {InputTokens: 1000, OutputTokens: 10},
	} {
		got, err := speaking(t, "opencode", "load; expect session/prompt; "+script).Take(t.Context(), resuming(t, "opencode", state.Usage{CostUSD: 1}))
		if err != nil || got.Usage != want || got.Conversation.Total.CostUSD != 1+want.CostUSD {
			t.Errorf("%+v, %v; want %+v", got, err, want)
		}
	}
}

func TestAnACPTurnIsCancelledAndItsProgramEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	turn := newTurn(t)
	turn.Meter = func(state.Usage) { cancel() }
	got, err := speaking(t, "gemini", `begin; expect session/prompt; update '"usage_update","used":1010,"size":9000'
		hear session/cancel '"one"'; echo $$ > pid; finish; exec sleep 600`).Take(ctx, turn)
	if !errors.Is(err, context.Canceled) || got.Usage.InputTokens != 1010 || got.Conversation.ID != "one" {
		t.Errorf("%+v, %v", got, err)
	}
	text, _ := os.ReadFile(filepath.Join(turn.Dir, "pid"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		t.Fatal("it was not told:", err)
	}
	if p, err := os.FindProcess(pid); err == nil && p.Signal(syscall.Signal(0)) == nil {
		t.Error("it still runs")
	}
}

func TestAnACPAgentThatDiesSaysWhy(t *testing.T) {
	a := choose(t, "other", config.Agent{ACP: []string{"sh", "-c", speech + "begin; expect session/prompt; echo out of memory >&2; exit 3"}})
	if _, err := a.Take(t.Context(), newTurn(t)); err == nil || err.Error() != "other exited with status 3: out of memory" {
		t.Error(err)
	}
}
