package toolchain

import (
	"slices"
	"strings"
)

const makefileNames = "{Makefile,makefile,GNUmakefile}"

// makefiles stands for make and the task runners like it, which any language may use.
var makefiles = language{
	variables: "MAKEFLAGS",
	commands: commands{
		programs: "make gmake just task",
		scripts:  "make ..., gmake ..., just ..., task ...",
		valued:   "make -C --directory, gmake -C --directory, just -d --working-directory, task -d --dir",
	},
	detect:      detectMake,
	launchWords: "make",
	needs:       "make,gmake:Makefile,makefile,GNUmakefile",
	lacksEntry:  lacksTarget,
	settings: []settingsFile{
		{"**/{justfile,Justfile,Taskfile.yml,Taskfile.yaml}", wholeFile},
		{"**/{Makefile,makefile,GNUmakefile,*.mk}", makeSettings},
	},
	precedence:  taskRunner,
	scriptFiles: makefileNames,
	testCalls:   []string{testGoal(`g?make|\$\(MAKE\)`)},
}

func (f folder) makefile() makefile {
	return parseMakefile([]byte(f.read(f.find(makefileNames)...)))
}

func detectMake(f folder) part {
	m := f.makefile()
	reach := func(target string) []string {
		if !slices.Contains(m.targets, target) {
			return nil
		}
		return m.reachedBy(target)
	}
	p := part{commands: map[purpose]string{}, reach: reach}
	for purpose, target := range checksAmong(reach) {
		p.commands[purpose] = "make " + target
	}
	if slices.Contains(m.targets, "test") {
		p.commands[forTests] = "make test"
	}
	for _, target := range []string{"format", "fmt"} {
		if isFormatScript(reach(target)) {
			p.formatters = []Formatter{{Command: "make " + target}}
			break
		}
	}
	return p
}

// lacksTarget can tell only of a plain call, and of a Makefile that has nothing which may bring in more targets.
func lacksTarget(f folder, args []string) string {
	if len(args) != 2 || strings.ContainsAny(args[1], "-=") {
		return ""
	}
	m := f.makefile()
	if len(m.global) > 0 || len(m.reach(args[1:])) > 0 {
		return ""
	}
	return "the target " + args[1]
}

func makeSettings(commands []string, src []byte) []string {
	m := parseMakefile(src)
	if slices.Contains(commands, "make") && len(m.targets) > 0 {
		m.parts["make"] = m.firstTarget()
	}
	return append(m.reachedBy(slices.Concat([]string{"test"}, commands, m.global)...), m.global...)
}

// hasTestTarget reports whether a Makefile in the folder, or above it, runs the tests.
func hasTestTarget(f folder) bool {
	return detectMake(f).commands[forTests] != "" || f.dir != "." && hasTestTarget(f.sub(".."))
}
