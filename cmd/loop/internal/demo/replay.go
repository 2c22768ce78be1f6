package demo

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"
)

var (
	// A file of edits is named TASKS/PHASE/ATTEMPT/PATH.
	//go:embed edits.txtar
	edits []byte
	// A file of verdicts is named for its task.
	//go:embed verdicts.txtar
	verdicts []byte
)

// A Turn is what loop's variables tell the demo's agent.
type Turn struct {
	Task, Phase, Attempt string
	Verdict              string // A review writes this file.
}

// Replay makes the recorded edits of one turn in the working directory, or gives its recorded verdict.
func Replay(ctx context.Context, t Turn, w io.Writer) error {
	select {
	case <-time.After(1500 * time.Millisecond): // The pause lets a person follow the run.
	case <-ctx.Done():
		return ctx.Err()
	}
	files := t.recorded()
	if len(files) == 0 {
		return fmt.Errorf("nothing is recorded for attempt %q at phase %q of task %q", t.Attempt, t.Phase, t.Task)
	}
	for _, f := range files {
		fmt.Fprintln(w, "replaying a recording of", f.Name)
		if err := write(f.Name, f.Data); err != nil {
			return err
		}
	}
	return nil
}

func (t Turn) recorded() []txtar.File {
	if t.Phase == "review" {
		return t.verdict()
	}
	files := t.edits(t.Phase)
	// The turn that mends doubted work has the phase and the attempt of the turn before, whose edits are there already.
	if mends := t.edits("mend"); len(mends) > 0 && !slices.ContainsFunc(files, isYetToWrite) {
		return mends
	}
	return files
}

func (t Turn) verdict() []txtar.File {
	for _, f := range txtar.Parse(verdicts).Files {
		if f.Name == t.Task {
			return []txtar.File{{Name: t.Verdict, Data: f.Data}}
		}
	}
	return nil
}

func (t Turn) edits(phase string) []txtar.File {
	var files []txtar.File
	for _, f := range txtar.Parse(edits).Files {
		key := strings.SplitN(f.Name, "/", 4)
		if slices.Contains(strings.Split(key[0], ","), t.Task) && key[1] == phase && key[2] == t.Attempt {
			files = append(files, txtar.File{Name: key[3], Data: f.Data})
		}
	}
	return files
}

func isYetToWrite(f txtar.File) bool {
	content, _ := os.ReadFile(f.Name)
	return !bytes.Equal(content, f.Data)
}
