package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"syscall"

	"github.com/cucumber/godog"
)

// A served is a scenario's "loop serve", with the tokens of its callers.
// The caller bot steers, viewer watches, and link has the token that the server printed.
type served struct {
	*world
	server *process
	url    string
	tokens map[string]string
}

func serveSteps(v vocabulary, w *world) {
	s := &served{world: w}
	v.step(`it is served(?: with {text})?`, s.serve)
	v.step(`I stop serving`, func() error {
		w.last = s.server
		if err := s.server.Process.Signal(syscall.SIGTERM); err != nil {
			return err
		}
		return s.server.wait()
	})
	v.step(`these requests are answered`, func(table *godog.Table) error { return checkAnswers(table, s.request) })
	v.step(`these A2A calls are answered`, func(table *godog.Table) error { return checkAnswers(table, s.call) })
	v.step(`the stream of {word} ends after {text}`, s.streamEndsAfter)
	v.step(`the link is the server's address with a token`, func() error { return contains(w.read("../link"), s.url+"/#token=loop_") })
	v.step(`the file {text} refers to no other file`, func(name string) error {
		page, err := readFile(w, name)
		return errors.Join(err, lacks(strings.ReplaceAll(page, `href="data:`, ""), []string{`src="`, `href="`}))
	})
}

func (v *served) serve(flags string) error {
	made, err := v.sh("loop token add bot --role participant; loop token add viewer")
	if err != nil {
		return err
	}
	v.server, err = v.start("exec loop serve --listen 0 " + flags + " > ../link 2> ../served")
	if err != nil {
		return err
	}
	v.cleanups = append(v.cleanups, func() {
		v.server.cancel()
		_ = v.server.wait()
	})
	hasAnswered := func() bool { return v.read("../link") != "" || strings.Contains(v.read("../served"), "loop: ") }
	if err := eventually("it serves", hasAnswered); err != nil {
		return err
	}
	_, address, _ := strings.Cut(v.read("../served"), " on ")
	address, _, _ = strings.Cut(address, ",")
	v.url = "http://" + address
	_, link, _ := strings.Cut(strings.TrimSpace(v.read("../link")), "#token=")
	tokens := strings.Fields(made)
	v.tokens = map[string]string{"bot": tokens[0], "viewer": tokens[1], "link": link, "stranger": "loop_WRONG"}
	return contains(v.read("../served"), "Serving calc on 127.0.0.1:")
}

func (v *served) streamEndsAfter(who, command string) error {
	response, err := v.open(map[string]string{"who": who, "request": "GET /api/run"})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := v.sh(command); err != nil {
		return err
	}
	all, err := io.ReadAll(response.Body)
	return errors.Join(err, contains(string(all), `"hello"`))
}

// checkAnswers asks each row's question, and compares the answer with the column "says".
func checkAnswers(table *godog.Table, ask func(row map[string]string) (string, error)) error {
	var errs []error
	for _, row := range rows(table) {
		answer, err := ask(row)
		if err == nil {
			err = checkAnswer(answer, row["says"])
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%.400s: %w", fmt.Sprint(row), err))
		}
	}
	return errors.Join(errs...)
}

// checkAnswer takes texts that are joined by " & ". The answer must have each, unless it begins with "!".
func checkAnswer(answer, says string) error {
	for want := range strings.SplitSeq(says, " & ") {
		text, unwanted := strings.CutPrefix(want, "!")
		if strings.Contains(answer, text) == unwanted {
			return fmt.Errorf("%s: the answer is %.2000s", want, answer)
		}
	}
	return nil
}

// open sends a row's request. In its body, LONG stands for 100 KB of text.
func (v *served) open(row map[string]string) (*http.Response, error) {
	method, path, _ := strings.Cut(row["request"], " ")
	body := strings.ReplaceAll(row["body"], "LONG", strings.Repeat("x", 100<<10))
	r, err := http.NewRequestWithContext(context.Background(), method, v.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("A2A-Version", "1.0")
	if token := v.tokens[row["who"]]; token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for header := range strings.SplitSeq(strings.ReplaceAll(row["header"], "$URL", v.url), " & ") {
		name, value, _ := strings.Cut(header, ": ")
		if name == "Host" {
			r.Host = value
		} else if name != "" {
			r.Header.Set(name, value)
		}
	}
	return (&http.Client{Timeout: patience}).Do(r)
}

// request returns an answer's headers and body, with its quotes plain.
func (v *served) request(row map[string]string) (string, error) {
	response, err := v.open(row)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var said strings.Builder
	err = response.Header.Write(&said)
	_, errBody := io.Copy(&said, response.Body)
	if strconv.Itoa(response.StatusCode) != cmp.Or(row["status"], "200") {
		err = fmt.Errorf("%s\n%.2000s", response.Status, &said)
	}
	return strings.ReplaceAll(said.String(), `\"`, `"`), errors.Join(err, errBody)
}

// call takes params, or for a message its task and either its text or the rest of its fields.
func (v *served) call(row map[string]string) (string, error) {
	params := row["params"]
	if !strings.HasPrefix(params, "{") {
		task, rest, _ := strings.Cut(params, ": ")
		if !strings.HasPrefix(rest, `"`) {
			rest = fmt.Sprintf(`"parts": [{"text": %q}]`, rest)
		}
		message := fmt.Sprintf(`{"messageId": "m", "role": "ROLE_USER", "taskId": %q, %s}`, task, rest)
		params = fmt.Sprintf(`{"configuration": {"returnImmediately": true}, "message": %s}`, message)
	}
	row["request"] = "POST /a2a"
	row["body"] = fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, row["method"], params)
	return v.request(row)
}
