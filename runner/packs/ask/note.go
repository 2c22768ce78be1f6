package ask

import (
	"context"
	"strings"
	"sync"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/tool"
)

type noteArgs struct {
	Text string `json:"text"`
}

// notesLock keeps calls that are made together from overwriting each other.
var notesLock sync.Mutex

// note adds to what earlier calls of the turn have left. A call that is repeated adds nothing.
func note(_ context.Context, c tool.Call, n noteArgs) (string, error) {
	if strings.TrimSpace(n.Text) == "" {
		return "", tool.Errorf(tool.Invalid, "the note is empty")
	}
	if c.Workspace.Private == "" {
		return "", store.ErrNoTask
	}
	notesLock.Lock()
	defer notesLock.Unlock()
	notes, _ := store.ReadNotes(c.Workspace.Private)
	if !strings.Contains("\n"+notes+"\n", "\n"+n.Text+"\n") {
		notes = strings.TrimPrefix(notes+"\n"+n.Text, "\n")
	}
	if err := store.WritePrivate(c.Workspace, store.Notes, []byte(notes)); err != nil {
		return "", err
	}
	return "It is added to the task's notes, as far as their cap allows.", nil
}
