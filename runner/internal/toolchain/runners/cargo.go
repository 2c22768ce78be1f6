package runners

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

type cargo struct{}

var (
	cargoTestFile = regexp.MustCompile(`(?:^|/)tests/([^/]+?)(?:/main)?\.rs$`)
	cargoSwitch   = regexp.MustCompile(`^(-[qvr]+|--(quiet|verbose|release|offline|locked|frozen|workspace|all` +
		`|all-features|no-default-features|no-fail-fast))$`)
)

func (cargo) name() string                { return "cargo test" }
func (cargo) owns(file string) bool       { return cargoTestFile.MatchString(file) }
func (cargo) isSwitch(option string) bool { return cargoSwitch.MatchString(option) }

func (cargo) match(args []string) int {
	if path.Base(args[0]) != "cargo" {
		return 0
	}
	i := 1 + slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "+") && !cargoSwitch.MatchString(arg) })
	if args[i] == "test" || args[i] == "t" {
		return i + 1
	}
	return 0
}

func (cargo) hook() hook {
	return hook{
		recorder:     "cargo",
		shimmed:      []string{"cargo"},
		programs:     "cargo",
		script:       withCompiledHooks(`case $(subcommand "$@") in test | t) cargo_test "$@" ;; esac`),
		next:         func(c call, args []string) ([]string, error) { return restOfCargoTests(c, args), nil },
		notInstalled: `no such command: .\w+|'cargo-\w+' is not installed`,
	}
}

// narrow can single out only the files in the tests folder of the package in which cargo runs.
func (cargo) narrow(suite invocation, paths []string) string {
	if hasOption(suite.Args(), "--manifest-path", "-p", "--package", "--test", "--tests", "--lib", "--bins", "--doc", "--all-targets") {
		return ""
	}
	words := []string{suite.head()}
	for _, p := range paths {
		p, _ = within(suite.Dir, fileOf(p))
		m := cargoTestFile.FindStringSubmatch(p)
		if m == nil || p != "."+m[0] {
			return ""
		}
		words = append(words, "--test", shell.Quote(m[1]))
	}
	return strings.Join(words, " ") + suite.command[suite.Words[suite.words-1].End:suite.Words[len(suite.Words)-1].End]
}

func (cargo) targets(in invocation) []target {
	args := in.Args()
	var targets []target
	for i, arg := range args[:len(args)-1] {
		if arg == "--test" {
			targets = append(targets, target{"tests/" + args[i+1] + ".rs", i, i + 1})
		}
	}
	return targets
}

var (
	cargoRunning = regexp.MustCompile(`^\s+Running (?:unittests )?(.+) \((.+)\)$|^\s+Doc-tests (\S+)$`)
	rustStart    = regexp.MustCompile(`^running \d+ tests?$`)
	rustTest     = regexp.MustCompile(`test (\S+|\S+ - .*\(line \d+\))(?: - [a-z ]+)? \.\.\. (.*)`)
	rustOutcome  = regexp.MustCompile(`^(?:ok|FAILED|ignored)\b`)
	rustDocTest  = regexp.MustCompile(`^(\S+) - (.*?) ?\(line (\d+)\)$`)
	rustCase     = regexp.MustCompile(`::case_\d+\w*$`)
	rustOutcomes = map[string]results.Outcome{"ok": results.Passed, "FAILED": results.Failed, "ignored": results.Skipped}
)

// A rustBinary is the tests of one target, or the examples in one crate's documentation.
type rustBinary struct {
	// file is the source at the root of its crate.
	file string
	// executable is the name of its file, or "" for the examples.
	executable string
	// listed has the tests that --list gives.
	listed   []string
	outcomes map[string]results.Outcome
	// waiting is the test whose outcome is to come after its own output.
	waiting string
	running bool
	// inTestOutput is set while cargo repeats what tests printed, which may look like results.
	inTestOutput bool
}

func (cargo) read(c call, r *report) {
	build := readCargoBuild(c)
	binaries, reruns := readCargoRounds(c, build)
	for _, b := range binaries {
		r.addTests(b.tests(c.root)...)
	}
	for _, rerun := range reruns {
		switch file := rerun.binary.file; {
		case !c.ended, rerun.isExplained():
		case len(rerun.left()) > 0:
			r.addFaults(r.unfinishedFault(file))
		default:
			summary := "the tests of " + file + " stop before their end"
			r.addFaults(results.Fault{Kind: results.Exited, ID: file, Summary: summary, Detail: summary})
		}
	}
	if len(binaries) == 0 && c.status != 0 {
		r.Faults = build.faults(c, r, string(c.file("out")))
	}
	r.checkFollowUp(c)
}

