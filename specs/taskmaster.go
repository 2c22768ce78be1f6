package specs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/saved"
)

// A record is a task of Task Master's, or a group of subtasks.
type record struct {
	*data.Value
	id     string
	parent *record
	leaves []int
}

// readTaskMaster reads tasks.json, in which only dependencies order the tasks.
func readTaskMaster(s *Spec, d *document) {
	root, fault := data.JSON(d.text)
	if fault != nil {
		s.reportFault(fault)
		return
	}
	var records []*record
	byID := map[string]*record{}
	var read func(list *data.Value, parent *record)
	read = func(list *data.Value, parent *record) {
		for i, v := range list.Each() {
			r := &record{Value: v, id: cmp.Or(idOf(v.Get("id")), strconv.Itoa(i+1)), parent: parent}
			if parent != nil && !strings.HasPrefix(r.id, parent.id+".") {
				r.id = parent.id + "." + r.id
			}
			if first := byID[r.id]; first != nil {
				s.report(Error, "duplicate-id", v.Line, "the id %s is used again (first on line %d); give this task an id of its own", r.id, first.Line)
			} else if s.checkID(r.id, v) {
				records = append(records, r)
				byID[r.id] = r
				read(v.Get("subtasks"), r)
				s.addRecord(r, d)
			}
		}
	}
	read(s.tasksOfTag(root), nil)
	for _, r := range records {
		for _, dep := range r.Get("dependencies").Each() {
			s.linkRecord(r, dep, byID)
		}
	}
	s.settle()
}

// idOf reads 2.0 as 2. Subtasks count from 1.
func idOf(v *data.Value) string { return strings.TrimSuffix(v.String(), ".0") }

// tasksOfTag returns the list that the options name, or else master's, or the only one. Older files have no tags.
func (s *Spec) tasksOfTag(root *data.Value) *data.Value {
	if tasks := root.Get("tasks"); tasks != nil && tasks.Kind == data.List {
		return tasks
	}
	var tags []string
	for _, v := range root.Items {
		if v.Key != nil && v.Get("tasks") != nil {
			tags = append(tags, v.Key.Text)
		}
	}
	if s.Options.Tag == "" && len(tags) == 1 {
		s.Options.Tag = tags[0]
	}
	s.Options.Tag = cmp.Or(s.Options.Tag, "master")
	if len(tags) > 0 && !slices.Contains(tags, s.Options.Tag) {
		s.report(Error, "no-tasks", 1, `there is no tag %q; choose one of %s with "task-master use-tag"`, s.Options.Tag, strings.Join(tags, ", "))
	} else if len(tags) > 1 {
		s.Status = "tag " + s.Options.Tag
	}
	return root.Get(s.Options.Tag).Get("tasks")
}

// currentTag returns the tag that Task Master has chosen for the tasks at a path, or "".
func currentTag(path string) string {
	for _, folder := range []string{"..", "."} {
		src, _ := readLimited(filepath.Join(filepath.Dir(path), folder, "state.json"))
		if state, _ := data.JSON(saved.Text(src)); state.Get("currentTag") != nil {
			return state.Get("currentTag").String()
		}
	}
	return ""
}

func (r *record) describe() string {
	lines := []string{r.id + ". " + r.Get("title").String()}
	for _, part := range [][2]string{{"description", ""}, {"details", ""}, {"acceptanceCriteria", "Acceptance criteria: "}, {"testStrategy", "How to test it: "}} {
		if text := strings.Join(r.Get(part[0]).Strings(), "\n"); text != "" {
			lines = append(lines, part[1]+text)
		}
	}
	return strings.Join(lines, "\n\n")
}

func (r *record) has(statuses ...string) bool {
	return slices.Contains(statuses, strings.ToLower(r.Get("status").String()))
}

func (r *record) done() bool { return r.has("done", "completed") }

// setAside is also true of what was left open when its parent was closed.
func (r *record) setAside() bool {
	return r != nil && (r.has("cancelled", "canceled", "deferred") || r.parent.setAside() || r.parent != nil && r.parent.done() && !r.done())
}

// addRecord adds a task, unless its subtasks have been.
func (s *Spec) addRecord(r *record, d *document) {
	done := r.done()
	tick := setting(r.Value, "status", `"done"`, d.text)
	tick.ticked = done
	if len(r.leaves) > 0 {
		context := Excerpt{"the group that this task is in", r.describe()}
		for _, task := range r.leaves {
			s.Tasks[task].Cited = append(s.Tasks[task].Cited, context)
		}
		s.wholes = append(s.wholes, whole{r.id, []mark{tick}, r.leaves})
		return
	}
	e := entry{Task: Task{ID: r.id, Title: cleanTitle(r.Get("title").String()), Text: r.describe(), Line: r.Line, Boxed: true, Done: done, marks: []mark{tick}}}
	if r.parent != nil {
		e.Group = r.parent.id + ". " + cleanTitle(r.parent.Get("title").String())
		e.groups = []string{strings.ToLower(r.parent.Get("title").String())}
	}
	t := e.complete(s)
	t.takeCommands(nil)
	if r.setAside() {
		t.Shelved = true
	}
	for ; r != nil; r = r.parent {
		r.leaves = append(r.leaves, len(s.Tasks))
	}
	s.Tasks = append(s.Tasks, t)
}

// linkRecord reads one dependency. Of a subtask, one without a dot names a sibling, if it has that.
func (s *Spec) linkRecord(r *record, dep *data.Value, byID map[string]*record) {
	on := byID[idOf(dep)]
	if r.parent != nil && !strings.Contains(idOf(dep), ".") {
		if sibling := byID[r.parent.id+"."+idOf(dep)]; sibling != r {
			on = cmp.Or(sibling, on)
		}
	}
	switch {
	case on == nil:
		s.report(Warning, "ignored-dependency", dep.Line, "task %s depends on %q, which names no task and is ignored; write its id, or remove it", r.id, dep)
	case !strings.HasPrefix(r.id+".", on.id+".") && !strings.HasPrefix(on.id, r.id+"."):
		s.link(r.leaves, on.leaves, FromField, dep.Line)
	}
}
