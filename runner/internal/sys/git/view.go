package git

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A View is the files of one commit or tree.
type View struct {
	repo *Repo
	id   string
}

// At returns the view of a commit or a tree.
func (r *Repo) At(id string) View { return View{r, id} }

// Read returns a file's content, or nil if there is no such file.
func (v View) Read(file string) ([]byte, error) { return v.repo.Read(v.id, file) }

// List returns the names in a folder, in order. Those of folders end in a slash. A folder that is not there has none.
func (v View) List(dir string) (names []string, err error) {
	err = v.repo.objects.readTrees(func(f treeReader) error {
		entries, err := f.open(f.root(v.id), "")
		for name := range strings.SplitSeq(dir, "/") {
			if name != "." && err == nil {
				entries, err = f.open(entries.entry(name), dir)
			}
		}
		names = nil
		for _, e := range entries {
			if e.Mode == filemode.Dir {
				e.Name += "/"
			}
			names = append(names, e.Name)
		}
		return err
	})
	return names, err
}
