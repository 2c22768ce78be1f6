package state

import "slices"

// A Denial is something that an agent asked to do, and was not permitted to. Each part is one line.
type Denial struct {
	// What is a command, a path or a tool's call.
	What string `json:"what"`
	// Why completes a sentence that begins with What.
	Why string `json:"why"`
	// Setting is the line of loop.yaml that would allow it, or "" if none would.
	Setting string `json:"setting"`
}

// The bounds of what is kept of denials.
const (
	// MaxDenials bounds the denials of a turn, and those of a task.
	MaxDenials = 20
	// MaxDenialRunes bounds each part of a denial.
	MaxDenialRunes = 400
)

// AddDenials returns the latest of two lists, each once, and changes neither.
func AddDenials(earlier []Denial, more ...Denial) []Denial {
	all := slices.Clone(earlier)
	for _, d := range more {
		all = slices.DeleteFunc(all, func(known Denial) bool { return known == d })
		all = append(all, d)
	}
	return all[max(0, len(all)-MaxDenials):]
}
