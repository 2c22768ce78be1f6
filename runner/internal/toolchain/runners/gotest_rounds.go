package runners

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// maxReopenings limits how often one test is run again for the sake of its later subtests.
// Every row of a long table may panic, and subtests may have other names in each run.
const maxReopenings = 10

// A goProgress is how far the tests of one package have come. A panic or an exit ends their process, and
// the rest then run in further rounds, one test at a time, so that it is clear which one ends the next.
type goProgress struct {
	// done has the tests that have had their turn.
	done map[string]bool
	// reopened counts how often each test was run again for the sake of its later subtests.
	reopened map[string]int
	// serial is set if an earlier round was cut short.
	serial bool
	// pending is set if the last round was cut short, and another can go on from there.
	pending bool
	// stuck is set if the last round was cut short, and another would get no further.
	stuck bool

	// failed has the names of the top-level tests that have failed.
	// TestMain may fail after the tests, which only a round without these can show.
	failed []string
	// finished is set if an earlier round came to the package's end.
	finished bool
	// retried is set if a round has followed that one.
	retried bool
	// failsWithout is set if the package failed in that round, although no test did.
	failsWithout bool

	// begun has the last action of each test in the round that is being read.
	begun map[string]string
	// latest is the test that began or went on last.
	latest string
	// parallel is set if a test has paused in this round, to go on beside others.
	parallel bool
	// complete is set if this round has come to the package's end.
	complete bool
}

func newGoProgress() *goProgress {
	return &goProgress{done: map[string]bool{}, reopened: map[string]int{}, begun: map[string]string{}}
}

func (p *goProgress) note(e goEvent) {
	switch {
	case e.Test == "":
		p.complete = p.complete || e.Output == "PASS\n" || e.Output == "FAIL\n"
	case slices.Contains([]string{"run", "pause", "cont", "pass", "skip", "fail"}, e.Action):
		p.begun[e.Test] = e.Action
		p.parallel = p.parallel || e.Action == "pause"
	}
	if e.Action == "fail" && e.Test != "" && !strings.Contains(e.Test, "/") {
		p.failed = append(p.failed, regexp.QuoteMeta(e.Test))
	}
	if e.Action == "fail" && e.Test == "" && p.finished {
		p.failsWithout = p.complete && !slices.Contains(slices.Collect(maps.Values(p.begun)), "fail")
	}
	if e.Action == "run" || e.Action == "cont" {
		p.latest = e.Test
	}
}

// endRound returns the tests that did not end, and are not known to be the cause of that.
func (p *goProgress) endRound() (bystanders []string) {
	hasSubtests := map[string]bool{}
	for test := range p.begun {
		for parent := path.Dir(test); parent != "." && parent != "/"; parent = path.Dir(parent) {
			hasSubtests[parent] = true
		}
	}
	progressed := !p.serial && len(p.begun) > 0
	for test, action := range p.begun {
		isRunning := action == "run" || action == "cont"
		// Even one at a time, a parallel test lets the next begin before it reports its own end.
		mayHaveEnded := test != p.latest && !hasSubtests[test]
		isUnclear := p.parallel && (!p.serial || mayHaveEnded)
		mayHaveMoreSubtests := action != "pass" && action != "skip" && hasSubtests[test]
		switch {
		case action == "pause", isRunning && isUnclear:
			bystanders = append(bystanders, test)
			continue
		case mayHaveMoreSubtests && p.reopened[test] < maxReopenings:
			p.reopened[test]++
			if isRunning {
				bystanders = append(bystanders, test)
			}
		default:
			p.done[test] = true
		}
		progressed = true
	}
	p.retried = p.finished
	p.finished = p.finished || p.complete
	p.pending = !p.complete && progressed
	p.stuck = !p.complete && !progressed && p.serial
	p.serial = p.serial || p.pending
	p.begun = map[string]string{}
	p.parallel = false
	p.complete = false
	return bystanders
}

