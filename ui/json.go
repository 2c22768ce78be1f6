package ui

import (
	"bytes"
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
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// An indented plan is over twice as long. The encoder's SetIndent would grow its buffer in small steps, wasting 30 MB on a large one.
	indented := bytes.NewBuffer(make([]byte, 0, 3*compact.Len()))
	if err := json.Indent(indented, compact.Bytes(), "", "  "); err != nil {
		return err
	}
	_, err := indented.WriteTo(w)
	return err
}
