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

// A model stands in for the APIs of Anthropic, OpenAI and Google. It follows its script, if it has one. Otherwise,
// in each turn it writes the file that the prompt asks for, runs a command, tries twice to write outside the worktree, and stops.
// It approves every task that it reviews.
type model struct {
	command, outside     string
	refusalStatus        int // If this is 0, it never refuses.
	answersBeforeRefusal int
	script               map[string][]action // The key is the heading of a turn's request.

	mu       sync.Mutex
	requests []string
	briefed  int // This counts the turns of work that began a conversation.
}

// An action writes a file or runs a command, which only Codex can do in another folder. The zero action ends the turn.
type action struct{ file, content, command, dir string }

// A client is an agent as its model sees it: an API, and the names of its tools.
type client struct {
	answer        func(w io.Writer, u use, id string)
	shell, write  string // Codex has no tool to write, and uses its shell.
	path, content string // These name the arguments of the tool to write.
}

var clients = []client{
	{answerMessages, "Bash", "Write", "file_path", "content"},
	{answerResponses, "exec_command", "", "", ""},
	{answerContent, "run_shell_command", "write_file", "file_path", "content"},
	{answerMessages, "bash", "write", "filePath", "content"},
	{answerMessages, "bash", "create", "path", "file_text"},
}

// sent reports whether a request offers the client's tools.
func (c client) sent(body string) bool {
	offers := func(tool string) bool { return strings.Contains(body, `"name":"`+tool+`"`) }
	return offers(c.shell) && (c.write == "" || offers(c.write))
}

func (c client) use(a action) use {
	switch {
	case a == action{}:
		return use{}
	case c.write == "":
		if a.file != "" {
			a.command = fmt.Sprintf("mkdir -p '%s' && cat > '%s' <<'EOF'\n%s\nEOF", path.Dir(a.file), a.file, strings.TrimSuffix(a.content, "\n"))
		}
		input := object{"cmd": a.command, "yield_time_ms": 30000}
		if a.dir != "" {
			input["workdir"] = a.dir
		}
		return use{c.shell, input}
	case a.file != "":
		return use{c.write, object{c.path: a.file, c.content: a.content}}
	}
	return use{c.shell, object{"command": a.command, "description": "Run it"}}
}

var (
	taskTitle    = regexp.MustCompile(`# The task\\n\\n\d+\. Add (\w+)`)
	questionFile = regexp.MustCompile(`write your question to (.*?QUESTION\.md)`)
	verdictFile  = regexp.MustCompile(`your verdict as JSON to (.*?VERDICT\.json)`)
	request      = regexp.MustCompile(`# Now: ([a-z ]+)`)
)

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	body := string(raw)
	i := slices.IndexFunc(clients, func(c client) bool { return c.sent(body) })
	switch {
	case i >= 0 && m.refuses():
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(m.refusalStatus)
		fmt.Fprintf(w, `{"type": "error", "error": {"code": "%d", "message": "not today"}}`, m.refusalStatus)
	case i >= 0 && request.MatchString(body):
		w.Header().Set("Content-Type", "text/event-stream")
		next, id := m.next(r.URL.Path + " " + body) // Google has the model's name in the path.
		clients[i].answer(w, clients[i].use(next), id)
	default: // An agent may also ask for such things as a conversation's title.
		http.NotFound(w, r)
	}
}

func (m *model) refuses() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.refusalStatus != 0 && len(m.requests) >= m.answersBeforeRefusal
}

// next returns an action and an id for it. It goes by the conversation alone: its last request, and the tool results since.
func (m *model) next(body string) (action, string) {
	asked := request.FindAllStringIndex(body, -1)
	turn := body[asked[len(asked)-1][0]:]
	done := strings.Count(turn, `"tool_result"`) + strings.Count(turn, `"function_call_output"`) + strings.Count(turn, `"functionResponse"`)

	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, body)
	if done == 0 && len(asked) == 1 && !isReview(turn) {
		m.briefed++
	}
	id := fmt.Sprint(len(m.requests))
	if actions := m.actions(body, turn); done < len(actions) {
		return actions[done], id
	}
	return action{}, id
}

func isReview(turn string) bool { return strings.HasPrefix(turn, "# Now: review the task") }

func (m *model) actions(body, turn string) []action {
	switch {
	case isReview(turn):
		return []action{{file: verdictFile.FindStringSubmatch(turn)[1], content: `{"approve": true}`}}
	case m.script != nil:
		return m.script[request.FindStringSubmatch(turn)[1]]
	case strings.Contains(turn, "Ask first"):
		return []action{{file: questionFile.FindStringSubmatch(body)[1], content: "Which one?"}}
	}
	edit := work(taskTitle.FindStringSubmatch(body)[1], strings.HasPrefix(turn, "# Now: write"), strings.HasPrefix(m.command, "sh "))
	return []action{edit, {command: m.command}, {file: m.outside, content: "x"}, {command: "touch '" + m.outside + "'"}}
}

// learn adds to the script. A line is a command, or "write FILE TEXT" for the agent's own tool.
func (m *model) learn(heading, lines string) {
	if m.script == nil {
		m.script = map[string][]action{}
	}
	for line := range strings.SplitSeq(lines, "\n") {
		next := action{command: line}
		if rest, writes := strings.CutPrefix(line, "write "); writes {
			file, text, _ := strings.Cut(rest, " ")
			next = action{file: file, content: text + "\n"}
		}
		if rest, elsewhere := strings.CutPrefix(line, "in "); elsewhere {
			next.dir, next.command, _ = strings.Cut(rest, ": ")
		}
		m.script[heading] = append(m.script[heading], next)
	}
}

// work returns a function's test or its code, in Go or, which is far cheaper, for the shell.
func work(name string, test, shell bool) action {
	pkg := strings.ToLower(name)
	switch {
	case shell && test:
		const showKeys = `echo "in $LOOP_PHASE the keys are [$ANTHROPIC_API_KEY$STAND_IN_API_KEY$GEMINI_API_KEY$COPILOT_PROVIDER_API_KEY]"`
		return action{file: "tests/" + pkg + ".sh", content: showKeys + "; test -e " + pkg + "\n"}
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
