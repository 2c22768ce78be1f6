package runners

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A jvmFailure is a goal of Maven's or a task of Gradle's that failed, other than by a failed test.
type jvmFailure struct{ step, reason string }

// A jvmError is what a compiler says of one place.
type jvmError struct {
	// file is given from the root.
	file    string
	message string
	// symbol and where are the details that follow "cannot find symbol".
	symbol, where string
}

var (
	// jvmErrorLine matches the errors of javac under Maven and under Gradle, of kotlinc and of scalac.
	jvmErrorLine = regexp.MustCompile(`^(?:\[ERROR\] +|e: )(?:file://)?(\S.*?\.(?:java|kt|scala)):` +
		`(?:\[\d+,\d+\]| ?\(\d+, ?\d+\):?|\d+(?::\d+)?:?) (?:error: )?(.*)` +
		`|^\s*(\S.*?\.java):\d+: error: (.*)`)
	jvmErrorPart = regexp.MustCompile(`^(?:\[ERROR\])?\s+(symbol|location) ?: +(.*)`)
	jvmCompiles  = regexp.MustCompile(`(?i)compil`)
	jvmNoLibrary = regexp.MustCompile(`(?i)could not (?:be )?resolved?|could not find artifact` +
		`|non-resolvable|was not found in any|plugin .* was not found`)

	jvmNoPackage = regexp.MustCompile(`^package (\S+) does not exist`)
	jvmPackage   = regexp.MustCompile(`(?m)^package\s+([\w.]+)`)
	jvmUnknown   = regexp.MustCompile(`^Unresolved reference:? '?(\w+)|^not found: \w+ (\w+)|^object (\w+) is not a member of package`)
	// jvmMissingCode matches what a compiler says of a test that is ahead of its code.
	jvmMissingCode = regexp.MustCompile(`(?i)cannot find symbol|cannot be applied to|incompatible types|no suitable (?:method|constructor)|` +
		`has (?:private|protected) access|is not public in|` +
		`does not override|is not abstract and|non-static \w+|is never thrown in|bad operand type|cannot be dereferenced|` +
		`does not take parameters|type not allowed here|` +
		`unresolved reference|type mismatch|too many arguments|no value passed for|no parameter with name|` +
		`cannot find a parameter|overrides nothing|cannot access|` +
		`not found: |is not a member of|not enough arguments`)
	// jvmMistake matches what no code could mend, once the test is frozen.
	jvmMistake = regexp.MustCompile(`(?i)\bexpected$|^expecting |syntax error|illegal start|reached end of file|not a statement|` +
		`unclosed |is already defined|might not have been initialized|missing return|should be declared in a file`)
	// jvmCommon matches the names that a test is likely to use, and its author to forget to import.
	jvmCommon = regexp.MustCompile(`^(?:(?:Array|Linked)?List|(?:Hash|Tree)?(?:Map|Set)|Arrays|Collections|Collectors|` +
		`Optional|Stream|BigDecimal|BigInteger|LocalDate|IOException|` +
		`Test|ParameterizedTest|BeforeEach|AfterEach|DisplayName|Nested|Assertions|Assert|` +
		`assert(?:Equals|NotEquals|ArrayEquals|True|False|Null|NotNull|Same|Throws|That|All))$`)
)

// addJVMFaults tells why steps of a build failed.
func (r *report) addJVMFaults(c call, output string, failures []jvmFailure) {
	errors := jvmErrors(c.root, output)
	compiled := false
	for _, f := range failures {
		summary, _, _ := strings.Cut(f.reason, "\n")
		fault := results.Fault{Kind: results.Exited, ID: f.step, Summary: f.step + ": " + summary, Detail: f.reason}
		switch {
		case jvmNoLibrary.MatchString(summary), !jvmCompiles.MatchString(summary) && jvmNoLibrary.MatchString(f.reason):
			fault.Kind = results.MissingLibrary
		case jvmCompiles.MatchString(f.step) && len(errors) > 0:
			compiled = true
			continue
		case len(r.Tests) == 0:
			fault.Kind = results.Broken
		}
		r.addFaults(fault)
	}
	if !compiled { // Whatever looks like a compiler's error was printed by a test.
		return
	}
	for _, module := range slices.Sorted(maps.Keys(errors)) {
		r.addFaults(jvmFault(c.root, module, errors[module]))
	}
}

