package prompt

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/prompt/internal/vm"
	"github.com/loop/loop/runner/tool"
)

// maxCalls ends a script that calls tools for ever, since their time does not count against its limit.
const maxCalls = 1000

// An exchange is one run of the blocks, or of an adhoc tool, with all that the script asks for meanwhile.
type exchange struct {
	*Session
	*budget
	call      tool.Call
	untrusted string      // the first tool that returned untrusted text
	failed    tool.Result // the result of the last call that failed
}

// A budget is the time that a script has left and the calls that it has made. Nested exchanges share one.
type budget struct {
	left  time.Duration
	calls int
}

// budgetKey marks the context of a call that a script has made, and whose machine is therefore waiting for it.
type budgetKey struct{ *Session }

func (s *Session) begin(c tool.Call) *exchange {
	return &exchange{Session: s, budget: &budget{left: s.options.Time}, call: c}
}

// run sends a message, and answers the machine until it is done.
func (x *exchange) run(ctx context.Context, msg vm.Message) (vm.Message, error) {
	stopWatching := context.AfterFunc(ctx, func() { x.machine.end(context.Cause(ctx)) })
	defer stopWatching()
	ctx = context.WithValue(ctx, budgetKey{x.Session}, x.budget)
	for {
		begun := awake.Now()
		clock := awake.AfterFunc(x.left, func() { x.abort("ran for more than %s", x.options.Time) })
		asked, err := x.machine.roundTrip(msg)
		if err == nil && asked.Op != vm.Call {
			msg = x.answer(asked)
		}
		clock.Stop()
		x.left -= awake.Since(begun)
		switch {
		case err != nil, asked.Op == vm.Done:
			return asked, err
		case x.left <= 0:
			x.abort("ran for more than %s", x.options.Time)
		case asked.Op == vm.Call:
			msg = x.callTool(ctx, asked)
		}
	}
}

func (x *exchange) abort(format string, args ...any) {
	x.machine.end(runawayError(x.where, fmt.Sprintf(format, args...)))
}

func runawayError(where, how string) Failure {
	return Failure(fmt.Sprintf("%s: the script %s, and was ended; look for a loop that never stops", where, how))
}

func (x *exchange) answer(asked vm.Message) vm.Message {
	reply := vm.Message{Op: vm.Reply}
	var err error
	switch asked.Op {
	case vm.Offer:
		err = x.offer(asked)
	case vm.Define:
		reply.Tool, err = x.define(*asked.Tool)
	case vm.Count:
		reply.Calls, err = x.offers.Calls(asked.ID)
	case vm.Print:
		fmt.Fprintf(x.options.Log, "%.4000s\n", asked.Text)
	}
	if err != nil {
		reply.Error = err.Error()
	}
	return reply
}

func (x *exchange) offer(asked vm.Message) error {
	add := x.offers.Offer
	if asked.Dynamic {
		add = x.offers.OfferDynamic
	}
	withheld, err := add(asked.Targets...)
	x.offered = true
	x.dynamic = x.dynamic || asked.Dynamic
	if len(withheld) > 0 {
		fmt.Fprintf(x.options.Log, "warning: %s offers what is not granted in this turn, and is left out: %.1000s\n",
			x.where, strings.Join(withheld, ", "))
	}
	return err
}

func (x *exchange) define(given vm.Tool) (*vm.Tool, error) {
	var t tool.Tool
	t, err := x.offers.Define(tool.Adhoc{
		Name: given.Name, Description: given.Description, Schema: given.Schema,
		Run: func(ctx context.Context, c tool.Call) tool.Result { return x.invoke(ctx, t.ID, c) },
	})
	return toVMTool(t), err
}

// callTool gives the script a result as plain text, and remembers whether that is to be trusted.
func (x *exchange) callTool(ctx context.Context, asked vm.Message) vm.Message {
	x.calls++
	if x.calls > maxCalls {
		x.abort("made more than %d calls", maxCalls)
		return vm.Message{}
	}
	c := x.call
	c.ID = fmt.Sprintf("%s.%d", c.ID, x.calls)
	c.Arguments = asked.Arguments
	r := x.offers.Call(ctx, asked.ID, c)
	x.untrusted = cmp.Or(x.untrusted, r.Untrusted)
	if r.Code == "" {
		return vm.Message{Op: vm.Reply, Text: r.Text}
	}
	x.failed = tool.Result{Code: r.Code, Text: cmp.Or(r.Text, string(r.Code))}
	return vm.Message{Op: vm.Reply, Error: x.failed.Text}
}

// isUncaught reports whether the script ended with the error of its last failed call. Lua's errors are
// only strings, which a script may catch and raise again, so their text is all that can be compared.
func (x *exchange) isUncaught(raised string) bool {
	return x.failed.Code != "" && strings.HasSuffix(raised, strings.TrimSpace(x.failed.Text))
}

// invoke runs an adhoc tool's function. Calls take turns, except for one that the script itself is waiting for.
func (s *Session) invoke(ctx context.Context, id string, c tool.Call) tool.Result {
	x := s.begin(c)
	if shared, within := ctx.Value(budgetKey{s}).(*budget); within {
		x.budget = shared
	} else {
		select {
		case s.busy <- struct{}{}:
			defer func() { <-s.busy }()
		case <-ctx.Done():
			return tool.Result{Code: tool.Failed, Text: context.Cause(ctx).Error()}
		}
	}
	done, err := x.run(ctx, vm.Message{Op: vm.Invoke, ID: id, Arguments: c.Arguments})
	r := tool.Result{Text: done.Text, Untrusted: cmp.Or(x.untrusted, s.untrustedSource)}
	switch {
	case err != nil: // The calls that it has made so far have taken effect.
		r.Code = tool.Unknown
		r.Text = err.Error()
	case done.Error != "" && x.isUncaught(done.Error):
		r.Code = x.failed.Code
		r.Text = x.failed.Text
	case done.Error != "":
		r.Code = tool.Failed
		r.Text = s.withLocation(done.Error)
	}
	return r
}
