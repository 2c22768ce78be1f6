package runners

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/loop/loop/runner/internal/toolchain"
)

// goModules has the folder of each of the project's modules that a call can test, by the module's path.
type goModules map[string]string

// goModulesAt returns the module that holds a folder, and those of the workspace that holds it.
func goModulesAt(root, dir string) goModules {
	modules := goModules{}
	if work := nearest(root, dir, "go.work"); work != "" {
		src, _ := os.ReadFile(filepath.Join(root, work, "go.work"))
		for _, used := range toolchain.GoWorkspace(src) {
			modules.add(root, path.Join(work, used))
		}
	}
	if own := nearest(root, dir, "go.mod"); own != "" {
		modules.add(root, own)
	}
	return modules
}

func (m goModules) add(root, dir string) {
	src, _ := os.ReadFile(filepath.Join(root, dir, "go.mod"))
	if module := modfile.ModulePath(src); module != "" {
		m[module] = dir
	}
}

// folderOf returns where a package of the project is, or else "".
func (m goModules) folderOf(pkg string) string {
	for module := pkg; module != "." && module != "/"; module = path.Dir(module) {
		if dir, own := m[module]; own {
			return path.Join(dir, strings.TrimPrefix(pkg, module))
		}
	}
	return ""
}

func (m goModules) useGodog(root string) bool {
	for _, dir := range m {
		if usesGodog(filepath.Join(root, dir, "go.mod")) {
			return true
		}
	}
	return false
}