// binariesIn reads the output of one run.
func (b cargoBuild) binariesIn(c call, output string) []*rustBinary {
	var binaries []*rustBinary
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		inTestOutput := len(binaries) > 0 && binaries[len(binaries)-1].inTestOutput
		if m := cargoRunning.FindStringSubmatch(line); m != nil && !inTestOutput {
			executable := baseName(m[2])
			file := cmp.Or(b.sources[executable], b.libraries[strings.ReplaceAll(m[3], "-", "_")], path.Join(c.dir, m[1]))
			binaries = append(binaries, &rustBinary{file: file, executable: executable, outcomes: map[string]results.Outcome{}})
		} else if len(binaries) > 0 {
			binaries[len(binaries)-1].line(line)
		}
	}
	return binaries
}

func (b *rustBinary) line(line string) {
	switch m := rustTest.FindStringSubmatch(line); {
	case strings.HasPrefix(line, "test result: "):
		b.running = false
		b.inTestOutput = false
	case b.inTestOutput:
	case !b.running && strings.HasSuffix(line, ": test"):
		b.listed = append(b.listed, strings.TrimSuffix(line, ": test"))
	case rustStart.MatchString(line):
		b.running = true
	case line == "failures:", line == "successes:":
		b.inTestOutput = true
	case m != nil:
		b.waiting = m[1]
		b.takeOutcome(m[2])
	case b.waiting != "":
		b.takeOutcome(line)
	}
}

// takeOutcome ends the waiting test, if a text begins with an outcome.
func (b *rustBinary) takeOutcome(text string) {
	if outcome := rustOutcomes[rustOutcome.FindString(text)]; outcome != "" {
		b.outcomes[b.waiting] = outcome
		b.waiting = ""
	}
}

// tests returns the tests in an order that does not depend on which ended first. The id of an
// example in the documentation leaves out its line, which moves with any edit.
func (b *rustBinary) tests(root string) []results.Test {
	type placed struct {
		results.Test
		line int
	}
	var all []placed
	for name, outcome := range b.outcomes {
		p := placed{Test: results.Test{
			ID: b.file + "::" + name, Name: rustCase.ReplaceAllString(name, ""), Outcome: outcome, Home: b.file, Declaration: byAttribute{},
		}}
		if m := rustDocTest.FindStringSubmatch(name); m != nil {
			p.Home = locate(root, path.Dir(b.file), strings.ReplaceAll(m[1], `\`, "/"))
			p.Declaration = byDocComment{}
			p.Name = cmp.Or(m[2], path.Base(p.Home))
			p.ID = p.Home + "::" + p.Name + " (doc)"
			p.line, _ = strconv.Atoi(m[3])
		}
		p.Name = strings.TrimPrefix(p.Name[strings.LastIndex(p.Name, ":")+1:], "r#")
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Or(strings.Compare(a.ID, b.ID), a.line-b.line) })
	tests := make([]results.Test, len(all))
	for i, p := range all {
		tests[i] = p.Test
	}
	return numberDuplicates(tests)
}

// byDocComment declares an example in Rust's documentation.
type byDocComment struct{}

func (byDocComment) Declares(t results.Test, file string, content []byte) bool {
	if file != t.Home || !bytes.Contains(content, []byte("```")) {
		return false
	}
	return t.Name == path.Base(file) || hasWord(content, t.Name)
}

// byAttribute declares a Rust function that is marked as a test.
type byAttribute struct{}

// Declares follows the test's modules from the root of its crate to the file.
func (byAttribute) Declares(t results.Test, file string, content []byte) bool {
	name := results.ShortName(t.ID)
	if file != t.Home {
		rest, inside := strings.CutPrefix(file, strings.TrimPrefix(path.Dir(t.Home)+"/", "./"))
		module := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(rest, ".rs"), "/mod"), "/", "::")
		var below bool
		name, below = strings.CutPrefix(name, module+"::")
		if !inside || !below {
			return false
		}
	}
	if module, _, nested := strings.Cut(name, "::"); nested && module != t.Name {
		if inline, _ := regexp.Match(`\bmod\s+`+regexp.QuoteMeta(module)+`\s*\{`, content); !inline {
			return false
		}
	}
	const testFunction = `#\[[\w:]*test\w*\b.*?\]\s*(?:(?:#\[.*?\]|//.*\n)\s*)*(?:(?:pub(?:\(\w+\))?|async)\s+)*fn\s+(?:r#)?`
	declared, _ := regexp.Match(testFunction+regexp.QuoteMeta(t.Name)+`\b`, content)
	return declared
}
