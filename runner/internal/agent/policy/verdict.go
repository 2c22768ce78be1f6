package policy

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// A verdict collects the denials of one request, and knows which calls the task and the settings excuse.
type verdict struct {
	task    string     // the task's text
	tests   [][]string // the words of each of Policy.Commands
	allowed [][]string // the words of each of Policy.Allow
	calls   [][]string // the calls that lead to the current one, and then that one
	lenient bool       // is set within a call that is allowed whatever it runs, where only publishing is denied
	denial  *Denial
}

// deny keeps the first denial, unless a later one is harder to lift.
func (v *verdict) deny(d Denial) {
	if v.lenient && !d.Firm() {
		return
	}
	if v.denial == nil || d.severity() > v.denial.severity() {
		v.denial = &d
	}
}

// severity is higher for a denial that is harder to lift.
func (d *Denial) severity() int {
	switch {
	case d.Reason == Publishes:
		return 2
	case d.Firm():
		return 1
	}
	return 0
}

// inCall judges what a call does, and leniently if the task or the settings allow the call.
func (v *verdict) inCall(args []string, check func()) {
	v.calls = append(v.calls, args)
	if v.isExplicitlyAllowed(args) {
		v.leniently(check)
	} else {
		check()
	}
	v.calls = v.calls[:len(v.calls)-1]
}

// entryForCall returns the entry of [Policy.Allow] that would allow the current call, or "".
func (v *verdict) entryForCall() string {
	if len(v.calls) == 0 {
		return ""
	}
	args := v.calls[len(v.calls)-1]
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, unknown) }); i >= 0 {
		args = args[:i]
	}
	return shell.Join(args)
}

func (v *verdict) leniently(check func()) {
	before := v.lenient
	v.lenient = true
	check()
	v.lenient = before
}

// isExplicitlyAllowed reports whether the task or the settings allow a call.
func (v *verdict) isExplicitlyAllowed(args []string) bool {
	added := slices.Concat(v.tests, v.allowed)
	for _, call := range commandsNamedIn(v.task) {
		added = append(added, strings.Fields(call))
	}
	return slices.ContainsFunc(added, func(start []string) bool { return hasCallPrefix(args, start) })
}

// hasCallPrefix reports whether a call begins with the given words. Programs are compared by their bare names.
func hasCallPrefix(args, start []string) bool {
	if len(start) == 0 || len(args) < len(start) {
		return false
	}
	return programName(args[0]) == programName(start[0]) && slices.Equal(args[1:len(start)], start[1:])
}
