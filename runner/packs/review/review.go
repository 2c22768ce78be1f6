// Package review is the pack with which a model reviews work. It knows only the private folder, and nothing of git.
package review

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/tool"
)

// Pack returns the pack, with review/changes, review/verdict and review/order.
func Pack() tool.Pack {
	return tool.Pack{ID: "review", Vendor: tool.Loop, Description: "Read the changes under review, and give a verdict", Tools: []tool.Tool{
		tool.Typed(tool.Tool{
			ID: "review/changes", Effect: tool.Reads,
			Description: "Read the changes that you are to review, a page at a time.",
		}, changes),
		tool.Typed(tool.Tool{
			ID: "review/verdict", Effect: tool.Writes,
			Description: "Give your verdict. A later one replaces an earlier one.",
		}, writeVerdict),
		tool.Typed(tool.Tool{
			ID: "review/order", Effect: tool.Writes,
			Description: "Say what each task of the spec needs. A later answer replaces an earlier one.",
		}, writeOrder),
	}}
}

// pageSize is within a tool's usual bound on its output.
const pageSize = 24 << 10

type page struct {
	Page int `json:"page,omitempty" jsonschema:"from 1"`
}

func changes(_ context.Context, c tool.Call, p page) (string, error) {
	if c.Workspace.Private == "" {
		return "", store.ErrNoTask
	}
	patch, err := os.ReadFile(filepath.Join(c.Workspace.Private, store.Changes))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	n := max(p.Page, 1)
	pages := (len(patch) + pageSize - 1) / pageSize
	switch {
	case pages == 0:
		return "There are no changes to read: look at the files themselves.", nil
	case n > pages:
		return "", tool.Errorf(tool.Invalid, "the last page is %d", pages)
	}
	return fmt.Sprintf("%s\n[page %d of %d]", patch[(n-1)*pageSize:min(n*pageSize, len(patch))], n, pages), nil
}

type verdict struct {
	Approve  bool `json:"approve"`
	Findings []struct {
		Title  string `json:"title" jsonschema:"what is wrong"`
		Detail string `json:"detail,omitempty" jsonschema:"where the fault is, and how to show it"`
	} `json:"findings,omitempty"`
	Criteria []criterion         `json:"criteria,omitempty" jsonschema:"one for each of the task's criteria, if you were given any"`
	Shows    map[string][]string `json:"shows,omitempty" jsonschema:"the ids of the listed tests, by each uncited requirement that they show"`
}

type criterion struct {
	Text  string   `json:"text" jsonschema:"the criterion, as listed"`
	Met   bool     `json:"met"`
	Tests []string `json:"tests,omitempty" jsonschema:"the ids of the listed tests that show it"`
}

func writeVerdict(_ context.Context, c tool.Call, v verdict) (string, error) {
	hasFault := len(v.Findings) > 0 || slices.ContainsFunc(v.Criteria, func(c criterion) bool { return !c.Met })
	if v.Approve == hasFault {
		return "", tool.Errorf(tool.Invalid, "either approve without findings or unmet criteria, or give at least one and do not approve")
	}
	content, _ := json.Marshal(v)
	if err := store.WritePrivate(c.Workspace, store.Verdict, content); err != nil {
		return "", err
	}
	return "The verdict is recorded.", nil
}
