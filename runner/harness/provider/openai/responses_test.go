package openai_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/contract"
	"github.com/loop/loop/runner/harness/provider/openai"
)

var responses = contract.API{New: openai.New, URL: "https://api.openai.com/v1/responses", KeyHeader: "Authorization", Events: responseEvents}

func done(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

func responseEvents(s contract.Script) []string {
	all := []string{`{"type":"response.created","response":{"id":"resp_1","output":[],"error":null,"usage":null}}`}
	var items, later []string
	if s.Thought != "" {
		all = append(all, `{"type":"response.reasoning_summary_text.delta","delta":"hm"}`)
		items = append(items, fmt.Sprintf(`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":%q}`, s.Thought))
	}
	for _, text := range s.Text {
		all = append(all, `{"type":"response.output_text.delta","delta":`+contract.Quote(text)+`}`)
	}
	if s.Text != nil {
		items = append(items, `{"type":"message","id":"msg_1","content":[{"type":"output_text","text":`+contract.Quote(strings.Join(s.Text, ""))+`}]}`)
	}
	for _, c := range s.Calls {
		const item = `{"type":"function_call","id":"fc","call_id":%q,"name":%q,"arguments":%q}`
		const delta = `{"type":"response.function_call_arguments.delta","output_index":%d,"delta":%q}`
		half := len(c.Arguments) / 2
		all = append(all, fmt.Sprintf(`{"type":"response.output_item.added","item":`+item+`}`, c.ID, c.Name, ""), fmt.Sprintf(delta, len(items), c.Arguments[:half]))
		later = append(later, fmt.Sprintf(delta, len(items), c.Arguments[half:]))
		items = append(items, fmt.Sprintf(item, c.ID, c.Name, c.Arguments))
	}
	all = append(all, later...)
	for _, item := range items {
		all = append(all, done(item))
	}
	status := "completed"
	details := "null"
	u := s.Usage
	if s.Truncated {
		status = "incomplete"
		details = `{"reason":"max_output_tokens"}`
	}
	return append(all, fmt.Sprintf(`{"type":"response.%s","response":{"error":null,"incomplete_details":%s,"output":[%s],`+
		`"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d},"output_tokens":%d}}}`,
		status, details, strings.Join(items, ","), u.Input+u.CacheRead+u.CacheWrite, u.CacheRead, u.CacheWrite, u.Output))
}

func TestResponsesContract(t *testing.T) { contract.Run(t, responses) }

func TestResponsesRequests(t *testing.T) {
	const stateless = `"stream":true,"store":false,"include":["reasoning.encrypted_content"]`
	for name, c := range map[string]struct {
		request harness.Request
		want    string
	}{
		"least":              {contract.Hello(), `{` + stateless + `,"input":[{"role":"user","content":"hello"}]}`},
		"no reasoning model": {harness.Request{Model: "gpt-4.1"}, `{"stream":true,"store":false,"model":"gpt-4.1","input":[]}`},
		"full": {contract.Full(), `{` + stateless + `,"model":"some-model","reasoning":{"effort":"high"},"max_output_tokens":500,
			"instructions":"Be brief.","prompt_cache_key":"task-1",
			"tools":[
				{"type":"function","name":"fs_read","description":"Reads.","strict":false,"parameters":{"type":"object","additionalProperties":false}},
				{"type":"function","name":"git_status","strict":false,"parameters":{"type":"object","properties":{}}}],
			"input":[
				{"role":"user","content":"Read both."},
				{"role":"assistant","content":"Reading."},
				{"type":"function_call","call_id":"a","name":"fs_read","arguments":"{\"path\":\"a\"}"},
				{"type":"function_call","call_id":"b","name":"fs_read","arguments":"{\"path\":\"b\"}"},
				{"type":"function_call_output","call_id":"a","output":"A"},
				{"type":"function_call_output","call_id":"b","output":"error: no b"},
				{"role":"user","content":"Hurry."}]}`},
		"awkward": {contract.Awkward(), `{` + stateless + `,"input":[
			{"role":"user","content":"One."},
			{"role":"user","content":"Two."},
			{"role":"assistant","content":"Well."},
			{"type":"function_call","call_id":"f_x_0","name":"fs_read","arguments":"{}"},
			{"type":"function_call_output","call_id":"f_x_0","output":"(no output)"},
			{"type":"function_call","call_id":"call_2","name":"unnamed","arguments":"{}"},
			{"type":"function_call_output","call_id":"call_2","output":"Error: no such tool"}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			_, seen := responses.Send(t, harness.Endpoint{}, c.request)
			contract.SameJSON(t, seen.Body, c.want)
		})
	}
}

func TestReasoningGoesBackWithoutIDs(t *testing.T) {
	m := responses.Read(t,
		done(`{"type":"reasoning","id":"rs_1","encrypted_content":"e1"}`),
		done(`{"type":"message","id":"msg_1","phase":"commentary","content":[{"type":"output_text","text":"Look."}]}`),
		done(`{"type":"reasoning","id":"rs_2","summary":[],"encrypted_content":null}`),
		done(`{"type":"reasoning","id":"rs_3","summary":[{"type":"summary_text","text":"hm"}],"encrypted_content":"e3"}`),
		done(`{"type":"function_call","id":"fc_1","call_id":"a","name":"fs_list","arguments":"{}"}`),
		`{"type":"response.completed","response":{"output":[]}}`).Message
	_, seen := responses.Send(t, harness.Endpoint{}, harness.Request{Messages: []harness.Message{m}})
	contract.SameJSON(t, seen.Field(t, "input"), `[
		{"type":"reasoning","summary":[],"encrypted_content":"e1"},
		{"role":"assistant","phase":"commentary","content":"Look."},
		{"type":"reasoning","summary":[{"type":"summary_text","text":"hm"}],"encrypted_content":"e3"},
		{"type":"function_call","call_id":"a","name":"fs_list","arguments":"{}"}]`)
}

func TestAnItemThatIsNeverDoneComesFromTheLastEvent(t *testing.T) {
	got := responses.Read(t, `{"type":"response.incomplete","response":{"output":[{"type":"message","content":[{"type":"refusal","refusal":"I can"}]}]}}`)
	if got.Message.Text != "I can" || !got.Truncated {
		t.Errorf("got %+v", got)
	}
}

func TestAFailedResponseHasItsUsage(t *testing.T) {
	for _, c := range []struct {
		status, fields string
		fault          harness.Fault
		words          string
	}{
		{"failed", `"error":{"code":"server_error","message":"sorry"}`, harness.Outage, "sorry"},
		{"failed", `"error":{"code":"context_length_exceeded","message":"too much"}`, harness.Overflow, "too much"},
		{"failed", `"error":null`, harness.Outage, "no reason given"},
		{"incomplete", `"incomplete_details":{"reason":"content_filter"}`, harness.Rejected, "content_filter"},
	} {
		got, err := responses.Try(t, contract.Stream(`{"type":"response.`+c.status+`","response":{`+c.fields+`,"usage":{"input_tokens":5}}}`))
		contract.WantFault(t, err, c.fault, c.words)
		if !reflect.DeepEqual(got, harness.Response{Usage: harness.Usage{Input: 5}}) {
			t.Errorf("%s gives %+v", c.fields, got)
		}
	}
}
