// Package standing finds a project's standing rules for agents: AGENTS.md, Spec Kit's constitution, OpenSpec's project
// file, and the files that package agent registers for each program, such as CLAUDE.md. It says which hold for a task.
//
// It knows nothing of git, or of how a prompt is worded.
package standing

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/loop/loop/runner/internal/toolchain"
)

// Files are the contents of rule files, by their paths from the repository's root.
type Files map[string]string

// A Format is one kind of rule file.
type Format struct {
	Glob  string // relative to the folder that the rules hold for; it must match only .md, .yaml or .yml files
	Parse func(content string) Rule
}

// formats begins with those that belong to no agent program.
var formats = []Format{
	{"AGENTS.md", ParseMarkdown},
	{".specify/memory/constitution.md", ParseMarkdown},
	{"memory/constitution.md", ParseMarkdown},
	{"openspec/project.md", ParseMarkdown},
	{"openspec/config.{yaml,yml}", parseOpenSpecConfig},
}

// Register adds the rule files of an agent program. Package agent calls it while it is initialised, and it is not safe later.
func Register(more ...Format) { formats = append(formats, more...) }

// isForeign reports whether a file is other people's, or OpenSpec's manual for writing proposals.
func isForeign(file string) bool {
	inDependency := slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool {
		return name == "third_party" || toolchain.IsDependencyFolder(name)
	})
	return inDependency || toolchain.IsFixture(file) || strings.HasSuffix("/"+file, "/openspec/AGENTS.md")
}

// formatOf returns the format of a file, and the folder that it holds for. Of two that fit, the longer pattern wins.
func formatOf(file string) (_ Format, folder string, found bool) {
	if !slices.Contains([]string{".md", ".yaml", ".yml"}, path.Ext(file)) || isForeign(file) {
		return Format{}, "", false
	}
	segments := strings.Split(file, "/")
	for i := range segments {
		for _, f := range formats {
			if doublestar.MatchUnvalidated(f.Glob, strings.Join(segments[i:], "/")) {
				return f, path.Clean(path.Join(segments[:i]...)), true
			}
		}
	}
	return Format{}, "", false
}

// IsRuleFile reports whether a path is one at which a project keeps rules.
func IsRuleFile(file string) bool {
	_, _, found := formatOf(file)
	return found
}

const (
	maxFileBytes = 1 << 20 // A larger file is not taken for rules.
	maxAllBytes  = 4 << 20
)

// Read returns the rule files of a checkout, ignored ones too. It looks in the folders of the project's files, the highest first.
func Read(root string, projectFiles []string) Files {
	folders := map[string]bool{".": true}
	for _, file := range projectFiles {
		for folder := path.Dir(file); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	files := Files{}
	room := maxAllBytes
	for _, folder := range slices.SortedFunc(maps.Keys(folders), byDepth) {
		for _, file := range ruleFilesIn(root, folder) {
			content, ok := ReadFile(root, file)
			_, seen := files[file]
			if ok && !seen && len(content) <= room {
				files[file] = content
				room -= len(content)
			}
		}
	}
	return files
}

func byDepth(a, b string) int {
	if depth := strings.Count(a, "/") - strings.Count(b, "/"); depth != 0 {
		return depth
	}
	return strings.Compare(a, b)
}

func ruleFilesIn(root, folder string) []string {
	dir := filepath.Join(root, folder)
	entries, _ := os.ReadDir(dir) // A folder that cannot be read has no rules.
	var files []string
	for _, f := range formats {
		first, _, _ := strings.Cut(f.Glob, "/")
		if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == first }) {
			continue
		}
		names, _ := doublestar.Glob(os.DirFS(dir), f.Glob, doublestar.WithNoFollow())
		for _, name := range names {
			if file := path.Join(folder, name); IsRuleFile(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// ReadFile returns a rule file's content. It follows a link only to a file with the same
// extension, so that a link in a repository cannot put a key or a .env file into a prompt.
func ReadFile(root, file string) (content string, ok bool) {
	target, err := filepath.EvalSymlinks(filepath.Join(root, file))
	if err != nil || filepath.Ext(target) != path.Ext(file) {
		return "", false
	}
	info, err := os.Stat(target)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", false
	}
	src, err := os.ReadFile(target)
	return Text(src), err == nil
}

// Text returns a file's content as it is kept in [Files]. It is read as UTF-16 only if a byte-order
// mark says so, and otherwise as UTF-8. Line endings become "\n", and NUL bytes are dropped.
func Text(src []byte) string {
	src, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), src) // The decoder replaces what it cannot read.
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(strings.ToValidUTF8(string(src), "\ufffd"))
}
