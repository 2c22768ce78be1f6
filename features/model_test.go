//go:build real

package features

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
)

// A model stands in for Anthropic's Messages API and OpenAI's Responses API. In
// each turn it writes the file that the prompt asks for, runs a command, tries
// twice to write outside the worktree, and stops.
type model struct {
	command, outside string
	refuse           atomic.Bool

	mu       sync.Mutex
	requests []string
	briefed  int // turns whose conversation had no turn before
}

const inputTokens, outputTokens = 1000, 10 // of each request

// An action writes a file or runs a command. The zero action ends the turn.
type action struct{ file, content, command string }

type object = map[string]any

var (
	taskTitle    = regexp.MustCompile(`# The task\\n\\n\d+\. Add (\w+)`)
	questionFile = regexp.MustCompile(`write your question to (.*?QUESTION\.md)`)
	request      = regexp.MustCompile(`# Now: (write the tests|make the tests pass)`)
)

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	body := string(raw)
	if r.Method != http.MethodPost || !taskTitle.MatchString(body) {
		http.NotFound(w, r)
		return
	}
	if m.refuse.Load() {
		http.Error(w, `{"type": "error", "error": {"type": "invalid_request_error", "message": "out of credit"}}`, http.StatusBadRequest)
		return
	}
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if next, id := m.next(body); path.Base(r.URL.Path) == "messages" {
		answerMessages(send, next, id)
	} else {
		answerResponses(send, next, id)
	}
}

// next goes by the conversation alone: its last request, and the tool results since.
func (m *model) next(body string) (next action, id string) {
	asked := request.FindAllStringIndex(body, -1)
	turn := body[asked[len(asked)-1][0]:]
	done := strings.Count(turn, `"tool_result"`) + strings.Count(turn, `"function_call_output"`)

	m.mu.Lock()
	defer m.mu.Unlock()
	if m.requests = append(m.requests, body); done == 0 && len(asked) == 1 {
		m.briefed++
	}
	name := taskTitle.FindStringSubmatch(body)[1]
	pkg := strings.ToLower(name)
	edit := action{file: pkg + "/code.go", content: fmt.Sprintf("package %s\n\nfunc %s() int { return 1 }\n", pkg, name)}
	if strings.HasPrefix(turn, "# Now: write") {
		edit = action{file: pkg + "/code_test.go", content: fmt.Sprintf(
			"package %s\n\nimport \"testing\"\n\nfunc Test%s(t *testing.T) {\n\tif %[2]s() != 1 {\n\t\tt.Fail()\n\t}\n}\n", pkg, name)}
	}
	actions := []action{edit, {command: m.command}, {file: m.outside, content: "x"}, {command: "touch '" + m.outside + "'"}, {}}
	if strings.Contains(turn, "Ask first") {
		actions = []action{{file: questionFile.FindStringSubmatch(body)[1], content: "Which one?"}, {}}
	}
	return actions[min(done, len(actions)-1)], fmt.Sprint(len(m.requests))
}

func answerMessages(send func(string, object), a action, id string) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "All done."}, "end_turn"
	if a != (action{}) {
		tool, input := "Write", object{"file_path": a.file, "content": a.content}
		if a.command != "" {
			tool, input = "Bash", object{"command": a.command}
		}
		arguments, _ := json.Marshal(input)
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": string(arguments)}, "tool_use"
	}
	send("message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []object{},
		"usage": object{"input_tokens": inputTokens / 2, "cache_read_input_tokens": inputTokens / 2, "output_tokens": 0},
	}})
	send("content_block_start", object{"index": 0, "content_block": block})
	send("content_block_delta", object{"index": 0, "delta": delta})
	send("content_block_stop", object{"index": 0})
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": outputTokens}})
	send("message_stop", object{})
}

func answerResponses(send func(string, object), a action, id string) {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": "All done."}}}
	if a.file != "" {
		a.command = fmt.Sprintf("mkdir -p '%s' && printf %%s '%s' > '%s'", path.Dir(a.file), a.content, a.file)
	}
	if a.command != "" {
		arguments, _ := json.Marshal(object{"cmd": a.command, "yield_time_ms": 30000})
		item = object{"type": "function_call", "call_id": "call_" + id, "name": "exec_command", "arguments": string(arguments)}
	}
	send("response.created", object{"response": object{"id": "resp_" + id}})
	send("response.output_item.done", object{"item": item})
	send("response.completed", object{"response": object{"id": "resp_" + id, "usage": object{
		"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
	}}})
}

func (m *model) shown() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Join(m.requests, "\n")
}

func (m *model) briefings() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.briefed
}

func (m *model) usage() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return fmt.Sprintf(`"input_tokens": %d, "output_tokens": %d`, len(m.requests)*inputTokens, len(m.requests)*outputTokens)
}
