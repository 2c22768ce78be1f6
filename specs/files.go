package specs

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	fileEndings = strings.Fields(`go mod py js jsx ts tsx cjs cjsx cts ctsx mjs mjsx mts mtsx vue svelte
		rs java kt kts scala cs csproj sln xaml axaml razor
		swift dart rb php ex exs lua pl c h cc cpp hpp sh ps1 sql proto graphql prisma tf
		html css scss less md mdx rst txt json jsonc yml yaml toml xml ini cfg lock gradle feature`)
	// Tasks cite these, and do not change them.
	citedFile = regexp.MustCompile(`^(?:(?:tasks|requirements|bugfix|design|testing-plan|spec|plan|proposal|research|data-model|` +
		`quickstart)\.md|[A-Z]\w*\.js)$`)
)

// maxFiles bounds the files of one task.
const maxFiles = 100

// filesIn returns the files that a task names, other than as its test or in an example.
func filesIn(e entry) (files []string) {
	text := e.Text
	for _, value := range e.values(testLabel) {
		text = strings.Replace(text, value, "", 1)
	}
	inPath := func(r rune) bool {
		return r < unicode.MaxASCII && (isAlphanumeric(byte(r)) || strings.ContainsRune("_./-@+", r))
	}
	fenced := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		if fenced {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !inPath(r) }) {
			word = strings.TrimRight(word, "._")
			if len(files) < maxFiles && isFileName(word) && !citedFile.MatchString(word) {
				files = appendNew(files, path.Clean(word))
			}
		}
	}
	return files
}

func isFileName(word string) bool {
	if strings.HasPrefix(word, "//") {
		return false
	}
	name := path.Base(word)
	if name == "Makefile" || name == "Dockerfile" {
		return true
	}
	ending := path.Ext(word)
	return ending != "" && len(name) > len(ending) && slices.Contains(fileEndings, ending[1:])
}

// SharedFile returns a file that both tasks name, or "". One may give only the end of its path.
func (t Task) SharedFile(other Task) string {
	for _, a := range t.Files {
		for _, b := range other.Files {
			if a == b || strings.HasSuffix(a, "/"+b) || strings.HasSuffix(b, "/"+a) {
				return a
			}
		}
	}
	return ""
}
