package specs

import "slices"

// Traceable returns all that a test may be said to show: the [Spec.Requirements], and the user stories
// and named requirements of the dialects that have those. The text of such a one is its title.
func (s *Spec) Traceable() []Requirement {
	var titled []Requirement
	for _, r := range s.companions.requirements {
		titled = append(titled, r.titled...)
	}
	return slices.Concat(titled, s.Requirements)
}

// Duties are the requirements that a task's work is held to.
type Duties struct {
	Cited []Requirement
	// Uncited has those that no task cites, so that any task's tests may be the ones to show them.
	Uncited []Requirement
}

// DutiesOf returns a task's duties. Where it cites a requirement that has parts, each part is one.
func (s *Spec) DutiesOf(t Task) Duties {
	traceable := s.Traceable()
	if len(traceable) == 0 {
		return Duties{}
	}
	var own, all Citations
	own.Add(0, t.Requirements)
	for i, other := range s.Tasks {
		all.Add(i, other.Requirements)
	}
	var duties Duties
	for _, r := range traceable {
		if own.Has(r.ID) {
			duties.Cited = append(duties.Cited, r)
		} else if !all.Has(r.ID) {
			duties.Uncited = append(duties.Uncited, r)
		}
	}
	return duties
}
