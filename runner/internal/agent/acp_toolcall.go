package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/internal/sys/shell"
)

// The reasons for denying a tool that the policy cannot judge.
const (
	unknownTool policy.Reason = "is not a command, and neither reads nor edits a file"
	namesNoFile policy.Reason = "does not say which file it is about"
)

// A toolCall is what an ACP agent has told of one use of a tool.
type toolCall struct {
	Kind      acp.ToolKind       `json:"kind"`
	Status    acp.ToolCallStatus `json:"status"`
	Title     string             `json:"title"`
	Locations []location         `json:"locations"`
	Content   []location         `json:"content"` // a diff has a path
	Input     rawInput           `json:"rawInput"`
	shown     bool
}

type location struct {
	Path string `json:"path"`
}

// update takes in a message, which has only what has changed. An agent that asks
// for the folders that a call reaches gives that another kind, but it is still the same call.
func (c *toolCall) update(message json.RawMessage) {
	before := c.Kind
	_ = json.Unmarshal(message, c) // A field of the wrong type leaves the others readable.
	if before == acp.ToolKindExecute || before != "" && c.Kind == acp.ToolKindOther {
		c.Kind = before
	}
}

func (c *toolCall) paths() (paths []string) {
	for _, p := range slices.Concat(c.Locations, c.Content) {
		if p.Path != "" {
			paths = append(paths, p.Path)
		}
	}
	if len(paths) == 0 {
		return c.Input.paths()
	}
	return slices.Compact(paths)
}

// command returns what it would execute, as shell text. Some agents have that in the title only, and some as code there.
func (c *toolCall) command() string {
	switch command := c.Input["command"].(type) {
	case nil:
		if code, isCode := strings.CutPrefix(c.Title, "`"); isCode {
			return strings.TrimSuffix(code, "`")
		}
		return c.Title
	case string:
		return command
	default:
		return shell.Join(stringsIn(command))
	}
}

func (c *toolCall) String() string {
	subject := strings.Join(c.paths(), " ")
	if c.Kind == acp.ToolKindExecute {
		subject = c.command()
	}
	return string(cmp.Or(c.Kind, acp.ToolKindOther)) + " " + cmp.Or(subject, c.Title)
}

// judge returns nil if the call is allowed.
func (c *toolCall) judge(p policy.Policy) *policy.Denial {
	switch c.Kind {
	case acp.ToolKindExecute:
		if strings.TrimSpace(c.command()) == "" {
			return &policy.Denial{What: c.String(), Reason: policy.Unreadable}
		}
		return p.Script(c.Input.folder(), c.command())
	case acp.ToolKindRead, acp.ToolKindSearch:
		return c.judgePaths(p.Read)
	case acp.ToolKindEdit, acp.ToolKindDelete, acp.ToolKindMove:
		return c.judgePaths(p.Write)
	}
	return &policy.Denial{What: c.String(), Reason: unknownTool}
}

func (c *toolCall) judgePaths(judge func(path string) *policy.Denial) *policy.Denial {
	paths := c.paths()
	if len(paths) == 0 {
		return &policy.Denial{What: c.String(), Reason: namesNoFile}
	}
	for _, path := range paths {
		if denial := judge(path); denial != nil {
			return denial
		}
	}
	return nil
}
