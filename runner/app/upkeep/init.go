// Package upkeep sets up, checks and cleans a repository for "loop init", "loop doctor" and "loop clean".
//
// It starts no run, and knows nothing of the terminal.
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
	"slices"
	"strings"
	"text/template"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/prompt"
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
	project, err := toolchain.Detect(toolchain.OnDisk(repo.Root), toolchain.Given{})
	if err != nil {
		return "", err
	}
	// A command for a manifest without a lock file would be outdated as soon as a task adds one.
	var setup []string
	if !slices.ContainsFunc(project.Setup, func(s toolchain.Step) bool { return !s.Locked }) {
		for _, step := range project.Setup {
			setup = append(setup, step.Command)
		}
	}
	var text strings.Builder
	settings := template.Must(template.New("").Funcs(template.FuncMap{"commands": commandsYAML}).Parse(settingsTemplate))
	err = settings.Execute(&text, struct {
		Presets              []string
		Agent                string
		Suite, Setup, Checks []string
		Default              config.Config
	}{config.Presets, agent.Detect(), project.Suite.Texts(), setup, project.Checks.Texts(), config.Default()})
	if err != nil {
		return "", err
	}
	return create(filepath.Join(repo.Root, config.FileName), text.String())
}

// InitPrompts writes the default prompts into the repository around dir, to be edited, and returns their path. It never overwrites any.
func InitPrompts(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(repo.Root, prompt.FileName)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	return create(path, prompt.DefaultText())
}

func create(path, text string) (string, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s is there already; edit it, or remove it to have a new one written", path)
	}
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return path, errors.Join(err, file.Close())
}

var plainYAML = regexp.MustCompile(`^\w[\w ./-]*$`)

// commandsYAML writes a command, or a list of them, as YAML.
func commandsYAML(list []string) (string, error) {
	if len(list) == 1 && plainYAML.MatchString(list[0]) {
		return list[0], nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(list)
	return strings.ReplaceAll(strings.TrimSpace(text.String()), `","`, `", "`), err
}