// jvmErrors returns the compilers' errors in a build's output, by module.
func jvmErrors(root, output string) map[string][]*jvmError {
	errors := map[string][]*jvmError{}
	last := &jvmError{}
	for line := range strings.SplitSeq(output, "\n") {
		if m := jvmErrorLine.FindStringSubmatch(line); m != nil {
			last = &jvmError{file: fromRoot(root, m[1]+m[3]), message: strings.TrimSpace(m[2] + m[4])}
			errors[jvmModule(last.file)] = append(errors[jvmModule(last.file)], last)
			continue
		}
		switch m := jvmErrorPart.FindStringSubmatch(line); {
		case m == nil:
		case m[1] == "symbol":
			last.symbol = cmp.Or(last.symbol, m[2])
		default:
			last.where = cmp.Or(last.where, m[2])
		}
	}
	return errors
}

// jvmFault tells from the compiler's errors why a module's tests did not build.
func jvmFault(root, module string, errors []*jvmError) results.Fault {
	// The error that most needs mending decides. One that may follow from another has no say.
	weights := []results.FaultKind{results.Exited, results.Unbuilt, results.Broken, results.MissingLibrary}
	f := results.Fault{Kind: results.Exited, ID: path.Join(module, "src")}
	var details []string
	for _, e := range errors {
		text := strings.TrimSpace(e.file + ": " + e.message + " " + e.symbol)
		kind := e.kind(root)
		if f.Summary == "" || slices.Index(weights, kind) > slices.Index(weights, f.Kind) {
			f.Kind = kind
			f.Summary = text
		}
		details = append(details, text)
	}
	f.Detail = strings.Join(details, "\n")
	if f.Kind == results.Exited {
		f.Kind = results.Broken
	}
	return f
}

func (e *jvmError) kind(root string) results.FaultKind {
	content, _ := os.ReadFile(filepath.Join(root, e.file))
	src := string(content)
	name, _, _ := strings.Cut(e.symbol, "(")
	name = name[strings.LastIndex(name, " ")+1:]
	from, inPackage := strings.CutPrefix(e.where, "package ")
	if m := jvmNoPackage.FindStringSubmatch(e.message); m != nil {
		from = m[1]
		inPackage = true
	}
	if m := jvmUnknown.FindStringSubmatch(e.message); m != nil {
		name = m[1] + m[2] + m[3]
		from = importedFrom(src, name)
		inPackage = from != ""
	}
	isUnqualified := e.where == "" || strings.HasSuffix(e.where, strings.TrimSuffix(path.Base(e.file), path.Ext(e.file)))
	switch {
	case inPackage && !isOwnPackage(root, e.file, src, from):
		return results.MissingLibrary
	case inPackage:
		return results.Unbuilt
	case jvmMistake.MatchString(e.message) && !jvmMissingCode.MatchString(e.message):
		return results.Broken
	case isUnqualified && jvmCommon.MatchString(name) && importedFrom(src, name) == "":
		return results.Broken
	case jvmMissingCode.MatchString(e.message):
		return results.Unbuilt
	}
	return results.Exited
}

var jvmImport = regexp.MustCompile(`(?m)^import\s+(?:static\s+)?([\w.]+)`)

// importedFrom returns the import of a file that has a name in it, or "".
func importedFrom(src, name string) string {
	for _, m := range jvmImport.FindAllStringSubmatch(src, -1) {
		if slices.Contains(strings.Split(m[1], "."), name) {
			return m[1]
		}
	}
	return ""
}

// isOwnPackage reports whether a package begins as that of a test's file does, or as one of its module's.
func isOwnPackage(root, file, src, pkg string) bool {
	if pkg[0] >= 'A' && pkg[0] <= 'Z' { // The compiler takes the class in "Shape.Kind.ROUND" for a package.
		return true
	}
	owner := packageOwner(pkg)
	if m := jvmPackage.FindStringSubmatch(src); m != nil && packageOwner(m[1]) == owner {
		return true
	}
	return slices.ContainsFunc([]string{"java", "kotlin", "scala"}, func(language string) bool {
		return exists(root, path.Join(jvmModule(file), "src/main", language, owner))
	})
}

// packageOwner returns the folders of a package that say whose it is: "com/acme", "io/github/ann" or "calc".
func packageOwner(pkg string) string {
	parts := strings.Split(pkg, ".")
	length := 1
	switch {
	case len(parts) > 1 && slices.Contains([]string{"github", "gitlab", "apache", "co"}, parts[1]):
		length = 3
	case len(parts[0]) <= 3 && parts[0] != "app":
		length = 2
	}
	return path.Join(parts[:min(length, len(parts))]...)
}
