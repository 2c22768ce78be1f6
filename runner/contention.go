package runner

import (
	"slices"

	"github.com/loop/loop/specs"
)

// contends reports whether a task has a file or a resource in common with one at work. Files count that they name and, if it has
// yet to take its base, that either has touched: it will then begin on the other's landing, and not conflict with that.
func (c *coordinator) contends(id string) bool {
	fresh := c.state.Task(id).Work.Phase == ""
	claims := func(id string) specs.Task {
		task := c.means(id)
		if fresh {
			task.Files = slices.Concat(task.Files, c.state.Task(id).Touched)
		}
		return task
	}
	task := claims(id)
	needs := func(resource string) bool { return slices.Contains(task.Resources, resource) }
	clashes := func(other string) bool {
		return c.plan.Node(other) != nil && (task.SharedFile(claims(other)) != "" || slices.ContainsFunc(c.means(other).Resources, needs))
	}
	for busy := range c.jobs {
		if clashes(busy) || slices.ContainsFunc(c.state.Task(busy).Work.Batch, clashes) {
			return true
		}
	}
	return false
}
