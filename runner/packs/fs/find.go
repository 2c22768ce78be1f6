package fs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/loop/loop/runner/tool"
)

var errPageFull = errors.New("the page is full")

type listArgs struct {
	Path  string `json:"path,omitempty" jsonschema:"the whole worktree if left out"`
	Depth int    `json:"depth,omitempty" jsonschema:"levels of folders to show; 2 if left out"`
}

func (t tree) list(ctx context.Context, a listArgs) (string, error) {
	if a.Depth < 0 {
		return "", tool.Errorf(tool.Invalid, "give a depth from 1")
	}
	start, err := t.Resolve(a.Path)
	if err != nil {
		return "", err
	}
	var p page
	err = t.walk(ctx, start, func(file string, entry fs.DirEntry, ignored bool) error {
		if file == start {
			return fmt.Errorf("%s is not a folder; use fs_read", a.Path)
		}
		fits := p.add(t.describe(file, entry, ignored))
		if !fits {
			return errPageFull
		}
		depth := 1 + strings.Count(strings.TrimPrefix(file, start+"/"), "/")
		if depth >= cmp.Or(a.Depth, 2) {
			return skip(entry)
		}
		return nil
	})
	if errors.Is(err, errPageFull) {
		return p.cut("list one folder, or give a lower depth"), nil
	}
	if err != nil {
		return "", err
	}
	return cmp.Or(p.String(), "[the folder is empty]"), nil
}

func (t tree) describe(file string, entry fs.DirEntry, ignored bool) string {
	if entry.IsDir() {
		file += "/"
	} else if target, err := t.Readlink(file); err == nil {
		file += " -> " + target
	}
	if ignored {
		file += " (ignored)"
	}
	return file + "\n"
}

type searchArgs struct {
	Pattern string `json:"pattern" jsonschema:"a regular expression; begin it with (?i) to ignore case"`
	Path    string `json:"path,omitempty" jsonschema:"a file or folder; the whole worktree if left out"`
	Glob    string `json:"glob,omitempty" jsonschema:"only such files, as in *.go or src/**/*.ts"`
}

func (t tree) search(ctx context.Context, a searchArgs) (string, error) {
	pattern, err := regexp.Compile(a.Pattern)
	switch {
	case err != nil:
		return "", tool.Errorf(tool.Invalid, `%v; write \ before a sign that you mean literally`, err)
	case a.Pattern == "":
		return "", tool.Errorf(tool.Invalid, "the pattern is empty; to see which files there are, use fs_list")
	case !doublestar.ValidatePattern(a.Glob):
		return "", tool.Errorf(tool.Invalid, "%q is not a glob; write one like *.go", a.Glob)
	}
	start, err := t.Resolve(a.Path)
	if err != nil {
		return "", err
	}
	var p page
	unread := 0
	err = t.walk(ctx, start, func(file string, entry fs.DirEntry, ignored bool) error {
		if ignored || !entry.Type().IsRegular() || !matchesGlob(a.Glob, start, file) {
			return nil
		}
		content, err := t.load(file)
		if isBinary(content) {
			return nil
		}
		if err == nil {
			return p.addMatches(pattern, file, content)
		}
		unread++
		return nil
	})
	switch {
	case errors.Is(err, errPageFull):
		return p.cut("narrow the pattern, path or glob"), nil
	case err != nil:
		return p.String(), err
	case unread > 0:
		return cmp.Or(p.String(), "no match\n") + fmt.Sprintf("[files that are unreadable or too large, and were not searched: %d]", unread), nil
	}
	return cmp.Or(p.String(), "no match"), nil
}

// matchesGlob reports whether a glob matches a file's name, or its path from the root or from where the search starts.
func matchesGlob(glob, start, file string) bool {
	if glob == "" {
		return true
	}
	matches := func(name string) bool { return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), name) }
	return matches(path.Base(file)) || matches(file) || matches(strings.TrimPrefix(file, start+"/"))
}

func (p *page) addMatches(pattern *regexp.Regexp, file string, content []byte) error {
	n := 0
	for line := range bytes.Lines(content) {
		n++
		line = bytes.TrimRight(line, "\r\n")
		match := pattern.FindIndex(line)
		if match == nil {
			continue
		}
		fits := p.add(fmt.Sprintf("%s:%d:%s\n", file, n, excerpt(line, match[0])))
		if !fits {
			return errPageFull
		}
	}
	return nil
}

// excerpt returns a line, or of a long one the part near an offset.
func excerpt(line []byte, offset int) string {
	const width = 300
	from := max(0, min(offset-width/3, len(line)-width))
	to := min(len(line), from+width)
	text := strings.ToValidUTF8(string(line[from:to]), "")
	if from > 0 {
		text = "…" + text
	}
	if to < len(line) {
		text += "…"
	}
	return text
}
