package specs

import (
	"fmt"
	"slices"
	"strings"
)

// A dialect is one kind of task document.
type dialect struct {
	name    string
	aliases []string
	// read fills in the spec's tasks, edges and checkpoints.
	read func(s *Spec, d *document)
	// companions are the globs of the documents that belong to a task document, from its folder.
	companions []string
}

const (
	theLoop    = "the-loop"
	kiro       = "kiro"
	specKit    = "spec-kit"
	openSpec   = "openspec"
	taskMaster = "task-master"
	headings   = "headings"
	plainYAML  = "yaml"
	checklist  = "checklist"
)

var chain = []string{"requirements.md", "bugfix.md", "design.md", testingDocument}

// A new dialect is one more entry here, and a case in detect.
var dialects = []dialect{
	{theLoop, nil, readTheLoop, chain},
	{kiro, []string{"cc-sdd"}, readKiro, chain},
	{specKit, []string{"speckit"}, readSpecKit, []string{"spec.md", "plan.md", "data-model.md", "research.md", "contracts/*", testingDocument}},
	{openSpec, nil, readOpenSpec, []string{"proposal.md", "design.md", "specs/*/spec.md", testingDocument}},
	{taskMaster, []string{"taskmaster"}, readTaskMaster, []string{"../docs/prd.txt", "../docs/prd.md"}},
	{headings, []string{"superpowers", "ralphex"}, readHeadings, nil},
	{plainYAML, nil, readYAML, chain},
	{checklist, nil, readChecklist, nil},
}

// Dialects returns the names that [Options] may give.
func Dialects() []string {
	var names []string
	for _, d := range dialects {
		names = append(append(names, d.name), d.aliases...)
	}
	return names
}

func dialectNamed(name string) (dialect, error) {
	name = strings.ToLower(name)
	i := slices.IndexFunc(dialects, func(d dialect) bool { return d.name == name || slices.Contains(d.aliases, name) })
	if i < 0 {
		return dialects[0], fmt.Errorf("%q is no dialect; use one of %s", name, strings.Join(Dialects(), ", "))
	}
	return dialects[i], nil
}
