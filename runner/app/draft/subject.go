package draft

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
)

// A subject is what is to be drafted, and from what.
type subject struct {
	Chain
	idea   string
	source source
}

// A source is a document that the user named. It is zero if there is none.
type source struct {
	name string
	path string // within the repository; "" if it lies outside
	text []byte

	foreign bool // it is from a forge, and its text is in an envelope
}

var (
	// pathLike is one word with a slash or an extension, or several that begin and end as a document's path does.
	pathLike = regexp.MustCompile(`^(?:\S*[/\\]\S*|\S*\.[A-Za-z][A-Za-z0-9]{0,7}|(?:\.\.?|~)[/\\].*|\S*[/\\].*\.(?i:md|markdown|txt|rst|adoc|pdf))$`)
	// untelling matches the names of files that say nothing of their subject.
	untelling = regexp.MustCompile(`^(?:design|readme|issue|idea|spec|notes|proposal|prd|rfc|plan|todo|stdin|\d*)$`)
	// titleLine finds a document's first words, behind any front matter and a label such as "Design:".
	titleLine = regexp.MustCompile(`(?is)^(?:---\r?\n.*?\n---\s*)?[^\pL\pN]*(?:(?:design(?: doc\w*)?|rfc|proposal|title)\s*[:—–-]\s*)?([^\n]*)`)
)

// understand reads the arguments: an idea; or a file or a folder, and any remarks behind it.
func understand(repo *git.Repo, dir string, args []string, name string) (s subject, err error) {
	s.idea = strings.TrimSpace(strings.Join(args, " "))
	if s.idea == "" {
		return s, errors.New("say what is to be built, or name a document that does")
	}
	first, rest := args[0], args[1:]
	path := first
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	info, errStat := os.Stat(path)
	switch isPath := pathLike.MatchString(first); {
	case errStat != nil && isPath:
		return s, notThere(first, errStat)
	case errStat != nil, !isPath && len(rest) > 0 && !isChain(path): // "docs for the API" is an idea, whatever folders there are
		err = s.name(repo, name, NameFrom(s.idea))
		return s, err
	case len(rest) > 0 && pathLike.MatchString(rest[0]):
		return s, fmt.Errorf("a draft starts from one file or folder; mention %s in a remark behind it, in quotes", rest[0])
	}
	s.idea = strings.TrimSpace(strings.Join(rest, " "))
	if !info.IsDir() {
		err = s.fromFile(repo, path, name)
		return s, err
	}
	if other := proposalIn(path); other != "" {
		err = s.read(repo, other)
	}
	if err == nil {
		err = s.inFolder(repo, path, name)
	}
	return s, err
}

// proposalIn returns the document with which Spec Kit or OpenSpec begins a folder, if that has no requirements of a chain.
func proposalIn(folder string) string {
	for _, name := range []string{"spec.md", "proposal.md"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil && !isChain(folder) {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

func notThere(arg string, err error) error {
	switch {
	case strings.Contains(arg, "://"):
		return fmt.Errorf("loop does not fetch %s; save its text in a file, and name that", arg)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; correct the path, or if it is an idea, say it as a sentence in quotes", arg)
	}
	return err
}

// name puts the chain in the usual place.
func (s *subject) name(repo *git.Repo, given, derived string) (err error) {
	if given+derived == "" {
		return errors.New("no name for the spec can be made of that; give one with --name")
	}
	s.Chain, err = ChainNamed(repo.Root, cmp.Or(given, derived))
	return err
}

func (s *subject) inFolder(repo *git.Repo, folder, name string) error {
	within, err := repo.Path(folder)
	if err != nil {
		return err
	}
	s.Chain = Chain{Root: repo.Root, Folder: filepath.FromSlash(within)}
	switch {
	case name != "" && name != s.Name():
		return fmt.Errorf("%s is the spec %s, and its documents go beside each other; leave out --name", folder, s.Name())
	case len(rolesIn(folder)) == 0 && s.idea == "" && s.source.text == nil:
		return fmt.Errorf("%s has no document of a chain, such as %s; name a file to draft from, or say behind the folder what is to be built", folder, Requirements)
	}
	return nil
}

// read takes a file for the source.
func (s *subject) read(repo *git.Repo, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, largestFile+1)) // it may be a pipe
	switch {
	case err != nil:
		return err
	case len(text) > largestFile:
		return fmt.Errorf("%s is larger than %d MB; name a shorter document", path, largestFile>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return fmt.Errorf("%s is empty; say in it what is to be built", path)
	}
	s.source = source{name: filepath.Base(path), text: text}
	s.source.path, _ = repo.Path(path)
	return nil
}

func (s *subject) fromFile(repo *git.Repo, path, name string) error {
	if err := s.read(repo, path); err != nil {
		return err
	}
	folder := filepath.Dir(path)
	within, errOutside := repo.Path(folder)
	if errOutside == nil && (holdsASpec(folder) || Role(s.source.name) != "" && isChain(folder)) &&
		(name == "" || name == filepath.Base(filepath.Join(repo.Root, within))) {
		return s.inFolder(repo, folder, name)
	}
	derived := NameFrom(strings.TrimSuffix(s.source.name, filepath.Ext(path)))
	if untelling.MatchString(derived) || Role(s.source.name) != "" {
		derived = cmp.Or(NameFrom(string(titleLine.FindSubmatch(s.source.text)[1])), derived)
	}
	return s.name(repo, name, derived)
}

// holdsASpec goes by where a folder is.
func holdsASpec(folder string) bool {
	folder, _ = filepath.Abs(folder)
	return filepath.Base(filepath.Dir(folder)) == "specs"
}

// isChain goes by what a folder holds. A design alone is not enough: any project may have a DESIGN.md.
func isChain(folder string) bool {
	return slices.ContainsFunc(rolesIn(folder), func(role string) bool { return role != Design })
}

func rolesIn(folder string) (roles []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if role := Role(entry.Name()); role != "" {
			roles = append(roles, role)
		}
	}
	return roles
}
