package specs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A taskIndex finds tasks by the ways in which a document refers to them.
type taskIndex struct {
	tasks       []Task
	byID        map[string]int
	byKey       map[string]int
	suggestions int

	// These are built when they are first needed.
	byTitle map[string]int
	byGroup map[string][]int // The keys are the starts of headings.
	sorted  []int            // The tasks are sorted by id, for ranges.
}

// maxSuggestions is low because each suggestion looks at every task.
const maxSuggestions = 20

func indexTasks(tasks []Task) *taskIndex {
	x := &taskIndex{tasks: tasks, byID: make(map[string]int, len(tasks)), byKey: make(map[string]int, len(tasks))}
	for i, t := range slices.Backward(tasks) {
		x.byID[t.ID] = i
		x.byKey[keyOf(t.ID)] = i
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

func (x *taskIndex) find(id string) (int, bool) {
	if i, ok := x.byID[id]; ok {
		return i, true
	}
	i, ok := x.byKey[keyOf(id)]
	return i, ok
}

// between returns the tasks whose ids lie between those of two tasks, wherever they stand.
func (x *taskIndex) between(a, b int) []int {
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

// underHeading returns the tasks under the heading that starts with name, as "Layer B" does.
func (x *taskIndex) underHeading(name string) []int {
	name = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "all of "), "all ")
	if name == "" || isDigit(name[0]) {
		return nil
	}
	if x.byGroup == nil {
		x.indexGroups()
	}
	return x.byGroup[name]
}

func (x *taskIndex) indexGroups() {
	x.byGroup = map[string][]int{}
	for i, t := range x.tasks {
		for _, heading := range t.headings {
			for end := range min(len(heading), maxTitleBytes) + 1 {
				endsWord := end == len(heading) || strings.ContainsRune(": .", rune(heading[end]))
				members := x.byGroup[heading[:end]]
				if endsWord && (members == nil || members[len(members)-1] != i) {
					x.byGroup[heading[:end]] = append(members, i)
				}
			}
		}
	}
}

// withTitle returns the task with a title.
func (x *taskIndex) withTitle(title string) (int, bool) {
	plain := func(text string) string { return strings.ToLower(markupRemover.Replace(text)) }
	if x.byTitle == nil {
		x.byTitle = map[string]int{}
		for i, t := range slices.Backward(x.tasks) {
			x.byTitle[plain(t.Title)] = i
		}
	}
	i, found := x.byTitle[plain(title)]
	return i, found && title != ""
}

func (x *taskIndex) idsOf(tasks []int) []string {
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = x.tasks[task].ID
	}
	return ids
}

// suggest returns " (did you mean 1.2?)" where just one id is one typo away from id.
func (x *taskIndex) suggest(id, except string) string {
	x.suggestions++
	if x.suggestions > maxSuggestions {
		return ""
	}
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
