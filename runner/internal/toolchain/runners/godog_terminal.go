package runners

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// typed selects godog's subtests. It does so only where that is sure to find them, since a pattern that matches nothing passes.
func (goTest) typed(t Terminal, in invocation, names []string) string {
	files := toolchain.ScenarioFiles(t.Dir)
	if hasOption(in.Args(), "-run", "-args") || !t.scenariosAreSubtests(files) {
		return ""
	}
	g := godogRun{}
	g.written, _ = toolchain.ScanScenarios(t.Dir, files)
	for _, name := range names {
		before := len(g.selected)
		g.choose(name, nil)
		if len(g.selected) == before {
			return ""
		}
	}
	var patterns []string
	for _, f := range g.selected {
		if strings.ContainsAny(f.Title, "/<") { // A slash begins another level, and an outline's examples have other names.
			return ""
		}
		patterns = append(patterns, regexp.QuoteMeta(anySpace.ReplaceAllString(f.Title, "_")))
	}
	return in.wordsUpTo(len(in.Words)) + " -run " + shell.Quote("/^("+strings.Join(patterns, "|")+")(#[0-9]+)?$")
}

// scenariosAreSubtests reports whether each godog suite runs its scenarios directly under a Go test.
func (t Terminal) scenariosAreSubtests(files []string) bool {
	found := false
	for _, file := range files {
		if !(goTest{}).owns(file) {
			continue
		}
		src := string(readPlain(filepath.Join(t.Dir, file)))
		if !strings.Contains(src, godogModule) || !strings.Contains(src, "TestSuite{") {
			continue
		}
		if !strings.Contains(src, "TestingT") || strings.Contains(src, "t.Run(") {
			return false
		}
		found = true
	}
	return found
}
