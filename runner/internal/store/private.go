package store

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/tool"
)

// These are the files in a task's private folder, through which an agent and loop exchange what is not part of the work.
const (
	GoalFile  = goal.FileName
	Question  = "QUESTION.md"
	Exception = "EXCEPTION.json" // It has the agent's reason for an exception.
	Notes     = "NOTES.md"       // It has a few lines for later tasks.
	Verdict   = "VERDICT.json"
	Plan      = "PLAN.json"     // It has the answer of a planning turn.
	Changes   = "CHANGES.patch" // It has what a reviewer is to look at.
)

// PrivateFileTools has the id of the tool that stands in for each file, for an agent that cannot reach its private folder.
var PrivateFileTools = map[string]string{
	GoalFile:  "goal/update",
	Question:  "ask/person",
	Exception: "ask/exception",
	Notes:     "ask/note",
	Verdict:   "review/verdict",
	Changes:   "review/changes",
	Plan:      "review/order",
}

// ErrNoTask is what a tool gives where it is called outside any turn.
var ErrNoTask = tool.Errorf(tool.Denied, "this tool works only during a task's turn, and none is under way here")

// WritePrivate leaves a file for loop, on behalf of a tool.
func WritePrivate(w tool.Workspace, name string, content []byte) error {
	if w.Private == "" {
		return ErrNoTask
	}
	temp, err := os.CreateTemp(w.Private, "."+name)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), filepath.Join(w.Private, name))
}

// ClearRequests removes what no longer counts once a person has spoken.
func ClearRequests(private string) error {
	return errors.Join(os.RemoveAll(filepath.Join(private, Question)), os.RemoveAll(filepath.Join(private, Verdict)))
}
