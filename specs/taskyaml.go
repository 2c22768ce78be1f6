package specs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
	"github.com/loop/loop/specs/internal/saved"
)

// The keys of tasks.yaml, as docs/tasks.schema.json has them.
var (
	planKeys = []string{"$schema", "version", "title", "tasks"}
	taskKeys = []string{"id", "title", "text", "group", "depends_on", "kind", "test", "must_fail", "files", "requirements", "optional", "done", "agent", "model", "effort", "resources"}
)

// readYAML reads the plain form, for plans that programs write. Nothing in it is implied, and nothing is guessed but a kind that is left out.
func readYAML(s *Spec, d *document) {
	root, fault := data.YAML(d.text)
	if fault != nil {
		s.reportFault(fault)
		return
	}
	s.checkKeys(root, planKeys)
	if v := root.Get("version"); v != nil && v.String() != "1" {
		s.report(Error, "bad-value", v.Line, "this loop reads version 1, and not %q; upgrade it", v)
	}
	s.Title = root.Get("title").String()
	var taken []*data.Value
	place := map[string]int{}
	for _, v := range root.Get("tasks").Each() {
		id := v.Get("id").String()
		if first, repeated := place[id]; repeated {
			s.report(Error, "duplicate-id", v.Line, "the id %s is used again (first on line %d); give this task an id of its own", id, s.Tasks[first].Line)
		} else if s.checkID(id, v) {
			place[id] = len(s.Tasks)
			taken = append(taken, v)
			s.Tasks = append(s.Tasks, s.yamlTask(v, d))
		}
	}
	ids := indexTasks(s.Tasks)
	for task, v := range taken {
		t := &s.Tasks[task]
		for _, dep := range v.Get("depends_on").Each() {
			if on, known := place[dep.String()]; !known {
				s.report(Error, "unknown-id", dep.Line, "task %s depends on %s, which does not exist%s; correct the id or remove it", t.ID, dep, ids.suggest(dep.String(), t.ID))
			} else if s.link([]int{task}, []int{on}, FromField, dep.Line); on == task {
				s.report(Error, "cycle", dep.Line, "task %s depends on itself; remove that", t.ID)
			}
		}
	}
	s.settle()
}

func (s *Spec) yamlTask(v *data.Value, d *document) Task {
	s.checkKeys(v, taskKeys)
	t := Task{
		ID: v.Get("id").String(), Title: markdown.OneLine(v.Get("title").String()), Group: v.Get("group").String(), Line: v.Line, Boxed: true,
		Done: s.flag(v, "done"), Optional: s.flag(v, "optional"), Files: v.Get("files").Strings(), Test: Test{Commands: v.Get("test").Strings()},
		Agent: v.Get("agent").String(), Model: v.Get("model").String(), Effort: v.Get("effort").String(), Resources: v.Get("resources").Strings(),
		Requirements: requirementIDs(strings.Join(v.Get("requirements").Strings(), ", "), "R"),
	}
	if t.Title == "" {
		s.report(Error, "bad-value", v.Line, "task %s has no title; give it one", t.ID)
	}
	t.Text = strings.TrimSpace(t.ID + ". " + t.Title + "\n\n" + v.Get("text").String())
	if len(t.Test.Commands) > 0 {
		t.Text += "\n\nTest: " + strings.Join(t.Test.Commands, "; ")
	}
	t.marks, t.groups = []mark{setting(v, "done", "true", d.text)}, []string{strings.ToLower(t.Group)}
	t.marks[0].ticked = t.Done
	t.guess()
	if kind := v.Get("kind"); kind != nil {
		s.setKind(&t, field{value: kind.String(), line: kind.Line})
	}
	if v.Get("must_fail") != nil {
		t.Test.MustFail = s.flag(v, "must_fail")
	}
	return t
}

func (s *Spec) flag(v *data.Value, key string) bool {
	text := strings.ToLower(v.Get(key).String())
	if text != "" && text != "true" && text != "false" {
		s.report(Error, "bad-value", v.Get(key).Line, "%s is %q; write true or false", key, text)
	}
	return text == "true"
}

func (s *Spec) checkKeys(v *data.Value, known []string) {
	for i := 0; v.Kind == data.Map && i < len(v.Items); i++ {
		switch item, key := v.Items[i], strings.ToLower(v.Items[i].Key.Text); {
		case strings.HasPrefix(key, "x-"):
		case !slices.Contains(known, key):
			s.report(Error, "unknown-key", item.Key.Line, "%q is no key here; use %s, or begin it with x-", item.Key.Text, strings.Join(known, ", "))
		case key != "tasks" && slices.ContainsFunc(item.Each(), func(part *data.Value) bool { return part.Kind > data.Scalar }):
			s.report(Error, "bad-value", item.Line, "%s must be text; put it in quotes if it holds a colon or a bracket", key)
		}
	}
}

// An id names a task's refs and files.
var (
	safeID  = regexp.MustCompile(`^[\pL\pN_](?:[.]?[\pL\pN_-])*$`)
	takenID = regexp.MustCompile(`(?i)^(?:owed|verify|baseline|self|critic|security|gate-end|(?:cp|gate)\d+)$|\.(?:lock|red|green|review|hidden)$`)
)

func (s *Spec) checkID(id string, v *data.Value) bool {
	switch {
	case v.Kind != data.Map || len(v.Items) == 0 || id == "":
		s.report(Error, "bad-value", v.Line, `a task needs an "id" and a "title"`)
	case !safeID.MatchString(id) || utf8.RuneCountInString(id) > 64:
		s.report(Error, "bad-value", v.Line, "%q cannot be an id; use up to 64 letters, digits, dots, dashes and underscores", id)
	case takenID.MatchString(id):
		s.report(Error, "bad-value", v.Line, "the id %s is loop's own, for a part of a run; choose another", id)
	default:
		return true
	}
	return false
}

func (s *Spec) reportFault(f *data.Fault) {
	if f.Limit {
		s.report(Error, "limit", f.Line, "%s; simplify the document", f.Message)
	} else {
		s.report(Error, "syntax", f.Line, "%s", f.Message)
	}
}

var notBlank = regexp.MustCompile(`[^ \t]`)

// setting returns the edit that gives a key of a map a value, and changes nothing else.
func setting(v *data.Value, key, value, text string) mark {
	old := v.Get(key)
	switch {
	case v.Shared || v.From < 0 || old != nil && old.From < 0:
		return mark{}
	case old != nil && !old.Shared && old.To > old.From:
		return mark{splice: saved.Splice{From: old.From, To: old.To, With: value}}
	case old != nil && !old.Shared:
		return mark{}
	case v.Flow:
		gap := text[v.From+1:]
		gap = gap[:len(gap)-len(strings.TrimLeft(gap, " \t\r\n"))]
		at := v.From + 1 + len(gap)
		return mark{splice: saved.Splice{From: at, To: at, With: `"` + key + `": ` + value + "," + cmp.Or(gap, " ")}}
	}
	id := v.Get("id").Key
	if id.From < 0 {
		return mark{}
	}
	start := strings.LastIndexAny(text[:id.From], "\r\n") + 1
	end := len(text)
	if length := strings.IndexAny(text[id.From:], "\r\n"); length >= 0 {
		end = id.From + length
	}
	margin := notBlank.ReplaceAllString(strings.TrimRight(text[start:id.From], `"'`), " ")
	return mark{splice: saved.Splice{From: end, To: end, With: saved.Ending(text[max(0, start-2):min(len(text), end+2)]) + margin + key + ": " + value}}
}
