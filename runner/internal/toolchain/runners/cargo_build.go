package runners

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A cargoMessage is a line of "cargo test --no-run --message-format=json".
type cargoMessage struct {
	Executable string
	Manifest   string `json:"manifest_path"`
	Target     struct {
		Name    string
		Kind    []string
		Source  string `json:"src_path"`
		Doctest bool
	}
	Message rustError
}

// selector returns the options that run the tests of the message's target.
func (m cargoMessage) selector() []string {
	for _, kind := range []string{"bin", "test", "example", "bench"} {
		if slices.Contains(m.Target.Kind, kind) {
			return []string{"--" + kind, m.Target.Name}
		}
	}
	return []string{"--lib"}
}

type rustError struct {
	Level, Message, Rendered string
	Code                     struct{ Code string }
	Spans                    []struct {
		File string `json:"file_name"`
	}
}

// A cargoBuild is what cargo said of building the tests. Paths are from the root.
type cargoBuild struct {
	// sources has the root of each crate, by the name of its test binary.
	sources map[string]string
	// libraries has the root of each library's crate, by the library's name.
	libraries map[string]string
	// selectors has the options that run just one test binary, by its name.
	selectors map[string][]string
	// errors has the compiler's errors, by the manifest of their package.
	errors map[string][]rustError
}

func readCargoBuild(c call) cargoBuild {
	b := cargoBuild{
		sources:   map[string]string{},
		libraries: map[string]string{},
		selectors: map[string][]string{},
		errors:    map[string][]rustError{},
	}
	for line := range bytes.Lines(c.file("build")) {
		var m cargoMessage
		if json.Unmarshal(line, &m) != nil {
			continue
		}
		source := fromRoot(c.root, m.Target.Source)
		manifest := fromRoot(c.root, m.Manifest)
		if m.Executable != "" {
			b.sources[baseName(m.Executable)] = source
			b.selectors[baseName(m.Executable)] = m.selector()
		}
		if m.Target.Doctest && filepath.IsLocal(source) {
			b.libraries[strings.ReplaceAll(m.Target.Name, "-", "_")] = source
		}
		if m.Message.Level == "error" && len(m.Message.Spans) > 0 {
			b.errors[manifest] = append(b.errors[manifest], m.Message)
		}
	}
	return b
}

var (
	cargoNoTests = regexp.MustCompile(`no test target (?:named|matches)|no targets specified|no library targets found`)
	cargoNoCrate = regexp.MustCompile(`(?m)^.*(?:no matching package|failed to (?:get|download|select a version|load source)).*`)
	cargoError   = regexp.MustCompile(`(?m)^error.*`)

	rustCrate = regexp.MustCompile("(?:unlinked crate|undeclared crate or module|missing crate|can't find crate for|no external crate) `(\\w+)`")
	rustGlob  = regexp.MustCompile(`\buse\s+\w+::\*`)
	// rustMissingCode matches what the compiler says of a test that is ahead of its code:
	// a name that is not there, or a signature or trait that does not fit.
	rustMissingCode = regexp.MustCompile(`^E0(026|061|107|277|308|369|405|407|412|422|423|425|432|433|463|531|532|559|` +
		`560|574|583|599|600|603|608|609|610|614|616|618|624)$`)
	// rustForgotten matches the names that a test is likely to use, and its author to forget to import.
	rustForgotten = regexp.MustCompile("(?:undeclared type|cannot find type) `(?:Hash|BTree)(?:Map|Set)`" +
		"|(?:module|crate) `(?:fs|io|fmt|env|thread|mem)`")
)

// faults tells why no test ran.
func (b cargoBuild) faults(c call, r *report, output string) []results.Fault {
	var faults []results.Fault
	for _, manifest := range slices.Sorted(maps.Keys(b.errors)) {
		faults = append(faults, rustFault(c.root, manifest, b.errors[manifest]))
	}
	manifest := locate(c.root, c.dir, cmp.Or(optionValue(c.args, "--manifest-path"), "Cargo.toml"))
	f := results.Fault{Kind: results.Broken, ID: manifest, Summary: manifest + ": " + cargoError.FindString(output), Detail: manifest + "\n" + output}
	switch {
	case len(faults) > 0:
		return faults
	case cargoNoTests.MatchString(output):
		f = r.noTestsFault()
	case cargoNoCrate.MatchString(output):
		f.Kind = results.MissingLibrary
		f.Summary = manifest + ": " + cargoNoCrate.FindString(output)
	}
	return []results.Fault{f}
}

// rustFault tells from the compiler's errors why a package's tests did not build.
func rustFault(root, manifest string, errors []rustError) results.Fault {
	var declared struct{ Package struct{ Name string } }
	_, _ = toml.DecodeFile(filepath.Join(root, manifest), &declared) // Cargo has just read it.
	own := strings.ReplaceAll(declared.Package.Name, "-", "_")
	// The error that most needs mending decides. One that may follow from another has no say.
	weights := []results.FaultKind{results.Exited, results.Unbuilt, results.MissingModule, results.MissingLibrary, results.Broken}
	f := results.Fault{Kind: results.Exited, ID: manifest}
	for _, e := range errors {
		file := locate(root, path.Dir(manifest), filepath.ToSlash(e.Spans[0].File))
		kind, module := e.kind(filepath.Join(root, file), own)
		if f.Summary == "" || slices.Index(weights, kind) > slices.Index(weights, f.Kind) {
			f.Kind = kind
			f.Module = module
			f.Summary = file + ": " + e.Message
		}
		if !strings.Contains(f.Detail, e.Rendered) { // A library is compiled with and without its tests.
			f.Detail += file + "\n" + e.Rendered
		}
	}
	if f.Kind == results.Exited {
		f.Kind = results.Broken
	}
	return f
}

func (e rustError) kind(file, own string) (kind results.FaultKind, module string) {
	switch crate := rustCrate.FindStringSubmatch(e.Rendered); {
	case rustForgotten.MatchString(e.Rendered):
		return results.Broken, ""
	case crate != nil && crate[1] != own:
		// Behind "use super::*", the path a::b may as well be that of a module to come.
		src, _ := os.ReadFile(file)
		if e.Code.Code == "E0433" && rustGlob.Match(src) && !strings.Contains(string(src), "use "+crate[1]+"::") {
			return results.MissingModule, crate[1]
		}
		return results.MissingLibrary, ""
	case rustMissingCode.MatchString(e.Code.Code), strings.HasPrefix(e.Message, "cannot find "):
		return results.Unbuilt, ""
	case e.Code.Code == "": // The parser's errors have no code.
		return results.Broken, ""
	}
	return results.Exited, ""
}
