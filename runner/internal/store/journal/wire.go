package journal

import (
	"encoding/json"

	"github.com/loop/loop/runner/state"
)

// A Packed is an event on its way to another machine, in the form that a journal has it in.
type Packed struct {
	Kind string          `json:"kind"`
	Body json.RawMessage `json:"body"`
}

// Pack returns an event as it travels.
func Pack(e state.Event) (Packed, error) {
	kind, body, err := encode(e)
	return Packed{kind, body}, err
}

// Event returns the event that was packed.
func (p Packed) Event() (state.Event, error) { return decode(p.Kind, p.Body) }
