package specs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
)

var taskMaster = &dialect{
	name:    "task-master",
	aliases: []string{"taskmaster"},
	detect:  detectTaskMaster,
	read:    readTaskMaster,
	companions: []companion{
		{"../docs/prd.txt", asContext},
		{"../docs/prd.md", asContext},
	},
	find:       findTaskMaster,
	structured: true,
}

func detectTaskMaster(d *document) evidence {
	// A JSON object with "depends_on" is the plain YAML form, written as JSON.
	if d.isJSONObject() && !d.hasYAMLName() && !strings.Contains(d.text, `"depends_on"`) {
		return byFormat
	}
	if !d.isJSONObject() && strings.HasSuffix(d.path, ".json") {
		return byFormat
	}
	return noEvidence
}

func findTaskMaster(root string) []string {
	for _, folder := range []string{".taskmaster/tasks", "tasks"} {
		if path := documentIn(filepath.Join(root, folder), "tasks.json"); path != "" {
			return []string{path}
		}
	}
	return nil
}

type taskMasterReader struct {
	*reader
	records []*record
	byID    map[string]*record
}

// A record is a task of Task Master's, or a group of subtasks.
type record struct {
	*data.Value
	id     string
	parent *record
	leaves []int
}

// readTaskMaster reads tasks.json, in which only dependencies order the tasks.
func readTaskMaster(r *reader) {
	root, parseErr := data.JSON(r.doc.text)
	if parseErr != nil {
		r.reportParseError(parseErr)
		return
	}
	m := &taskMasterReader{reader: r, byID: map[string]*record{}}
	m.readRecords(m.tasksOfTag(root), nil)
	for _, rec := range m.records {
		for _, dep := range rec.Get("dependencies").Each() {
			m.linkRecord(rec, dep)
		}
	}
	r.normalizeEdges()
}

func (m *taskMasterReader) readRecords(list *data.Value, parent *record) {
	for i, v := range list.Each() {
		r := &record{Value: v, id: cmp.Or(idOf(v.Get("id")), strconv.Itoa(i+1)), parent: parent}
		if parent != nil && !strings.HasPrefix(r.id, parent.id+".") {
			r.id = parent.id + "." + r.id
		}
		if first := m.byID[r.id]; first != nil {
			m.spec.report(Error, "duplicate-id", v.Line,
				"the id %s is used again (first on line %d); give this task an id of its own", r.id, first.Line)
			continue
		}
		if !m.checkID(r.id, v) {
			continue
		}
		m.records = append(m.records, r)
		m.byID[r.id] = r
		m.readRecords(v.Get("subtasks"), r)
		m.addRecord(r)
	}
}

// idOf reads 2.0 as 2. Subtasks count from 1.
func idOf(v *data.Value) string { return strings.TrimSuffix(v.String(), ".0") }

// tasksOfTag returns the list that the options name, or else master's, or the only one. Older files have no tags.
func (m *taskMasterReader) tasksOfTag(root *data.Value) *data.Value {
	s := m.spec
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
		s.report(Error, "no-tasks",
			1, `there is no tag %q; choose one of %s with "task-master use-tag"`, s.Options.Tag, strings.Join(tags, ", "))
	} else if len(tags) > 1 {
		s.Status = "tag " + s.Options.Tag
	}
	return root.Get(s.Options.Tag).Get("tasks")
}

// currentTag returns the tag that Task Master has chosen for the tasks at a path, or "".
func currentTag(path string) string {
	for _, folder := range []string{"..", "."} {
		src, _ := readLimited(filepath.Join(filepath.Dir(path), folder, "state.json"))
		if state, _ := data.JSON(markdown.Decode(src)); state.Get("currentTag") != nil {
			return state.Get("currentTag").String()
		}
	}
	return ""
}

func (r *record) describe() string {
	lines := []string{r.id + ". " + r.Get("title").String()}
	parts := []struct{ key, label string }{
		{"description", ""},
		{"details", ""},
		{"acceptanceCriteria", "Acceptance criteria: "},
		{"testStrategy", "How to test it: "},
	}
	for _, part := range parts {
		if text := strings.Join(r.Get(part.key).Strings(), "\n"); text != "" {
			lines = append(lines, part.label+text)
		}
	}
	return strings.Join(lines, "\n\n")
}

func (r *record) has(statuses ...string) bool {
	return slices.Contains(statuses, strings.ToLower(r.Get("status").String()))
}

func (r *record) done() bool { return r.has("done", "completed") }

// shelved reports whether the task is cancelled or deferred, or was left open when its parent was closed.
func (r *record) shelved() bool {
	if r.has("cancelled", "canceled", "deferred") {
		return true
	}
	if r.parent == nil {
		return false
	}
	return r.parent.shelved() || r.parent.done() && !r.done()
}

// addRecord adds a record as a task, or as a group if its subtasks have been added.
func (m *taskMasterReader) addRecord(r *record) {
	s := m.spec
	done := r.done()
	tick := setKeyMark(r.Value, "status", `"done"`, m.doc.text)
	tick.ticked = done
	if len(r.leaves) > 0 {
		context := Excerpt{"the group that this task is in", r.describe()}
		for _, task := range r.leaves {
			s.Tasks[task].Cited = append(s.Tasks[task].Cited, context)
		}
		s.taskGroups = append(s.taskGroups, taskGroup{r.id, []doneMark{tick}, r.leaves})
		return
	}
	e := entry{Task: Task{
		ID:    r.id,
		Title: cleanTitle(r.Get("title").String()),
		Text:  r.describe(),
		Line:  r.Line,
		Boxed: true,
		Done:  done,
		marks: []doneMark{tick},
	}}
	if r.parent != nil {
		e.Group = r.parent.id + ". " + cleanTitle(r.parent.Get("title").String())
		e.headings = []string{strings.ToLower(r.parent.Get("title").String())}
	}
	t := e.complete(s)
	t.takeCommands(nil)
	t.Shelved = r.shelved()
	for ; r != nil; r = r.parent {
		r.leaves = append(r.leaves, len(s.Tasks))
	}
	s.Tasks = append(s.Tasks, t)
}

// linkRecord reads one dependency. In a subtask, an id without a dot names a sibling, if there is such a one.
func (m *taskMasterReader) linkRecord(r *record, dep *data.Value) {
	on := m.byID[idOf(dep)]
	if r.parent != nil && !strings.Contains(idOf(dep), ".") {
		if sibling := m.byID[r.parent.id+"."+idOf(dep)]; sibling != r {
			on = cmp.Or(sibling, on)
		}
	}
	switch {
	case on == nil:
		m.spec.report(Warning, "ignored-dependency", dep.Line,
			"task %s depends on %q, which names no task and is ignored; write its id, or remove it", r.id, dep)
	case !strings.HasPrefix(r.id+".", on.id+".") && !strings.HasPrefix(on.id, r.id+"."):
		m.link(r.leaves, on.leaves, FromField, dep.Line)
	}
}
