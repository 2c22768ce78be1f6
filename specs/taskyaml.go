package specs

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
)

// plainYAML is the dialect for plans that programs write.
var plainYAML = &dialect{
	name:          "yaml",
	detect:        detectYAML,
	read:          readYAML,
	companions:    theLoopCompanions,
	structured:    true,
	noFrontMatter: true,
}

var yamlTasks = regexp.MustCompile(`(?mi)^["']?tasks["']?\s*[:：]\s*(?:#.*\s*)*(?:\[|-\s*\{?\s*\w+\s*[:：])`)

func detectYAML(d *document) evidence {
	if d.hasYAMLName() || d.isJSONObject() {
		return byFormat
	}
	c := d.stats()
	isMarkdown := c.boxes > 0 || c.headingTasks > 0 || d.FrontMatter != ""
	if !isMarkdown && yamlTasks.MatchString(d.Lines(1, math.MaxInt)) {
		return byFormat
	}
	return noEvidence
}

type yamlReader struct{ *reader }

// The keys of tasks.yaml, as docs/tasks.schema.json has them.
var (
	planKeys = []string{"$schema", "version", "title", "tasks"}
	taskKeys = []string{
		"id", "title", "text", "group", "depends_on", "kind", "test", "must_fail",
		"files", "requirements", "optional", "done", "agent", "model", "effort", "resources",
	}
)

// readYAML reads a plan in which no order is implied, and nothing is guessed but a kind that is left out.
func readYAML(r *reader) {
	root, parseErr := data.YAML(r.doc.text)
	if parseErr != nil {
		r.reportParseError(parseErr)
		return
	}
	y := &yamlReader{r}
	s := r.spec
	y.checkKeys(root, planKeys)
	if v := root.Get("version"); v != nil && v.String() != "1" {
		s.report(Error, "bad-value", v.Line, "this loop reads version 1, and not %q; upgrade it", v)
	}
	s.Title = root.Get("title").String()
	var taken []*data.Value
	place := map[string]int{}
	for _, v := range root.Get("tasks").Each() {
		id := v.Get("id").String()
		if first, repeated := place[id]; repeated {
			s.report(Error, "duplicate-id", v.Line,
				"the id %s is used again (first on line %d); give this task an id of its own", id, s.Tasks[first].Line)
		} else if r.checkID(id, v) {
			place[id] = len(s.Tasks)
			taken = append(taken, v)
			s.Tasks = append(s.Tasks, y.task(v))
		}
	}
	ids := indexTasks(s.Tasks)
	for task, v := range taken {
		t := &s.Tasks[task]
		for _, dep := range v.Get("depends_on").Each() {
			on, known := place[dep.String()]
			switch {
			case !known:
				s.report(Error, "unknown-id", dep.Line,
					"task %s depends on %s, which does not exist%s; correct the id or remove it", t.ID, dep, ids.suggest(dep.String(), t.ID))
			case on == task:
				s.report(Error, "cycle", dep.Line, "task %s depends on itself; remove that", t.ID)
			default:
				r.link([]int{task}, []int{on}, FromField, dep.Line)
			}
		}
	}
	r.normalizeEdges()
}

func (y *yamlReader) task(v *data.Value) Task {
	y.checkKeys(v, taskKeys)
	t := Task{
		ID:           v.Get("id").String(),
		Title:        markdown.OneLine(v.Get("title").String()),
		Group:        v.Get("group").String(),
		Line:         v.Line,
		Boxed:        true,
		Done:         y.flag(v, "done"),
		Optional:     y.flag(v, "optional"),
		Files:        v.Get("files").Strings(),
		Test:         Test{Commands: v.Get("test").Strings()},
		Agent:        v.Get("agent").String(),
		Model:        v.Get("model").String(),
		Effort:       v.Get("effort").String(),
		Resources:    v.Get("resources").Strings(),
		Requirements: requirementIDs(strings.Join(v.Get("requirements").Strings(), ", "), "R"),
	}
	if t.Title == "" {
		y.spec.report(Error, "bad-value", v.Line, "task %s has no title; give it one", t.ID)
	}
	t.Text = strings.TrimSpace(t.ID + ". " + t.Title + "\n\n" + v.Get("text").String())
	if len(t.Test.Commands) > 0 {
		t.Text += "\n\nTest: " + strings.Join(t.Test.Commands, "; ")
	}
	t.headings = []string{strings.ToLower(t.Group)}
	t.marks = []doneMark{setKeyMark(v, "done", "true", y.doc.text)}
	t.marks[0].ticked = t.Done
	t.setGuessedKind()
	if kind := v.Get("kind"); kind != nil {
		y.spec.setKind(&t, field{value: kind.String(), line: kind.Line})
	}
	if v.Get("must_fail") != nil {
		t.Test.MustFail = y.flag(v, "must_fail")
	}
	return t
}

func (y *yamlReader) flag(v *data.Value, key string) bool {
	text := strings.ToLower(v.Get(key).String())
	if text != "" && text != "true" && text != "false" {
		y.spec.report(Error, "bad-value", v.Get(key).Line, "%s is %q; write true or false", key, text)
	}
	return text == "true"
}

func (y *yamlReader) checkKeys(v *data.Value, known []string) {
	if v.Kind != data.Map {
		return
	}
	for _, item := range v.Items {
		switch key := strings.ToLower(item.Key.Text); {
		case strings.HasPrefix(key, "x-"):
		case !slices.Contains(known, key):
			y.spec.report(Error, "unknown-key", item.Key.Line,
				"%q is not a key here; use %s, or begin it with x-", item.Key.Text, strings.Join(known, ", "))
		case key != "tasks" && slices.ContainsFunc(item.Each(), func(part *data.Value) bool { return part.Kind > data.Scalar }):
			y.spec.report(Error, "bad-value", item.Line, "%s must be text; put it in quotes if it holds a colon or a bracket", key)
		}
	}
}
