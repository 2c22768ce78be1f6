// Package command is what a person can say to a run: a registry of slash commands, with hooks.
//
// A command reads the state and asks for an effect. The run waits for it, so it must be quick
// and call no model; the run then applies the effect, whole or not at all.
package command

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/loop/loop/runner/state"
)

// A Command is one slash command.
type Command struct {
	Name    string // without its slash: lower-case letters, digits and dashes
	Args    string // the arguments in the hint line, such as "[NAME]"
	Summary string
	Handle  Handler
}

// A Handler answers a call. With an error, nothing changes.
type Handler func(Call) (Result, error)

// A Call is one use of a command. Its Task and Run are for reading, and only until the handler returns.
type Call struct {
	Name, Args      string
	Sender          string
	Task            *state.Task
	Run             *state.Run
	Agent           string   // the task's agent
	Models, Efforts []string // what the settings let a person choose for that agent
	RedGreen        bool     // The settings require that proof of a code task.
}

// A Result is a reply, and what is to change.
type Result struct {
	Reply         string
	Action        Action
	Model, Effort *string // new values for the task; "" unsets
	SubTask       string  // the title of a sub-task to add
	Comment       string  // the comment on an Approve or a Reject
}

// An Action is a change in where a task, or the run, stands.
type Action string

// The actions.
const (
	Retry     Action = "retry"   // go on from the saved work, with new attempts
	Restart   Action = "restart" // begin again with the tests
	Skip      Action = "skip"
	Cancel    Action = "cancel"
	Complete  Action = "complete"
	Approve   Action = "approve"
	Reject    Action = "reject"
	Take      Action = "take"
	Pause     Action = "pause"
	Resume    Action = "resume"
	PauseAll  Action = "pause-all"
	ResumeAll Action = "resume-all"
)

// A Registry holds commands and the hooks around them. Fill it before a run has it.
type Registry struct {
	commands []Command
	before   []hook[func(Call) error]
	around   []hook[func(Call, Handler) (Result, error)]
	after    []hook[func(Call, Result) (Result, error)]
}

type hook[F any] struct {
	priority int
	call     F
}

// insert keeps hooks by priority, lowest first, and then in the order that they came.
func insert[F any](hooks []hook[F], priority int, call F) []hook[F] {
	hooks = append(hooks, hook[F]{priority, call})
	slices.SortStableFunc(hooks, func(a, b hook[F]) int { return a.priority - b.priority })
	return hooks
}

// NewRegistry returns a registry of the built-in commands.
func NewRegistry() *Registry { return &Registry{commands: builtIn()} }

// Clone returns a registry that can be added to without changing this one.
func (r *Registry) Clone() *Registry {
	return &Registry{slices.Clone(r.commands), slices.Clone(r.before), slices.Clone(r.around), slices.Clone(r.after)}
}

var validName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)

// Add adds a command. To replace one, use [Registry.Override].
func (r *Registry) Add(c Command) error {
	switch _, taken := r.find(c.Name); {
	case !validName.MatchString(c.Name):
		return fmt.Errorf("%q is not a valid name for a command; use up to 32 lower-case letters, digits and dashes, from a letter", c.Name)
	case taken:
		return fmt.Errorf("there is a command /%s already", c.Name)
	case c.Handle == nil:
		return fmt.Errorf("/%s has no handler", c.Name)
	}
	r.commands = append(r.commands, c)
	return nil
}

// Override puts f in front of the handler of a command, which it adds if there is none. Where c has a hint, that takes the old one's place.
func (r *Registry) Override(c Command, f func(Call, Handler) (Result, error)) error {
	old, exists := r.find(c.Name)
	if !exists {
		old.Handle = func(Call) (Result, error) {
			return Result{}, errors.New("it was passed on, and nothing else answers it")
		}
	}
	c.Args = cmp.Or(c.Args, old.Args)
	c.Summary = cmp.Or(c.Summary, old.Summary)
	c.Handle = func(call Call) (Result, error) { return f(call, old.Handle) }
	if !exists {
		return r.Add(c)
	}
	r.commands[slices.IndexFunc(r.commands, func(other Command) bool { return other.Name == c.Name })] = c
	return nil
}

// Before adds a hook that may refuse any call. Hooks of a lower priority run first.
func (r *Registry) Before(priority int, f func(Call) error) { r.before = insert(r.before, priority, f) }

// Around adds a hook that stands in for any handler, and may call it. The lowest priority is outermost.
func (r *Registry) Around(priority int, f func(Call, Handler) (Result, error)) {
	r.around = insert(r.around, priority, f)
}

// After adds a hook that may change or refuse any result before it takes effect. Hooks of a lower priority run first.
func (r *Registry) After(priority int, f func(Call, Result) (Result, error)) {
	r.after = insert(r.after, priority, f)
}

// Commands returns the commands in the order that they were added.
func (r *Registry) Commands() []Command { return slices.Clone(r.commands) }

func (r *Registry) find(name string) (Command, bool) {
	i := slices.IndexFunc(r.commands, func(c Command) bool { return c.Name == name })
	if i < 0 {
		return Command{}, false
	}
	return r.commands[i], true
}

// Parse splits text into a command's name and its arguments. Anything else, an unknown /word too, is a message.
func (r *Registry) Parse(text string) (name, args string, isCommand bool) {
	text, isCommand = strings.CutPrefix(strings.TrimSpace(text), "/")
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	if _, known := r.find(text[:end]); !isCommand || !known {
		return "", "", false
	}
	return text[:end], strings.TrimSpace(text[end:]), true
}

// Do runs a call through the hooks and its handler, and checks that the result fits the task.
func (r *Registry) Do(call Call) (result Result, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("it panicked: %v", p)
		}
		if err != nil {
			result = Result{}
		}
	}()
	c, known := r.find(call.Name)
	if !known {
		return result, errors.New("there is no such command")
	}
	for _, h := range r.before {
		if err := h.call(call); err != nil {
			return result, err
		}
	}
	handle := c.Handle
	for _, h := range slices.Backward(r.around) {
		inner := handle
		handle = func(call Call) (Result, error) { return h.call(call, inner) }
	}
	result, err = handle(call)
	for i := 0; i < len(r.after) && err == nil; i++ {
		result, err = r.after[i].call(call, result)
	}
	if err != nil {
		return result, err
	}
	return result, result.check(call)
}
