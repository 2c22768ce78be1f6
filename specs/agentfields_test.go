package specs_test

import (
	"fmt"
	"testing"
)

func TestATaskNamesItsMeans(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] 1. A\n  - _Depends on:_ none · _Agent:_ codex · _Model:_ `gpt-5.2` · _Effort:_ High\n  - _Resources:_ DB, port 80": "codex gpt-5.2 high [db port 80]",
		"- [ ] 1.1 A\n  - _Model: opus_":                                                           " opus  []",
		"- [ ] 1. A\n  - Model: User\n  - **Agent**: backend\n  - _Effort:_ 2d":                    "   []",
		"- [ ] 1. A\n  - _Agent:_ b (the cheap one) · _Resource:_ db\n- [ ] 1.1 B\n  - _Model:_ m": "b m  [db]",
		"tasks:\n- {id: 1, title: A, agent: a, model: m, effort: e, resources: db}":                "a m e [db]",
	} {
		task := parse(text).Tasks[0]
		equal(t, text, fmt.Sprintf("%s %s %s %v", task.Agent, task.Model, task.Effort, task.Resources), want)
	}
}
