package pool

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/toolchain"
)

// siblings are the folders outside the user's checkout that the project names by a relative path, such as ../dep.
// Each gets a link at the same path from the worktrees. Paths are found in any text, so no manifest's format need be known.
type siblings struct {
	mu      sync.Mutex
	scanned string          // The paths in this commit are known.
	named   map[string]bool // The paths are relative to the checkout's root, and have slashes.
}

// These match a path that leads upwards. It can have spaces only in double quotes. git reads them too.
const (
	barePath   = "\\.\\./[^][:space:]\"'`,;:(){}<>|&]+"
	upwardPath = `"[a-z:]*\.\./[^"]*"|` + barePath
)

var (
	barePaths   = regexp.MustCompile(barePath)
	upwardPaths = regexp.MustCompile(upwardPath)
)

// linkSiblings makes the links for the worktree at dir: those that a commit, the copied files and some commands call for.
func (p *Pool) linkSiblings(ctx context.Context, dir, commit string, commands []string) error {
	s := &p.siblings
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := p.scan(ctx, commit); err != nil {
		return err
	}
	s.scanText(p.Repo.Root, ".", []byte(strings.Join(commands, "\n")))
	if !store.IsNested(dir) {
		return nil
	}
	for name := range s.named {
		if err := linkSibling(p.Repo.Root, dir, name); err != nil {
			return err
		}
	}
	return nil
}

// scan reads all of the first commit, and of each later one only what it changes.
func (p *Pool) scan(ctx context.Context, commit string) error {
	s := &p.siblings
	root := p.Repo.Root
	if s.scanned == "" {
		return p.scanFirst(ctx, commit)
	}
	changes, err := p.Repo.Changes(s.scanned, commit)
	if err != nil {
		return p.scanFirst(ctx, commit) // The last commit may have been pruned.
	}
	for _, c := range changes {
		text, err := p.Repo.Content(c.To)
		if err != nil {
			return err
		}
		s.scanText(root, path.Dir(c.Path), text)
	}
	s.scanned = commit
	return nil
}

func (p *Pool) scanFirst(ctx context.Context, commit string) error {
	s := &p.siblings
	root := p.Repo.Root
	mentions, err := p.Repo.Grep(ctx, commit, upwardPath)
	if err != nil {
		return err
	}
	copies, err := p.listCopies(ctx)
	if err != nil {
		return err
	}
	s.named = map[string]bool{}
	for _, m := range mentions {
		s.scanText(root, path.Dir(m.File), []byte(m.Text))
	}
	for _, file := range copies {
		s.scanFile(root, file)
	}
	s.scanned = commit
	return nil
}

// maxScannedBytes is the size above which a file outside git is taken for no manifest.
const maxScannedBytes = 256 << 10

func (s *siblings) scanFile(root, file string) {
	info, err := os.Stat(filepath.Join(root, file))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxScannedBytes {
		return
	}
	text, _ := os.ReadFile(filepath.Join(root, file)) // What cannot be read names nothing.
	s.scanText(root, path.Dir(file), text)
}

// scanText notes the paths in a file of a folder. One that leads nowhere
// from there is tried from the root, where commands run and from where documents name things.
func (s *siblings) scanText(root, folder string, text []byte) {
	if !bytes.Contains(text, []byte("../")) || bytes.IndexByte(text, 0) >= 0 {
		return
	}
	for _, match := range upwardPaths.FindAllString(string(text), -1) {
		_, rest, _ := strings.Cut(match, "../")
		whole := "../" + strings.TrimSuffix(rest, `"`)
		for _, written := range append(barePaths.FindAllString(match, -1), whole) {
			written = strings.TrimRight(written, ".") // It may end a sentence.
			name := path.Join(folder, written)
			s.add(root, name)
			if _, err := os.Stat(filepath.Join(root, name)); err != nil && filepath.IsLocal(folder) {
				s.add(root, path.Clean(written))
			}
		}
	}
}

// add takes a path from the root. A sibling's own manifests are read too, since some tools follow their paths from the link.
func (s *siblings) add(root, name string) {
	top := siblingRoot(root, name)
	if top == "" || s.named[top] {
		return
	}
	s.named[top] = true
	for _, folder := range slices.Compact([]string{top, name}) {
		entries, _ := os.ReadDir(filepath.Join(root, folder))
		for _, entry := range entries {
			if toolchain.IsManifest(entry.Name()) {
				s.scanFile(root, path.Join(folder, entry.Name()))
			}
		}
	}
}

// siblingRoot returns the first folder on a path that is neither above the checkout nor the checkout itself, or "" if there is none.
// Hidden folders and those of dependencies are left out, because tools look for such in every folder above a project.
func siblingRoot(root, name string) string {
	parts := strings.Split(name, "/")
	levels := slices.IndexFunc(parts, func(part string) bool { return part != ".." })
	if levels < 1 || levels > store.NestDepth {
		return ""
	}
	for i := levels; i < len(parts); i++ {
		top := path.Join(parts[:i+1]...)
		folder := filepath.Join(root, top)
		if strings.HasPrefix(root, folder+string(filepath.Separator)) {
			continue
		}
		info, err := os.Stat(folder)
		isSought := strings.HasPrefix(parts[i], ".") || slices.Contains(toolchain.Leftovers(), parts[i]+"/")
		isFolder := err == nil && info.IsDir()
		if !isFolder || folder == root || isSought {
			return ""
		}
		return top
	}
	return ""
}

// linkSibling makes a path lead from dir to where it leads from the root, unless something other than a link is there.
func linkSibling(root, dir, name string) error {
	target := filepath.Join(root, name)
	at := filepath.Join(dir, name)
	if old, err := os.Readlink(at); err == nil {
		if old == target {
			return nil
		}
		_ = os.Remove(at) // Another pool may be doing the same.
	}
	if err := os.MkdirAll(filepath.Dir(at), 0o777); err != nil {
		return err
	}
	err := os.Symlink(target, at)
	if errors.Is(err, fs.ErrExist) || cannotLink(err) {
		return nil
	}
	return err
}

// cannotLink reports whether the system allows no links, as Windows does not by default. A path may well be named and not needed.
func cannotLink(err error) bool {
	if runtime.GOOS == "windows" {
		return err != nil
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported)
}
