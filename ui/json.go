package ui

import (
	"encoding/json"
	"io"
	"time"

	"github.com/loop/loop/runner/state"
)

// The JSON that this package writes is a contract: keys may be added, and no list is ever null.
const jsonVersion = 1

// EventJSON writes a journalled record as one line of JSON.
func EventJSON(w io.Writer, r state.Record) error {
	line := struct {
		Version int         `json:"version"`
		Time    time.Time   `json:"time"`
		Kind    string      `json:"kind"`
		Task    string      `json:"task,omitempty"`
		Event   state.Event `json:"event"`
	}{Version: jsonVersion, Time: r.Time, Kind: r.Kind, Event: r.Event}
	if e, ofTask := r.Event.(state.TaskEvent); ofTask {
		line.Task = e.TaskID()
	}
	return json.NewEncoder(w).Encode(line)
}

// orEmpty returns an empty list for nil, which JSON would write as null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
