package policy

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// maxRepeats bounds how often the bodies of loops and functions are judged, since nesting multiplies that.
const maxRepeats = 500

// maxItems is the length of the longest list whose items are judged one by one.
const maxItems = 50

// forEach judges a loop's body for each item of its list, or once for an unknown item if there are too many.
func (j *judge) forEach(list *syntax.WordIter, body []*syntax.Stmt) {
	syntax.Walk(list, j.visit)
	items := slices.Compact(j.scope.words(list.Items...))
	if len(items) == 0 || len(items) > min(maxItems, maxRepeats-j.repeats) {
		items = []string{unknown}
	}
	j.repeats += len(items) - 1
	for _, item := range items {
		j.assign(list.Name.Value, item)
		for _, s := range body {
			syntax.Walk(s, j.visit)
		}
	}
}

// declare denies a function only if it publishes. The rest depends on its arguments, and is judged at each call.
func (j *judge) declare(f *syntax.FuncDecl) {
	if f.Name == nil {
		return
	}
	j.functions[f.Name.Value] = nil
	j.verdict.leniently(func() { j.scope.inSubshell(func() { j.runBody(f.Body, nil) }) })
	j.functions[f.Name.Value] = f.Body
}

func (j *judge) callFunction(args []string) {
	j.repeats++
	if j.repeats > 2*maxRepeats { // Loops alone never use up this much.
		j.verdict.deny(Denial{What: display(args), Reason: Unreadable})
		return
	}
	name := args[0]
	body := j.functions[name]
	j.functions[name] = nil
	j.runBody(body, args[1:])
	j.functions[name] = body
}

func (j *judge) runBody(body *syntax.Stmt, params []string) {
	outer := j.scope.params
	j.scope.params = params
	syntax.Walk(body, j.visit)
	j.scope.params = outer
}
