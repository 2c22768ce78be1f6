package toolchain

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// ToolFolders returns patterns, as in .gitignore, of what tools install, build and leave behind in a tree with the given paths.
// A folder such as "target" or "vendor" is a tool's only at the root, or beside a manifest.
func ToolFolders(paths []string) []string {
	dirs := []string{"."}
	for _, file := range paths {
		if dir := path.Dir(file); !slices.Contains(dirs, dir) && IsManifest(file) {
			dirs = append(dirs, dir)
		}
	}
	patterns := slices.Clone(leftovers())
	for _, pattern := range slices.Concat(dependencies(), buildFolders()) {
		if slices.Contains(patterns, pattern) {
			continue
		}
		for _, dir := range dirs {
			patterns = append(patterns, strings.TrimSuffix(path.Join("/", dir), "/")+"/"+pattern)
		}
	}
	return patterns
}

// reportsAndCopies matches the files below a hidden folder, a coverage report, and what setuptools copies.
var reportsAndCopies = regexp.MustCompile(`(?:^|/)(?:\.[^/]+/|build/(?:lib|bdist)[^/]*/)|^coverage/`)

// IsOutput reports whether the place or the name of a file that git ignores shows that a tool has made it.
func (l Layout) IsOutput(file string) bool {
	folder, _ := l.FolderOf(file)
	return folder != "" || OriginOfFile(file, nil) != "" || reportsAndCopies.MatchString(file)
}

// These match what generators say of a file. The same words are no mark where they speak of something else, as in "generated passwords".
const (
	saysGenerated = `\W*(?:this |the )?(?:source )?(?:file |code )?(?:is |was |has been )?(?:an? )?(?:auto(?:matically)?[- ]?)?generated` +
		`(?:[^\w\n]*$| ?[.,:;(-]| (?:automatically|by|from|with|using|via|on|at|file|code|and)\b)`
	saysKeepOut = `.*(?:@generated|(?:do not|not be) edit(?:ed)?(?:[^\w\n]*$| ?[.,:;!(-]| (?:this file|manually|by hand|directly)))`
)

var generatedMark = regexp.MustCompile(`(?im)\A(?:.*\n){0,5}(?:` + saysGenerated + `|` + saysKeepOut + `)|^\W*sourceMappingURL=`)

// SaysGenerated reports whether a file's own text says that a tool has made it.
func SaysGenerated(content []byte) bool { return generatedMark.Match(content) }

// IsWrittenByHand reports whether a file is source, a document or a sample, and neither generated nor compiled from another of its name.
func (l Layout) IsWrittenByHand(file string, content []byte) bool {
	mayBeCompiled := isNamed(file, copiedFiles()) || isNamed(file, []string{"*.{jsx,d.ts,d.[cm]ts}"})
	hasOriginal := slices.ContainsFunc(l.stems[stemOf(file)], func(other string) bool { return other != file && !isNamed(other, copiedFiles()) })
	isGenerated := mayBeCompiled && hasOriginal || generatedMark.Match(content)
	return (IsSource(file) || isNamed(file, []string{"*.{md,rst,sql,feature,example,sample}"})) && !isGenerated
}

// MayBeResource reports whether a file may be one that a product ships with, as opposed to a database or someone's own settings.
func MayBeResource(file string, content []byte) bool {
	isText := !bytes.ContainsRune(content, 0)
	isPrivate := isNamed(file, []string{".*", "*{.local,secret,credential,.env,.pem,.key}*"})
	return (isText || isInert(file)) && !isPrivate && !generatedMark.Match(content)
}
