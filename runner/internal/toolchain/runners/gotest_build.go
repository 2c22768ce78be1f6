package runners

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

var (
	goError     = regexp.MustCompile(`(?m)^\S+\.go:\d+:\d+: .*`)
	goNoPackage = regexp.MustCompile(`directory not found|matched no packages|no packages to test|no Go files in|lstat .*no such file`)
	goImport    = regexp.MustCompile(`(?:no required module provides package|cannot find module providing package|` +
		`missing go.sum entry for module providing package) ([^\s;:]+)|package (\S+) is not in (?:std|GOROOT)`)
	// goMissingCode matches what the compiler says of a test that is ahead of its code.
	goMissingCode = regexp.MustCompile(`undefined|unknown field|(?:too many|not enough) (?:arguments|return values|values)|assignment mismatch|` +
		`cannot use|used as value|mismatched types|does not implement|no non-test Go files|is not a generic`)
	// goMistake matches what no code could mend, once the test is frozen.
	goMistake = regexp.MustCompile(`syntax error|expected '|imported (?:as \S+ )?and not used|declared and not used|redeclared|` +
		`missing return|import cycle|found packages`)
	goUndefined = regexp.MustCompile(`^(\S+):(\d+):\d+: undefined: (\w+)$`)
	// goCommon has the packages that a test is likely to use, and its author to forget to import.
	goCommon = strings.Fields(`assert atomic base64 big binary bits bufio bytes cmp context csv errors exec filepath flag fmt fs fstest gzip hex
		http httptest io iotest iter json log maps math net netip os path quick rand reflect regexp require runtime sha256 slices slog sort
		sql strconv strings sync synctest syscall template testing time unicode unsafe url utf16 utf8 xml`)
)

// forgotImport reports whether a compiler's error is about a package that the file uses and does not import.
func (c *goResults) forgotImport(message string) bool {
	m := goUndefined.FindStringSubmatch(message)
	if m == nil || !slices.Contains(goCommon, m[3]) {
		return false
	}
	src, _ := os.ReadFile(filepath.Join(c.dir, m[1]))
	number, _ := strconv.Atoi(m[2])
	lines := strings.Split(string(src), "\n")
	return number > 0 && number <= len(lines) && strings.Contains(lines[number-1], m[3]+".")
}

// buildFault tells from the compiler's words why a package's tests did not build.
func (c *goResults) buildFault(r *report, id, output string) results.Fault {
	f := results.Fault{Kind: results.Broken, ID: id, Detail: output}
	lines := goError.FindAllString(output, -1)
	if len(lines) == 0 && goNoPackage.MatchString(output) {
		return r.noTestsFault()
	}
	f.Summary = cmp.Or(goError.FindString(output), printed.LastLine(output))
	if len(lines) == 0 && strings.Contains(output, "no non-test Go files") {
		f.Kind = results.Unbuilt
	}
	ahead := ""
	for _, line := range lines {
		imported := goImport.FindStringSubmatch(line)
		switch {
		case goMistake.MatchString(line), c.forgotImport(line):
			f.Summary = line
			return f
		case imported != nil && c.modules.folderOf(imported[1]+imported[2]) == "":
			f.Kind = results.MissingLibrary
			f.Summary = line
			return f
		case imported != nil, goMissingCode.MatchString(line):
			ahead = cmp.Or(ahead, line)
		}
	}
	if ahead != "" {
		f.Kind = results.Unbuilt
		f.Summary = ahead
	}
	return f
}
