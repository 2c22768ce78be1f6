package draft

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

// The documents of a spec.
const (
	requirementsFile = "requirements.md"
	designFile       = "design.md"
	testingPlanFile  = "testing-plan.md"
	tasksFile        = "tasks.md"
)

// allDocuments lists the documents in the order in which they are written.
var allDocuments = []string{requirementsFile, designFile, testingPlanFile, tasksFile}

// documentFor returns the document that a file of this name is read as, or "".
func documentFor(file string) string {
	file = strings.ToLower(file)
	switch {
	case file == "bugfix.md":
		return requirementsFile
	case slices.Contains(allDocuments, file):
		return file
	}
	return ""
}

// A specFolder is the folder of a spec, which need not exist yet.
// Its methods never replace a file or write through a symbolic link.
type specFolder struct {
	root string // This is the project's root.
	path string // The folder's path is relative to root.
}

var (
	validName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN]*(?:[._-]+[\pL\pM\pN]+)*$`)
	notInName = regexp.MustCompile(`[^\pL\pM\pN]+`)
)

// folderNamed returns the folder of a spec in the usual place.
func folderNamed(root, name string) (specFolder, error) {
	if !isSpecName(name) {
		return specFolder{}, fmt.Errorf("%q cannot be a spec's name; use a few words of letters and digits, joined by dashes, such as %s",
			name, cmp.Or(nameFrom(filepath.Base(name)), "csv-export"))
	}
	return specFolder{root, filepath.Join("docs", "specs", name)}, nil
}

// isSpecName reports whether a name is valid both for a folder and for a branch.
func isSpecName(name string) bool {
	refusedByGit := strings.Contains(name, "..") || strings.HasSuffix(name, ".lock")
	return validName.MatchString(name) && len(name) <= 200 && !refusedByGit
}

// nameFrom makes a name of the first words of text, or returns "" if it has none.
func nameFrom(text string) string {
	words := strings.Fields(notInName.ReplaceAllString(strings.ToLower(text), " "))
	return strings.TrimRight(fmt.Sprintf("%.48s", strings.Join(words[:min(len(words), 6)], "-")), "-")
}

func (f specFolder) dir() string { return filepath.Join(f.root, f.path) }

// name returns the spec's name.
func (f specFolder) name() string { return filepath.Base(f.dir()) }

// relativeTo returns the folder's path as it is written in dir.
func (f specFolder) relativeTo(dir string) string {
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	path, _ := filepath.Rel(dir, f.dir())
	return cmp.Or(path, f.dir())
}

// survey returns the names of the spec's files, and of the documents that it lacks.
// It fails where those could not be created.
func (f specFolder) survey() (present, missing []string, err error) {
	path := f.root
	for part := range strings.SplitSeq(f.path, string(filepath.Separator)) {
		path = filepath.Join(path, part)
		switch info, err := os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, slices.Clone(allDocuments), nil
		case err != nil:
			return nil, nil, err
		case info.Mode()&fs.ModeSymlink != 0:
			return nil, nil, fmt.Errorf("%s is a symbolic link, and loop does not write through one; make it a folder", path)
		case !info.IsDir():
			return nil, nil, fmt.Errorf("%s is not a folder; move it out of the way", path)
		}
	}
	entries, err := os.ReadDir(path)
	missing = slices.Clone(allDocuments)
	for _, entry := range entries {
		if document := documentFor(entry.Name()); document != "" {
			present = append(present, entry.Name())
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == document })
		}
	}
	return present, missing, err
}

// create writes a document that the spec lacks at this moment.
func (f specFolder) create(name string, content []byte) error {
	_, missing, err := f.survey()
	if err != nil {
		return err
	}
	if !slices.Contains(missing, name) {
		return fmt.Errorf("%s is there already", filepath.Join(f.dir(), name))
	}
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(f.path, 0o777); err != nil {
		return err
	}
	path := filepath.Join(f.path, name)
	file, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = root.Remove(path) // Half of a document would pass for the user's own.
	}
	return err
}
