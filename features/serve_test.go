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

// A served is a scenario's "loop serve", with the tokens of its callers: bot steers, viewer watches, and link is the one that it printed.
type served struct {
	*world
	server *process
	url    string
	tokens map[string]string
}

func (w *world) serveSteps(s *godog.ScenarioContext) {
	v := &served{world: w}
	s.Step("^it is served(?: with `(.*)`)?$", v.serve)
	s.Step(`^I stop serving$`, func() error {
		err := errors.Join(v.server.Process.Signal(syscall.SIGTERM), v.server.wait())
		w.last = v.server
		return err
	})
	s.Step(`^these requests are answered$`, func(t *godog.Table) error { return v.each(t, v.request) })
	s.Step(`^these A2A calls are answered$`, func(t *godog.Table) error { return v.each(t, v.call) })
	s.Step("^the stream of (\\w+) ends after `(.*)`$", func(who, script string) error {
		response, err := v.open(map[string]string{"who": who, "request": "GET /api/run"})
		if err != nil {
			return err
		}
		defer response.Body.Close()
		err = errorOf(w.sh(script))
		all, errRead := io.ReadAll(response.Body)
		return errors.Join(err, errRead, contains(string(all), `"hello"`))
	})
}

func (v *served) serve(flags string) error {
	made, err := v.sh("loop token add bot --role participant; loop token add viewer")
	if err == nil {
		v.server, err = v.start("exec loop serve --listen 0 " + flags + " > ../link 2> ../served")
	}
	if err != nil {
		return err
	}
	v.cleanups = append(v.cleanups, func() {
		v.server.cancel()
		_ = v.server.wait()
	})
	if err := eventually("it serves", func() bool { return v.read("../link") != "" || strings.Contains(v.read("../served"), "loop: ") }); err != nil {
		return err
	}
	_, at, _ := strings.Cut(v.read("../served"), " on ")
	at, _, _ = strings.Cut(at, ",")
	_, link, _ := strings.Cut(strings.TrimSpace(v.read("../link")), "#token=")
	v.url, v.tokens = "http://"+at, map[string]string{"bot": strings.Fields(made)[0], "viewer": strings.Fields(made)[1], "link": link, "stranger": "loop_WRONG"}
	return contains(v.read("../served"), "Serving calc on 127.0.0.1:")
}

// each checks that a row's answer says each of the texts that " & " parts, or with a "!" before one, does not.
func (v *served) each(table *godog.Table, ask func(map[string]string) (string, error)) (err error) {
	for _, row := range rows(table) {
		said, errAsk := ask(row)
		for want := range strings.SplitSeq(row["says"], " & ") {
			if unwanted, not := strings.CutPrefix(want, "!"); errAsk == nil && strings.Contains(said, unwanted) == not {
				errAsk = fmt.Errorf("%s: the answer is %.2000s", want, said)
			}
		}
		if errAsk != nil {
			err = errors.Join(err, fmt.Errorf("%.400s: %w", fmt.Sprint(row), errAsk))
		}
	}
	return err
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
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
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
	if task, rest, _ := strings.Cut(params, ": "); !strings.HasPrefix(params, "{") {
		if !strings.HasPrefix(rest, `"`) {
			rest = fmt.Sprintf(`"parts": [{"text": %q}]`, rest)
		}
		params = fmt.Sprintf(`{"configuration": {"returnImmediately": true}, "message": {"messageId": "m", "role": "ROLE_USER", "taskId": %q, %s}}`, task, rest)
	}
	row["request"], row["body"] = "POST /a2a", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, row["method"], params)
	return v.request(row)
}
