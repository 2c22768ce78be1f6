package toolchain

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/loop/loop/runner/internal/sys/shell"
)

const (
	pipInstalls        = "pip install, pip3 install, uv pip install, uv pip sync"
	requirementOptions = "-r --requirement -c --constraint"
)

func judgePythonInstall(args []string) (isInstall, known bool) {
	switch {
	case beginsWith(args, pipInstalls):
		return !namesOwnPackage(args, "-e --editable "+requirementOptions), true
	case beginsWith(args, "uv tool install, pipx install"):
		return installsForeignTool(args), true
	case beginsWith(args, "., source"):
		return path.Base(args[len(args)-1]) == "activate", true
	}
	return false, false
}

func (e *examiner) examinePip(dir string, args []string) {
	if beginsWith(args, pipInstalls) {
		e.Inexact = true
		e.noteRequirements(dir, args)
	}
}

// noteRequirements notes the files of requirements that some words name, and those that these name in turn.
func (e *examiner) noteRequirements(dir string, words []string) {
	for i, word := range words {
		file := strings.TrimPrefix(word, "--requirement=")
		isRequirements := i > 0 && slices.Contains(strings.Fields(requirementOptions), words[i-1]) || path.Ext(file) == ".txt"
		file = path.Join(dir, strings.TrimPrefix(file, "-r"))
		if !isRequirements {
			continue
		}
		if isNew := e.noteInputs(file); isNew {
			e.noteRequirements(path.Dir(file), strings.Fields(e.root.read(file)))
		}
	}
}

// builtPythonPackages returns the folders of the project's own packages that were not just linked into an environment.
func builtPythonPackages(root string, made []string) []string {
	var folders []string
	tree := newScan(OnDisk(root)).root()
	for _, name := range made {
		for _, site := range []string{"lib/python*/site-packages", "Lib/site-packages"} {
			for _, file := range tree.sub(name).find(site + "/*.dist-info/direct_url.json") {
				source, isEditable := pythonSource(root, tree.sub(name).read(file))
				if source != "" && (!isEditable || buildsAsItInstalls(tree.sub(source))) {
					folders = append(folders, source)
				}
			}
		}
	}
	return folders
}

// pythonSource reads where a package was installed from. That is "" unless it lies within root.
func pythonSource(root, directURL string) (source string, isEditable bool) {
	var record struct {
		URL     string
		DirInfo struct{ Editable bool } `json:"dir_info"`
	}
	if json.Unmarshal([]byte(directURL), &record) != nil {
		return "", false
	}
	address, err := url.Parse(record.URL)
	if err != nil || address.Scheme != "file" {
		return "", false
	}
	rel, err := filepath.Rel(followLinks(root), followLinks(filepath.FromSlash(address.Path)))
	if err != nil || !filepath.IsLocal(rel) {
		return "", false
	}
	return filepath.ToSlash(rel), record.DirInfo.Editable
}

var (
	plainBackends = []string{"setuptools.build_meta", "hatchling.build", "flit_core.buildapi", "poetry.core.masonry.api", "pdm.backend", "uv_build"}
	// buildsMore matches the keys of a pyproject.toml, and the text of a setup.py or setup.cfg, that make a build do more.
	buildsMore = regexp.MustCompile(`ext[_-]modules|cmdclass|rust_extensions|cffi_modules|\.hooks\b|force-include|shared-data|data[_-]files` +
		`|tool\.poetry\.build|script-files|\bscripts\s*=\s*\[`)
)

// buildsAsItInstalls reports whether an editable install of a package may do more than point at its sources.
func buildsAsItInstalls(f folder) bool {
	if f.has("pdm_build.py") || buildsMore.MatchString(f.read("setup.py", "setup.cfg")) {
		return true
	}
	manifest := f.readTOML("pyproject.toml")
	if backend, named := manifest.get("build-system", "build-backend").(string); named {
		module, _, _ := strings.Cut(backend, ":")
		if !slices.Contains(plainBackends, module) {
			return true
		}
	}
	for key, value := range manifest.all() {
		_, isText := value.(string)
		_, isList := value.([]any)
		isBuildScript := key[len(key)-1] == "build" && isText
		isScriptList := key[len(key)-1] == "scripts" && isList
		if isBuildScript || isScriptList || buildsMore.MatchString(key.String()) {
			return true
		}
	}
	return false
}

// OutdatePackages has uv build the packages in some folders of root anew. It takes
// the wheel from its cache for as long as a package's manifest keeps its time.
func OutdatePackages(root string, folders []string) error {
	now := time.Now()
	for _, folder := range folders {
		for _, name := range []string{"pyproject.toml", "setup.py"} {
			file := filepath.Join(root, folder, name)
			if !isRegular(file) {
				continue
			}
			if err := os.Chtimes(file, now, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// poetryInstall keeps poetry from pointing the user's active environment at a worktree.
func poetryInstall() string {
	if os.Getenv("VIRTUAL_ENV") != "" || os.Getenv("CONDA_PREFIX") != "" {
		return "env -u VIRTUAL_ENV -u CONDA_PREFIX poetry install"
	}
	return "poetry install"
}

// A pyproject is what a pyproject.toml says of installing.
type pyproject struct {
	BuildSystem struct{ Requires []string } `toml:"build-system"`
	Project     struct {
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]groupEntry `toml:"dependency-groups"`
}

// A groupEntry is a requirement, or "" where a group only includes another.
type groupEntry string

// UnmarshalTOML implements [toml.Unmarshaler].
func (e *groupEntry) UnmarshalTOML(value any) error {
	text, _ := value.(string)
	*e = groupEntry(text)
	return nil
}

// pipInstall returns the set-up of a project without a lock file, or none if that declares nothing to install.
func pipInstall(f folder) []Step {
	var manifest pyproject
	_, errParse := toml.Decode(f.read("pyproject.toml"), &manifest)
	var args []string
	for _, file := range requirementFiles(f) {
		args = append(args, "-r", file)
	}
	if len(manifest.BuildSystem.Requires) > 0 || f.has("setup.py") || errParse != nil { // pip then says what is wrong with the file.
		args = append(args, "-e", ".")
	}
	packages := manifest.Project.Dependencies
	for _, group := range []string{"dev", "develop", "test", "tests", "testing", "lint", "typing"} {
		packages = append(packages, manifest.Project.Extras[group]...)
		for _, entry := range manifest.Groups[group] {
			packages = append(packages, string(entry))
		}
	}
	packages = slices.DeleteFunc(packages, func(name string) bool { return name == "" || name[0] == '-' })
	if len(args) == 0 && len(packages) == 0 {
		return nil
	}
	root, _ := filepath.Rel(f.dir, ".")
	env := path.Join(filepath.ToSlash(root), venv)
	install := shell.Join(slices.Concat(args, packages, []string{"pytest"}))
	command := fmt.Sprintf("python3 -m venv %s && %[1]s/bin/python -m pip install --quiet %s", env, install)
	return []Step{{Command: command, makesVenv: true}}
}
