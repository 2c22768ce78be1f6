// Package a2a shows a run's tasks to other agents, in the Agent2Agent protocol 1.0.
//
// It keeps no task of its own: each is read from the run's state, and all input goes to the run's inbox.
// It alone knows the protocol's SDK, and leaves tokens and limits to the server in ui/web.
package a2a

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/a2aproject/a2a-go/v2/log"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/ui/internal/outlook"
)

// These URIs name loop's extensions. A client need not activate either.
const (
	statusURI   = "urn:loop:a2a:status:v1"
	commandsURI = "urn:loop:a2a:commands:v1"
)

var (
	//go:embed ext/status.json
	statusSchema []byte
	//go:embed ext/commands.json
	commandsSchema []byte
)

// Handlers returns the handlers of the agent card and of JSON-RPC calls. The card is public, and a call's context must name its caller.
// The card sends a client to the address that endpoint gives for its request.
func Handlers(f *outlook.Feed, commands []command.Command, version string, endpoint func(*http.Request) string) (card, calls http.Handler) {
	// The SDK would otherwise log what clients send, and each client that hangs up.
	quiet := slog.New(slog.DiscardHandler)
	onPanic := func(p any) error { return fmt.Errorf("%w: this is a bug in loop: %.200v", a2a.ErrInternalError, p) }
	rpc := a2asrv.NewJSONRPCHandler(
		&a2asrv.InterceptedHandler{Handler: &handler{feed: f, commands: commands}, Logger: quiet},
		a2asrv.WithTransportKeepAlive(15*time.Second),
		a2asrv.WithTransportPanicHandler(onPanic),
	)
	// The SDK's own handler of the card would allow requests from other origins.
	card = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(cardOf(commands, version, endpoint(r)))
	})
	calls = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if known := requestedExtensions(r); len(known) > 0 {
			w.Header().Set(a2a.SvcParamExtensions, strings.Join(known, ","))
		}
		rpc.ServeHTTP(w, r.WithContext(log.AttachLogger(r.Context(), quiet)))
	})
	return card, calls
}

// requestedExtensions returns those of loop's extensions that a request asks for.
func requestedExtensions(r *http.Request) []string {
	header := strings.Join(r.Header.Values(a2a.SvcParamExtensions), ",")
	asked := strings.FieldsFunc(header, func(r rune) bool { return r == ',' || r == ' ' })
	return slices.DeleteFunc(asked, func(uri string) bool { return uri != statusURI && uri != commandsURI })
}

func cardOf(commands []command.Command, version, endpoint string) *a2a.AgentCard {
	type listed struct {
		Name    string `json:"name"`
		Args    string `json:"args"`
		Summary string `json:"summary"`
	}
	list := []listed{}
	for _, c := range commands {
		list = append(list, listed{c.Name, c.Args, c.Summary})
	}
	modes := []string{"text/plain", "application/json"}
	return &a2a.AgentCard{
		Name:                "loop",
		Version:             cmp.Or(version, "devel"),
		Description:         "Builds a spec's tasks with coding agents, in parallel and test first.",
		SupportedInterfaces: []*a2a.AgentInterface{a2a.NewAgentInterface(endpoint, a2a.TransportProtocolJSONRPC)},
		DefaultInputModes:   modes,
		DefaultOutputModes:  modes,
		SecuritySchemes: a2a.NamedSecuritySchemes{
			"token": a2a.HTTPAuthSecurityScheme{Scheme: "Bearer", Description: `From "loop token add". A watcher's can only read.`},
		},
		SecurityRequirements: a2a.SecurityRequirementsOptions{{"token": {}}},
		Capabilities: a2a.AgentCapabilities{Streaming: true, Extensions: []a2a.AgentExtension{
			{
				URI:         statusURI,
				Description: "What an input-required task waits for, and where it stands in the plan.",
				Params:      map[string]any{"schema": json.RawMessage(statusSchema)},
			},
			{
				URI:         commandsURI,
				Description: "Slash commands, and the control message that completes a task.",
				Params:      map[string]any{"schema": json.RawMessage(commandsSchema), "commands": list},
			},
		}},
		Skills: []a2a.AgentSkill{{
			ID: "steer", Name: "Follow and steer a run", Tags: []string{"tasks", "code"},
			Description: "List the run's tasks, and send one a message, an answer or a command. Every message names a task: none starts a new one.",
			Examples:    []string{"Use the existing parser", "/sub-task Document the format", "/approve"},
		}},
	}
}

// unsupported answers for what the card does not offer.
type unsupported struct{}

func (unsupported) GetTaskPushConfig(context.Context, *a2a.GetTaskPushConfigRequest) (*a2a.PushConfig, error) {
	return nil, a2a.ErrPushNotificationNotSupported
}

func (unsupported) ListTaskPushConfigs(context.Context, *a2a.ListTaskPushConfigRequest) (*a2a.ListTaskPushConfigResponse, error) {
	return nil, a2a.ErrPushNotificationNotSupported
}

func (unsupported) CreateTaskPushConfig(context.Context, *a2a.PushConfig) (*a2a.PushConfig, error) {
	return nil, a2a.ErrPushNotificationNotSupported
}

func (unsupported) DeleteTaskPushConfig(context.Context, *a2a.DeleteTaskPushConfigRequest) error {
	return a2a.ErrPushNotificationNotSupported
}

func (unsupported) GetExtendedAgentCard(context.Context, *a2a.GetExtendedAgentCardRequest) (*a2a.AgentCard, error) {
	return nil, a2a.ErrUnsupportedOperation
}

// refuse returns one of the protocol's errors, with a message of loop's own.
func refuse(kind error, format string, args ...any) error {
	return a2a.NewError(kind, fmt.Sprintf(format, args...))
}
