package toolchain

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Checkout is the user's own copy of a project. The user's environment may lead into it, and
// a worktree's processes must get to the twin of each such path: the same path within the worktree.
type Checkout struct {
	roots []string
	// tracked has its files and folders, sorted.
	tracked []string
	// folderList has the tracked folders, one a line.
	folderList []byte
	// links has, for each folder on PATH, the names of the links in it that lead to tracked files.
	links map[string][]string
	// selfLinks has the tracked links that lead into the checkout by an absolute path.
	selfLinks []string
}

// NewCheckout describes the checkouts of one repository, given the sorted paths that git tracks in the first.
func NewCheckout(roots, tracked []string) Checkout {
	c := Checkout{tracked: tracked, folderList: listFolders(tracked), links: map[string][]string{}}
	for _, root := range roots {
		c.roots = append(c.roots, followLinks(root))
	}
	for _, name := range tracked {
		if target, err := os.Readlink(filepath.Join(roots[0], name)); err == nil && c.locate(target) != "" {
			c.selfLinks = append(c.selfLinks, name)
		}
	}
	slices.SortFunc(c.roots, func(a, b string) int { return len(b) - len(a) }) // One may lie within another.
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(folder) // What cannot be read has no program.
		for _, entry := range entries {
			if entry.Type() == os.ModeSymlink && c.tracks(filepath.Join(folder, entry.Name())) {
				c.links[folder] = append(c.links[folder], entry.Name())
			}
		}
	}
	return c
}

func followLinks(file string) string {
	target, err := filepath.EvalSymlinks(file)
	if err != nil {
		return filepath.Clean(file)
	}
	return target
}

// locate returns an absolute path as seen from the checkout's root, or "" if it lies elsewhere.
func (c Checkout) locate(file string) string {
	if !filepath.IsAbs(file) {
		return ""
	}
	file = followLinks(file)
	for _, root := range c.roots {
		if rel, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
	}
	return ""
}

func (c Checkout) tracks(file string) bool {
	name := c.locate(file)
	_, found := slices.BinarySearch(c.tracked, name)
	return found || name == "."
}

// owns reports whether a path is the project's sources or is built from them, and so is nothing that was only installed there.
func (c Checkout) owns(file string) bool {
	top, _, _ := strings.Cut(c.locate(file), "/")
	return c.tracks(file) || slices.Contains(outputFolders, top)
}

// outputFolders are where projects usually put what they build.
var outputFolders = []string{"build", "dist", "out", "target"}

// twin returns where a path of the checkout is in the worktree, or "" if it lies outside the checkout.
func (w Worktree) twin(file string) string {
	name := w.Checkout.locate(file)
	if name == "" {
		return ""
	}
	return filepath.Join(w.Dir, name)
}

// RedirectLinks points the committed links that lead to the checkout's sources at the worktree's.
func (w Worktree) RedirectLinks() error {
	for _, name := range w.Checkout.selfLinks {
		link := filepath.Join(w.Dir, name)
		target, _ := os.Readlink(link) // The commit may have no link there.
		if !w.Checkout.owns(target) || followLinks(filepath.Dir(link)) != filepath.Join(followLinks(w.Dir), path.Dir(name)) {
			continue
		}
		if err := os.Remove(link); err != nil {
			return err
		}
		if err := os.Symlink(w.twin(target), link); err != nil {
			return err
		}
	}
	return nil
}

// isAboutUserOrShell reports whether a variable is about the user or the shell, even where it names the checkout.
func isAboutUserOrShell(name string) bool {
	return isNamed(name, strings.Fields("HOME USERPROFILE PWD OLDPWD INIT_CWD CDPATH _ SHELL TMPDIR TMP TEMP XDG_* GIT_* LOOP_* DIRENV_*"))
}

// twinVariables returns those of the inherited variables that lead into the checkout, as they must be for the worktree. PATH is not among them.
func (w Worktree) twinVariables() []string {
	var env []string
	for _, variable := range w.Inherited {
		name, value, _ := strings.Cut(variable, "=")
		if strings.EqualFold(name, "PATH") || isAboutUserOrShell(name) {
			continue
		}
		if moved := w.twinValue(name, value); moved != value {
			env = append(env, name+"="+moved)
		}
	}
	return env
}

func (w Worktree) twinValue(name, value string) string {
	if isNamed(name, searchPaths()) || strings.HasSuffix(name, "PATH") && strings.Contains(value, listSeparator) {
		return w.twinList(value)
	}
	if exists(value) {
		return w.twinWord(value)
	}
	words := strings.Split(value, " ") // It may have options, as in "-I/src/calc/include --config=/src/calc/a.toml".
	for i, word := range words {
		if start := strings.IndexByte(word, '/'); start >= 0 {
			file := strings.TrimRight(word[start:], `"'`)
			words[i] = word[:start] + w.twinWord(file) + word[start+len(file):]
		}
	}
	return strings.Join(words, " ")
}

// twinWord leaves a hidden folder alone, since tools keep their logins and state in such.
func (w Worktree) twinWord(file string) string {
	name := w.Checkout.locate(file)
	isHidden := name != "." && strings.HasPrefix(name, ".")
	if !w.Checkout.owns(file) || isHidden || strings.HasPrefix(file, "//") {
		return file
	}
	if strings.HasSuffix(file, "/") {
		return w.twin(file) + "/"
	}
	return w.twin(file)
}

const listSeparator = string(os.PathListSeparator)

// twinList keeps a folder of the checkout only if things were installed there, and the worktree has no such folder.
func (w Worktree) twinList(value string) string {
	var folders []string
	for folder := range strings.SplitSeq(value, listSeparator) {
		switch twin := w.twin(folder); {
		case twin == "":
			folders = append(folders, folder)
		case w.Checkout.owns(folder), exists(twin):
			folders = append(folders, twin)
		default:
			folders = append(folders, twin, folder)
		}
	}
	return strings.Join(folders, listSeparator)
}

// searchPath returns the folders for PATH. It also returns, by the path that each is to have, the programs that stand in for others there.
func (w Worktree) searchPath() (folders []string, standIns map[string]string) {
	var own []string
	for _, folder := range programFolders() {
		own = append(own, filepath.Join(w.Dir, folder))
	}
	folders = slices.Clone(own)
	standIns = map[string]string{}
	for i, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if twin := w.twin(folder); twin != "" && !slices.Contains(own, twin) {
			folders = append(folders, twin)
		}
		programs := w.redirectedIn(folder)
		if len(programs) > 0 {
			folders = append(folders, w.standInFolder(i))
		}
		for name, target := range programs {
			standIns[filepath.Join(w.standInFolder(i), name)] = target
		}
		if !w.Checkout.owns(folder) {
			folders = append(folders, folder)
		}
	}
	return folders, standIns
}

// redirectedIn returns the programs of a folder on PATH that need a stand-in, each with what that runs. They are
// the links to the project's own programs, as "npm link" makes them, and the tools that were put among those programs.
func (w Worktree) redirectedIn(folder string) map[string]string {
	programs := map[string]string{}
	if !w.Checkout.owns(folder) {
		for _, name := range w.Checkout.links[folder] {
			programs[name] = w.twin(filepath.Join(folder, name))
		}
		return programs
	}
	if !w.Checkout.tracks(folder) {
		return nil
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		if _, err := exec.LookPath(file); err == nil && !w.Checkout.owns(file) {
			programs[entry.Name()] = file
		}
	}
	return programs
}
