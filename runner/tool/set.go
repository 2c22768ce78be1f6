package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// A Set is the tools that one agent is offered, and the only way to call one. It is safe for concurrent use. A nil Set has none.
type Set struct {
	entries []entry
	hidden  []entry // the tools that are offered dynamically, which can be called but are not shown
	refused []error
	known   func(id string) bool // whether there is such a pack or tool at all
	onCall  func(id string)      // may be nil
}

// Tools returns the set's tools in a stable order.
func (s *Set) Tools() []Tool {
	if s == nil {
		return nil
	}
	return toolsOf(s.entries)
}

// Refused says why tools that were discovered and granted are missing: each breaks the contract, as with a
// schema that cannot be checked. It is for a warning.
func (s *Set) Refused() []error {
	if s == nil {
		return nil
	}
	return slices.Clone(s.refused)
}

// Only returns the set of the tools for which keep reports true.
func (s *Set) Only(keep func(Tool) bool) *Set {
	if s == nil {
		return nil
	}
	some := *s
	drop := func(e entry) bool { return !keep(e.Tool) }
	some.entries = slices.DeleteFunc(slices.Clone(s.entries), drop)
	some.hidden = slices.DeleteFunc(slices.Clone(s.hidden), drop)
	return &some
}

// Find returns the tool with an id or a wire name.
func (s *Set) Find(name string) (Tool, bool) {
	e, found := s.find(name)
	return e.Tool, found
}

func (s *Set) find(name string) (entry, bool) {
	if s == nil {
		return entry{}, false
	}
	if e, found := findEntry(s.entries, name); found {
		return e, true
	}
	return findEntry(s.hidden, name)
}

func findEntry(entries []entry, name string) (entry, bool) {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.ID == name || e.WireName() == name }); i >= 0 {
		return entries[i], true
	}
	return entry{}, false
}

// Call runs the tool with an id or a wire name. Whatever goes wrong is in the result, for the model to read.
func (s *Set) Call(ctx context.Context, name string, c Call) Result {
	e, found := s.find(name)
	if !found {
		return Result{Code: Denied, Text: fmt.Sprintf("you have no tool %.80q", name)}
	}
	if s.onCall != nil {
		s.onCall(e.ID)
	}
	return e.call(ctx, c)
}

func (e entry) call(ctx context.Context, c Call) Result {
	if given := strings.TrimSpace(string(c.Arguments)); given == "" || given == "null" {
		c.Arguments = json.RawMessage("{}")
	}
	mask := secrets.MaskOf(ctx)
	if err := e.validate(c.Arguments); err != nil {
		return Result{Code: Invalid, Text: fmt.Sprintf("%.1000s", mask.Text(err.Error()))}
	}
	r, err := e.run(ctx, c)
	if err != nil {
		coded, _ := errors.AsType[codedError](err)
		r.Code = cmp.Or(coded.code, Failed)
		r.Text = strings.TrimSpace(err.Error() + "\n" + r.Text)
	}
	kept, cut := truncateMiddle(mask.Text(r.Text), e.MaxOutput)
	r.Text = kept
	r.Cut += cut
	if e.Untrusted {
		r.Untrusted = e.ID
	}
	return r
}

func (e entry) validate(arguments json.RawMessage) error {
	var object map[string]any
	if err := json.Unmarshal(arguments, &object); err != nil {
		return fmt.Errorf("the arguments are not a valid JSON object: %w", err)
	}
	if err := e.schema.Validate(object); err != nil {
		return fmt.Errorf("the arguments do not fit the schema: %w", err)
	}
	return nil
}

// stopGracePeriod is how long a tool has to end by itself, once it is told to.
const stopGracePeriod = 5 * time.Second

// run holds a tool to its time limit, even one that panics or ignores its context.
func (e entry) run(ctx context.Context, c Call) (Result, error) {
	if err := context.Cause(ctx); err != nil {
		return Result{}, err
	}
	ctx, cancel := awake.WithTimeout(ctx, e.Timeout, Errorf(TimedOut, "it was ended after %s", e.Timeout))
	defer cancel()
	type outcome struct {
		Result
		err error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if p := recover(); p != nil {
				o.err = fmt.Errorf("the tool has a bug: %v", p)
			}
			done <- o
		}()
		if e.relay != nil {
			o.Result = e.relay(ctx, c)
		} else {
			o.Text, o.err = e.Run(ctx, c)
		}
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		select {
		case o = <-done:
		case <-time.After(stopGracePeriod):
			return Result{}, Errorf(Unknown, "it did not end when it was told to, and may still take effect")
		}
	}
	coded, _ := errors.AsType[codedError](o.err)
	if o.err != nil && ctx.Err() != nil && coded.code != Unknown {
		o.err = context.Cause(ctx)
	}
	return o.Result, o.err
}
