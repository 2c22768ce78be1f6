package toolchain

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/syntax"
)

// IsTestFile reports whether a file is part of the tests by convention. See [MayBeNamesake] for how far that can be trusted.
func IsTestFile(file string) bool {
	if isTest, known := testByLayout(file); known {
		return isTest
	}
	return isInTestFolder(file) || IsFixture(file) || isNamed(file, testSupport()) || isNamed(file, tests())
}

func isInTestFolder(file string) bool {
	return isBelow(file, "test", "tests", "__tests__", "__snapshots__", "testdata", "__fixtures__")
}

// MayBeNamesake reports whether only its name, or that of a folder "fixtures", makes a file a test. A product has such names too.
func MayBeNamesake(file string) bool {
	_, isKnown := testByLayout(file)
	if isKnown || isInTestFolder(file) || isNamed(file, testSupport()) {
		return false
	}
	// A runner takes any source file with one of these names for a test, and nothing else uses such names.
	isUnmistakable := IsSource(file) && isNamed(file, []string{"*{_test.go,.test.*,.spec.*}"})
	return IsTestFile(file) && !isUnmistakable
}

// DeclaresTests reports whether a file has tests of its own, and not only something that they use.
func DeclaresTests(file string, content []byte) bool {
	if declares := languageOf(file).declaresTest; declares != nil {
		return declares.Match(content) && !isNamed(file, testSupport()) && !isBelow(file, "testdata")
	}
	return len(content) > 0 && (isFileOfTests(file) && !isInert(file) || IsFeature(file))
}

// TestsMention reports whether a test of a tree names a file. For a fixture, it is enough to name its folder.
func TestsMention(tree Tree, file string) (bool, error) {
	s := newScan(tree)
	above, _, isFixture := strings.Cut("/"+file, "/fixtures/")
	above = cmp.Or(strings.TrimPrefix(above, "/"), ".")
	found := s.root().hasFile(func(test string) bool {
		if test == file || !IsSource(test) || !IsTestFile(test) || IsFixture(test) {
			return false
		}
		text := s.root().read(test)
		namesFolder := strings.Contains(text, above+"/fixtures") || within(above, test) && fixturesAsPath.MatchString(text)
		return strings.Contains(text, path.Base(file)) || isFixture && namesFolder
	})
	return found, s.err
}

var fixturesAsPath = regexp.MustCompile(`["'/.]fixtures\b|\bfixtures[/.]\w|(?:from|import) fixtures\b`)

// IsFixture reports whether a file is in a folder for the data of tests.
func IsFixture(file string) bool { return isBelow(file, "testdata", "fixtures", "__fixtures__") }

// IsSnapshot reports whether a file holds output that a test compares with.
func IsSnapshot(file string) bool {
	return slices.Contains(snapshots(), path.Ext(file)) || isBelow(file, "__snapshots__")
}

// MayHaveInlineTests reports whether a file's language keeps tests in the files of the code.
func MayHaveInlineTests(file string) bool { return languageOf(file).inlineTests != nil }

// InlineTestLines returns the first and the last line, counted from 1, of each declaration of tests in a file of code.
func InlineTestLines(file, src string) [][2]int {
	var spans [][2]int
	for _, s := range inlineTests(file, src) {
		spans = append(spans, [2]int{strings.Count(src[:s.Start], "\n") + 1, strings.Count(src[:s.End], "\n") + 1})
	}
	return spans
}

func inlineTests(file, src string) []syntax.Statement {
	marker := languageOf(file).inlineTests
	if marker == nil || !strings.Contains(src, "test") {
		return nil
	}
	return slices.DeleteFunc(NotationOf(file).Parse(src), func(s syntax.Statement) bool { return !marker.MatchString(src[s.Start:s.End]) })
}

// SplitInlineTests returns a source file without its tests, and those tests.
func SplitInlineTests(file string, content []byte) (code, tests string) {
	src := string(content)
	var codeParts, testParts []string
	done := 0
	for _, s := range inlineTests(file, src) {
		codeParts = append(codeParts, src[done:s.Start])
		testParts = append(testParts, src[s.Start:s.End]+"\n")
		done = s.End
	}
	return strings.Join(codeParts, "") + src[done:], strings.Join(testParts, "\n")
}
