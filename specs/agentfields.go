package specs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// efforts are the levels of reasoning. Any other value is a person's estimate.
var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// readAgentFields gives a task the agent, model, effort and resources that its fields name.
func (e *entry) readAgentFields(s *Spec, t *Task) {
	word := func(l label) string {
		words := strings.Fields(strings.ReplaceAll(markdown.WithoutRemarks(strings.Join(e.values(l), " ")), "`", ""))
		if len(words) == 1 {
			return words[0]
		}
		if len(words) > 1 && l != effortLabel {
			s.report(Warning, "bad-value",
				e.Line, "%q is not the name of an agent or a model, and is ignored; write one word", strings.Join(words, " "))
		}
		return ""
	}
	t.Agent = word(agentLabel)
	t.Model = word(modelLabel)
	if effort := strings.ToLower(word(effortLabel)); slices.Contains(efforts, effort) {
		t.Effort = effort
	}
	for name := range strings.SplitSeq(strings.Join(e.values(resourceLabel), ","), ",") {
		name = strings.ToLower(strings.Trim(name, "` "))
		if name != "" && name != "none" && name != "—" {
			t.Resources = append(t.Resources, name)
		}
	}
}

// Under returns the task with the resources of its parent or group too. It also takes
// the parent's agent, model and effort, where the task does not name its own.
func (t Task) Under(parent Task) Task {
	if t.Agent == "" || t.Agent == parent.Agent { // The parent's model is of no use to another agent.
		t.Agent = parent.Agent
		t.Model = cmp.Or(t.Model, parent.Model)
		t.Effort = cmp.Or(t.Effort, parent.Effort)
	}
	t.Resources = appendNew(slices.Clip(t.Resources), parent.Resources...)
	return t
}
