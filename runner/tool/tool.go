// Package tool is the contract between a harness and the tools that a model may call.
//
// A [Registry] knows which tools there are, and [Grants] say which may be used: loading a
// pack grants nothing and starts nothing. [Offers] choose which of those a model is shown.
// The package knows no concrete tool and no model.
package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// An Effect is the most that a call can do.
type Effect string

// The effects. Only calls that read run side by side, or are repeated after a crash.
const (
	Reads    Effect = "read"
	Writes   Effect = "write"    // within the workspace or its repository
	Executes Effect = "execute"  // a program
	External Effect = "external" // the tool may change something elsewhere
)

// These are the limits of a tool that sets none.
const (
	defaultTimeout   = time.Minute
	defaultMaxOutput = 32 << 10
)

// A Tool is one thing that a model can ask for.
type Tool struct {
	ID          string // "pack/name"
	Vendor      string // the vendor of its pack, which the registry fills in
	Description string
	Schema      json.RawMessage // a JSON Schema of its arguments, an object; the registry makes it refuse unknown ones
	Capability  string          // what must be granted, as "pack/word"; its ID if empty
	Explicit    bool            // a grant of its whole pack does not cover it
	Effect      Effect
	Timeout     time.Duration // a minute if zero
	MaxOutput   int           // in bytes; 32 KB if zero
	Untrusted   bool          // the tool's output comes from outside the repository
	// Run is given arguments that fit the schema. It must end with ctx, and be safe for concurrent use.
	// What it returns with an error is shown too.
	Run func(ctx context.Context, c Call) (string, error)

	name  string                                   // an adhoc tool's wire name
	relay func(ctx context.Context, c Call) Result // replaces Run in a tool that passes on what other tools give
}

// Pack returns the id of the tool's pack.
func (t Tool) Pack() string {
	pack, _, _ := strings.Cut(t.ID, "/")
	return pack
}

// WireName returns what a model calls the tool: "pack_name", or the name that an [Adhoc] tool was given.
func (t Tool) WireName() string { return cmp.Or(t.name, strings.Replace(t.ID, "/", "_", 1)) }

// A Call is one use of a tool.
type Call struct {
	ID        string // a call that is replayed keeps its id
	Arguments json.RawMessage
	Workspace Workspace
	// OnInner, if set, is told of each call that the tool makes of another, and returns what is told of its result.
	OnInner func(t Tool, arguments json.RawMessage) (returned func(Result))
}

// A Workspace is where calls take effect. One registry can serve many.
type Workspace struct {
	Dir     string   // the worktree
	Private string   // a folder outside it for the harness's own files, such as GOAL.md; may be empty
	Env     []string // what any process there is given, as NAME=value
	// Tests are shell commands by profile, such as "suite". They come from the user, and never from a model.
	Tests map[string][]string
	// Writable are the only folders that a process may write to, where there is a sandbox. Nil means no limit.
	Writable []string
	// Permit, if set, decides in a tool's place whether a program may be run with its arguments in a folder, and says why not.
	// The tool's own settings allow the programs in more.
	Permit func(dir string, args, more []string) error
}

// Loop is the vendor of the packs that loop comes with.
const Loop = "loop"

// A Pack is tools that are loaded together.
type Pack struct {
	ID          string // lower-case letters, digits and dashes; "adhoc" and "tools" are reserved
	Vendor      string // who made it; may be empty
	Description string
	Tools       []Tool
	// Discover, if set, returns further tools, and may start a server to learn of them. It is
	// first called when grants that reach into the pack are put to use.
	Discover func(ctx context.Context) ([]Tool, error)
	// Sources are like Discover, but each is asked only if the grants reach it.
	Sources []Source
	// Close, if set, ends whatever the pack has started.
	Close func() error
}

// Typed completes a tool from a function. The schema is that of A, a struct: a field is required unless its json
// tag has omitempty, its jsonschema tag describes it, and its enum tag may list its values, or its
// items', with commas. It panics if A has no schema.
func Typed[A any](t Tool, run func(ctx context.Context, c Call, arguments A) (string, error)) Tool {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", t.ID, err))
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[A]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for value := range strings.FieldsFuncSeq(field.Tag.Get("enum"), func(r rune) bool { return r == ',' }) {
			property := schema.Properties[cmp.Or(name, field.Name)]
			property = cmp.Or(property.Items, property)
			property.Enum = append(property.Enum, value)
		}
	}
	t.Schema, _ = json.Marshal(schema)
	t.Run = func(ctx context.Context, c Call) (string, error) {
		var arguments A
		if err := json.Unmarshal(c.Arguments, &arguments); err != nil {
			return "", Errorf(Invalid, "%v", err)
		}
		return run(ctx, c, arguments)
	}
	return t
}

// A Code says in what way a call failed. More may be added.
type Code string

// The codes.
const (
	Invalid  Code = "invalid"  // the arguments are wrong
	Denied   Code = "denied"   // a grant or a policy forbids the call
	Conflict Code = "conflict" // things are not as it expected, and nothing was changed
	TimedOut Code = "timeout"
	Unknown  Code = "unknown" // the call may or may not have taken effect
	Failed   Code = "failed"  // the call failed in any other way
)

type codedError struct {
	code Code
	error
}

func (e codedError) Unwrap() error { return e.error }

// Errorf returns an error with which a call fails under a code. Any other error is [Failed].
func Errorf(code Code, format string, args ...any) error {
	return codedError{code, fmt.Errorf(format, args...)}
}
