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
	permissionDenied = regexp.MustCompile(`(?i)permission ?denied|\bEACCES\b|AccessDeniedException`)
	// writeWords tells the system's refusal from a program's own, as of a user who may not see a page.
	writeWords = regexp.MustCompile(`(?i)\b(?:open|creat|mkdir|touch|writ|remov|renam|unlink|symlink|truncat|mov[ei])|(?:os error|errno|code:) 13\b`)
	// otherOperations is what else may be refused in the same words.
	otherOperations = regexp.MustCompile(`(?i)\b(?:exec|spawn\w*|dial|connect|listen|chmod|chown|publickey)[ :),]`)
	newFolder       = regexp.MustCompile(`(?i)mkdir|makedirs|create (?:\w+ )?director`)
	// rustCause separates an error from its cause, which has no path.
	rustCause = regexp.MustCompile(`\s*\n\s*Caused by:\s*`)
	// absolutePath matches a path, and then the line number if that is a place in a source file.
	absolutePath = regexp.MustCompile("(?:^|[\\s'\"‘“`(=])(/[^/'\"’”`:,()\n][^'\"’”`:,()\n]*)(:\\d)?")
	nextPath     = strings.NewReplacer(" -> /", "\n/", " to /", "\n/", " /", "\n/")
)

// Hint returns a sentence on how to allow the write that output shows to have been denied, or "" if it shows none.
// It has no capital and no full stop, so that it can go into another.
func Hint(output string, writable []string) string {
	d, found := findDenial(output, writable)
	if !found {
		return ""
	}
	what := "the sandbox may have denied a write"
	folder := "PATH"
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
	d, _ := findDenial(output, writable)
	return d.path != ""
}

type denial struct {
	path   string // It is empty if the output does not say.
	folder string // This folder would have to be writable.
}

// findDenial returns the first denial that names a path, or else any.
func findDenial(output string, writable []string) (d denial, found bool) {
	if writable == nil || !permissionDenied.MatchString(output) {
		return d, false
	}
	before := "" // In a traceback, the line before has the call.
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
	if !permissionDenied.MatchString(line) || otherOperations.MatchString(line) {
		return "", false
	}
	paths := pathsIn(line)
	writes := writeWords.MatchString(line)
	for _, path := range slices.Backward(paths) { // Of a source and a target, the second is written.
		inFolder := filepath.Dir(path) != "/" && exists(filepath.Dir(path))
		if (writes || inFolder) && onlySandboxDenies(path, writable) {
			return path, true
		}
	}
	return "", writes && len(paths) == 0
}

// pathsIn leaves out the program or the source file that prints the line.
func pathsIn(line string) (paths []string) {
	for _, m := range absolutePath.FindAllStringSubmatch(nextPath.Replace(line), -1) {
		path := filepath.Clean(strings.TrimSpace(m[1]))
		info, err := os.Stat(path)
		isProgram := strings.HasPrefix(line, path+": ") && err == nil && !info.IsDir()
		isSourceLine := m[2] != ""
		if !isProgram && !isSourceLine {
			paths = append(paths, path)
		}
	}
	return paths
}

func onlySandboxDenies(path string, writable []string) bool {
	path = resolve(path)
	return permitted(nearestExisting(path)) && !slices.ContainsFunc(writable, func(folder string) bool { return isWithin(resolve(folder), path) })
}

// folderFor returns the folder of a file, since making, replacing or removing that changes the folder.
func folderFor(path string, makesFolder bool) string {
	info, err := os.Stat(path)
	switch {
	case err != nil && makesFolder:
		return path
	case err == nil && (info.IsDir() || info.Mode()&os.ModeDevice != 0):
		return path
	}
	return filepath.Dir(path)
}

var plainPath = regexp.MustCompile(`^~?[\w./-]+$`)

// listItem returns a path as it would stand in a list in loop.yaml, where it may serve other users too.
func listItem(path string) string {
	if home, err := os.UserHomeDir(); err == nil && home != "/" && isWithin(home, path) {
		path = "~" + strings.TrimPrefix(path, filepath.Clean(home))
	}
	if plainPath.MatchString(path) {
		return path
	}
	return strconv.Quote(path)
}
