package pool

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A Formatting is formatters to run, with the settings and the dependencies of one tree.
type Formatting struct {
	Owner      string
	Base, Tree string // Base is the commit that the work in Tree stands on.
	Formatters []toolchain.Formatter
	Log        io.Writer

	probing bool // The result only says which files are untidy, so a formatter that fails counts too.
}

// FormatChanges returns the changed files that the formatters would write otherwise, as they write them.
// It leaves alone a file that was not formatted before the change, so that no task rewrites other people's lines.
func (p *Pool) FormatChanges(ctx context.Context, f Formatting, changes []git.Change) (map[string]git.File, error) {
	removed := map[git.File]bool{}
	for _, c := range changes {
		if c.To == (git.File{}) && !c.From.IsEmpty() {
			removed[c.From] = true
		}
	}
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool {
		taken := slices.ContainsFunc(f.Formatters, func(formatter toolchain.Formatter) bool { return formatter.Takes(c.Path) })
		isOnlyMoved := removed[c.To]
		return !taken || !c.To.IsPlain() || isOnlyMoved
	})
	tidied, err := p.formatVersions(ctx, f, changes, func(c git.Change) git.File { return c.To })
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return tidied[c.Path] == nil })
	edits := slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !c.From.IsPlain() || c.From.IsEmpty() })
	f.probing = true
	untidyBefore, err := p.formatVersions(ctx, f, edits, func(c git.Change) git.File { return c.From })
	if err != nil {
		return nil, err
	}
	files := map[string]git.File{}
	for _, c := range changes {
		if untidyBefore[c.Path] != nil {
			continue
		}
		files[c.Path], err = p.Repo.WriteBlob(ctx, tidied[c.Path], c.To)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// formatVersions is [Pool.Format] for one side of some changes.
func (p *Pool) formatVersions(ctx context.Context, f Formatting, changes []git.Change, side func(git.Change) git.File) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, c := range changes {
		content, err := p.Repo.Content(side(c))
		if err != nil {
			return nil, err
		}
		isText := !bytes.Contains(content, []byte{0})
		if isText {
			files[c.Path] = content
		}
	}
	return p.Format(ctx, f, files)
}

// Format returns those of the files that the formatters would write otherwise, as they write them. The files need not be in the tree.
// A formatter that fails is not an error: the tests or the checks will say what is wrong with a file.
func (p *Pool) Format(ctx context.Context, f Formatting, files map[string][]byte) (map[string][]byte, error) {
	tidied := maps.Clone(files)
	var commands []string
	for _, formatter := range f.Formatters {
		taken := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return !formatter.Takes(name) })
		if formatter.Command == "" {
			for _, name := range taken {
				tidied[name] = formatter.Rewrite(tidied[name])
			}
			continue
		}
		calls, err := formatter.Calls(taken)
		if err != nil {
			return nil, err
		}
		commands = append(commands, calls...)
	}
	if len(commands) > 0 {
		if err := p.runFormatters(ctx, f, commands, tidied); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(tidied, func(name string, content []byte) bool { return bytes.Equal(content, files[name]) })
	return tidied, nil
}

// runFormatters lays files into a worktree, runs commands there, and puts what has become of the files in their place.
func (p *Pool) runFormatters(ctx context.Context, f Formatting, commands []string, files map[string][]byte) error {
	commit, err := p.Repo.Commit(ctx, f.Tree+"^{tree}", "Files to format\n", f.Base)
	if err != nil {
		return err
	}
	// Where set-up fails nothing is formatted, and the tests will report that.
	_, err = p.withSlot(ctx, Trial{Owner: f.Owner, Base: f.Base, Commit: commit, Log: f.Log}, func(s *Slot) error {
		for _, command := range commands {
			if err := s.runFormatter(ctx, f, command, files); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}

// runFormatter drops what a command has written if it fails, since it may have left a file half written.
func (s *Slot) runFormatter(ctx context.Context, f Formatting, command string, files map[string][]byte) error {
	remove, err := store.HiddenTests(files).WriteInto(s.Dir)
	defer remove()
	if err != nil {
		return err
	}
	reports, err := s.Run(ctx, []string{command}, f.Log)
	if err != nil || !reports[0].Passed() && !f.probing {
		return err
	}
	return readBack(s.Dir, files)
}

// readBack replaces each file's content with what is on disk. A file that is gone or empty there stays as it was.
func readBack(dir string, files map[string][]byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name := range files {
		content, err := root.ReadFile(name)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
		if len(content) > 0 {
			files[name] = content
		}
	}
	return nil
}
