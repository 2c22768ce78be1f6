package specs

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
)

// An Answer is what can be used of a planning turn's answer.
type Answer struct {
	// Placements has one for each task that the answer names.
	Placements []Placement
	// Faults says why some of those stay in place.
	Faults []string
}

// ReadAnswer checks the JSON that a planning turn has written. The error says why none of it can be used.
func (s *Spec) ReadAnswer(src []byte) (Answer, error) {
	given, err := parseAnswer(markdown.Decode(src))
	if err != nil {
		return Answer{}, err
	}
	c, err := newPlacementChecker(s)
	if err != nil {
		return Answer{}, err
	}
	holding := c.holding(given)
	cycle := firstCycle(nodesOf(given))
	if cycle == nil {
		all := map[string]Placement{}
		maps.Copy(all, s.placements)
		maps.Copy(all, holding)
		cycle = c.cycle(all)
	}
	if cycle != nil {
		return Answer{}, fmt.Errorf("the answer has a cycle: %s", strings.Join(cycle, " → "))
	}
	var answer Answer
	for _, t := range s.Tasks {
		if p, isNamed := holding[t.ID]; isNamed && !t.Done {
			p.Seen = t.fingerprint()
			answer.Placements = append(answer.Placements, p)
		}
	}
	if len(answer.Placements) == 0 {
		return Answer{}, errors.New(`the answer gives no open task an "id" and "needs"`)
	}
	for _, f := range c.faults {
		answer.Faults = append(answer.Faults, f.text)
	}
	return answer, nil
}

func parseAnswer(text string) ([]Placement, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("no answer was written")
	}
	root, parseErr := data.YAML(text) // YAML also accepts JSON with comments and trailing commas.
	if parseErr != nil {
		return nil, fmt.Errorf("the answer is not valid JSON, at line %d", parseErr.Line)
	}
	var placements []Placement
	for _, v := range root.Get("tasks").Each() {
		if v.Get("needs") != nil {
			placements = append(placements, readPlacement(v.Get("id").String(), v))
		}
	}
	return placements, nil
}

// nodesOf returns placements as a graph of their own. A task that only names itself makes no cycle.
func nodesOf(placements []Placement) []dag.Node {
	var nodes []dag.Node
	for _, p := range placements {
		others := slices.DeleteFunc(slices.Clone(p.Needs), func(id string) bool { return id == p.ID })
		nodes = append(nodes, dag.Node{ID: p.ID, DependsOn: others})
	}
	return nodes
}

// maxReasonRunes bounds a reason, a file's name and a section's title.
const maxReasonRunes = 300

func shortLine(text string) string {
	return fmt.Sprintf("%.*s", maxReasonRunes, markdown.OneLine(strings.ToValidUTF8(text, "")))
}

// readPlacement reads a task's entry in an answer or in an order file.
func readPlacement(id string, v *data.Value) Placement {
	p := Placement{ID: id, Kind: strings.ToLower(v.Get("kind").String())}
	if !slices.Contains(kinds, Kind(p.Kind)) {
		p.Kind = ""
	}
	p.Needs, p.Why = readNeeds(v.Get("needs"), v.Get("why"))
	for _, file := range firstItems(v.Get("files")) {
		p.Files = appendNew(p.Files, path.Clean(shortLine(file)))
	}
	for _, section := range firstItems(v.Get("sections")) {
		p.Sections = appendNew(p.Sections, shortLine(section))
	}
	return p
}

func firstItems(list *data.Value) []string {
	items := list.Strings()
	return items[:min(len(items), maxFiles)]
}

// readNeeds reads ids with their reasons. Needs is a map from id to reason, or a list of ids.
// Beside a list, why is such a map, or one reason for all.
func readNeeds(needs, why *data.Value) (ids []string, reasons map[string]string) {
	if needs != nil && needs.Kind == data.Map {
		why = needs
		for _, item := range needs.Items {
			ids = append(ids, item.Key.String())
		}
	}
	for _, text := range needs.Strings() {
		for id := range strings.SplitSeq(text, ",") {
			id = strings.TrimSpace(id)
			if id != "" && !strings.EqualFold(id, "none") {
				ids = append(ids, id)
			}
		}
	}
	reasons = map[string]string{}
	for _, id := range ids {
		reasons[id] = shortLine(why.Get(id).String() + why.String())
	}
	return ids, reasons
}
