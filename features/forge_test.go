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
)

// A site is a scenario's forge, as the program that serves it describes it.
type site struct {
	URL, API, Remote string
	Tokens           map[string]string // The accounts are author, reviewer and stranger.
}

// forgeServer builds that program, once, and only for a scenario that needs it.
var forgeServer = sync.OnceValues(func() (string, error) {
	path := filepath.Join(bin, "serve-forge")
	return path, goBuild("../runner/internal/forgeclient/forgetest/serve", path)
})

func forgeSteps(v vocabulary, w *world) {
	f := forgeUsers{w}
	v.step(`the project is on a stand-in for GitHub`, func() error {
		return w.onForge("github", filepath.Join(w.scratch, "forge"), "GH_ENTERPRISE_TOKEN")
	})
	v.step(`(only the project's|no) settings name the forge`, f.moveSetting)
	v.step(`the (\w+) sends (\w+) {text} with {text}`, func(account, method, path, body string) error {
		return errorOf(w.callForge(account, method, path, json.RawMessage(body)))
	})
	v.step(`the (\w+) comments on line {n} of {text}: `+"`(.*)`", f.comment)
	v.step(`the (\w+) comments on line {n} of {text}:`, f.comment)
	v.step(`the check {text} fails at {text}`, f.failCheck)
	v.step(`the job {text} fails at {text}, with the log:`, f.failJob)
	v.step(`the reviewer writes (.*) above the description`, f.editDescription)
	v.step(`the reviewer deletes the branch on the forge`, func() error {
		return errorOf(w.git("-C", w.forge.Remote, "branch", "-m", branch, "gone"))
	})
	v.step(`the forge has {n} pull requests?`, f.countPulls)
	v.step(`the pull request's audit commands find that {n} proofs hold, here and in a fresh clone`, f.replayAudit)
}

// forgeUsers are the other people on a scenario's forge.
type forgeUsers struct{ *world }

// moveSetting takes the forge, which is their last line, out of the user's own settings.
func (f forgeUsers) moveSetting(which string) error {
	rest, setting, _ := strings.Cut(f.read(userSettings), "forge:")
	if err := f.write(userSettings, rest); err != nil || which == "no" {
		return err
	}
	return f.write("loop.yaml", "forge:"+setting)
}

func (f forgeUsers) comment(account string, line int, path, text string) error {
	// Each forge reads its own name for the line.
	note := object{"path": path, "line": line, "new_position": line, "body": text}
	return errorOf(f.callForge(account, http.MethodPost, "/pulls/1/reviews", object{"event": "COMMENT", "comments": []any{note}}))
}

func (f forgeUsers) failCheck(name, revision string) error {
	commit, err := firstLine(f.world, "rev-parse", revision)
	if err != nil {
		return err
	}
	status := object{"context": name, "state": "failure", "description": "It found a fault."}
	return errorOf(f.callForge("reviewer", http.MethodPost, "/statuses/"+commit, status))
}

func (f forgeUsers) failJob(name, revision, log string) error {
	commit, err := firstLine(f.world, "rev-parse", revision)
	if err != nil {
		return err
	}
	run := object{"name": name, "head_sha": commit, "conclusion": "failure", "workflow": 1, "log": log}
	return errorOf(f.callForge("reviewer", http.MethodPost, "/check-runs", run))
}

func (f forgeUsers) get(path string, value any) error {
	answer, err := f.callForge("reviewer", http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(answer), value)
}

// forgeAnswer returns what the API has at a path, without JSON's quotes and escapes.
func forgeAnswer(w *world, args []string) (string, error) {
	var value any
	err := forgeUsers{w}.get(args[0], &value)
	return fmt.Sprint(value), err
}

// editDescription ends its lines as a browser does.
func (f forgeUsers) editDescription(text string) error {
	var pull struct{ Body string }
	if err := f.get("/pulls/1", &pull); err != nil {
		return err
	}
	edit := object{"body": strings.ReplaceAll(text+"\n\n"+pull.Body, "\n", "\r\n")}
	return errorOf(f.callForge("reviewer", http.MethodPatch, "/pulls/1", edit))
}

func (f forgeUsers) countPulls(want int) error {
	var pulls []any
	if err := f.get("/pulls?state=all", &pulls); err != nil {
		return err
	}
	return require(len(pulls) == want, fmt.Sprint(len(pulls)))
}

func (f forgeUsers) replayAudit(want int) error {
	description, err := f.sh("loop pr --dry-run")
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, line := range lines(description) {
		if strings.HasPrefix(line, "git fetch") {
			fmt.Fprintln(&script, line)
		} else if strings.HasPrefix(line, "loop audit") {
			fmt.Fprintln(&script, line, "--yes --format json")
		}
	}
	for _, before := range []string{"", `git clone -q --single-branch "$REMOTE" ../fresh; cd ../fresh; `} {
		out, err := f.sh(before + script.String())
		if err != nil {
			return err
		}
		if strings.Count(out, `"holds"`) != want {
			return errors.New(out)
		}
	}
	return nil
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
	w.cleanups = append(w.cleanups, func() {
		_ = in.Close()
		_ = server.Wait()
	})
	if err := json.NewDecoder(out).Decode(&w.forge); err != nil {
		return err
	}
	token := w.forge.Tokens["author"]
	w.env = append(w.env, "FORGE="+w.forge.URL, "REMOTE="+w.forge.Remote, variable+"="+token)
	if err := w.appendTo(userSettings, fmt.Sprintf("forge: {kind: %s, url: %q}\n", kind, w.forge.URL)); err != nil {
		return err
	}
	address := shellQuote(strings.Replace(w.forge.Remote, "://", "://token:"+token+"@", 1))
	_, err = w.sh(`git remote add origin "$REMOTE"; git push -q ` + address + ` $(git rev-list --max-parents=0 HEAD):refs/heads/main`)
	if err != nil {
		return err
	}
	isReady := func() bool { return errorOf(w.callForge("author", http.MethodGet, "/pulls", nil)) == nil }
	return eventually("the forge takes pull requests", isReady)
}

func (w *world) callForge(account, method, path string, body any) (string, error) {
	text, err := json.Marshal(body)
	if err != nil {
		return "", err
	}
	r, err := http.NewRequestWithContext(context.Background(), method, w.forge.API+path, bytes.NewReader(text))
	if err != nil {
		return "", err
	}
	r.Header = http.Header{"Authorization": {"Bearer " + w.forge.Tokens[account]}, "Content-Type": {"application/json"}}
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	text, err = io.ReadAll(answer.Body)
	if answer.StatusCode >= http.StatusBadRequest {
		return "", fmt.Errorf("%s %s: %s: %s", method, path, answer.Status, text)
	}
	return string(text), err
}
