package draft

// This file knows which documents make up a spec, and creates those that one lacks.
//
// It never replaces a file or writes through a symbolic link, and does not know what a document says.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The documents of a chain.
const (
	Requirements = "requirements.md"
	Design       = "design.md"
	TestingPlan  = "testing-plan.md"
	Tasks        = "tasks.md"
)

// Documents are in the order in which they are written.
var Documents = []string{Requirements, Design, TestingPlan, Tasks}

// Role returns the document that a file of this name is read as, or "".
func Role(file string) string {
	file = strings.ToLower(file)
	switch {
	case file == "bugfix.md":
		return Requirements
	case slices.Contains(Documents, file):
		return file
	}
	return ""
}

// A Chain is the folder of a spec, which need not exist yet.
type Chain struct {
	Root   string // of the project
	Folder string // within Root
}

var (
	validName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN]*(?:[._-]+[\pL\pM\pN]+)*$`)
	notInName = regexp.MustCompile(`[^\pL\pM\pN]+`)
)

// ChainNamed returns the chain of a spec in the usual place. Its name must do for a folder and for a branch.
func ChainNamed(root, name string) (Chain, error) {
	if !validName.MatchString(name) || len(name) > 200 || strings.Contains(name, "..") || strings.HasSuffix(name, ".lock") {
		return Chain{}, fmt.Errorf("%q cannot be a spec's name; use a few words of letters and digits, joined by dashes, such as %s",
			name, cmp.Or(NameFrom(filepath.Base(name)), "csv-export"))
	}
	return Chain{root, filepath.Join("docs", "specs", name)}, nil
}

// NameFrom makes a name of the first words of text, or returns "" if it has none.
func NameFrom(text string) string {
	words := strings.Fields(notInName.ReplaceAllString(strings.ToLower(text), " "))
	return strings.TrimRight(fmt.Sprintf("%.48s", strings.Join(words[:min(len(words), 6)], "-")), "-")
}

// Dir returns the folder's full path.
func (c Chain) Dir() string { return filepath.Join(c.Root, c.Folder) }

// Name returns the spec's name.
func (c Chain) Name() string { return filepath.Base(c.Dir()) }

// From returns the folder's path as it is written in dir.
func (c Chain) From(dir string) string {
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	path, _ := filepath.Rel(dir, c.Dir())
	return cmp.Or(path, c.Dir())
}

// Survey returns the names of the chain's files, and of the documents that it lacks.
// It fails where those could not be created.
func (c Chain) Survey() (present, missing []string, err error) {
	path := c.Root
	for part := range strings.SplitSeq(c.Folder, string(filepath.Separator)) {
		path = filepath.Join(path, part)
		switch info, err := os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, slices.Clone(Documents), nil
		case err != nil:
			return nil, nil, err
		case info.Mode()&fs.ModeSymlink != 0:
			return nil, nil, fmt.Errorf("%s is a symbolic link, and loop does not write through one; make it a folder", path)
		case !info.IsDir():
			return nil, nil, fmt.Errorf("%s is not a folder; move it out of the way", path)
		}
	}
	entries, err := os.ReadDir(path)
	missing = slices.Clone(Documents)
	for _, entry := range entries {
		if role := Role(entry.Name()); role != "" {
			present = append(present, entry.Name())
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == role })
		}
	}
	return present, missing, err
}

// Create writes a document that the chain lacks at this moment.
func (c Chain) Create(name string, content []byte) error {
	if _, missing, err := c.Survey(); err != nil {
		return err
	} else if !slices.Contains(missing, name) {
		return fmt.Errorf("%s is there already", filepath.Join(c.Dir(), name))
	}
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(c.Folder, 0o777); err != nil {
		return err
	}
	path := filepath.Join(c.Folder, name)
	file, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = root.Remove(path) // half of a document would pass for the user's own
	}
	return err
}
