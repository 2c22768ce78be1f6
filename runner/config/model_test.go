package config

import "testing"

func TestATurnGetsTheMostSpecificModelAndEffort(t *testing.T) {
	c := Config{
		Agents: map[string]Agent{"own": {Model: "usual", Effort: "medium"}, "other": {Model: "others"}},
		Steps:  []Step{{}, {Model: "large"}, {Agent: "other", Model: "largest", Effort: "high"}},
	}
	for name, test := range map[string]struct {
		request StepRequest
		want    Step
	}{
		"the entry":              {StepRequest{Escalates: true}, Step{"own", "usual", "medium"}},
		"the step":               {StepRequest{Escalates: true, Failures: 1}, Step{"own", "large", "medium"}},
		"the last step repeats":  {StepRequest{Escalates: true, Failures: 9}, Step{"other", "largest", "high"}},
		"no escalation":          {StepRequest{Failures: 2}, Step{"own", "usual", "medium"}},
		"the task's model":       {StepRequest{Escalates: true, Failures: 2, Task: Step{Model: "its"}}, Step{"own", "its", "medium"}},
		"the task's effort":      {StepRequest{Escalates: true, Failures: 2, Task: Step{Effort: "low"}}, Step{"other", "largest", "low"}},
		"the task's agent":       {StepRequest{Escalates: true, Failures: 2, Task: Step{Agent: "own"}}, Step{"own", "usual", "high"}},
		"a person over the task": {StepRequest{Person: Step{Model: "a", Effort: "b"}, Task: Step{Model: "c", Effort: "d"}}, Step{"own", "a", "b"}},
	} {
		test.request.Agent = "own"
		if got := c.WithDefaults(c.SelectStep(test.request)); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
