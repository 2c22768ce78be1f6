package toolchain

import (
	"path"
	"slices"
	"strings"
)

// A Scaffold is the folders in which a change creates a project, or gives one its first tests.
// Those tests cannot even start without the settings that come with them, so the settings go wherever the tests go.
type Scaffold struct {
	created  []string
	untested []string
}

// ScaffoldOf returns the scaffold of a change from one tree to a later one, in which some files are new.
func ScaffoldOf(before, later Tree, added []string) (Scaffold, error) {
	var s Scaffold
	for _, file := range added {
		if isNamed(file, roots()) && !IsFixture(file) {
			s.created = append(s.created, path.Dir(file))
		}
	}
	var err error
	s.untested, err = untestedSuites(before, later)
	return s, err
}

// Has reports whether a changed file is a setting that the tests may need, and no part of what they test.
func (s Scaffold) Has(file string, isNew bool) bool {
	isCreated := func(dir string) bool { return within(dir, file) && isProjectFile(strings.TrimPrefix(file, dir+"/")) }
	if isNew && slices.ContainsFunc(s.created, isCreated) {
		return true
	}
	isInNewProject := isNew && anyHolds(s.created, file)
	return isToolSettings(file) && (isInNewProject || anyHolds(s.untested, file))
}

// NeedsEmpty reports whether a new file is code of a new project which must exist, if only empty, for that to be installed or built.
func (s Scaffold) NeedsEmpty(file string) bool {
	return anyHolds(s.created, file) && isNamed(file, entryPoints())
}

func anyHolds(dirs []string, file string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, file) })
}

// isProjectFile reports whether a path, from a project's folder, is where its settings, its wrappers and its README are kept.
func isProjectFile(file string) bool {
	top, _, isNested := strings.Cut(file, "/")
	if isNested {
		return top[0] == '.' || slices.Contains(toolFolders(), top)
	}
	return !IsSource(file) && !isNamed(file, []string{"*.{html,htm,css,scss,sql,svg,csv,astro,graphql,proto}"})
}

func isToolSettings(file string) bool {
	isOwn := within(".loop", file) || file == "loop.yaml"
	choosesTests := SettingsOf(file) != nil && !SettingsApplyToItself(file) && !isOwn
	return choosesTests || isNamed(file, toolSources())
}

// NewlyTested returns the folders below the root that have a suite of their own in a later tree, and had no tests before.
func NewlyTested(before, later Tree) ([]string, error) {
	dirs, err := untestedSuites(before, later)
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "." }), err
}

// untestedSuites returns the folders that have a suite in a later tree, and had no tests before.
func untestedSuites(before, later Tree) ([]string, error) {
	p, err := Detect(later, Given{})
	if err != nil {
		return nil, err
	}
	s := newScan(before)
	var dirs []string
	for _, c := range p.Suite {
		if !s.root().sub(c.dir).hasTests() {
			dirs = append(dirs, c.dir)
		}
	}
	return dirs, s.err
}

// hasTests reports whether a file is named as one of tests, or is source in a folder for tests.
func (f folder) hasTests() bool {
	anySource := "*{" + strings.Join(sources(), ",") + "}"
	inFolder := slices.ContainsFunc(f.find("{test,tests,__tests__}"), func(name string) bool { return f.sub(name).hasBelow(anySource) })
	return inFolder || f.hasFile(isFileOfTests)
}
