package toolchain

import (
	"path"
	"regexp"
	"slices"
)

// A layout says what a file is, in a language where its place counts for more than its name.
type layout struct {
	paths  *regexp.Regexp
	isTest bool
}

func testPaths(pattern string) layout {
	return layout{paths: regexp.MustCompile(pattern), isTest: true}
}

func productPaths(pattern string) layout { return layout{paths: regexp.MustCompile(pattern)} }

// testByLayout reports whether a file is part of the tests by its place, and whether its place says anything of that.
func testByLayout(file string) (isTest, known bool) {
	if slices.Contains(layoutFree(), path.Ext(file)) {
		return false, false
	}
	for _, l := range languages {
		for _, layout := range l.layouts {
			if layout.paths.MatchString(file) {
				return layout.isTest, true
			}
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
	return isTest && isNamed(file, layoutTests())
}
