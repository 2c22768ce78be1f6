//go:build real

package features

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A model stands in for the APIs of Anthropic, OpenAI and Google. In
// each turn it writes the file that the prompt asks for, runs a command, tries
// twice to write outside the worktree, and stops.
type model struct {
	command, outside string
	status           int // with which it refuses, once it has given its answers
	answers          int

	mu       sync.Mutex
	requests []string
	briefed  int // turns whose conversation had no turn before
}

// An action writes a file or runs a command. The zero action ends the turn.
type action struct{ file, content, command string }

// A client is an agent as its model sees it: an API, and the names of its tools.
type client struct {
	answer             func(w io.Writer, u use, id string)
	shell, write, path string // Codex writes through its shell
}

var clients = []client{
	{answerMessages, "Bash", "Write", "file_path"},
	{answerResponses, "exec_command", "", ""},
	{answerContent, "run_shell_command", "write_file", "file_path"},
	{answerMessages, "bash", "write", "filePath"},
}

func (c client) use(a action) use {
	switch {
	case a == action{}:
		return use{}
	case c.write == "":
		if a.file != "" {
			a.command = fmt.Sprintf("mkdir -p '%s' && printf %%s '%s' > '%s'", path.Dir(a.file), a.content, a.file)
		}
		return use{c.shell, object{"cmd": a.command, "yield_time_ms": 30000}}
	case a.file != "":
		return use{c.write, object{c.path: a.file, "content": a.content}}
	}
	return use{c.shell, object{"command": a.command, "description": "Run it"}}
}

var (
	taskTitle    = regexp.MustCompile(`# The task\\n\\n\d+\. Add (\w+)`)
	questionFile = regexp.MustCompile(`write your question to (.*?QUESTION\.md)`)
	request      = regexp.MustCompile(`# Now: (write the tests|make the tests pass)`)
)

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	body := string(raw)
	i := slices.IndexFunc(clients, func(c client) bool { return strings.Contains(body, `"name":"`+c.shell+`"`) })
	switch {
	case i >= 0 && m.refuses():
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(m.status)
		fmt.Fprintf(w, `{"type": "error", "error": {"code": "%d", "message": "not today"}}`, m.status)
	case i >= 0 && taskTitle.MatchString(body):
		w.Header().Set("Content-Type", "text/event-stream")
		next, id := m.next(r.URL.Path + " " + body) // Google has the model's name in the path
		clients[i].answer(w, clients[i].use(next), id)
	default: // such as a request for a conversation's title
		http.NotFound(w, r)
	}
}

func (m *model) refuses() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.status != 0 && len(m.requests) >= m.answers
}

// next goes by the conversation alone: its last request, and the tool results since.
func (m *model) next(body string) (next action, id string) {
	asked := request.FindAllStringIndex(body, -1)
	turn := body[asked[len(asked)-1][0]:]
	done := strings.Count(turn, `"tool_result"`) + strings.Count(turn, `"function_call_output"`) + strings.Count(turn, `"functionResponse"`)

	m.mu.Lock()
	defer m.mu.Unlock()
	if m.requests = append(m.requests, body); done == 0 && len(asked) == 1 {
		m.briefed++
	}
	edit := work(taskTitle.FindStringSubmatch(body)[1], strings.HasPrefix(turn, "# Now: write"), strings.HasPrefix(m.command, "sh "))
	actions := []action{edit, {command: m.command}, {file: m.outside, content: "x"}, {command: "touch '" + m.outside + "'"}, {}}
	if strings.Contains(turn, "Ask first") {
		actions = []action{{file: questionFile.FindStringSubmatch(body)[1], content: "Which one?"}, {}}
	}
	return actions[min(done, len(actions)-1)], fmt.Sprint(len(m.requests))
}

// work returns a function's test or its code, in Go or, which is far cheaper, for the shell.
func work(name string, test, shell bool) action {
	switch pkg := strings.ToLower(name); {
	case shell && test:
		return action{file: "tests/" + pkg + ".sh", content: `echo "in $LOOP_PHASE the keys are [$ANTHROPIC_API_KEY$STAND_IN_API_KEY$GEMINI_API_KEY]"; test -e ` + pkg + "\n"}
	case shell:
		return action{file: pkg, content: "1\n"}
	case test:
		return action{file: pkg + "/code_test.go", content: fmt.Sprintf(
			"package %s\n\nimport \"testing\"\n\nfunc Test%s(t *testing.T) {\n\tif %[2]s() != 1 {\n\t\tt.Fail()\n\t}\n}\n", pkg, name)}
	default:
		return action{file: pkg + "/code.go", content: fmt.Sprintf("package %s\n\nfunc %s() int { return 1 }\n", pkg, name)}
	}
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
