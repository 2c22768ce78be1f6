package specs

import (
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// nest puts each item under the one whose id its own goes on from, and returns those that are under none.
func (ls *listReader) nest() (top []*item) {
	latest := map[string]*item{}
	for _, it := range ls.items {
		for id := parentID(it.id); id != "" && it.parent == nil; id = parentID(id) {
			if p := latest[id]; p != nil && (it.level == 0 || p.level < it.level) { // "Task 1.5" may merely follow "Task 1".
				it.parent = p
			}
		}
		latest[it.id] = it
		if it.parent == nil {
			top = append(top, it)
		} else {
			it.parent.children = append(it.parent.children, it)
		}
	}
	return top
}

// leaves returns the indexes of an item's tasks.
func (it *item) leaves() []int {
	if len(it.children) == 0 {
		return []int{it.task}
	}
	var all []int
	for _, child := range it.children {
		all = append(all, child.leaves()...)
	}
	return all
}

// inherit gives a task what its groups say. If a group describes work that no task under it does, its first task takes that on.
func (it *item) inherit(t *Task) {
	first := true
	for child, p := it, it.parent; p != nil; child, p = p, p.parent {
		if child == it {
			t.Group = p.id + ". " + p.Title
		}
		first = first && p.children[0] == child
		t.headings = append(t.headings, strings.ToLower(p.Title))
		*t = t.Under(p.Task)
		e := Excerpt{"the group that this task is in", p.Text}
		builds := first && p.buildsAlone()
		takesOn := builds || first && p.listsWork()
		if len(t.Requirements) == 0 || takesOn {
			t.Requirements = appendNew(t.Requirements, readRequirementIDs(p.entry)...)
		}
		if takesOn {
			e.Source = "its group. Do with this task whatever of this no other task of the group does"
			t.Files = appendNew(t.Files, filesIn(p.entry)...)
		}
		if builds {
			t.Kind = Code
			t.KindReason = "it takes on the work of its group, " + p.id
			t.Test.MustFail = false
			t.Optional = p.Optional
		}
		t.Cited = append(t.Cited, e)
	}
}

// listsWork reports whether an open group has bullets that are not fields.
func (it *item) listsWork() bool {
	return !it.Done && slices.ContainsFunc(it.body, func(l markdown.Line) bool {
		return l.Kind == markdown.Item && len(fieldsIn(&markdown.Block{Text: l.Text}, 0)) == 0
	})
}

// buildsAlone reports whether an open group asks for code, and has only tests or the like under it.
func (it *item) buildsAlone() bool {
	buildsCode := func(it *item) bool { return guessKind(&Task{Title: it.title}).kind == Code }
	title := strings.ToLower(it.Title)
	titleAsksForCode := !it.Done && buildsTitle.MatchString(title) && !aboutTests.matches(title)
	asks := it.listsWork() || titleAsksForCode
	return asks && guessKind(&it.Task).kind == Code && !slices.ContainsFunc(it.children, buildsCode)
}

// addGroup notes when a group is to be ticked.
func (ls *listReader) addGroup(it *item) {
	s := ls.spec
	leaves := it.leaves()
	s.taskGroups = append(s.taskGroups, taskGroup{it.ID, it.marks, leaves})
	if !slices.ContainsFunc(leaves, func(task int) bool { return !s.Tasks[task].Done }) && it.Boxed && it.buildsAlone() {
		s.report(Warning, "open-group", it.Line,
			"%s is open, but every task under it is ticked, so nothing will build it; tick it, or open %s again", it.ID, s.Tasks[leaves[0]].ID)
	}
}
