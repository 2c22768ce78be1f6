package specs

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var (
	row         = regexp.MustCompile(`(?:^|[\s,;/` + "`" + `])([TM]\d+[a-z]?(?:[–-][TM]?\d+)?)\b`)
	testPath    = regexp.MustCompile(`^(?:[\w.*-]+/)*(?:tests?/[\w./*-]*|test_[\w*-]+\.py|[\w*-]+(?:_test|\.test|\.spec|_spec)\.\w+|[\w-]+\.feature)(?:::\S+)?$`)
	placeholder = regexp.MustCompile(`…|<[a-z][\w -]*>`)
	// Only the dialect's own mark says so: "an empty name must fail" is about the product.
	endsRed   = regexp.MustCompile(`(?i)\(red\)|\*\*red\*\*`)
	endsGreen = regexp.MustCompile(`(?i)\b(?:green|pass(?:es)?)\b`)
)

// readTest reads a task's test fields.
func readTest(e entry) Test {
	t := Test{Text: strings.Join(e.values(testLabel), "; ")}
	for _, f := range e.fields {
		if f.label == testLabel {
			t.Commands = append(t.Commands, f.fenced...)
		}
	}
	if t.Text == "" {
		return t
	}
	t.MustFail = endsRed.MatchString(t.Text) && !endsGreen.MatchString(t.Text)
	if t.add(markdown.WithoutRemarks(t.Text)); len(t.Commands)+len(t.Paths) == 0 {
		t.add(t.Text) // as in "unit tests (`go test .`)"
	}
	return t
}

func (t *Test) add(text string) {
	for _, command := range commandsIn(text) {
		text = strings.Replace(text, command, "", 1)
		if !placeholder.MatchString(command) { // shorthand for a reader cannot run
			t.Commands = appendNew(t.Commands, command)
		}
	}
	for _, m := range row.FindAllStringSubmatch(text, -1) {
		t.Rows = appendNew(t.Rows, m[1])
	}
	t.Paths = pathsIn(text)
}

// pathsIn returns the test files in prose. One without a folder is beside the one before it.
func pathsIn(text string) []string {
	var paths []string
	folder := ""
	for word := range strings.FieldsSeq(text) {
		if word = strings.TrimRight(strings.TrimLeft(word, "(`"), "`,;.)"); !testPath.MatchString(word) {
			continue
		}
		if file, _, _ := strings.Cut(word, "::"); strings.Contains(file, "/") {
			folder, _ = path.Split(file)
		} else {
			word = folder + word
		}
		paths = appendNew(paths, word)
	}
	return paths
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
