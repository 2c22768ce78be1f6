package runners

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// nodeTest is Node's own runner.
type nodeTest struct{}

var nodeValuedOptions = []string{"-r", "--require", "--import", "--loader", "--env-file", "--test-reporter", "--test-reporter-destination"}

var nodeSwitch = regexp.MustCompile(`^--(test-(only|force-exit|update-snapshots)|experimental-(test-\w+|[\w-]+-(types|modules|mocks))` +
	`|enable-source-maps|watch|no-[\w-]+)$`)

func (nodeTest) name() string                                   { return "node --test" }
func (nodeTest) owns(file string) bool                          { return mocha{}.owns(file) }
func (nodeTest) isSwitch(option string) bool                    { return nodeSwitch.MatchString(option) }
func (nodeTest) narrow(suite invocation, paths []string) string { return suite.selecting(paths) }
func (nodeTest) fileArguments(files []string) string            { return pathArguments(files) }

func (nodeTest) needsAllFiles(string) bool { return false }

func (nodeTest) hook() hook {
	return hook{recorder: "node", shimmed: []string{"node"}, selectsFiles: true}
}

func (n nodeTest) typed(t Terminal, in invocation, names []string) string {
	return t.withJSFiles(n, in, names)
}

// match takes "--test" only among Node's own options. After a script's name it is the script's.
func (nodeTest) match(args []string) int {
	if path.Base(args[0]) != "node" {
		return 0
	}
	for i := 1; i < len(args); i++ {
		switch {
		case args[i] == "--test":
			return i + 1
		case slices.Contains(nodeValuedOptions, args[i]):
			i++
		case !strings.HasPrefix(args[i], "-"):
			return 0
		}
	}
	return 0
}

func (nodeTest) withFiles(in invocation, _ string, files []string) string {
	return in.wordsUpTo(in.words) + in.partialRunOptions() + " " + pathArguments(files)
}

var nodeFindsNoFile = regexp.MustCompile(`(?m)^Could not find '`)

func (nodeTest) read(c call, r *report) {
	readJS(c, r)
	if r.isEmpty() && nodeFindsNoFile.MatchString(c.output) {
		r.addFaults(r.noTestsFault())
	}
}
