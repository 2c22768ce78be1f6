package anthropic_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/anthropic"
	"github.com/loop/loop/runner/harness/provider/internal/contract"
)

var api = contract.API{New: anthropic.New, URL: "https://api.anthropic.com/v1/messages", KeyHeader: "X-Api-Key", Events: events}

const stop = `{"type":"message_stop"}`

func begin(u harness.Usage) string {
	return fmt.Sprintf(`{"type":"message_start","message":{"id":"msg_1","type":"message","role":"assistant","content":[],`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":%d}}}`,
		u.Input, u.CacheRead, u.CacheWrite, min(u.Output, 1))
}

func start(index int, block string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, block)
}

func delta(index int, kind, field, text string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{"type":"%s_delta",%q:%s}}`, index, kind, field, contract.Quote(text))
}

func end(reason string, output int64) string {
	return fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":%q},"usage":{"input_tokens":null,"output_tokens":%d}}`, reason, output)
}

func events(s contract.Script) []string {
	all, n := []string{begin(s.Usage)}, 0
	if s.Thought != "" {
		all = append(all, start(n, `{"type":"thinking","thinking":"","signature":""}`),
			delta(n, "thinking", "thinking", s.Thought), delta(n, "signature", "signature", "signed"))
		n++
	}
	if s.Text != nil {
		all = append(all, start(n, `{"type":"text","text":""}`))
		for _, text := range s.Text {
			all = append(all, delta(n, "text", "text", text))
		}
		n++
	}
	var later []string
	for _, c := range s.Calls {
		half := len(c.Arguments) / 2
		all = append(all, start(n, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, c.ID, c.Name)),
			delta(n, "input_json", "partial_json", c.Arguments[:half]))
		later = append(later, delta(n, "input_json", "partial_json", c.Arguments[half:]))
		n++
	}
	all = append(all, later...)
	for i := range n {
		all = append(all, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, i))
	}
	if s.Truncated {
		return append(all, end("max_tokens", s.Usage.Output), stop)
	}
	return append(all, end("end_turn", s.Usage.Output), stop)
}

func TestContract(t *testing.T) { contract.Run(t, api) }

func TestRequests(t *testing.T) {
	const cached = `"cache_control":{"type":"ephemeral"}`
	for name, c := range map[string]struct {
		request harness.Request
		want    string
	}{
		"least": {contract.Hello(), `{"stream":true,"max_tokens":32000,"messages":[{"role":"user","content":[{"type":"text","text":"hello",` + cached + `}]}]}`},
		"full": {contract.Full(), `{"stream":true,"max_tokens":500,"model":"some-model","output_config":{"effort":"high"},
			"system":[{"type":"text","text":"Be brief.",` + cached + `}],
			"tools":[
				{"name":"fs_read","description":"Reads.","input_schema":{"type":"object","additionalProperties":false}},
				{"name":"git_status","input_schema":{"type":"object","properties":{}},` + cached + `}],
			"messages":[
				{"role":"user","content":[{"type":"text","text":"Read both.",` + cached + `}]},
				{"role":"assistant","content":[
					{"type":"text","text":"Reading."},
					{"type":"tool_use","id":"a","name":"fs_read","input":{"path":"a"}},
					{"type":"tool_use","id":"b","name":"fs_read","input":{"path":"b"}}]},
				{"role":"user","content":[
					{"type":"tool_result","tool_use_id":"a","is_error":false,"content":[{"type":"text","text":"A"}]},
					{"type":"tool_result","tool_use_id":"b","is_error":true,"content":[{"type":"text","text":"no b"}]},
					{"type":"text","text":"Hurry.",` + cached + `}]}]}`},
		"awkward": {contract.Awkward(), `{"stream":true,"max_tokens":32000,"messages":[
			{"role":"user","content":[{"type":"text","text":"One."},{"type":"text","text":"Two."}]},
			{"role":"assistant","content":[{"type":"text","text":"Well."},{"type":"tool_use","id":"f_x_0","name":"fs_read","input":{}}]},
			{"role":"user","content":[
				{"type":"tool_result","tool_use_id":"f_x_0","is_error":false,"content":[{"type":"text","text":"(no output)"}],` + cached + `}]},
			{"role":"assistant","content":[{"type":"tool_use","id":"call_2","name":"unnamed","input":{}}]},
			{"role":"user","content":[
				{"type":"tool_result","tool_use_id":"call_2","is_error":true,"content":[{"type":"text","text":"Error: no such tool"}],` + cached + `}]}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			_, seen := api.Send(t, harness.Endpoint{}, c.request)
			contract.SameJSON(t, seen.Body, c.want)
			if seen.Header.Get("Anthropic-Version") == "" {
				t.Errorf("no version among %v", seen.Header)
			}
		})
	}
}

func TestThinkingGoesBackAsItCame(t *testing.T) {
	m := api.Read(t, begin(harness.Usage{}),
		start(0, `{"type":"thinking","thinking":"","signature":""}`), delta(0, "signature", "signature", "s0"),
		start(1, `{"type":"text","text":"Look."}`),
		start(2, `{"type":"redacted_thinking","data":"hidden"}`),
		start(3, `{"type":"thinking","thinking":"a <"}`), delta(3, "thinking", "thinking", " b"), delta(3, "signature", "signature", "s3"),
		start(4, `{"type":"thinking","thinking":"unsigned"}`),
		start(5, `{"type":"tool_use","id":"a","name":"fs_read","input":{"path": "a"}}`),
		end("tool_use", 9), stop).Message
	_, seen := api.Send(t, harness.Endpoint{}, harness.Request{Messages: []harness.Message{m}})
	contract.SameJSON(t, seen.Field(t, "messages"), `[{"role":"assistant","content":[
		{"type":"thinking","thinking":"","signature":"s0"},
		{"type":"text","text":"Look."},
		{"type":"redacted_thinking","data":"hidden"},
		{"type":"thinking","thinking":"a < b","signature":"s3"},
		{"type":"tool_use","id":"a","name":"fs_read","input":{"path":"a"}}]}]`)
}

func TestAFullWindowTruncates(t *testing.T) {
	if got := api.Read(t, begin(harness.Usage{}), end("model_context_window_exceeded", 9), stop); !got.Truncated {
		t.Errorf("got %+v", got)
	}
}

func TestAFailureHasItsUsage(t *testing.T) {
	usage := harness.Usage{Input: 5, CacheRead: 50, Output: 1}
	for _, c := range []struct {
		event string
		fault harness.Fault
		words string
	}{
		{`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, harness.Outage, "Overloaded"},
		{`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"explanation":"Not that."}}}`, harness.Rejected, "Not that."},
		{delta(3, "text", "text", "stray"), harness.Outage, "block 3 has not started"},
	} {
		got, err := api.Try(t, contract.Stream(begin(usage), c.event, stop))
		contract.WantFault(t, err, c.fault, c.words)
		if !reflect.DeepEqual(got, harness.Response{Usage: usage}) {
			t.Errorf("%s gives %+v, want only %+v", c.event, got, usage)
		}
	}
}