// skipPatterns returns alternatives for -skip that match the tests which have had their turn.
func (p *goProgress) skipPatterns() []string {
	byParent := map[string][]string{}
	for _, test := range slices.Sorted(maps.Keys(p.done)) {
		levels := strings.Split(test, "/")
		parent := ""
		for i, level := range levels {
			if p.done[strings.Join(levels[:i], "/")] {
				break
			}
			if i == len(levels)-1 {
				byParent[parent] = append(byParent[parent], regexp.QuoteMeta(level))
			}
			parent += "^" + regexp.QuoteMeta(level) + "$/"
		}
	}
	var patterns []string
	for _, parent := range slices.Sorted(maps.Keys(byParent)) {
		patterns = append(patterns, parent+"^("+strings.Join(byParent[parent], "|")+")$")
	}
	return patterns
}

// readRounds reads the events of a call's first run, and of those that followed it up.
func (c *goResults) readRounds(recorded call) {
	for _, file := range recorded.rounds() {
		wanted := c.pendingPackage()
		if wanted == "" {
			wanted = c.packageToRetry()
		}
		c.lastPackage = ""
		if events, err := os.Open(file); err == nil {
			_, _ = io.Copy(c, events) // What cannot be read counts as not recorded.
			_ = events.Close()
		}
		c.Flush()
		if wanted != "" && c.lastPackage != wanted { // The go command gave up before it came to the package.
			c.progress[wanted].endRound()
		}
	}
}

// pendingPackage returns the first package that has tests left to run, or "".
func (c *goResults) pendingPackage() string {
	for _, pkg := range slices.Sorted(maps.Keys(c.progress)) {
		if c.progress[pkg].pending && !c.timedOut {
			return pkg
		}
	}
	return ""
}

// packageToRetry returns the first package that has a TestMain and failed tests, and has yet to run without those, or "".
func (c *goResults) packageToRetry() string {
	for _, pkg := range slices.Sorted(maps.Keys(c.progress)) {
		p := c.progress[pkg]
		awaitsRetry := p.finished && !p.retried && len(p.failed) > 0
		if awaitsRetry && hasTestMain(filepath.Join(c.root, c.modules.folderOf(pkg))) {
			return pkg
		}
	}
	return ""
}

func hasTestMain(folder string) bool {
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			return false
		}
		src, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		return bytes.Contains(src, []byte("func TestMain("))
	})
}

// nextRound returns the package to run again, or "", and the patterns of the tests to skip in it.
func (c *goResults) nextRound(goOn bool) (pkg string, skip []string) {
	if pkg := c.pendingPackage(); pkg != "" {
		return pkg, c.progress[pkg].skipPatterns()
	}
	if !goOn {
		return "", nil
	}
	if pkg := c.packageToRetry(); pkg != "" {
		return pkg, []string{"^(" + strings.Join(c.progress[pkg].failed, "|") + ")$"}
	}
	return "", nil
}

// restOfGoTests returns the arguments that run what is left of a package whose tests were cut short, or whose TestMain is yet to be seen.
func restOfGoTests(c call, args []string) []string {
	pkg, patterns := readGoCall(c).nextRound(os.Getenv(goOnVariable) != "")
	if pkg == "" {
		return nil
	}
	own, forBinary := cutArgs(args, "-args")
	if given := cmp.Or(optionValue(own, "-skip"), optionValue(strings.Fields(os.Getenv("GOFLAGS")), "-skip")); given != "" {
		patterns = append(patterns, given)
	}
	return slices.Concat(onlyGoPackage(own, pkg), []string{"-parallel=1", "-skip=" + strings.Join(patterns, "|")}, forBinary)
}

// onlyGoPackage puts one package in the place of those that the arguments of "go test" name.
func onlyGoPackage(args []string, pkg string) []string {
	start := slices.Index(args, "test") + 1
	for start < len(args) && strings.HasPrefix(args[start], "-") {
		if !strings.Contains(args[start], "=") && !goSwitch.MatchString(args[start]) {
			start++
		}
		start++
	}
	end := start
	for end < len(args) && !strings.HasPrefix(args[end], "-") {
		end++
	}
	if start >= len(args) || start == end || strings.HasSuffix(args[start], ".go") { // There is only that package.
		return args
	}
	return slices.Concat(args[:start], []string{pkg}, args[end:])
}
