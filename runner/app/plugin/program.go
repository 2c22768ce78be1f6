package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

const (
	defaultTimeout   = 5 * time.Second
	maxResponseBytes = 64 << 10
)

// A request is all that a program is told: its own command, and where the task stands.
type request struct {
	Version int    `json:"version"`
	Command string `json:"command"`
	Args    string `json:"args"`
	Sender  string `json:"sender"`
	Spec    string `json:"spec"`
	Task    task   `json:"task"`
}

type task struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Kind   string `json:"kind"`
	State  string `json:"state"`
	Phase  string `json:"phase"`
	Proof  string `json:"proof"`
	Model  string `json:"model"`
	Effort string `json:"effort"`
}

type response struct {
	Reply   string         `json:"reply"`
	Refuse  string         `json:"refuse"`
	Pass    bool           `json:"pass"`
	Action  command.Action `json:"action"`
	Model   *string        `json:"model"`
	Effort  *string        `json:"effort"`
	SubTask string         `json:"sub_task"`
	Comment string         `json:"comment"`
}

// invoke runs a command's program. A refusal is an error, and so is any failure: a guard that is broken lets nothing pass.
func (h Host) invoke(ctx context.Context, c config.PluginCommand, call command.Call) (response, error) {
	var a response
	text, err := h.run(ctx, c, call)
	if err == nil {
		a, err = decode(text, c.Before)
	}
	name := filepath.Base(c.Dir)
	switch {
	case err != nil:
		return response{}, fmt.Errorf("the plugin %s: %w", name, err)
	case a.Refuse != "":
		return response{}, fmt.Errorf("the plugin %s refuses: %s", name, a.Refuse)
	}
	return a, nil
}

// run returns what a command's program prints. Only the end of ctx gives the error of a context.
func (h Host) run(ctx context.Context, c config.PluginCommand, call command.Call) (string, error) {
	if err := proc.AskConsent(h.Consent, h.Line(c)); err != nil {
		return "", errors.New(err.Error())
	}
	t := call.Task
	clean := func(text string) string { return secrets.Scrub(secrets.MaskOf(ctx), text) }
	q := request{Version: 1, Command: call.Name, Args: clean(call.Args), Sender: call.Sender, Spec: h.Spec, Task: task{
		ID: t.ID, Title: clean(t.Title), Kind: t.Kind, State: string(t.Status),
		Phase: string(t.Work.Phase), Proof: string(t.Proof), Model: t.Model, Effort: t.Effort,
	}}
	input, _ := json.Marshal(q)
	var stdout limitedBuffer
	var stderr printed.Excerpt
	status, err := proc.Run(proc.WithSweep(ctx), proc.Command{
		Args: c.Run, Dir: c.Dir, Stdin: string(input) + "\n", Stdout: &stdout, Stderr: &stderr,
		Limit: cmp.Or(c.Timeout, defaultTimeout), Inherits: proc.Harmless,
		Env: []string{"LOOP_COMMAND=" + q.Command, "LOOP_ARGS=" + q.Args, "LOOP_TASK=" + t.ID, "LOOP_ROOT=" + h.Root},
	})
	text := strings.TrimSpace(strings.TrimPrefix(string(stdout), "\ufeff"))
	switch {
	case err != nil && ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", fmt.Errorf("%w; check its entry in %s", err, filepath.Join(c.Dir, commandsFile.name))
	case status != 0:
		return "", fmt.Errorf("%s (exit status %d)", cmp.Or(printed.LastLine(stderr.String()), printed.LastLine(text), "its program failed"), status)
	case len(stdout) > maxResponseBytes:
		return "", fmt.Errorf("its answer has more than %d KB", maxResponseBytes>>10)
	}
	return text, nil
}

// decode is strict, so that neither a misspelt "refuse" nor a stray line before it lets a guarded command pass.
func decode(text string, guards bool) (a response, err error) {
	isObject := strings.HasPrefix(text, "{")
	if text == "" || !guards && !isObject {
		return response{Reply: text}, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&a)
	wrong, _ := errors.AsType[*json.UnmarshalTypeError](err)
	hasEffect := err == nil && a != response{Refuse: a.Refuse, Pass: a.Pass}
	switch {
	case guards && (!isObject || hasEffect):
		err = fmt.Errorf(`before a command it may print only {"refuse": "why"}, or nothing, and it printed %.80q`, text)
	case wrong != nil:
		err = fmt.Errorf("%q must be a %s", wrong.Field, wrong.Type.Kind())
	case err == nil && decoder.InputOffset() < int64(len(text)):
		err = errors.New("there is more after the object")
	}
	if err != nil {
		return response{}, fmt.Errorf("its answer cannot be read: %w", err)
	}
	return a, nil
}

// A limitedBuffer keeps just enough to tell that an answer is too long.
type limitedBuffer []byte

func (c *limitedBuffer) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxResponseBytes+1-len(*c))]...)
	return len(p), nil
}
