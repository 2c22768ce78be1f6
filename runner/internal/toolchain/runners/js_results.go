package runners

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A jsFile is a test file in the JSON report of vitest or jest. The hooks for mocha and node --test write the same.
type jsFile struct {
	Name, Status, Message string
	AssertionResults      []struct {
		AncestorTitles, FailureMessages []string
		Title, Status                   string
	}
}

var (
	jsEmpty   = regexp.MustCompile(`No test (?:suite )?found in|must contain at least one test`)
	jsNoFiles = regexp.MustCompile(`No test files found|No tests found`)
	jsOnly    = regexp.MustCompile(`(?m)(?:^|[;{])\s*(?:(?:test|it|describe|suite)(?:\.\w+)*\.only\b|(?:fit|fdescribe)(?:\.each)?\(\s*['"\x60\[])`)
	jsImport  = regexp.MustCompile(`(?:Cannot find (?:module|package)|Failed to resolve import|Failed to load url` +
		`|Could not locate module) ['"]?([^'"\s]+)`)
	// jsMissingCode matches what is said of a test that is ahead of its code.
	jsMissingCode = regexp.MustCompile(`(?m)^.*(?:does not provide an export named|is not a (?:function|constructor)|is not iterable|` +
		`Cannot read propert|Class extends value undefined|Named export '.*' not found).*`)
	jsSyntax = regexp.MustCompile(`(?m)^\s*(?:SyntaxError|Transform failed|Failed to parse source|Parse failure).*`)
	jsReason = regexp.MustCompile(`(?m)^\s*(?:\w*Error\b|[^\s●]).*`)
	jsError  = regexp.MustCompile(`(?m)^\s*\w*Error\b.*`)
	colour   = regexp.MustCompile(`\x1b\[[\d;]*m`)
)

// unhandledErrors matches what vitest says of errors that its report leaves out.
var unhandledErrors = regexp.MustCompile(`Vitest caught \d+ unhandled error`)

func (jsRunner) read(c call, r *report) { readJS(c, r) }

func readJS(c call, r *report) {
	var recorded struct {
		TestResults  []jsFile
		OutsideFiles string
	}
	_ = json.Unmarshal(c.file("out"), &recorded) // What was not reported reads as empty.
	slices.SortFunc(recorded.TestResults, func(a, b jsFile) int { return strings.Compare(a.Name, b.Name) })
	for _, f := range recorded.TestResults {
		f.read(c, r)
	}
	if recorded.OutsideFiles != "" || c.runner == vitest && unhandledErrors.MatchString(c.output) {
		r.noteOtherFailure(c.runner.name() + " has an error outside its tests")
	}
	onlyEmpty := !slices.ContainsFunc(r.Faults, func(f results.Fault) bool { return !jsEmpty.MatchString(f.Detail) })
	foundNothing := len(r.Faults) > 0 || jsNoFiles.MatchString(c.output)
	if len(r.Tests) == 0 && onlyEmpty && foundNothing {
		r.Faults = []results.Fault{r.noTestsFault()}
	}
}

func (f jsFile) read(c call, r *report) {
	file := fromRoot(c.root, f.Name)
	var tests []results.Test
	for _, a := range f.AssertionResults {
		titles := slices.DeleteFunc(append(a.AncestorTitles, a.Title), func(title string) bool { return title == "" })
		t := results.Test{
			ID:   file + "::" + strings.Join(titles, titleSeparator),
			Name: a.Title, Outcome: results.Skipped, Home: file, Declaration: byTitle{},
		}
		switch why := strings.Join(a.FailureMessages, "\n"); {
		case strings.Contains(why, "Unexpected .only"): // Vitest did not run it.
		case a.Status == "passed":
			t.Outcome = results.Passed
		case a.Status == "failed":
			t.Outcome = results.Failed
			t.Message = why
			if m := jsImport.FindStringSubmatch(why); m != nil {
				t.Missing = importedLibrary(c.root, file, m[1])
			}
		}
		tests = append(tests, t)
	}
	has := func(o results.Outcome) bool {
		return slices.ContainsFunc(tests, func(t results.Test) bool { return t.Outcome == o })
	}
	src, _ := os.ReadFile(f.Name)
	switch message := colour.ReplaceAllString(f.Message, ""); {
	case has(results.Skipped) && jsOnly.Match(src):
		summary := file + ": .only keeps other tests from running; take it out"
		r.Faults = append(r.Faults, results.Fault{Kind: results.Broken, ID: file, Summary: summary, Detail: summary})
	case f.Status != "failed" || has(results.Failed):
	case len(tests) == 0 || jsImport.MatchString(message):
		r.Faults = append(r.Faults, jsFault(c.root, file, message))
	default: // Vitest says why a group's hook failed only in its output.
		fault := jsFault(c.root, file, cmp.Or(message, c.output))
		if fault.Kind != results.Unbuilt || has(results.Passed) {
			fault.Kind = results.Exited
			fault.Summary = file + " fails outside its tests"
		}
		r.Faults = append(r.Faults, fault)
	}
	tests = numberDuplicates(tests)
	if hasOption(c.args, "-t", "--testNamePattern", "--test-name-pattern") { // The tests that are left out are reported as skipped.
		tests = slices.DeleteFunc(tests, func(t results.Test) bool { return t.Outcome == results.Skipped })
	}
	r.addTests(tests...)
}

// jsFault tells from an error why a file's tests could not be loaded.
func jsFault(root, file, message string) results.Fault {
	f := results.Fault{Kind: results.Broken, ID: file, Detail: file + "\n" + message}
	if kind, diagnostic := readTypeErrors(root, file, message); diagnostic != "" {
		f.Kind = kind
		f.Summary = file + ": " + diagnostic
		return f
	}
	reason := cmp.Or(jsError.FindString(message), jsReason.FindString(message))
	if m := jsImport.FindStringSubmatch(message); m != nil {
		f.Kind = results.Unbuilt
		reason = "cannot find " + fromRoot(root, m[1])
		if importedLibrary(root, file, m[1]) != "" {
			f.Kind = results.MissingLibrary
		}
	} else if ahead := jsMissingCode.FindString(message); ahead != "" && (!jsSyntax.MatchString(message) || strings.Contains(ahead, " export ")) {
		f.Kind = results.Unbuilt
		reason = ahead
	}
	f.Summary = file + ": " + strings.TrimSpace(reason)
	return f
}

var jsOwn = regexp.MustCompile(`^([./~#$]|@/|[A-Za-z]:|file:)`)

// importedLibrary returns the package that an import in a file names, or "" if it is of the project's own
// code: by its path, by a usual alias, by a folder of the project, or by the project's name.
func importedLibrary(root, file, imported string) string {
	if jsOwn.MatchString(imported) {
		return ""
	}
	parts := strings.Split(imported, "/")
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	for dir := path.Dir(file); filepath.IsLocal(dir); dir = path.Dir(dir) {
		var manifest struct{ Name string }
		src, _ := os.ReadFile(filepath.Join(root, dir, "package.json"))
		isPackage := json.Unmarshal(src, &manifest) == nil
		namesFolder := parts[0] == "src" || len(parts) > 1 && exists(root, path.Join(dir, parts[0]))
		if isPackage && (manifest.Name == name || namesFolder) {
			return ""
		}
		if dir == "." {
			break
		}
	}
	return name
}
