package state

import "testing"

func TestAPersonsEditsAreJudgedWhateverTheAgentSaidItNeeded(t *testing.T) {
	w := Work{Phase: PhaseGreen, Taken: "worktree", Plea: &Plea{Needs: []string{"1"}}, Footing: Footing{Lacks: []string{"1"}}}
	w.Apply(TaskRetried{})
	if w.Plea != nil || w.Step != StepJudge {
		t.Errorf("its next step is %s, with the plea %+v", w.Step, w.Plea)
	}
}
