package remote

import (
	"path/filepath"
	"testing"

	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// A run may be killed, and started again with a newer loop. Each file is the output of "temporal workflow show --output json",
// with the machine's name taken out. Files may be added, and never changed.
func TestRecordedHistoriesReplay(t *testing.T) {
	files, err := filepath.Glob("testdata/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("there are no histories: %v", err)
	}
	for _, file := range files {
		replayer := worker.NewWorkflowReplayer()
		register(replayer)
		if err := replayer.ReplayWorkflowHistoryFromJSONFile(discardLogger(), file); err != nil {
			t.Errorf("%s: %v", file, err)
		}

		changed := worker.NewWorkflowReplayer()
		changed.RegisterWorkflowWithOptions(func(ctx workflow.Context) error {
			return workflow.Sleep(ctx, 1)
		}, workflow.RegisterOptions{Name: workflowName})
		if changed.ReplayWorkflowHistoryFromJSONFile(discardLogger(), file) == nil {
			t.Errorf("%s also fits a workflow that does something else", file)
		}
	}
}
