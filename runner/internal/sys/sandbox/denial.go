package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The kernel tells a process no more than "permission denied", so a denial is known only by what is printed of that.
var (
	refused = regexp.MustCompile(`(?i)permission ?denied|\bEACCES\b|AccessDeniedException`)
	// writing tells the system's refusal from a program's own, as of a user who may not see a page.
	writing = regexp.MustCompile(`(?i)\b(?:open|creat|mkdir|touch|writ|remov|renam|unlink|symlink|truncat|mov[ei])|(?:os error|errno|code:) 13\b`)
	// notWriting is what else may be refused in the same words.
	notWriting = regexp.MustCompile(`(?i)\b(?:exec|spawn\w*|dial|connect|listen|chmod|chown|publickey)[ :),]`)
	newFolder  = regexp.MustCompile(`(?i)mkdir|makedirs|create (?:\w+ )?director`)
	// rustCause parts an error from its cause, which has no path.
	rustCause = regexp.MustCompile(`\s*\n\s*Caused by:\s*`)
	// absolute has a path, and then the line number if that is a place in a source file.
	absolute = regexp.MustCompile("(?:^|[\\s'\"‘“`(=])(/[^/'\"’”`:,()\n][^'\"’”`:,()\n]*)(:\\d)?")
	nextPath = strings.NewReplacer(" -> /", "\n/", " to /", "\n/", " /", "\n/")
)

// Hint returns a sentence on how to allow the write that output shows to have been denied, or "" if it shows none.
// It has no capital and no full stop, so that it can go into another.
func Hint(output string, writable []string) string {
	d, found := find(output, writable)
	if !found {
		return ""
	}
	what, folder := "the sandbox may have denied a write", "PATH"
	if d.path != "" {
		what = "the sandbox denied a write to " + d.path
		folder = d.folder
	}
	return fmt.Sprintf("%s, which a person can allow with `%s` or `sandbox: off` in loop.yaml", what, Setting(folder))
}

// Setting returns the line of loop.yaml that makes some folders writable.
func Setting(folders ...string) string {
	items := make([]string, len(folders))
	for i, folder := range folders {
		items[i] = listItem(folder)
	}
	return "sandbox: {write: [" + strings.Join(items, ", ") + "]}"
}

// Denied reports whether output leaves little doubt that a write was denied: it names a path that only the sandbox keeps from being written.
func Denied(output string, writable []string) bool {
	d, _ := find(output, writable)
	return d.path != ""
}

type denial struct {
	path   string // "" if the output does not say
	folder string // that would have to be writable
}

// find returns the first denial that names a path, or else any.
func find(output string, writable []string) (d denial, found bool) {
	if writable == nil || !refused.MatchString(output) {
		return d, false
	}
	before := "" // in a traceback, the call
	for line := range strings.Lines(rustCause.ReplaceAllString(output, ": ")) {
		path, denied := deniedIn(line, writable)
		if path != "" {
			return denial{path, folderFor(path, newFolder.MatchString(before+line))}, true
		}
		found = found || denied
		before = cmp.Or(strings.Trim(line, "^~ \n"), before)
	}
	return d, found
}

func deniedIn(line string, writable []string) (path string, denied bool) {
	if !refused.MatchString(line) || notWriting.MatchString(line) {
		return "", false
	}
	paths := pathsIn(line)
	writes := writing.MatchString(line)
	for _, path := range slices.Backward(paths) { // of a source and a target, the second is written
		inFolder := filepath.Dir(path) != "/" && exists(filepath.Dir(path))
		if (writes || inFolder) && onlySandboxDenies(path, writable) {
			return path, true
		}
	}
	return "", writes && len(paths) == 0
}

// pathsIn leaves out the program or the source file that is speaking.
func pathsIn(line string) (paths []string) {
	for _, m := range absolute.FindAllStringSubmatch(nextPath.Replace(line), -1) {
		path := filepath.Clean(strings.TrimSpace(m[1]))
		info, err := os.Stat(path)
		if speaks := strings.HasPrefix(line, path+": ") && err == nil && !info.IsDir(); m[2] == "" && !speaks {
			paths = append(paths, path)
		}
	}
	return paths
}

func onlySandboxDenies(path string, writable []string) bool {
	path = resolve(path)
	return permitted(nearest(path)) && !slices.ContainsFunc(writable, func(folder string) bool { return within(resolve(folder), path) })
}

// folderFor returns the folder of a file, since making, replacing or removing that changes the folder.
func folderFor(path string, makesFolder bool) string {
	if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Mode()&os.ModeDevice != 0) || err != nil && makesFolder {
		return path
	}
	return filepath.Dir(path)
}

var plain = regexp.MustCompile(`^~?[\w./-]+$`)

// listItem returns a path as it would stand in a list in loop.yaml, where it may serve other users too.
func listItem(path string) string {
	if home, err := os.UserHomeDir(); err == nil && home != "/" && within(home, path) {
		path = "~" + strings.TrimPrefix(path, filepath.Clean(home))
	}
	if plain.MatchString(path) {
		return path
	}
	return strconv.Quote(path)
}
