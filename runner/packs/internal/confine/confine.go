// Package confine decides where a path from a model leads, and denies one that leaves a folder or enters .git.
//
// It does not know what the path is wanted for.
package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/loop/loop/runner/tool"
)

// A Root is an open folder. Its paths are checked by [Root.Resolve] or [Root.Entry], and then used
// through the embedded [os.Root], which holds even if a process changes a link in between.
type Root struct {
	*os.Root
	Dir   string // Dir is absolute, and has no links.
	given string // The model may know the folder by this path, which may have links.
}

// Open opens a folder. The caller closes it.
func Open(dir string) (*Root, error) {
	if dir == "" {
		return nil, errors.New("there is no worktree to work in")
	}
	given, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	dir, err = filepath.EvalSymlinks(given)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Root{root, dir, given}, nil
}

// Resolve returns where a name leads: a path from the root, with slashes and without links. It need not exist.
func (r *Root) Resolve(name string) (string, error) { return r.follow(name, true) }

// Entry is [Root.Resolve], except that a link at the end stands for itself.
func (r *Root) Entry(name string) (string, error) { return r.follow(name, false) }

// Abs returns the absolute form of a path from the root.
func (r *Root) Abs(rel string) string { return filepath.Join(r.Dir, filepath.FromSlash(rel)) }

const (
	maxLinks     = 40
	maxPathBytes = 4096
)

func (r *Root) follow(name string, last bool) (string, error) {
	if len(name) > maxPathBytes || strings.ContainsRune(name, 0) {
		return "", tool.Errorf(tool.Invalid, "%.80q is not a path", name)
	}
	at, remaining := r.start(".", name)
	for links := 0; len(remaining) > 0; {
		part := remaining[0]
		next := path.Join(at, remaining[0])
		remaining = remaining[1:]
		switch {
		case !filepath.IsLocal(next):
			return "", tool.Errorf(tool.Denied, "%s leads outside the worktree; use a path inside it", name)
		case IsGit(part):
			return "", tool.Errorf(tool.Denied, "%s leads into .git, which is closed; use the project's own files", name)
		}
		target, err := r.Readlink(next)
		if err != nil || len(remaining) == 0 && !last {
			at = next
			continue
		}
		links++
		if links > maxLinks {
			return "", fmt.Errorf("%s is a loop of links; delete one of them", name)
		}
		var more []string
		at, more = r.start(at, target)
		remaining = append(more, remaining...)
	}
	return at, nil
}

// start returns the folder at which a name begins, and its steps from there. An absolute name outside the root steps up.
func (r *Root) start(from, name string) (string, []string) {
	name = filepath.ToSlash(name)
	if path.IsAbs(name) || filepath.VolumeName(name) != "" {
		rest := ".."
		for _, dir := range []string{r.Dir, r.given} {
			if inner, found := strings.CutPrefix(name+"/", strings.TrimSuffix(filepath.ToSlash(dir), "/")+"/"); found {
				rest = inner
			}
		}
		from = "."
		name = rest
	}
	return from, strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

// gitName has the spellings that NTFS takes for .git.
var gitName = regexp.MustCompile(`(?i)^(\.git|git~1)[. ]*(:.*)?$`)

// IsGit reports whether some file system would take a file's name for .git.
func IsGit(name string) bool {
	return gitName.MatchString(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // HFS+ ignores format characters.
			return -1
		}
		return r
	}, name))
}

// Exists reports whether anything is at a path, even a link that leads nowhere.
func (r *Root) Exists(rel string) bool {
	_, err := r.Lstat(rel)
	return err == nil
}

// Reword rewords an error of the file system for a model, which knows the file by name and no system call.
func Reword(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist; list its folder to see what does", name)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", name, failed.Err)
	}
	return err
}

// Locks has a lock for each folder, by whatever name that was opened. The zero value is ready.
type Locks struct{ byDir sync.Map }

// Of returns a folder's lock.
func (l *Locks) Of(r *Root) *sync.RWMutex {
	lock, _ := l.byDir.LoadOrStore(r.Dir, new(sync.RWMutex))
	return lock.(*sync.RWMutex)
}
