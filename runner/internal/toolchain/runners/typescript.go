package runners

import (
	"path"
	"regexp"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// These match the compiler's errors, as ts-jest and ts-node print them.
var (
	tsError = regexp.MustCompile(`(?m)\berror:? (TS\d+: .*)`)
	// No code mends a syntax error, or a name that the test never imports. TS1192 is a default export that is not there yet.
	tsMistake       = regexp.MustCompile(`^TS(?:1\d{3}|170\d\d|2(?:304|503|552|580|582|591|593)):`)
	tsNoDefault     = regexp.MustCompile(`^TS1192:`)
	tsMissingModule = regexp.MustCompile(`^TS(?:2307|2792|7016): .*? module '([^']+)'`)
	// What is unused or has no type proves nothing, but may follow from an import that is missing.
	tsUntidy = regexp.MustCompile(`^TS[67]\d{3}:`)
)

// readTypeErrors returns what TypeScript's errors over a test file amount to, and the one that decides it. That is "" if there are none.
func readTypeErrors(root, file, message string) (kind results.FaultKind, diagnostic string) {
	kind = results.Broken
	for _, m := range tsError.FindAllStringSubmatch(message, -1) {
		text := strings.TrimSpace(m[1])
		module := tsMissingModule.FindStringSubmatch(text)
		switch {
		case tsMistake.MatchString(text) && !tsNoDefault.MatchString(text):
			return results.Broken, text
		case module != nil && importedLibrary(root, file, module[1]) != "":
			return results.MissingLibrary, text
		case kind == results.Unbuilt:
		case module != nil || !tsUntidy.MatchString(text):
			kind = results.Unbuilt
			diagnostic = text
		case diagnostic == "":
			diagnostic = text
		}
	}
	return kind, diagnostic
}

var tsExtension = regexp.MustCompile(`\.([cm]?)tsx?$`)

// mayCompileTo reports whether a file is TypeScript that becomes a script of that name, in whichever folder.
func mayCompileTo(source, script string) bool {
	return tsExtension.MatchString(source) && tsExtension.ReplaceAllString(path.Base(source), ".${1}js") == path.Base(script)
}
