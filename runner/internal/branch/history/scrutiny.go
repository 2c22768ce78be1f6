package history

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/state"
)

const (
	reviewedBy  = "approved by "
	notReviewed = "not reviewed"
)

// addStrength writes the score, and each mutant, so that a replay does not depend on how a later release would choose them.
func (m *message) addStrength(s state.Strength) {
	if len(s.Mutants) == 0 {
		return
	}
	m.add("Strength", s.Score())
	m.add("Mutated", s.Commit)
	m.add("Mutant-Test", s.Commands...)
	for _, mutant := range s.Mutants {
		if mutant.Killed {
			m.add("Killed", mutant.String())
		} else {
			m.add("Survived", mutant.String())
		}
	}
}

var mutantText = regexp.MustCompile(`(?s)^(.+?):(\d{1,9}):(?: (.*))?$`)

// Strength returns the mutants that the landing names. A landing of the first release has none.
func (l Landing) Strength() state.Strength {
	s := state.Strength{Commit: l.Trailers.First("Mutated"), Commands: l.Trailers["Mutant-Test"]}
	for _, fate := range []string{"Killed", "Survived"} {
		for _, text := range l.Trailers[fate] {
			if m := mutantText.FindStringSubmatch(text); m != nil {
				line, _ := strconv.Atoi(m[2])
				s.Mutants = append(s.Mutants, state.Mutant{File: m[1], Line: line, Text: m[3], Killed: fate == "Killed"})
			}
		}
	}
	return s
}

// noReferences writes the same JSON string so that a forge finds no issue in it, which a reviewer's words could otherwise close.
var noReferences = strings.NewReplacer("#", `\u0023`, "://", `:\/\/`, "GH-", `GH\u002d`)

// addReview writes who approved, and each criterion as JSON. Unless withText is set, it quotes none of them.
func (m *message) addReview(r state.Review, withText bool) {
	if !r.IsApproval() {
		m.add("Review", notReviewed)
		return
	}
	m.add("Review", reviewedBy+r.By)
	for _, c := range r.Criteria {
		if !withText {
			c.Text = ""
		}
		var line strings.Builder
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(c) // Strings always encode.
		m.add("Criterion", noReferences.Replace(strings.TrimSpace(line.String())))
	}
}

// Review returns the approval that the landing names, or the zero Review.
func (l Landing) Review() state.Review {
	by, isApproval := strings.CutPrefix(l.Trailers.First("Review"), reviewedBy)
	if !isApproval {
		return state.Review{}
	}
	r := state.Review{By: by}
	for _, text := range l.Trailers["Criterion"] {
		var c state.Criterion
		if json.Unmarshal([]byte(text), &c) == nil {
			r.Criteria = append(r.Criteria, c)
		}
	}
	return r
}
