package toolchain

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/loop/loop/specs"
)

// ScenarioGuard is the last step of a skeleton. A scenario that has it implements nothing, and never passes.
const ScenarioGuard = "this skeleton has been filled in"

// A Scenario is written in a file: in Gherkin, or in a comment or docstring of any language.
type Scenario struct {
	Title string
	// File is the path from the root, with slashes.
	File string
	Line int
	// Skeleton is set if the scenario has the [ScenarioGuard], or no steps or examples.
	Skeleton bool

	// keys has the keys of the titles that it answers to: those of an outline's examples, or of a title that may wrap.
	keys []string
}

// Is reports whether the scenario has a title, letter case and punctuation apart.
func (f Scenario) Is(title string) bool { return slices.Contains(f.keys, specs.ScenarioKey(title)) }

// ScenariosByKey returns scenarios under the [specs.ScenarioKey] of each title that they answer to.
func ScenariosByKey(found []Scenario) map[string][]Scenario {
	index := map[string][]Scenario{}
	for _, f := range found {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(f.keys))) {
			index[key] = append(index[key], f)
		}
	}
	return index
}

// IsFeature reports whether a file is Gherkin.
func IsFeature(file string) bool { return strings.HasSuffix(file, ".feature") }

// ScenariosIn returns the scenarios in a file. The error is for Gherkin that cannot be read.
func ScenariosIn(file string, src []byte) ([]Scenario, error) {
	src = bytes.TrimPrefix(src, []byte("\ufeff"))
	if IsFeature(file) {
		return inFeature(file, src)
	}
	return inSource(file, src), nil
}

func inFeature(file string, src []byte) ([]Scenario, error) {
	newID := (&messages.Incrementing{}).NewId
	doc, err := gherkin.ParseGherkinDocument(bytes.NewReader(src), newID)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid Gherkin: %s", file, strings.Join(strings.Fields(err.Error()), " "))
	}
	if doc.Feature == nil {
		return nil, nil
	}
	examples := map[string][]string{}
	for _, p := range gherkin.Pickles(*doc, file, newID) {
		examples[p.AstNodeIds[0]] = append(examples[p.AstNodeIds[0]], specs.ScenarioKey(p.Name))
	}
	var found []Scenario
	add := func(s *messages.Scenario) {
		if s == nil {
			return
		}
		guarded := slices.ContainsFunc(s.Steps, func(step *messages.Step) bool { return step.Text == ScenarioGuard })
		found = append(found, Scenario{
			Title:    s.Name,
			File:     file,
			Line:     int(s.Location.Line),
			Skeleton: guarded || len(s.Steps) == 0 || len(examples[s.Id]) == 0,
			keys:     append(examples[s.Id], specs.ScenarioKey(s.Name)),
		})
	}
	for _, child := range doc.Feature.Children {
		add(child.Scenario)
		if child.Rule != nil {
			for _, inner := range child.Rule.Children {
				add(inner.Scenario)
			}
		}
	}
	return found, nil
}

var (
	label       = regexp.MustCompile(`(?:^|\W)Scenario(?: Outline)?: *(\S.*)`)
	unwritten   = regexp.MustCompile(`\b(?:TODO|FIXME)\b.*Scenario`)
	closingMark = regexp.MustCompile("[\"'`]\\s*[,)]|\"\"\"|'''|\\*/|-->")
)

func isData(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".toml"}, path.Ext(file))
}

// maxTitleWraps is how many more lines a title in a comment may take.
const maxTitleWraps = 2

func inSource(file string, src []byte) []Scenario {
	if !bytes.Contains(src, []byte("Scenario")) || bytes.IndexByte(src, 0) >= 0 {
		return nil
	}
	var found []Scenario
	lines := strings.Split(string(src), "\n")
	for i, line := range lines {
		m := label.FindStringSubmatch(line)
		if m == nil || unwritten.MatchString(line) {
			continue
		}
		if isData(file) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		f := Scenario{Title: strings.TrimSpace(m[1]), File: file, Line: i + 1}
		var parts []string
		for _, more := range append(m[1:], lines[i+1:min(len(lines), i+1+maxTitleWraps)]...) {
			parts = append(parts, strings.TrimLeft(more, " \t#%"))
			text := strings.Join(parts, " ")
			for _, at := range closingMark.FindAllStringIndex(text, -1) { // The title may be a string, with code behind it.
				f.keys = append(f.keys, specs.ScenarioKey(text[:at[0]]))
			}
			f.keys = append(f.keys, specs.ScenarioKey(text))
		}
		found = append(found, f)
	}
	return found
}

// prose has the extensions of files in which a scenario is talked about, and not implemented.
var prose = strings.Fields(".md .markdown .mdx .rst .adoc .txt .html .log .json .xml .csv .snap .golden .diff .patch")

const maxScannedBytes = 2 << 20

// ScanScenarios returns the scenarios in files under root, and a fault for each feature that cannot be read.
func ScanScenarios(root string, files []string) (found []Scenario, faults []error) {
	return ScanScenariosBy(files, func(file string) ([]byte, error) {
		name := filepath.Join(root, file)
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() <= maxScannedBytes {
			return os.ReadFile(name)
		}
		return nil, nil
	})
}

// ScanScenariosBy is [ScanScenarios] for files that are read in another way.
func ScanScenariosBy(files []string, read func(file string) ([]byte, error)) (found []Scenario, faults []error) {
	for _, file := range files {
		if slices.Contains(prose, strings.ToLower(path.Ext(file))) {
			continue
		}
		src, err := read(file)
		var inFile []Scenario
		if err == nil && len(src) <= maxScannedBytes {
			inFile, err = ScenariosIn(file, src)
		}
		found = append(found, inFile...)
		if err != nil {
			faults = append(faults, err)
		}
	}
	return found, faults
}

// ScenarioFiles returns the files under root, less hidden folders and those of dependencies.
func ScenarioFiles(root string) []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case name == ".":
		case !entry.IsDir():
			files = append(files, name)
		case strings.HasPrefix(entry.Name(), ".") || IsToolFolder(entry.Name()):
			return fs.SkipDir
		}
		return nil // What cannot be read has no scenarios.
	})
	return files
}
