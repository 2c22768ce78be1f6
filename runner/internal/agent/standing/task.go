package standing

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Rule is what one file tells an agent.
type Rule struct {
	Path string
	Text string // without front matter and a template's instructions
	// Scope says in words what it holds for, or is "" if that is everything.
	Scope string
	// Certain says that it holds for the task. Any other may, by what the agent comes to change.
	Certain bool

	inclusion         inclusion
	patterns          []string
	name, description string
}

// An inclusion is when Kiro reads a steering file, in lower case. With any other value, it always does.
type inclusion string

const (
	byFile        inclusion = "filematch"
	byName        inclusion = "manual"
	byDescription inclusion = "auto"
)

// A Task is what decides which rules hold.
type Task struct {
	Document string // the path of its document
	Text     string
	Files    []string // the files that the task names or has changed, from the root
}

// maxUncertain bounds the rules that only may hold, of which a large repository has hundreds.
const maxUncertain = 12

// For returns the rules for a task: those that hold, the most general first, and then those that may.
func (files Files) For(t Task) []Rule {
	var certain, uncertain []Rule
	for _, file := range slices.Sorted(maps.Keys(files)) {
		f, folder, found := formatOf(file)
		if !found {
			continue
		}
		near := t.isIn(folder)
		if !near && len(t.Files) > 0 {
			continue
		}
		rule := f.Parse(files[file])
		rule.Path = file
		named := rule.isNamedIn(t.Text)
		if rule.Text == "" || rule.inclusion == byName && !named {
			continue
		}
		rule.Scope = rule.scope(folder)
		rule.Certain = near && (named || rule.includes(folder, t.Files))
		if rule.Certain {
			certain = append(certain, rule)
		} else {
			uncertain = append(uncertain, rule)
		}
	}
	generalFirst := func(a, b Rule) int { return cmp.Compare(depthOf(a.Path), depthOf(b.Path)) }
	slices.SortStableFunc(certain, generalFirst)
	slices.SortStableFunc(uncertain, generalFirst)
	return append(certain, uncertain[:min(len(uncertain), maxUncertain)]...)
}

// depthOf returns the depth of the folder that a rule file holds for.
func depthOf(file string) int {
	_, folder, _ := formatOf(file)
	if folder == "." {
		return 0
	}
	return 1 + strings.Count(folder, "/")
}

// specFolder is where a project keeps its specs. What comes before it in a path is the project's folder.
var specFolder = regexp.MustCompile(`(?:^|/)(?:\.kiro|\.specify|\.taskmaster|openspec|specs|docs)/.*`)

// isIn reports whether the task works in a folder, or its spec belongs to a project there.
func (t Task) isIn(folder string) bool {
	within := func(file string) bool { return strings.HasPrefix(file+"/", folder+"/") }
	if folder == "." || within(specFolder.ReplaceAllString(t.Document, "")) || slices.ContainsFunc(t.Files, within) {
		return true
	}
	if !strings.Contains(t.Text, folder+"/") {
		return false
	}
	return regexp.MustCompile(`(?:^|[^\w/-])(?:\./)?` + regexp.QuoteMeta(folder) + "/").MatchString(t.Text)
}

// isNamedIn reports whether a text has the rule's path, or its name behind a "#" as in Kiro's chat.
func (r Rule) isNamedIn(text string) bool {
	name := cmp.Or(r.name, strings.TrimSuffix(path.Base(r.Path), ".md"))
	return strings.Contains(text, r.Path) || regexp.MustCompile("#"+regexp.QuoteMeta(name)+`(?:$|[^\w-])`).MatchString(text)
}

func (r Rule) includes(folder string, files []string) bool {
	if r.inclusion != byFile || len(r.patterns) == 0 {
		return r.inclusion != byDescription
	}
	for _, pattern := range r.patterns {
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		for _, file := range files {
			if matches, _ := doublestar.Match(pattern, strings.TrimPrefix(file, folder+"/")); matches {
				return true
			}
		}
	}
	return false
}

func (r Rule) scope(folder string) string {
	var scope []string
	if folder != "." {
		scope = append(scope, "in "+folder+"/")
	}
	switch {
	case r.inclusion == byFile && len(r.patterns) > 0:
		scope = append(scope, "for files that match "+strings.Join(r.patterns, " or "))
	case r.inclusion == byDescription:
		scope = append(scope, strings.TrimSuffix("where it is relevant: "+r.description, ": "))
	}
	return strings.Join(scope, ", ")
}
