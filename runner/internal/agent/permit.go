package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/loop/loop/runner/internal/lazy"
)

// What a turn is permitted, for agents that ask. It keeps an agent to its task,
// and is no sandbox: a test that the agent writes can do anything.

// mayTouch reports whether a file, with its links followed, is in the worktree or the private folder, and is not git's.
func (t Turn) mayTouch(path string) bool {
	// Past a link, ".." does not lead where it seems to. Nor does a path that a tool expands, or takes for a URL.
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") || strings.HasPrefix(path, "~") || strings.Contains(path, "://") {
		return false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.Dir, path)
	}
	return slices.ContainsFunc([]string{t.Dir, t.Private}, func(folder string) bool {
		rel, err := filepath.Rel(resolve(folder), resolve(path))
		return err == nil && filepath.IsLocal(rel) && !slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(rel)), "/"), ".git")
	})
}

// resolve follows the links in as much of a path as exists. One that leads nowhere gives "".
func resolve(path string) string {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		if parent := resolve(filepath.Dir(path)); parent != "" {
			return filepath.Join(parent, filepath.Base(path))
		}
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// mayRun reports whether a shell command only runs tests: its calls begin as one of
// t.Commands does, or change to a folder of the turn's, or shorten the output.
func (t Turn) mayRun(command string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	return err == nil && len(file.Stmts) > 0 && !slices.ContainsFunc(file.Stmts, func(s *syntax.Stmt) bool { return !t.mayDo(s, command) })
}

var (
	harmlessRedirect = lazy.Compile(`^(?:[12]?>&[12]|[12&]?> ?/dev/null)$`)
	shortening       = lazy.Compile(`^(?:head|tail)(?: -\d+| -n ?\d+)?$`)
	changingFolder   = lazy.Compile(`^cd (?:([\w./][\w./-]*)|'([^'-][^']*)'|"([^"$\\\x60-][^"$\\\x60]*)")$`)
)

func (t Turn) mayDo(s *syntax.Stmt, src string) bool {
	text := func(n syntax.Node) string { return src[n.Pos().Offset():n.End().Offset()] }
	if s.Background || slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool { return !harmlessRedirect.MatchString(text(r)) }) {
		return false
	}
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return t.mayDo(c.X, src) && t.mayDo(c.Y, src)
	case *syntax.CallExpr:
		if m := changingFolder.FindStringSubmatch(text(c)); m != nil {
			return t.mayTouch(m[1] + m[2] + m[3])
		}
		return shortening.MatchString(text(c)) || slices.ContainsFunc(t.Commands, func(start string) bool {
			return strings.HasPrefix(text(c)+" ", start+" ") && literalFrom(c, c.Pos().Offset()+uint(len(start)))
		})
	}
	return false
}

// literalFrom reports whether nothing in a call is expanded, and so might be run, from an offset on.
func literalFrom(call *syntax.CallExpr, offset uint) bool {
	for node := range syntax.Preorder(call) {
		switch node.(type) {
		case *syntax.CallExpr, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			if node.End().Offset() > offset {
				return false
			}
		}
	}
	return true
}
