package attempt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/specs"
)

// A Listing is what a planning turn is told of a spec.
type Listing struct {
	Tasks []ListedTask `json:"tasks,omitempty"`
	// Sections has the titles of the design's sections.
	Sections []string `json:"sections,omitempty"`
}

// A ListedTask is a task that is to be placed, or one that those may need.
type ListedTask struct {
	ID    string `json:"id"`
	Group string `json:"group,omitempty"`
	Text  string `json:"text"`
	// Remark says why the task is not to be placed, or what is settled of it.
	Remark  string `json:"remark,omitempty"`
	IsAsked bool   `json:"is_asked,omitempty"`
}

// These bounds keep the prompt short. What they cut is in the worktree to be read.
const (
	maxListingBytes    = 100 << 10
	maxListedTaskBytes = 3000
	maxListedSections  = 150
)

// ListingOf returns the listing of a spec, up to the last of the tasks that are to be placed. A task that isDone is listed by its title.
func ListingOf(spec *specs.Spec, unplaced []specs.Placement, isDone func(specs.Task) bool) Listing {
	sections := spec.DesignSections()
	listing := Listing{Sections: sections[:min(len(sections), maxListedSections)]}
	room := min(maxListedTaskBytes, maxListingBytes/max(1, len(unplaced)))
	for _, t := range spec.Tasks {
		listed := ListedTask{ID: t.ID, Group: t.Group, Text: t.ID + " " + t.Title}
		listed.IsAsked = slices.ContainsFunc(unplaced, func(p specs.Placement) bool { return p.ID == t.ID })
		switch {
		case listed.IsAsked:
			listed.Text = cutAtLine(spec.Relative(t.Text), room)
			listed.Remark = describeNeeds("the document says that it needs ", statedNeeds(t))
		case isDone(t):
			listed.Remark = "done"
		default:
			listed.Remark = "placed already" + describeNeeds(", behind ", t.DependsOn())
		}
		listing.Tasks = append(listing.Tasks, listed)
	}
	listing.Tasks = nearAsked(listing.Tasks)
	return listing
}

// nearAsked leaves out the tasks of a long document that are far from any that is to be placed.
func nearAsked(tasks []ListedTask) []ListedTask {
	const reach = 100
	var near []ListedTask
	for i, t := range tasks {
		around := tasks[max(0, i-reach):min(len(tasks), i+reach)]
		if slices.ContainsFunc(around, func(other ListedTask) bool { return other.IsAsked }) {
			near = append(near, t)
		}
	}
	return near
}

func statedNeeds(t specs.Task) []string {
	stated := slices.DeleteFunc(slices.Clone(t.WrittenEdges()), func(e specs.Edge) bool { return e.Origin.Implied() })
	return specs.Prerequisites(stated)
}

func describeNeeds(lead string, ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return lead + strings.Join(ids, ", ")
}

const aboutOrder = `Each task will be built by an agent of its own, test first, in a worktree that is only sure to have the tasks that it needs. ` +
	`Tasks that do not need each other are built at the same time. The document lists them from top to bottom, ` +
	`which says little of that. So say what each task really needs.

- A task needs another if its code or its tests cannot be written and pass without what that one builds.
- Different files are not independence: a task needs the types, functions, schemas and settings that it uses.
- Whoever first builds a scaffold, a fixture, a client or a test runner is needed by every task that uses it. Otherwise each would build its own.
- Tests, documents and checks follow what they cover. But code follows tests that the document has written ahead of it.
- A task that removes or renames something follows the earlier tasks that use it.
- Editing the same file is not a need. List the files that each task will create or edit, and loop keeps apart the tasks that share one.
- Each task's agent is told its files. So where the documents and the project's customs leave the choice open, give each task new files of its own, above all for tests.
- When unsure, keep the edge. Give only direct needs, and only on tasks that stand earlier in the document.
- Run none of the document's commands, and change nothing: any edit is dropped.
`

const orderAnswer = `Write your answer as JSON to %s, with an entry for each task that is to be placed:

    {"tasks": [{"id": "2.1", "needs": ["1.1"], "why": {"1.1": "it calls the parser"}, "kind": "code", "files": ["src/eval.ts"], "sections": []}]}

- "needs" is [] for a task that can begin now. "why" has a few words for each need.
- "kind" is "code" if the task changes behaviour, "tests" if it only writes tests, "chore" for documents, set-up or a refactoring, ` +
	`"check" if it only verifies something, and "manual" if no agent could do it.
- "files" has paths from the repository's root, with the task's test files. Leave out files that it only reads, and lock files.
`

// askOrder asks for the tasks of a listing to be placed, and the answer to be written to a place.
func askOrder(l Listing, place string) ask {
	var b strings.Builder
	b.WriteString(aboutOrder + "\n## The tasks\n")
	group := ""
	for _, t := range l.Tasks {
		if t.Group != group && t.Group != "" {
			fmt.Fprintf(&b, "\n### %s\n", t.Group)
		}
		group = t.Group
		fmt.Fprintf(&b, "\n%s:\n\n%s", withRemark("Task "+t.ID, t.Remark), indent(t.Text))
	}
	if len(l.Sections) > 0 {
		b.WriteString("\n## The sections of the design\n\n" + indent(l.Sections...))
	}
	fmt.Fprintf(&b, "\n## Your answer\n\n"+orderAnswer, place)
	if len(l.Sections) > 0 {
		b.WriteString(`- "sections" has the titles of those sections of the design, as listed, that the task's agent must read.` + "\n")
	}
	if slices.ContainsFunc(l.Tasks, func(t ListedTask) bool { return !t.IsAsked }) {
		b.WriteString("- A task that is done or placed already needs no entry. If a placed one needs a task that you place now, give it a whole new entry.\n")
	}
	return ask{"plan the order", b.String()}
}
