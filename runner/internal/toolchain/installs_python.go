package toolchain

import (
	_ "embed"
	"encoding/json"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/shell"
)

const requirementOptions = "-r --requirement -c --constraint"

// noteRequirements notes the files of requirements that some words name, and those that these name in turn.
func (e *examiner) noteRequirements(dir string, words []string) {
	for i, word := range words {
		file := strings.TrimPrefix(word, "--requirement=")
		isNamed := i > 0 && slices.Contains(strings.Fields(requirementOptions), words[i-1]) || path.Ext(file) == ".txt"
		file = path.Join(dir, strings.TrimPrefix(file, "-r"))
		if isNamed && e.noteInputs(file) {
			e.noteRequirements(path.Dir(file), strings.Fields(e.root.read(file)))
		}
	}
}

// BuiltPackages returns the folders of the project's own packages, from root, that were copied or built into its dependencies.
// Made has what set-up left.
func BuiltPackages(root string, made []string) []string {
	folders := CopiedPackages(root, made)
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
	buildBackend = regexp.MustCompile(`(?m)^\s*build-backend\s*=\s*["']([\w.]+)`)
	buildsMore   = regexp.MustCompile(`ext[_-]modules|cmdclass|rust_extensions|cffi_modules|\.hooks\b|force-include|shared-data|data[_-]files|tool\.poetry\.build|(?m:^build\s*=\s*")|\bscripts\s*=\s*\[|script-files`)
)

// buildsAsItInstalls reports whether an editable install of a package may do more than point at its sources.
func buildsAsItInstalls(f folder) bool {
	declared := f.read("pyproject.toml", "setup.py", "setup.cfg")
	plain := []string{"setuptools.build_meta", "hatchling.build", "flit_core.buildapi", "poetry.core.masonry.api", "pdm.backend", "uv_build"}
	backend := buildBackend.FindStringSubmatch(declared)
	return backend != nil && !slices.Contains(plain, backend[1]) || buildsMore.MatchString(declared) || f.has("pdm_build.py")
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

// layerScript makes an environment that has all of the active one's packages, and takes new ones itself.
//
//go:embed python/layer.py
var layerScript string

// OwnEnvironment returns a program to run before set-up in dir, or nil if none is needed. Without
// it, pip would install into the user's environment, where every worktree would see what the last one installed.
func OwnEnvironment(dir string, commands []string) []string {
	c, err := shell.Parse(strings.Join(commands, "\n"))
	if err != nil || exists(filepath.Join(dir, venv)) {
		return nil
	}
	needed := false
	for _, call := range c.Calls {
		args := work(call)
		choosesPlace := slices.ContainsFunc(args, func(arg string) bool {
			return isNamed(arg, strings.Fields("--user --system --target* -t --prefix* --python*"))
		})
		if choosesPlace || begins(args, "venv, virtualenv, uv venv, uv sync, poetry, pdm, pipenv, conda, ., source") {
			return nil
		}
		needed = needed || begins(args, pipInstalls) && slices.Contains([]string{"pip", "pip3", "python", "python3", "uv"}, call.Program())
	}
	if !needed {
		return nil
	}
	return []string{"sh", "-c", `python3 -c "$1" "$2" || rm -rf "$2"`, "sh", layerScript, venv}
}
