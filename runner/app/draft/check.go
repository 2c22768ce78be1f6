package draft

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/specs"
)

// A checkResult is what a strict plan makes of the user's documents and the drafts. Its diagnostics name files without a folder.
type checkResult struct {
	missing []string
	all     []specs.Diagnostic
	fixable []specs.Diagnostic // The agent can fix these in its own documents.
}

// fixableIn lists the faults that are reported in one document and may be fixed in another.
var fixableIn = map[string][]string{
	"uncovered-requirement": {tasksFile, testingPlanFile},
	"untested-abuse-case":   {tasksFile, testingPlanFile},
	"no-requirements":       {tasksFile},
	"unknown-requirement":   {requirementsFile},
	"unknown-section":       {designFile},
	"unknown-row":           {testingPlanFile},
}

// check plans in a folder of its own, so that nothing else that the agent wrote counts.
func (d *drafting) check() (c checkResult, err error) {
	c.missing = slices.DeleteFunc(slices.Clone(d.missing), func(name string) bool { return d.drafts[name] != nil })
	if slices.Contains(c.missing, tasksFile) {
		return c, nil
	}
	folder, err := os.MkdirTemp("", "loop-draft-")
	if err != nil {
		return c, err
	}
	defer os.RemoveAll(folder)
	for name, content := range d.documents() {
		if content != nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), content, 0o600))
		}
	}
	if err != nil {
		return c, err
	}
	spec, err := specs.Load(folder)
	if err != nil {
		return c, err
	}
	for _, fault := range spec.Diagnostics {
		fault.File = filepath.Base(fault.File)
		c.all = append(c.all, fault)
		if d.writes(fault.File) || slices.ContainsFunc(fixableIn[fault.Code], d.writes) {
			c.fixable = append(c.fixable, fault)
		}
	}
	return c, nil
}

// writes reports whether a document is the agent's to write.
func (d *drafting) writes(name string) bool { return slices.Contains(d.missing, name) }

// needsAnotherRound reports whether the agent can do more. A fault in the user's documents
// that it was shown before, and left as it was, is taken to be beyond it.
func (d *drafting) needsAnotherRound(now, before checkResult) bool {
	return len(now.missing) > 0 || slices.ContainsFunc(now.fixable, func(fault specs.Diagnostic) bool {
		return d.writes(fault.File) || !slices.Contains(before.fixable, fault)
	})
}

// inFolder returns the faults with the folder in front of their files.
func inFolder(folder string, faults []specs.Diagnostic) []specs.Diagnostic {
	faults = slices.Clone(faults)
	for i := range faults {
		faults[i].File = filepath.Join(folder, faults[i].File)
	}
	return faults
}
