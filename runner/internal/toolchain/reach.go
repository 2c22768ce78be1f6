package toolchain

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
)

// Reached has the files that a project's commands reach and that choose its tests, whatever their names are:
// Makefiles and what they include, scripts that call a runner, and lists that a runner is given.
type Reached struct {
	makefiles map[string]*makeUse
	// scripts has the scripts that run tests.
	scripts map[string]bool
	// lists has the files that a runner is given, and the scripts that print such a list.
	lists map[string]bool
	// sourced has the scripts that only set variables, each with the variables that its readers use.
	sourced map[string]map[string]bool
	sources map[string]string
	lines   map[string]bool
}

// A makeUse is what the commands use of one Makefile, or of one file that it includes.
type makeUse struct {
	// names has the targets and variables that are used.
	names map[string]bool
	// shadows is set if make reads the file in the place of another.
	shadows bool
}

// Reach follows commands through the trees before and after a change.
func Reach(commands []string, trees ...Tree) (Reached, error) {
	r := Reached{
		makefiles: map[string]*makeUse{},
		scripts:   map[string]bool{},
		lists:     map[string]bool{},
		sourced:   map[string]map[string]bool{},
		sources:   map[string]string{},
		lines:     map[string]bool{},
	}
	var err error
	for _, tree := range trees {
		w := walk{Reached: r, root: newScan(tree).root(), seen: map[string]bool{}}
		for _, command := range commands {
			w.follow(".", command)
		}
		err = cmp.Or(err, w.root.err)
	}
	return r, err
}

// Lines returns the commands, and the lines of recipes and scripts that they reach, with whether each runs tests.
func (r Reached) Lines() map[string]bool { return r.lines }

// Sources returns, by file, the text of the Makefiles and of the shell scripts that run tests.
func (r Reached) Sources() map[string]string { return r.sources }

// MakefileOf returns the reader for a file that make reads for the commands, or else nil.
func (r Reached) MakefileOf(file string) SettingsReader {
	use := r.makefiles[file]
	if use == nil {
		return nil
	}
	return func(commands []string, src []byte) []string {
		m := parseMakefile(src)
		lines := makeSettings(commands, src)
		if !isNamed(file, []string{makefileNames}) {
			lines = slices.Clone(m.global)
		}
		for _, name := range slices.Sorted(maps.Keys(m.parts)) {
			if line := name + ": " + m.parts[name]; use.names[name] && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		if use.shadows && src != nil {
			lines = append(lines, "make reads it in the place of the other Makefile")
		}
		return lines
	}
}

var (
	onlyPrints      = regexp.MustCompile(`^\s*(?:echo|printf)(?: (?:"[^"$\x60]*"|'[^']*'|[^"'$\x60|;&<>\\])*)?(?:>&2)?$`)
	shellAssignment = regexp.MustCompile(`^\s*(export +)?(\w+)=`)
)

// ScriptOf returns the reader for any other file that chooses the tests, or else nil.
func (r Reached) ScriptOf(file string) SettingsReader {
	switch readers := r.sourced[file]; {
	case r.lists[file]:
		return wholeFile
	case r.scripts[file]:
		return func(_ []string, src []byte) []string {
			return slices.DeleteFunc(significantLines(string(src)), onlyPrints.MatchString)
		}
	case readers != nil:
		return func(_ []string, src []byte) []string {
			return slices.DeleteFunc(significantLines(string(src)), func(line string) bool {
				m := shellAssignment.FindStringSubmatch(line)
				return m == nil || m[1] == "" && !readers[m[2]]
			})
		}
	}
	return nil
}
