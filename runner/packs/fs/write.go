package fs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/loop/loop/runner/packs/internal/confine"
	"github.com/loop/loop/runner/tool"
)

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (t tree) write(_ context.Context, a writeArgs) (string, error) {
	file, err := t.Resolve(a.Path)
	if err == nil {
		err = t.replace(file, a.Content)
	}
	if err != nil {
		return "", confine.Reword(a.Path, err)
	}
	return fmt.Sprintf("wrote %d bytes to %s", len(a.Content), a.Path), nil
}

// replace writes a file atomically. An existing file keeps its mode.
func (t tree) replace(file, content string) error {
	old, err := t.Lstat(file)
	if err == nil {
		err = checkRegular(file, old)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = t.MkdirAll(path.Dir(file), 0o777)
	}
	if err != nil {
		return err
	}
	temporary := path.Join(path.Dir(file), ".loop-"+rand.Text())
	f, err := t.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = f.WriteString(content)
	}
	err = errors.Join(err, f.Sync(), f.Close())
	if err == nil {
		err = t.Rename(temporary, file)
	}
	if err != nil {
		_ = t.Remove(temporary) // The first error is the one to report.
	}
	return err
}

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old_text" jsonschema:"exactly as in the file, with its indentation"`
	New  string `json:"new_text"`
	All  bool   `json:"all,omitempty" jsonschema:"replace every occurrence"`
}

func (t tree) edit(_ context.Context, a editArgs) (string, error) {
	switch a.Old {
	case "":
		return "", tool.Errorf(tool.Invalid, "old_text is empty; give the text to replace, or use fs_write")
	case a.New:
		return "", tool.Errorf(tool.Invalid, "old_text and new_text are the same; put the change in new_text")
	}
	file, err := t.Resolve(a.Path)
	if err != nil {
		return "", err
	}
	content, err := t.load(file)
	if err != nil {
		return "", err
	}
	text := string(content)
	from, to := withLineEnds(text, a.Old, a.New)
	first := strings.Index(text, from)
	count := strings.Count(text, from)
	switch {
	case count == 0:
		return "", tool.Errorf(tool.Conflict, "old_text is not in %s; read the file and copy the text exactly", a.Path)
	case !a.All && first != strings.LastIndex(text, from):
		return "", tool.Errorf(tool.Conflict, "old_text is in %s more than once; add the lines around it, or set all to true", a.Path)
	case int64(len(text))+int64(count)*int64(len(to)-len(from)) > maxFileBytes:
		return "", fmt.Errorf("%s would be %w; replace less", a.Path, errTooLarge)
	}
	if err := t.replace(file, strings.ReplaceAll(text, from, to)); err != nil {
		return "", confine.Reword(a.Path, err)
	}
	if count > 1 {
		return fmt.Sprintf("edited %s in %d places", a.Path, count), nil
	}
	return fmt.Sprintf("edited %s at line %d", a.Path, 1+strings.Count(text[:first], "\n")), nil
}

// withLineEnds gives an edit the line ends that the text has at that place, since models write LF whatever they read.
func withLineEnds(text, from, to string) (string, string) {
	crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace
	mostly := 2*strings.Count(text, "\r\n") > strings.Count(text, "\n")
	if strings.Contains(text, crlf(from)) && (mostly || !strings.Contains(text, from)) {
		return crlf(from), crlf(to)
	}
	return from, to
}

type deleteArgs struct {
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitempty" jsonschema:"delete a folder with all that it holds"`
}

func (t tree) delete(ctx context.Context, a deleteArgs) (string, error) {
	entry, hasFiles, err := t.removable(ctx, a.Path)
	if err != nil {
		return "", err
	}
	if hasFiles && !a.Recursive {
		return "", tool.Errorf(tool.Invalid, "%s is a folder with files; set recursive to true to delete them all", a.Path)
	}
	if err := t.RemoveAll(entry); err != nil {
		return "", confine.Reword(a.Path, err)
	}
	return "deleted " + a.Path, nil
}

type moveArgs struct {
	From string `json:"from"`
	To   string `json:"to" jsonschema:"the whole new path, not its folder"`
}

func (t tree) move(ctx context.Context, a moveArgs) (string, error) {
	from, _, err := t.removable(ctx, a.From)
	if err != nil {
		return "", err
	}
	to, err := t.Entry(a.To)
	switch {
	case err != nil:
		return "", err
	case t.Exists(to):
		return "", tool.Errorf(tool.Conflict, "%s exists; delete it first, or choose another path", a.To)
	case strings.HasPrefix(to, from+"/"):
		return "", tool.Errorf(tool.Invalid, "%s cannot move into itself; choose a path outside it", a.From)
	}
	if err := t.MkdirAll(path.Dir(to), 0o777); err != nil {
		return "", confine.Reword(a.To, err)
	}
	if err := t.Rename(from, to); err != nil {
		return "", confine.Reword(a.To, err)
	}
	return "moved " + a.From + " to " + a.To, nil
}

// removable returns the entry that a name stands for, if no .git would go with it, and whether it holds others.
func (t tree) removable(ctx context.Context, name string) (entry string, hasFiles bool, err error) {
	entry, err = t.Entry(name)
	if err != nil {
		return "", false, err
	}
	if entry == "." {
		return "", false, tool.Errorf(tool.Denied, "that is the whole worktree; name something in it")
	}
	if info, err := t.Lstat(entry); err != nil || !info.IsDir() {
		return entry, false, confine.Reword(name, err)
	}
	err = fs.WalkDir(t.FS(), entry, func(inner string, _ fs.DirEntry, err error) error {
		hasFiles = inner != entry
		if confine.IsGit(path.Base(inner)) {
			return tool.Errorf(tool.Denied, "%s holds %s, which is closed; name the other files one by one", name, inner)
		}
		return errors.Join(err, ctx.Err())
	})
	return entry, hasFiles, err
}
