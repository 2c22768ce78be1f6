package runners

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// This file has what Maven and Gradle share: the layout of their projects, and their reports.

var jvmTestFile = regexp.MustCompile(`(?:^|/)src/test/(?:.*/)?(?:Test[A-Z0-9_]\w*|\w*(?:Test|Tests|TestCase|Spec|Suite))` +
	`\.(?:java|kt|scala|groovy)$`)

// jvmClasses returns the names of the classes in files of tests, or nil if a path is anything else.
func jvmClasses(paths []string) []string {
	var classes []string
	for _, p := range paths {
		file := fileOf(p)
		if !jvmTestFile.MatchString(file) {
			return nil
		}
		// The star takes in nested classes.
		classes = append(classes, strings.TrimSuffix(path.Base(file), path.Ext(file))+"*")
	}
	slices.Sort(classes)
	return slices.Compact(classes)
}

// jvmModule returns the folder of the module that a source file is in.
func jvmModule(file string) string {
	end := strings.LastIndex("/"+file, "/src/test/")
	if end < 0 {
		end = strings.LastIndex("/"+file, "/src/")
	}
	return path.Clean(file[:max(end, 0)])
}

// goalsAmong returns the arguments that are neither options nor their values.
func goalsAmong(args []string, tool runner) []string {
	var goals []string
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || tool.isSwitch(args[i-1])) {
			goals = append(goals, arg)
		}
	}
	return goals
}

var terminalCodes = regexp.MustCompile(`\x1b\[[0-9;]*m|\r`)

func plainOutput(c call) string { return string(terminalCodes.ReplaceAll(c.file("out"), nil)) }

// keptReports is the folder in a call's that has a copy of its reports, each at its path from the root.
const keptReports = "reports"

// keepReports copies the reports that were written since a call began, before a later step can clean them away.
func keepReports(c call) error {
	began, err := os.Stat(filepath.Join(c.folder, "args"))
	if err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(c.root), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil //nolint:nilerr // A folder that cannot be read has no reports of this call.
		case entry.IsDir() && file != "." && !mayHoldReports(file):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !strings.HasPrefix(entry.Name(), "TEST-") || path.Ext(file) != ".xml":
			return nil
		}
		info, err := entry.Info()
		if err != nil || !info.ModTime().After(began.ModTime()) {
			return err
		}
		return copyFile(filepath.Join(c.root, file), filepath.Join(c.folder, keptReports, file))
	})
}

// mayHoldReports is false for folders in which a file that is named like a report is some test's data.
func mayHoldReports(dir string) bool {
	name := path.Base(dir)
	parent := path.Base(path.Dir(dir))
	isData := slices.Contains([]string{"classes", "test-classes", "resources"}, name) && (parent == "target" || parent == "build")
	isSource := parent == "src" && (name == "main" || name == "test")
	isForeign := name[0] == '.' || name == "node_modules"
	return !isForeign && !isData && !isSource
}

// readKeptReports adds the tests of a call of Maven or Gradle.
func (r *report) readKeptReports(c call) {
	r.checkFollowUp(c)
	kept := junitFiles{root: filepath.Join(c.folder, keptReports), globs: []string{"**/*.xml"}}
	var tests []results.Test
	for _, file := range kept.find() {
		report := fromRoot(kept.root, file)
		suite, ok := readJUnit(file)
		if !ok {
			r.addFaults(results.Fault{Kind: results.Broken, ID: r.ID(), Summary: fmt.Sprintf("%s is not JUnit XML", report)})
			continue
		}
		found := numberDuplicates(kept.tests(r, suite, nil, ""))
		placeInSource(found, c.root, report)
		tests = append(tests, found...)
	}
	r.addTests(tests...)
}

// placeInSource finds the file of a report's tests. One whose title is made up as it runs goes by the name of its class.
func placeInSource(tests []results.Test, root, report string) {
	class, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(path.Base(report), "TEST-"), ".xml"), "$")
	module := nearest(root, path.Dir(report), "src")
	for _, layout := range []string{"java/%s.java", "kotlin/%s.kt", "java/%s.kt", "scala/%s.scala", "groovy/%s.groovy"} {
		file := path.Join(module, "src/test", fmt.Sprintf(layout, strings.ReplaceAll(class, ".", "/")))
		src, err := os.ReadFile(filepath.Join(root, file))
		if err != nil {
			continue
		}
		for i, t := range tests {
			tests[i].Home = file
			if !strings.Contains(string(src), t.Name) || t.Name == "" {
				tests[i].Name = class[strings.LastIndex(class, ".")+1:]
			}
		}
		return
	}
}
