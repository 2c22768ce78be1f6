package verify

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/specs"
)

// WriteSkeletons appends a skeleton of each planned scenario that is written nowhere to a feature
// named after the spec, and returns how many went into which file. No byte that was there changes.
func (m Matrix) WriteSkeletons() (file string, count int, err error) {
	var text strings.Builder
	var requirements specs.Citations
	for i, r := range m.Spec.Requirements {
		requirements.Add(i, []string{r.ID})
	}
	for _, e := range m.Entries {
		if e.Scenario && len(e.Places) == 0 {
			text.WriteString(m.skeleton(e, requirements.Of(e.Requirements, maxRequirements)))
			count++
		}
	}
	if count == 0 {
		return "", 0, nil
	}
	if len(m.Faults) > 0 { // A file that could not be read may have one of the scenarios.
		return "", 0, fmt.Errorf("%w; mend that first", errors.Join(m.Faults...))
	}
	root, err := os.OpenRoot(m.root)
	if err != nil {
		return "", 0, err
	}
	defer root.Close()
	base := path.Join(m.featureFolder(), string(history.SpecNamed(m.Spec.Name)))
	for n := 1; ; n++ {
		file = base + ".feature"
		if n > 1 {
			file = fmt.Sprintf("%s-%d.feature", base, n)
		}
		if written, err := m.appendTo(root, file, text.String(), count); written || err != nil {
			return file, count, err
		}
	}
}

// appendTo writes nothing to a file in which the skeletons would not be read, as one in another language.
func (m Matrix) appendTo(root *os.Root, file, text string, count int) (written bool, err error) {
	old, err := root.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	switch {
	case len(old) == 0:
		text = fmt.Sprintf("Feature: %s\n%s", oneLine(cmp.Or(m.Spec.Title, m.Spec.Name)), text)
	case !strings.HasSuffix(string(old), "\n"):
		text = "\n" + text
	}
	if strings.Contains(string(old), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	before, _ := toolchain.ScenariosIn(file, old)
	if after, _ := toolchain.ScenariosIn(file, append(old, text...)); len(old) > 0 && len(after) != len(before)+count {
		return false, nil
	}
	if err := root.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return false, err
	}
	f, err := root.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return false, err
	}
	_, err = f.WriteString(text)
	return true, errors.Join(err, f.Close())
}

// featureFolder returns where the spec's other scenarios are; else where most features are; else where godog looks.
func (m Matrix) featureFolder() string {
	var folders []string
	for _, e := range m.Entries {
		for _, p := range e.Places {
			if toolchain.IsFeature(p.File) {
				folders = append(folders, path.Dir(p.File))
			}
		}
	}
	if len(folders) == 0 {
		for _, file := range m.features {
			folders = append(folders, path.Dir(file))
		}
	}
	counts := map[string]int{}
	best := "features"
	for _, folder := range folders {
		counts[folder]++
		if counts[folder] > counts[best] {
			best = folder
		}
	}
	return best
}

// maxRequirements is how many requirements one skeleton draws its steps from.
const maxRequirements = 3

// skeleton draws its steps from some of the spec's requirements, which are given by their indexes.
func (m Matrix) skeleton(e Entry, cited []int) string {
	names := slices.Concat(e.Rows, e.Requirements)
	for _, id := range e.Tasks {
		names = append(names, "task-"+id)
	}
	var given, when, then []string
	for _, i := range cited {
		g, w, t := splitRequirement(m.Spec.Requirements[i].Text)
		given = union(given, g)
		when = union(when, w)
		then = union(then, t)
	}
	var b strings.Builder
	if len(names) > 0 {
		fmt.Fprintf(&b, "\n  %s", formatTags(names))
	}
	fmt.Fprintf(&b, "\n  Scenario: %s\n", oneLine(e.Title))
	write := func(keyword string, steps []string, otherwise string) {
		fmt.Fprintf(&b, "    %s %s\n", keyword, cmp.Or(strings.Join(steps, "\n    And "), otherwise))
	}
	write("Given", given, "the system is ready")
	write("When", when, "it is used")
	write("Then", then, oneLine(e.Title))
	write("And", nil, toolchain.ScenarioGuard)
	return b.String()
}
