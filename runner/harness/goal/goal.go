// Package goal reads and writes GOAL.md, and decides from it whether an agent gets another turn.
//
// It knows no agent, and keeps no count: whoever takes the turns does, so that no edit can reset it.
package goal

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileName is what a goal's file is called, in an agent's private folder.
const FileName = "GOAL.md"

// A Status is where a goal stands.
type Status string

// The statuses.
const (
	Active  Status = "active"
	Done    Status = "done"
	Blocked Status = "blocked"
)

// A Goal is what an agent works towards. The zero Goal is none.
type Goal struct {
	Status    Status
	Reason    string
	Objective string
}

// ErrMalformed says that a file cannot be read as a goal.
var ErrMalformed = errors.New(FileName + " cannot be read")

// A goal's size is bounded, because the objective goes into every prompt, and YAML's cost grows faster than its size.
const (
	maxFileBytes        = 64 << 10
	maxFrontMatterBytes = 8 << 10
	maxReasonRunes      = 1000 // A reason is cut to this many runes when it is written.
)

var (
	opening = regexp.MustCompile(`\A\s*---[ \t]*(?:\n|\z)`)
	closing = regexp.MustCompile(`(?m)^---[ \t]*$`)
	breaks  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Parse reads optional front matter with status and reason, and takes the rest as the objective. Without a status
// it is active, but a blank file has no goal. An error is [ErrMalformed].
func Parse(src []byte) (Goal, error) {
	if len(src) > maxFileBytes {
		return malformed("it is larger than %d KB", maxFileBytes>>10)
	}
	src, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), src) // The decoder replaces what it cannot read.
	text := breaks.Replace(strings.ToValidUTF8(string(src), "\uFFFD"))
	if strings.TrimSpace(text) == "" {
		return Goal{}, nil
	}
	open := opening.FindString(text)
	if open == "" {
		return Goal{Status: Active, Objective: strings.TrimSpace(text)}, nil
	}
	text = text[len(open):]
	end := closing.FindStringIndex(text)
	if end == nil {
		return malformed(`its front matter is not closed by a line "---"`)
	}
	g, err := parseFrontMatter(text[:end[0]])
	if err != nil {
		return Goal{}, err
	}
	g.Objective = strings.TrimSpace(text[end[1]:])
	return g, nil
}

func parseFrontMatter(text string) (Goal, error) {
	if len(text) > maxFrontMatterBytes {
		return malformed("its front matter is larger than %d KB", maxFrontMatterBytes>>10)
	}
	var pairs map[string]string
	if err := yaml.Unmarshal([]byte(text), &pairs); err != nil {
		cause := err.Error()
		if syntax, ok := errors.AsType[yaml.Error](err); ok {
			cause = syntax.GetMessage()
		}
		return malformed(`its front matter is not "status: …" and "reason: …" in YAML (%.200s); quote a reason that holds a colon`, cause)
	}
	g := Goal{Status: Active}
	seen := map[string]bool{}
	for key, value := range pairs {
		key = strings.ToLower(key)
		value = strings.TrimSpace(value)
		switch {
		case seen[key]:
			return malformed("its front matter has %s twice", key)
		case key == "reason":
			g.Reason = value
		case key != "status":
			return malformed("its front matter has the key %.40q; use only status and reason", key)
		case value != "":
			g.Status = Status(strings.ToLower(value))
		}
		seen[key] = true
	}
	if g.Status != Active && g.Status != Done && g.Status != Blocked {
		return malformed("its status is %.40q; use active, done or blocked", g.Status)
	}
	return g, nil
}

func malformed(format string, args ...any) (Goal, error) {
	return Goal{}, fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

// String returns the goal as its file has it, with the reason on one line.
func (g Goal) String() string {
	var reason string
	if g.Reason != "" {
		reason = "reason: '" + strings.ReplaceAll(oneLine(g.Reason), "'", "''") + "'\n"
	}
	return fmt.Sprintf("---\nstatus: %s\n%s---\n%s\n", g.Status, reason, g.Objective)
}

func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' })
	return fmt.Sprintf("%.*s", maxReasonRunes, strings.Join(words, " "))
}

// Prompt returns what a continuation asks of the agent.
func (g Goal) Prompt() string {
	return "# Your goal is still active\n\n" + g.Objective +
		"\n\nGo on towards it. Once it is reached, set its status to done. If nothing more can be done, set it to blocked, with the reason.\n"
}
