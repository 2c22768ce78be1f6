// Package upkeep looks after a repository's use of loop, apart from any run.
package upkeep

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/detect"
	"github.com/loop/loop/runner/internal/git"
)

//go:embed loop.yaml.tmpl
var settingsTemplate string

// Init writes a commented loop.yaml at the root of the repository around dir,
// from what that shows, and returns its path. It never overwrites one.
func Init(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = template.Must(template.New("").Funcs(template.FuncMap{"commands": commands}).Parse(settingsTemplate)).Execute(&text, struct {
		Agent        string
		Suite, Setup []string
		Default      config.Config
	}{agent.Detect(), detect.Suite(repo.Root), detect.Setup(repo.Root), config.Default()})
	if err != nil {
		return "", err
	}
	path := filepath.Join(repo.Root, config.FileName)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s is there already; edit it, or remove it to have a new one written", path)
	} else if err != nil {
		return "", err
	}
	_, err = file.WriteString(text.String())
	return path, errors.Join(err, file.Close())
}

var plainYAML = regexp.MustCompile(`^\w[\w ./-]*$`)

// commands writes a command, or a list of them, as YAML.
func commands(list []string) (string, error) {
	if len(list) == 1 && plainYAML.MatchString(list[0]) {
		return list[0], nil
	}
	text, err := json.Marshal(list)
	return strings.ReplaceAll(string(text), `","`, `", "`), err
}
