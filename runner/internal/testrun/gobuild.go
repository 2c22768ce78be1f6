package testrun

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proc"
)

var (
	goError     = regexp.MustCompile(`(?m)^\S+\.go:\d+:\d+: .*`)
	goNoPackage = regexp.MustCompile(`directory not found|matched no packages|no packages to test|no Go files in|lstat .*no such file`)
	goImport    = regexp.MustCompile(`(?:no required module provides package|cannot find module providing package|` +
		`missing go.sum entry for module providing package) ([^\s;:]+)|package (\S+) is not in (?:std|GOROOT)`)
	// What the compiler says of a test that is ahead of its code.
	goAhead = regexp.MustCompile(`undefined|unknown field|(?:too many|not enough) (?:arguments|return values|values)|assignment mismatch|` +
		`cannot use|used as value|mismatched types|does not implement|no non-test Go files|is not a generic`)
	// What no code could mend, once the test is frozen.
	goMistake = regexp.MustCompile(`syntax error|expected '|imported (?:as \S+ )?and not used|declared and not used|redeclared|` +
		`missing return|import cycle|found packages`)
	goUndefined = regexp.MustCompile(`undefined: (\w+)`)
	goStandard  = strings.Fields(`assert bufio bytes context errors filepath fmt http httptest io json maps math os reflect regexp require
		slices sort strconv strings sync testing time`)
)

// goBuildFault tells from the compiler's words why a package's tests did not build.
func goBuildFault(r *Report, id, output, module string) Fault {
	f := Fault{Kind: Broken, ID: id, Detail: output}
	lines := goError.FindAllString(output, -1)
	if len(lines) == 0 && goNoPackage.MatchString(output) {
		return r.noTests()
	}
	f.Summary = cmp.Or(goError.FindString(output), proc.LastLine(output))
	if len(lines) == 0 && strings.Contains(output, "no non-test Go files") {
		f.Kind = Unbuilt
	}
	ahead := ""
	for _, line := range lines {
		undefined, imported := goUndefined.FindStringSubmatch(line), goImport.FindStringSubmatch(line)
		switch {
		case goMistake.MatchString(line), undefined != nil && slices.Contains(goStandard, undefined[1]):
			f.Summary = line
			return f
		case imported != nil && !strings.HasPrefix(imported[1]+imported[2]+"/", module+"/"):
			f.Kind, f.Summary = MissingLibrary, line
			return f
		case imported != nil, goAhead.MatchString(line):
			ahead = cmp.Or(ahead, line)
		}
	}
	if ahead != "" {
		f.Kind, f.Summary = Unbuilt, ahead
	}
	return f
}
