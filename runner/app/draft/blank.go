package draft

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"path/filepath"
	"text/template"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

//go:embed blank
var blanks embed.FS

// WriteBlank writes a template of each document that docs/specs/NAME lacks, in the repository around
// dir, or else in dir. It returns that folder and the files that it wrote, as paths from dir.
func WriteBlank(ctx context.Context, dir, name string) (folder string, written []string, err error) {
	root, err := projectRoot(ctx, dir)
	if err != nil {
		return "", nil, err
	}
	spec, err := folderNamed(root, name)
	if err != nil {
		return "", nil, err
	}
	_, missing, err := spec.survey()
	if err != nil {
		return "", nil, err
	}
	folder = spec.relativeTo(dir)
	blank := struct{ Name, Suite string }{name, append(toolchain.Suite(root, nil), "make test")[0]}
	templates := template.Must(template.ParseFS(blanks, "blank/*"))
	for _, document := range missing {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, document+".tmpl", blank); err != nil {
			return folder, written, err
		}
		if err := spec.create(document, text.Bytes()); err != nil {
			return folder, written, err
		}
		written = append(written, filepath.Join(folder, document))
	}
	return folder, written, nil
}

func projectRoot(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err == nil {
		return repo.Root, nil
	}
	if !errors.Is(err, git.ErrNoRepository) {
		return "", err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
