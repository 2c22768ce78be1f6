package specs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

// An index finds tasks by the ways in which a document refers to them.
type index struct {
	tasks  []Task
	byID   map[string]int
	byKey  map[string]int
	sorted []int // by id, for ranges; made on first need
}

func indexTasks(tasks []Task) *index {
	x := &index{tasks: tasks, byID: make(map[string]int, len(tasks)), byKey: make(map[string]int, len(tasks))}
	for i, t := range slices.Backward(tasks) {
		x.byID[t.ID], x.byKey[keyOf(t.ID)] = i, i
	}
	return x
}

// keyOf makes 3, T3, T-3 and T003 the same.
func keyOf(id string) string {
	key := strings.ToLower(id)
	if rest := strings.TrimPrefix(strings.TrimPrefix(key, "t"), "-"); rest != "" && !isLetter(rest[0]) {
		key = rest
	}
	return cmp.Or(strings.TrimLeft(key, "0"), "0")
}

func (x *index) find(id string) (int, bool) {
	if i, ok := x.byID[id]; ok {
		return i, true
	}
	i, ok := x.byKey[keyOf(id)]
	return i, ok
}

// A selection is what a list such as "1–3, 7 and Layer B" refers to.
type selection struct {
	tasks   []int    // named one by one
	ranged  []int    // named by a range or a group
	all     bool     // every task
	earlier bool     // every task above
	unknown []string // ids that no task has
	unread  []string // parts that name no task
}

func (s selection) everyTask() []int { return slices.Concat(s.tasks, s.ranged) }

var (
	listEnd       = regexp.MustCompile(`\.\s|\s[—–]\s+[^\sT\d]`)
	listSeparator = regexp.MustCompile(`\s*(?:[,;&+/，、]|\band\b|\bthen\b)\s*`)
	reference     = regexp.MustCompile(`^(?:(?i:tasks?)\s+|#)?(` + diagram.ID + `)\b(?:\s*(?:\p{Pd}|−|\.\.+|…|to\b|through\b)\s*(?:(?i:task)\s+)?(` + diagram.ID + `)\b)?\.?\s*`)
	nothing       = regexp.MustCompile(`(?i)^(?:(?:none|nothing|no|n/?a|nil)\b|[\p{Pd}∅]*$|\p{Pd}\s|\[\]$)`)
	everything    = regexp.MustCompile(`(?i)^(?:all|everything)\b(.*\b(?:above|previous|prior|earlier|preceding)\b)?`)
	markup        = strings.NewReplacer("`", "", "*", "", "_", "", "{", "", "}", "", "[", "", "]", "")
)

// list reads a list of tasks. Remarks, in parentheses or behind a dash, are passed over.
func (x *index) list(text string) selection {
	var s selection
	if x.plainList(text, &s) {
		return s
	}
	text = strings.TrimSpace(markup.Replace(markdown.WithoutRemarks(text)))
	if nothing.MatchString(text) {
		return s
	}
	if end := listEnd.FindStringIndex(text); end != nil {
		text = text[:end[0]]
	}
	for _, part := range listSeparator.Split(text, -1) {
		if m := everything.FindStringSubmatch(part); m != nil && !strings.ContainsAny(part, "0123456789") && x.group(part) == nil {
			s.all, s.earlier = m[1] == "", m[1] != ""
		} else if m := reference.FindStringSubmatch(part); m != nil {
			for ; m != nil; m = reference.FindStringSubmatch(part) {
				x.add(&s, m[1], m[2])
				part = part[len(m[0]):]
			}
		} else if members := x.group(part); members != nil {
			s.ranged = append(s.ranged, members...)
		} else if part != "" {
			s.unread = append(s.unread, part)
		}
	}
	return s
}

// plainList reads the usual case, exact ids and commas, without a pattern.
func (x *index) plainList(text string, s *selection) bool {
	var tasks []int
	for id := range strings.SplitSeq(text, ",") {
		i, ok := x.byID[strings.TrimSpace(id)]
		if !ok {
			return false
		}
		tasks = append(tasks, i)
	}
	s.tasks = tasks
	return true
}

func (x *index) add(s *selection, first, last string) {
	var ends []int
	for _, id := range []string{first, cmp.Or(last, first)} {
		if i, ok := x.find(id); ok {
			ends = append(ends, i)
		} else if !slices.Contains(s.unknown, id) {
			s.unknown = append(s.unknown, id)
		}
	}
	switch {
	case len(ends) < 2:
	case last == "":
		s.tasks = append(s.tasks, ends[0])
	default:
		s.ranged = append(s.ranged, x.between(ends[0], ends[1])...)
	}
}

// between returns the tasks whose ids lie between those of two tasks, wherever they stand.
func (x *index) between(a, b int) []int {
	byID := func(a, b int) int { return cmp.Or(compareIDs(x.tasks[a].ID, x.tasks[b].ID), a-b) }
	if x.sorted == nil {
		for i := range x.tasks {
			x.sorted = append(x.sorted, i)
		}
		slices.SortFunc(x.sorted, byID)
	}
	from, _ := slices.BinarySearchFunc(x.sorted, a, byID)
	to, _ := slices.BinarySearchFunc(x.sorted, b, byID)
	return x.sorted[min(from, to) : max(from, to)+1]
}

// compareIDs orders ids as a person does: 2, 5, 5a, 10.
func compareIDs(a, b string) int {
	a, b = keyOf(a), keyOf(b)
	digits := func(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
	for a != "" && b != "" {
		m, n := digits(a), digits(b)
		if m == 0 || n == 0 {
			m, n = 1, 1
		}
		if order := cmp.Or(m-n, strings.Compare(a[:m], b[:n])); order != 0 {
			return order
		}
		a, b = a[m:], b[n:]
	}
	return len(a) - len(b)
}

// group returns the tasks under the heading that starts with name, as "Layer B" does.
func (x *index) group(name string) []int {
	name = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "all of "), "all ")
	var members []int
	for i, t := range x.tasks {
		if rest, ok := strings.CutPrefix(strings.ToLower(t.Group), name); ok && name != "" && (rest == "" || strings.ContainsAny(rest[:1], ": .")) {
			members = append(members, i)
		}
	}
	return members
}

func (x *index) ids(tasks []int) []string {
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = x.tasks[task].ID
	}
	return ids
}

// suggest returns " (did you mean 1.2?)" where just one id is a slip away from id.
func (x *index) suggest(id, except string) string {
	var near, undotted []string
	for _, t := range x.tasks {
		if t.ID == except {
			continue
		}
		if strings.ReplaceAll(keyOf(t.ID), ".", "") == strings.ReplaceAll(keyOf(id), ".", "") {
			undotted = append(undotted, t.ID)
		}
		if len(id) > 1 && levenshtein.ComputeDistance(t.ID, id) == 1 {
			near = append(near, t.ID)
		}
	}
	if len(undotted) > 0 {
		near = undotted
	}
	if len(near) != 1 {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s?)", near[0])
}
