package git

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/loop/loop/runner/internal/sys/fault"
)

const attributesFile = ".gitattributes"

// maxRewrites is about how many files git writes in the time that it takes to start.
const maxRewrites = 32

// rewriteTo does what "git read-tree --reset -u" would, if no tracked file was edited and the commit differs at most in the
// content of a few that git does not convert. So it is for a test that runs again, and for a mutant.
// It reports whether it has succeeded. If not, git can go on from whatever it has left.
func rewriteTo(ctx context.Context, w Worktree, commit string) bool {
	index := readIndex(w)
	if index == nil {
		return false
	}
	changes, err := index.changesFrom(commit)
	if err != nil || len(changes) > maxRewrites || slices.ContainsFunc(changes, needsGit) {
		return false
	}
	if edited, ok := index.edited(); !ok || len(edited) > 0 {
		return false
	}
	if len(changes) == 0 {
		return true
	}
	if !w.repo.conversions.spare(ctx, index, changes) {
		return false
	}
	return fault.Around("git checkout", func() error {
		for _, c := range changes {
			if err := index.rewrite(c.Path, c.From); err != nil {
				return err
			}
		}
		return index.save()
	}) == nil
}

// needsGit reports whether a change is more than that of a regular file's content.
func needsGit(c Change) bool {
	return c.From.Mode != c.To.Mode || !c.From.IsPlain() || path.Base(c.Path) == attributesFile
}

// rewrite replaces a tracked file, and its entry. Like git it makes a new file, so that no hard link to the old one is written through.
func (x *plainIndex) rewrite(name string, with File) error {
	content, ok := smallBlob(x.w.repo, with.Blob)
	if !ok {
		return os.ErrInvalid
	}
	file := filepath.Join(x.w.Dir, name)
	if err := os.Remove(file); err != nil {
		return err
	}
	permissions := os.FileMode(0o666)
	if with.IsExecutable() {
		permissions = 0o777
	}
	if err := createFile(file, content, permissions); err != nil {
		return err
	}
	stat, ok := statOf(file)
	if !ok || stat.Mode != with.Mode {
		return os.ErrInvalid
	}
	return x.entries[name].set(stat, plumbing.NewHash(with.Blob))
}

// conversions remembers which paths git converts as it checks them out, for as long as the repository's attributes stay the same.
type conversions struct {
	mu         sync.Mutex
	attributes string // This identifies the attributes for which the answers hold.
	converted  map[string]bool
}

// spare reports whether the files of some changes are known to be checked out with just the bytes of their blobs.
func (c *conversions) spare(ctx context.Context, index *plainIndex, changes []Change) bool {
	users, err := index.w.repo.settings(ctx)
	if err != nil || writesCRLF(users) {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if attributes := attributesOf(index); c.converted == nil || attributes != c.attributes {
		c.attributes = attributes
		c.converted = map[string]bool{}
	}
	for _, change := range changes {
		if _, known := c.converted[change.Path]; !known && c.learn(ctx, index) != nil {
			return false
		}
		if converted, known := c.converted[change.Path]; converted || !known {
			return false
		}
	}
	return true
}

// learn asks git about all the paths of an index that are not known yet, so that one call serves the mutants of every file.
func (c *conversions) learn(ctx context.Context, index *plainIndex) error {
	var names strings.Builder
	for _, name := range index.names {
		if _, known := c.converted[name]; !known {
			names.WriteString(name + "\x00")
		}
	}
	out, err := index.w.call(names.String()).raw(ctx, "check-attr", "--cached", "-z", "--stdin", "filter", "ident", "working-tree-encoding", "eol")
	if err != nil {
		return err
	}
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[3:] {
		name := fields[0]
		value := fields[2]
		isOff := value == "unspecified" || value == "unset" || fields[1]+"="+value == "eol=lf"
		c.converted[name] = c.converted[name] || !isOff
	}
	return nil
}

// attributesOf returns a text that changes with the attributes of an index, and with the repository's own.
func attributesOf(index *plainIndex) string {
	parts := []string{readText(index.w.repo.Common, "info", "attributes")}
	for _, folder := range slices.Sorted(maps.Keys(index.folders)) {
		if entry, found := index.entries[path.Join(folder, attributesFile)]; found {
			parts = append(parts, folder, entry.blob().String())
		}
	}
	return strings.Join(parts, "\x00")
}

// writesCRLF reports whether settings may make git change line ends as it checks files out.
func writesCRLF(settings []setting) bool {
	return slices.ContainsFunc(settings, func(s setting) bool {
		isAboutLineEnds := s.key == "core.autocrlf" || s.key == "core.eol"
		return isAboutLineEnds && !slices.Contains([]string{"false", "input", "lf", "native"}, s.value)
	})
}
