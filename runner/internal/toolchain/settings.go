package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A SettingsReader returns the lines of a file that have a say in how a project's commands run.
type SettingsReader func(commands []string, src []byte) []string

type settingsFile struct {
	glob string
	read SettingsReader
}

// ownSettings are loop's, which say how tests run in any language.
var ownSettings = settingsFile{"{loop.yaml,.loop/**}", wholeFile}

// SettingsOf returns the reader for a file, or nil if it has no say in how tests run.
func SettingsOf(file string) SettingsReader {
	if isBelow(file, "testdata", "vendor") {
		return nil
	}
	all := []settingsFile{ownSettings}
	for _, l := range languages {
		all = append(all, l.settings...)
	}
	for _, s := range all {
		if doublestar.MatchUnvalidated(s.glob, path.Clean(file)) {
			return s.read
		}
	}
	return nil
}

// SettingsApplyToItself reports whether a file's say in how tests run ends with the file, as a Go build constraint does.
func SettingsApplyToItself(file string) bool { return languageOf(file).settingsAreLocal }

// addsTests begins a line from a [SettingsReader] that can only bring in more tests, as a build's list of its modules does.
const addsTests = "it tests "

// AddsTests reports whether a line from a [SettingsReader] may be added freely, though it may not be taken away.
func AddsTests(line string) bool { return strings.HasPrefix(line, addsTests) }

var (
	comment  = regexp.MustCompile(`^(?://|#(?:$|[^\[!])|\* |\*$)`)
	buildTag = regexp.MustCompile(`^//(?:go:build| \+build) `)
)

// IsComment reports whether a line, without its indent, is a comment in one of the usual styles.
func IsComment(line string) bool { return comment.MatchString(line) }

// significantLines leaves out blank lines and comments.
func significantLines(src string) []string {
	var lines []string
	for line := range strings.Lines(src) {
		line = strings.TrimRight(line, " \t\r\n")
		isComment := IsComment(strings.TrimSpace(line)) && !buildTag.MatchString(line)
		if line != "" && !isComment {
			lines = append(lines, line)
		}
	}
	return lines
}

func wholeFile(_ []string, src []byte) []string { return significantLines(string(src)) }

func linesMatching(pattern string) SettingsReader {
	re := regexp.MustCompile(pattern)
	return func(_ []string, src []byte) []string {
		return significantLines(strings.Join(re.FindAllString(string(src), -1), "\n"))
	}
}

// sectionsMatching reads INI: the sections whose heading matches, and certain keys anywhere.
func sectionsMatching(heading, key string) SettingsReader {
	headings := regexp.MustCompile(heading)
	keys := regexp.MustCompile(key)
	return func(_ []string, src []byte) []string {
		var lines []string
		inside := false
		for _, line := range significantLines(string(src)) {
			if strings.HasPrefix(line, "[") {
				inside = headings.MatchString(line)
			}
			if inside || keys.MatchString(line) {
				lines = append(lines, line)
			}
		}
		return lines
	}
}

var word = regexp.MustCompile(`[\w:./%-]+`)

// reachedBy returns the scripts or targets that the commands name, and all that those name in turn, each as "name: text".
// Related returns the names of those that run when one is asked for.
func reachedBy(commands []string, parts map[string]string, related func(name string) []string) []string {
	var lines []string
	seen := map[string]bool{}
	queue := word.FindAllString(strings.Join(commands, " "), -1)
	for ; len(queue) > 0; queue = queue[1:] {
		for _, name := range related(queue[0]) {
			text, known := parts[name]
			if !known || seen[name] {
				continue
			}
			seen[name] = true
			lines = append(lines, name+": "+text)
			queue = append(queue, word.FindAllString(text, -1)...)
		}
	}
	slices.Sort(lines)
	return lines
}
