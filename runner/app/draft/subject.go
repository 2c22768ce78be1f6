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
	folder specFolder
	idea   string
	source source
}

// A source is a document that the user named. It is zero if there is none.
type source struct {
	name      string
	path      string // The path is relative to the repository, and empty for a file outside it.
	text      []byte
	fromForge bool // The text of an issue is wrapped as untrusted.
}

// pathInCopy returns where in the working copy the agent finds the source, even one from outside the repository.
func (s source) pathInCopy() string { return cmp.Or(s.path, filepath.Join(".loop-source", s.name)) }

var (
	// pathLike matches one word with a slash or an extension, or several that begin and end as a document's path does.
	pathLike = regexp.MustCompile(`^(?:\S*[/\\]\S*|\S*\.[A-Za-z][A-Za-z0-9]{0,7}|(?:\.\.?|~)[/\\].*|\S*[/\\].*\.(?i:md|markdown|txt|rst|adoc|pdf))$`)
	// genericName matches the names of files that say nothing of their subject.
	genericName = regexp.MustCompile(`^(?:design|readme|issue|idea|spec|notes|proposal|prd|rfc|plan|todo|stdin|\d*)$`)
	// titleLine finds a document's first words, behind any front matter and a label such as "Design:".
	titleLine = regexp.MustCompile(`(?is)^(?:---\r?\n.*?\n---\s*)?[^\pL\pN]*(?:(?:design(?: doc\w*)?|rfc|proposal|title)\s*[:—–-]\s*)?([^\n]*)`)
)

// parseSubject reads the arguments: an idea; or a file or a folder, and any remarks behind it.
func parseSubject(repo *git.Repo, dir string, args []string, name string) (s subject, err error) {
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
	isPath := pathLike.MatchString(first)
	// "docs for the API" is an idea, whatever folders there are.
	isSentence := !isPath && len(rest) > 0 && !hasSpecDocuments(path)
	switch {
	case errStat != nil && isPath:
		return s, missingPathError(first, errStat)
	case errStat != nil, isSentence:
		err = s.useName(repo, name, nameFrom(s.idea))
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
		if err := s.readSource(repo, other); err != nil {
			return s, err
		}
	}
	err = s.useFolder(repo, path, name)
	return s, err
}

// proposalIn returns the document with which Spec Kit or OpenSpec begins a folder, unless the folder has a spec's documents.
func proposalIn(folder string) string {
	for _, name := range []string{"spec.md", "proposal.md"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil && !hasSpecDocuments(folder) {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

func missingPathError(arg string, err error) error {
	switch {
	case strings.Contains(arg, "://"):
		return fmt.Errorf("loop does not fetch %s; save its text in a file, and name that", arg)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; correct the path, or if it is an idea, say it as a sentence in quotes", arg)
	}
	return err
}

// useName puts the spec in the usual place, under the name that the user gave, or else the derived one.
func (s *subject) useName(repo *git.Repo, given, derived string) (err error) {
	if given == "" && derived == "" {
		return errors.New("no name for the spec can be made of that; give one with --name")
	}
	s.folder, err = folderNamed(repo.Root, cmp.Or(given, derived))
	return err
}

func (s *subject) useFolder(repo *git.Repo, folder, name string) error {
	within, err := repo.Path(folder)
	if err != nil {
		return err
	}
	s.folder = specFolder{root: repo.Root, path: filepath.FromSlash(within)}
	switch {
	case name != "" && name != s.folder.name():
		return fmt.Errorf("%s is the spec %s, and its documents go beside each other; leave out --name", folder, s.folder.name())
	case len(documentsIn(folder)) == 0 && s.idea == "" && s.source.text == nil:
		return fmt.Errorf("%s has no document of a chain, such as %s; name a file to draft from, or say behind the folder what is to be built",
			folder, requirementsFile)
	}
	return nil
}

// readSource makes a file the source.
func (s *subject) readSource(repo *git.Repo, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1)) // The file may be a pipe, which has no size.
	switch {
	case err != nil:
		return err
	case len(text) > maxFileBytes:
		return fmt.Errorf("%s is larger than %d MB; name a shorter document", path, maxFileBytes>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return fmt.Errorf("%s is empty; say in it what is to be built", path)
	}
	s.source = source{name: filepath.Base(path), text: text}
	s.source.path, _ = repo.Path(path)
	return nil
}

func (s *subject) fromFile(repo *git.Repo, path, name string) error {
	if err := s.readSource(repo, path); err != nil {
		return err
	}
	folder := filepath.Dir(path)
	within, errOutside := repo.Path(folder)
	isDocument := documentFor(s.source.name) != ""
	partOfSpec := isUnderSpecs(folder) || isDocument && hasSpecDocuments(folder)
	keepsName := name == "" || name == filepath.Base(filepath.Join(repo.Root, within))
	if errOutside == nil && partOfSpec && keepsName {
		return s.useFolder(repo, folder, name)
	}
	derived := nameFrom(strings.TrimSuffix(s.source.name, filepath.Ext(path)))
	if genericName.MatchString(derived) || isDocument {
		derived = cmp.Or(nameFrom(string(titleLine.FindSubmatch(s.source.text)[1])), derived)
	}
	return s.useName(repo, name, derived)
}

// isUnderSpecs reports whether a folder is directly below one named "specs".
func isUnderSpecs(folder string) bool {
	folder, _ = filepath.Abs(folder)
	return filepath.Base(filepath.Dir(folder)) == "specs"
}

// hasSpecDocuments reports whether a folder holds a spec. A design alone is not enough: any project may have a DESIGN.md.
func hasSpecDocuments(folder string) bool {
	return slices.ContainsFunc(documentsIn(folder), func(document string) bool { return document != designFile })
}

func documentsIn(folder string) []string {
	var documents []string
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if document := documentFor(entry.Name()); document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}
