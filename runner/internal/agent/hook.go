package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// Claude Code and Codex run a hook before they use a tool, and have the same JSON for it. loop's hook is
// a copy of this program, which passes the question on to the turn's guard and prints the answer.
const (
	hookArgument = "--loop-hook"
	hookVariable = "LOOP_HOOK" // holds the address that the hook asks
)

// The hook takes the program over before its main, so that no program, and no test, needs code for it.
func init() {
	if len(os.Args) != 2 || os.Args[1] != hookArgument {
		return
	}
	if err := relay(os.Getenv(hookVariable), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "loop cannot be asked whether this is allowed:", err)
		os.Exit(2) // Both programs take this status for a denial.
	}
	os.Exit(0)
}

func relay(address string, question io.Reader, answer io.Writer) error {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, address, question)
	if err != nil {
		return err
	}
	response, err := new(http.Transport).RoundTrip(request) // The zero Transport uses no proxy.
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	_, err = io.Copy(answer, response.Body)
	return err
}

// A hookEvent is a question from an agent's program.
type hookEvent struct {
	Name  string    `json:"hook_event_name"`
	Dir   string    `json:"cwd"`
	Tool  string    `json:"tool_name"`
	Input toolInput `json:"tool_input"`
}

// The names of the events. The first comes before every use of a tool, and the second where the program would ask a person.
const (
	beforeTool        = "PreToolUse"
	permissionRequest = "PermissionRequest"
)

// toolInput has those arguments of a tool that say what it acts on.
type toolInput struct {
	Command  string `json:"command"`
	FilePath string `json:"file_path"`
	Pattern  string `json:"pattern"`
	Path     string `json:"path"`
}

func (i toolInput) subject() string { return cmp.Or(i.Command, i.FilePath, i.Pattern) }

func (e hookEvent) request() string { return e.Tool + " " + e.Input.subject() }

// denyTool returns the answer to beforeTool that denies it.
func denyTool(reason string) jsonObject {
	return jsonObject{"hookEventName": beforeTool, "permissionDecision": "deny", "permissionDecisionReason": reason}
}

// A hook answers one turn's questions, on loopback and at an address that only the agent is told.
type hook struct {
	command  string // the shell command that goes into the agent's settings
	variable string // NAME=value, for the agent's environment
	server   *http.Server
	called   atomic.Bool
}

// maxQuestionBytes is far more than the largest file that a model can write in one call.
const maxQuestionBytes = 64 << 20

// serveHook serves until close. An answer of nil leaves the decision to the agent's program.
func serveHook(ctx context.Context, answer func(hookEvent) jsonObject) (*hook, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find this program, which answers an agent's requests for permission: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot listen on loopback for an agent's requests for permission: %w", err)
	}
	path := "/" + rand.Text()
	h := &hook{
		command:  shell.Join([]string{filepath.ToSlash(self), hookArgument}),
		variable: hookVariable + "=http://" + listener.Addr().String() + path,
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		var e hookEvent
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxQuestionBytes)).Decode(&e)
		_, wrongType := errors.AsType[*json.UnmarshalTypeError](err) // That leaves the other fields readable.
		if err != nil && !wrongType {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		h.called.Store(true)
		if output := answer(e); output != nil {
			_, _ = io.WriteString(w, encodeJSON(jsonObject{"hookSpecificOutput": output}))
		}
	})
	h.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = h.server.Serve(listener) }()
	return h, nil
}

func (h *hook) wasCalled() bool { return h.called.Load() }

func (h *hook) close() { _ = h.server.Close() }
