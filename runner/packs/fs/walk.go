package fs

import (
	"context"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/packs/internal/confine"
)

// walk visits what is below a folder in the order of names, or else the one file. It follows no
// link, never shows .git, and enters no ignored folder but the one that it starts in.
func (t tree) walk(ctx context.Context, start string, visit func(file string, entry fs.DirEntry, ignored bool) error) error {
	ignored := map[string]bool{}
	for dir := start; dir != "."; {
		dir = path.Dir(dir)
		t.addIgnored(ctx, dir, ignored)
	}
	return fs.WalkDir(t.FS(), start, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && file == start:
			return confine.Reword(start, err)
		case err != nil:
			return fs.SkipDir
		case confine.IsGit(entry.Name()):
			return skip(entry)
		}
		if file != start || !entry.IsDir() {
			hidden := file != start && ignored[file]
			if err := visit(file, entry, hidden); err != nil {
				return err
			}
			if hidden {
				return skip(entry)
			}
		}
		if entry.IsDir() {
			t.addIgnored(ctx, file, ignored)
		}
		return nil
	})
}

// skip skips what is below an entry. For a file, fs.SkipDir would skip its siblings.
func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// addIgnored adds the outermost paths that git ignores, if dir is the top of a checkout. Where git cannot tell, none is ignored.
func (t tree) addIgnored(ctx context.Context, dir string, ignored map[string]bool) {
	if !t.Exists(path.Join(dir, ".git")) {
		return
	}
	var out strings.Builder
	_, _ = proc.Run(ctx, proc.Command{
		Args: []string{"git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"},
		Dir:  t.Abs(dir), Stdout: &out, Stderr: io.Discard, Limit: 20 * time.Second, Trusted: true,
	})
	for file := range strings.FieldsFuncSeq(out.String(), func(r rune) bool { return r == 0 }) {
		ignored[path.Join(dir, file)] = true
	}
}
