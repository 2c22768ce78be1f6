package review

import (
	"context"
	"encoding/json"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/tool"
)

type order struct {
	Tasks []placement `json:"tasks"`
}

type placement struct {
	ID       string            `json:"id"`
	Needs    []string          `json:"needs" jsonschema:"the ids of the tasks that it cannot be built without"`
	Why      map[string]string `json:"why,omitempty" jsonschema:"a few words for each need, by its id"`
	Kind     string            `json:"kind,omitempty" enum:"code,tests,chore,check,manual"`
	Files    []string          `json:"files,omitempty" jsonschema:"the files that it creates or edits"`
	Sections []string          `json:"sections,omitempty" jsonschema:"the titles of the design's sections that it goes by"`
}

func writeOrder(_ context.Context, c tool.Call, o order) (string, error) {
	if len(o.Tasks) == 0 {
		return "", tool.Errorf(tool.Invalid, "give an entry for each task")
	}
	content, _ := json.Marshal(o)
	if err := store.WritePrivate(c.Workspace, store.Plan, content); err != nil {
		return "", err
	}
	return "The order is recorded.", nil
}
