package toolchain

import (
	"path"
	"regexp"
	"strings"
)

// A layout says what a file is, in a language where its place counts for more than its name.
type layout struct {
	paths  *regexp.Regexp
	isTest bool
}

// layouts are tried in order. "ABTest.java" under src/main is a part of the product, and so is a package there that is called "test".
var layouts = []layout{
	// Java, Kotlin, Scala and Groovy keep their tests in source sets.
	{regexp.MustCompile(`(?:^|/)src/(?:test|it|e2e|testFixtures|[a-z]\w*Test)/(?:java|kotlin|scala|groovy|resources)/`), true},
	{regexp.MustCompile(`(?:^|/)src/(?:main|[a-z]\w*Main)/(?:(?:java|kotlin|scala|groovy)/|.*\.(?:java|kt|scala|groovy)$)`), isProduct},
	{regexp.MustCompile(`(?:^|/)(?:javatests/|\w*(?:[a-z0-9]Test|Tests|TestCase)\.(?:java|kt|scala|groovy)$)`), true},

	// A .NET project's own file declares its dependencies, even if the project is one of tests.
	{regexp.MustCompile(`\.(?:cs|fs|vb)proj$`), isProduct},
	{regexp.MustCompile(`(?:^|/)(?:[\w.-]+\.(?:Test|\w*Tests|Specs)|(?:Unit|Integration|Functional)Tests)/`), true},
	{regexp.MustCompile(`(?:^|/|[a-z0-9])Tests\.(?:cs|fs|vb)$`), true},

	// Swift's packages have Sources and Tests, and Xcode names a folder of tests after its target.
	{regexp.MustCompile(`(?:^|/)Tests/(?:\w+Tests/|.*\.(?:swift|cs|fs|vb|m|mm|php)$)`), true},
	{regexp.MustCompile(`(?:^|/)Sources/.*\.swift$`), isProduct},
	{regexp.MustCompile(`(?:^|/)\w*(?:[a-z0-9]|UI)Tests(?:/.*\.(?:swift|m|mm)|\.swift)$`), true},

	// A folder "spec" is RSpec's only as far as it has Ruby, since it may as well hold an API's description.
	{regexp.MustCompile(`^(?:app|lib)/(?:.*/)?(?:spec|test)/.*_(?:spec|test)\.rb$`), true},
	{regexp.MustCompile(`^(?:app|lib)/.*\.rb$`), isProduct},
	{regexp.MustCompile(`(?:^|/)(?:(?:spec|features/(?:support|step_definitions))/.*\.rb$|spec/(?:cassettes|vcr_cassettes|support)/)`), true},
}

const isProduct = false

// layoutFree has the extensions of languages that go by their own conventions, wherever a file is.
const layoutFree = " .go .py .js .jsx .mjs .cjs .ts .tsx .rs "

// testByLayout reports whether a file is part of the tests by its place, and whether its place says anything of that.
func testByLayout(file string) (isTest, known bool) {
	if strings.Contains(layoutFree, " "+path.Ext(file)+" ") {
		return false, false
	}
	for _, l := range layouts {
		if l.paths.MatchString(file) {
			return l.isTest, true
		}
	}
	return false, false
}

// isFileOfTests reports whether a file is one that holds tests, and not only something that they use.
func isFileOfTests(file string) bool {
	isTest, known := testByLayout(file)
	if !known {
		return isNamed(file, tests())
	}
	return isTest && isNamed(file, []string{"*{Test,Tests,TestCase,Spec,Suite,IT}.{java,kt,scala,groovy,cs,fs,vb,swift}", "{*_spec,*_test,test_*}.rb"})
}
