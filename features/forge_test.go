package features

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cucumber/godog"
)

// A site is a scenario's forge, as the program that serves it describes it.
type site struct {
	URL, API, Remote string
	Tokens           map[string]string // of the author, the reviewer and the stranger
}

// forgeServer builds that program, once, and only for a scenario that needs it.
var forgeServer = sync.OnceValues(func() (string, error) {
	path := filepath.Join(bin, "forge", "serve")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", path, "../runner/internal/forgeclient/forgetest/serve").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

func (w *world) forgeSteps(s *godog.ScenarioContext) {
	s.Step(`^the project is on a stand-in for GitHub$`, func() error { return w.onForge("github", filepath.Join(w.scratch, "forge"), "GH_ENTERPRISE_TOKEN") })
	s.Step("^the (\\w+) sends (\\w+) `([^`]*)` with `(.*)`$", func(account, method, path, body string) error {
		return errorOf(w.callForge(account, method, path, json.RawMessage(body)))
	})
	comment := func(account string, line int, path, text string) error {
		note := map[string]any{"path": path, "line": line, "new_position": line, "body": text} // each forge reads its own name for the line
		return errorOf(w.callForge(account, http.MethodPost, "/pulls/1/reviews", map[string]any{"event": "COMMENT", "comments": []any{note}}))
	}
	s.Step("^the (\\w+) comments on line (\\d+) of `([^`]*)`: `(.*)`$", comment)
	s.Step("^the (\\w+) comments on line (\\d+) of `([^`]*)`:$", func(account string, line int, path string, d *godog.DocString) error {
		return comment(account, line, path, d.Content)
	})
	s.Step("^the check `([^`]*)` fails at `([^`]*)`$", func(name, revision string) error {
		commit, err := w.sh("git rev-parse " + revision)
		status := map[string]string{"context": name, "state": "failure", "description": "It found a fault."}
		return errors.Join(err, errorOf(w.callForge("reviewer", http.MethodPost, "/statuses/"+strings.TrimSpace(commit), status)))
	})
	s.Step("^the job `([^`]*)` fails at `([^`]*)`, with the log:$", func(name, revision string, log *godog.DocString) error {
		commit, err := w.sh("git rev-parse " + revision)
		run := map[string]any{"name": name, "head_sha": strings.TrimSpace(commit), "conclusion": "failure", "workflow": 1, "log": log.Content}
		return errors.Join(err, errorOf(w.callForge("reviewer", http.MethodPost, "/check-runs", run)))
	})
	s.Step(`^the reviewer writes (.*) above the description$`, func(text string) error {
		var pull struct{ Body string }
		answer, err := w.callForge("reviewer", http.MethodGet, "/pulls/1", nil)
		err = errors.Join(err, json.Unmarshal([]byte(answer), &pull))
		edit := map[string]string{"body": strings.ReplaceAll(text+"\n\n"+pull.Body, "\n", "\r\n")} // as a browser sends it
		return errors.Join(err, errorOf(w.callForge("reviewer", http.MethodPatch, "/pulls/1", edit)))
	})
	s.Step("^the forge's `([^`]*)` says:$", func(path string, d *godog.DocString) error {
		var value any
		answer, err := w.callForge("reviewer", http.MethodGet, path, nil)
		return errors.Join(err, json.Unmarshal([]byte(answer), &value), contains(fmt.Sprint(value), d.Content))
	})
	s.Step("^I follow the commands in `(.*)`$", func(page string) error {
		text, errRead := os.ReadFile(filepath.Join("..", page))
		_, script, _ := strings.Cut(string(text), "```sh\n")
		script, _, _ = strings.Cut(script, "```")
		var err error
		w.last, err = w.run(strings.ReplaceAll(script, "https://git.example.com", w.forge.URL))
		return errors.Join(errRead, err)
	})
	s.Step(`^the forge has (\d+) pull requests?$`, func(want int) error {
		var pulls []any
		answer, err := w.callForge("reviewer", http.MethodGet, "/pulls?state=all", nil)
		if err = errors.Join(err, json.Unmarshal([]byte(answer), &pulls)); err == nil && len(pulls) != want {
			return fmt.Errorf("it has %d", len(pulls))
		}
		return err
	})
}

// onForge starts a forge with the project's first commit as main. The user's own settings name it, and they have the author's token.
func (w *world) onForge(kind, path, variable string) error {
	program, err := forgeServer()
	if err != nil {
		return err
	}
	server := exec.CommandContext(context.Background(), program, kind, path)
	server.Stderr = os.Stderr
	in, errIn := server.StdinPipe()
	out, errOut := server.StdoutPipe()
	if err := errors.Join(errIn, errOut, server.Start()); err != nil {
		return err
	}
	w.cleanups = append(w.cleanups, func() { _, _ = in.Close(), server.Wait() })
	if err := json.NewDecoder(out).Decode(&w.forge); err != nil {
		return err
	}
	const settings = "../config/loop/config.yaml"
	w.env = append(w.env, "FORGE="+w.forge.URL, "REMOTE="+w.forge.Remote, variable+"="+w.forge.Tokens["author"])
	err = errors.Join(w.write(settings, w.read(settings)+fmt.Sprintf("forge: {kind: %s, url: %q}\n", kind, w.forge.URL)),
		errorOf(w.sh(`git remote add origin "$REMOTE"
			git push -q "$(echo "$REMOTE" | sed "s|://|://token:$`+variable+`@|")" $(git rev-list --max-parents=0 HEAD):refs/heads/main`)))
	if err != nil {
		return err
	}
	return eventually("the forge takes pull requests", func() bool { return errorOf(w.callForge("author", http.MethodGet, "/pulls", nil)) == nil })
}

func (w *world) callForge(account, method, path string, body any) (string, error) {
	text, errBody := json.Marshal(body)
	r, err := http.NewRequestWithContext(context.Background(), method, w.forge.API+path, bytes.NewReader(text))
	if err = errors.Join(err, errBody); err != nil {
		return "", err
	}
	r.Header = http.Header{"Authorization": {"Bearer " + w.forge.Tokens[account]}, "Content-Type": {"application/json"}}
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	if text, err = io.ReadAll(answer.Body); answer.StatusCode >= http.StatusBadRequest {
		return "", fmt.Errorf("%s %s: %s: %s", method, path, answer.Status, text)
	}
	return string(text), err
}
