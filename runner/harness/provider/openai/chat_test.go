package openai_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/contract"
	"github.com/loop/loop/runner/harness/provider/openai"
)

var (
	chat  = contract.API{New: openai.NewChat, URL: "https://api.openai.com/v1/chat/completions", KeyHeader: "Authorization", Events: chunks}
	local = harness.Endpoint{BaseURL: "http://models.test"}
)

func chunk(delta string) string {
	return `{"object":"chat.completion.chunk","choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}],"usage":null}`
}

func finish(reason string) string {
	return `{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`
}

// fragment leaves out a negative index.
func fragment(index int, id, name, arguments string) string {
	fields := fmt.Sprintf(`"id":%q,"function":{"name":%q,"arguments":%q}`, id, name, arguments)
	if index >= 0 {
		fields += fmt.Sprint(`,"index":`, index)
	}
	return chunk(`{"tool_calls":[{` + fields + `}]}`)
}

func chunks(s contract.Script) []string {
	all := []string{chunk(`{"role":"assistant","content":null}`)}
	if s.Thought != "" {
		all = append(all, chunk(`{"reasoning_content":`+contract.Quote(s.Thought)+`}`))
	}
	for _, text := range s.Text {
		all = append(all, chunk(`{"content":`+contract.Quote(text)+`}`))
	}
	var later []string
	for i, c := range s.Calls {
		half := len(c.Arguments) / 2
		all = append(all, fragment(i, c.ID, c.Name, c.Arguments[:half]))
		later = append(later, fragment(i, "", "", c.Arguments[half:]))
	}
	reason, u := "stop", s.Usage
	if s.Truncated {
		reason = "length"
	}
	return append(append(all, later...), fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},"completion_tokens":%d}}`,
		reason, u.Input+u.CacheRead+u.CacheWrite, u.CacheRead, u.CacheWrite, u.Output))
}

func TestChatContract(t *testing.T) { contract.Run(t, chat) }

func TestChatRequests(t *testing.T) {
	const streamed = `"stream":true,"stream_options":{"include_usage":true}`
	for name, c := range map[string]struct {
		request harness.Request
		want    string
	}{
		"least": {contract.Hello(), `{` + streamed + `,"messages":[{"role":"user","content":"hello"}]}`},
		"full": {contract.Full(), `{` + streamed + `,"model":"some-model","reasoning_effort":"high","max_tokens":500,
			"tools":[
				{"type":"function","function":{"name":"fs_read","description":"Reads.","parameters":{"type":"object","additionalProperties":false}}},
				{"type":"function","function":{"name":"git_status","parameters":{"type":"object","properties":{}}}}],
			"messages":[
				{"role":"system","content":"Be brief."},
				{"role":"user","content":"Read both."},
				{"role":"assistant","content":"Reading.","tool_calls":[
					{"id":"a","type":"function","function":{"name":"fs_read","arguments":"{\"path\":\"a\"}"}},
					{"id":"b","type":"function","function":{"name":"fs_read","arguments":"{\"path\":\"b\"}"}}]},
				{"role":"tool","tool_call_id":"a","content":"A"},
				{"role":"tool","tool_call_id":"b","content":"error: no b"},
				{"role":"user","content":"Hurry."}]}`},
		"awkward": {contract.Awkward(), `{` + streamed + `,"messages":[
			{"role":"user","content":"One.\n\nTwo."},
			{"role":"assistant","content":"Well.","tool_calls":[{"id":"f.x:0","type":"function","function":{"name":"fs_read","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"f.x:0","content":"(no output)"},
			{"role":"assistant","tool_calls":[{"id":"f.x:0","type":"function","function":{"name":"unnamed","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"f.x:0","content":"Error: no such tool"}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			_, seen := chat.Send(t, local, c.request)
			contract.SameJSON(t, seen.Body, c.want)
		})
	}
}

func TestOpenAIsModelsGetTheNewerLimit(t *testing.T) {
	for model, e := range map[string]harness.Endpoint{"some-model": {}, "gpt-5": local} {
		_, seen := chat.Send(t, e, harness.Request{Model: model, MaxOutput: 9})
		if seen.Field(t, "max_tokens") != nil || string(seen.Field(t, "max_completion_tokens")) != "9" {
			t.Errorf("got %s", seen.Body)
		}
	}
}

func TestWhatTheSDKWillNotSendIsRejected(t *testing.T) {
	server := contract.Serve(t, contract.Stream())
	_, err := openai.NewChat(harness.Endpoint{BaseURL: server.URL}).Complete(t.Context(), harness.Request{Model: "davinci"}, func(string) {})
	contract.WantFault(t, err, harness.Rejected, "not supported")
}

func TestFragmentsBecomeCalls(t *testing.T) {
	const none, head, one, two = -1, `{"n":`, `{"n":1}`, `{"n":2}`
	f := fragment
	for name, events := range map[string][]string{
		"one index for all":             {f(0, "a", "x", one), f(0, "b", "x", two)},
		"one index, interleaved":        {f(0, "a", "x", head), f(0, "b", "x", head), f(0, "a", "", "1}"), f(0, "b", "", "2}")},
		"one index and no ids":          {f(0, "", "x", one), f(0, "", "x", ""), f(0, "", "", two)},
		"one index and one id":          {f(0, "a", "x", one), f(0, "a", "x", two)},
		"no index":                      {f(none, "a", "x", head), f(none, "", "", "1}"), f(none, "b", "x", head), f(none, "", "", "2}")},
		"no index, interleaved":         {f(none, "a", "x", head), f(none, "b", "x", head), f(none, "a", "", "1}"), f(none, "b", "", "2}")},
		"no index and no ids":           {f(none, "", "x", one), f(none, "", "x", two)},
		"an index only at first":        {f(0, "a", "x", head), f(none, "", "", "1}"), f(1, "b", "x", two)},
		"headings repeated":             {f(0, "a", "x", head), f(0, "a", "x", "1}"), f(0, "a", "x", ""), f(1, "b", "x", two)},
		"a new id for each fragment":    {f(0, "a", "x", head), f(0, "b", "", "1}"), f(1, "c", "x", head), f(1, "d", "", "2}")},
		"the name comes late":           {f(0, "a", "", ""), f(0, "", "x", one), f(7, "b", "x", two)},
		"arguments that are not quoted": {chunk(`{"tool_calls":[{"function":{"name":"x","arguments":` + one + `}},{"function":{"name":"x","arguments":` + two + `}}]}`)},
	} {
		t.Run(name, func(t *testing.T) {
			calls := chat.Read(t, append(events, finish("tool_calls"), "[DONE]")...).Message.Calls
			var got []string
			for _, c := range calls {
				got = append(got, c.Name+c.Arguments)
			}
			if !slices.Equal(got, []string{"x" + one, "x" + two}) || calls[0].ID == calls[1].ID {
				t.Errorf("got %+v from\n%s", calls, strings.Join(events, "\n"))
			}
		})
	}
}

func TestChatEndings(t *testing.T) {
	hi := chunk(`{"content":"Hi"}`)
	got := chat.Read(t, hi, finish("length"), `{"choices":[],"usage":{"prompt_tokens":5,"completion_tokens":1,"prompt_tokens_details":null}}`, "[DONE]")
	if !got.Truncated || got.Usage != (harness.Usage{Input: 5, Output: 1}) {
		t.Errorf("with the usage behind the end: %+v", got)
	}
	if got := chat.Read(t, hi, "[DONE]"); got.Message.Text != "Hi" {
		t.Errorf("without a reason: %+v", got)
	}
	_, err := chat.Try(t, contract.Stream("[DONE]"))
	contract.WantFault(t, err, harness.Outage, "ended before")
	for reason, fault := range map[string]harness.Fault{"content_filter": harness.Rejected, "abort": harness.Outage, "error": harness.Outage} {
		_, err := chat.Try(t, contract.Stream(hi, finish(reason), "[DONE]"))
		contract.WantFault(t, err, fault, reason)
	}
}
