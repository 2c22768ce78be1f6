package policy

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

func (j *judge) changeFolder(dir string) {
	if dir == "-" {
		dir = unknown
	}
	path := j.locate(dir)
	if !isUnknown(path) && !j.mayRead(path) {
		j.deny(Denial{What: display([]string{"cd", dir}), Reason: ReadsOutside, Allow: shell.Join([]string{"cd", dir})})
	}
	j.dir = path
}

// read judges a call's reading of a file. A word that names none may be a pattern, and shows nothing anyway.
func (j *judge) read(args []string, file string) {
	path := j.locate(file)
	if isUnknown(path) || !exists(path) || j.mayRead(path) {
		return
	}
	entry := j.entryForCall()
	if i := slices.Index(args, file); i >= 0 {
		entry = shell.Join(args[:i+1])
	}
	j.deny(Denial{What: display(args), Reason: ReadsOutside, Allow: entry})
}

func (j *judge) write(file string) {
	if !device.MatchString(file) {
		j.change(j.locate(file))
	}
}

// output judges a write that no program makes, such as a redirection, as if tee made it.
func (j *judge) output(file string) {
	j.inCall([]string{"tee", file}, func() { j.write(file) })
}

// remove judges the removal or the replacement of a file, or of a link itself.
func (j *judge) remove(file string) {
	path := j.locateEntry(file)
	if slices.Contains(sharedTemps(), path) {
		j.deny(Denial{What: path, Reason: WritesOutside})
	}
	j.change(path)
}

// put judges the target of a move or a link: a folder to put it in, or else a file to replace.
func (j *judge) put(target string) {
	if isFolder(j.locate(target)) {
		j.write(target)
	} else {
		j.remove(target)
	}
}

func (j *judge) change(path string) {
	if within(strings.ToLower(filepath.Join(resolve(j.Dir), ".git")), strings.ToLower(path)) {
		j.deny(Denial{What: path, Reason: WritesGit})
	}
	j.changeWithin(path)
}

// writeWithGit judges a place in which git is to work.
func (j *judge) writeWithGit(file string) { j.changeWithin(j.locate(file)) }

func (j *judge) changeWithin(path string) {
	if isUnknown(path) || j.mayWrite(path) {
		return
	}
	folder := path
	if !isFolder(path) {
		folder = filepath.Dir(path)
	}
	j.deny(Denial{What: path, Reason: WritesOutside, Allow: j.entryForCall(), Folder: folder})
}

var device = regexp.MustCompile(`^/dev/(?:null|zero|u?random|tty|std(?:in|out|err)|fd/\d+|tcp/(?:localhost|127\.0\.0\.1)/.*)$`)

func (j *judge) mayWrite(path string) bool {
	return withinAny(append([]string{j.Dir}, j.Writable...), path) || j.isScratch(path)
}

// isScratch reports whether a path is in the turn's temporary folder, or in a shared one
// and not in the part of that which has the user's files or other workspaces.
func (j *judge) isScratch(path string) bool {
	if withinAny([]string{j.ownTemp()}, path) {
		return true
	}
	home, _ := os.UserHomeDir()
	return slices.ContainsFunc(sharedTemps(), func(temp string) bool {
		part, inside := partOf(temp, path)
		isTaken := slices.ContainsFunc([]string{j.Dir, j.Checkout, home}, func(folder string) bool {
			taken, _ := partOf(temp, resolve(folder))
			matches, _ := filepath.Match(part, taken)
			return matches
		})
		return inside && !isTaken
	})
}

// partOf returns the entry of a folder that a path is in.
func partOf(folder, path string) (name string, inside bool) {
	if !within(folder, path) {
		return "", false
	}
	rel, _ := filepath.Rel(folder, path)
	name, _, _ = strings.Cut(filepath.ToSlash(rel), "/")
	return name, true
}

func sharedTemps() []string { return []string{resolve(os.TempDir()), resolve("/tmp")} }

// ownTemp returns the turn's temporary folder, whatever a script has made of TMPDIR since, or "".
func (j *judge) ownTemp() string {
	for _, variable := range j.Env {
		if folder, found := strings.CutPrefix(variable, "TMPDIR="); found {
			return folder
		}
	}
	return ""
}

// systemFolders have programs, headers and libraries, and nobody's own files.
const systemFolders = "/usr /opt /bin /sbin /lib /lib64 /nix/store /snap /Library /Applications /System/Library /etc/os-release /proc/cpuinfo /proc/meminfo"

func (j *judge) mayRead(path string) bool {
	if j.mayWrite(path) || device.MatchString(path) || withinAny(j.Readable, path) {
		return true
	}
	if j.Checkout != "" && withinAny([]string{j.Checkout}, path) {
		return false
	}
	return withinAny(slices.Concat(strings.Fields(systemFolders), toolchain.Libraries(), installations()), path)
}

// installations returns the folders, beside those on PATH, in which a toolchain or a version manager keeps libraries.
func installations() []string {
	home, _ := os.UserHomeDir()
	var folders []string
	for _, programs := range filepath.SplitList(os.Getenv("PATH")) {
		prefix := filepath.Dir(filepath.Clean(programs))
		if !filepath.IsAbs(prefix) || prefix == home {
			continue
		}
		for _, name := range []string{"lib", "include", "src", "versions", "installs"} {
			folders = append(folders, filepath.Join(prefix, name))
		}
	}
	return folders
}

// locate returns where a path leads from the folder at hand. The result begins with unknown if only the shell can tell.
func (j *judge) locate(path string) string {
	if !filepath.IsAbs(path) && !isUnknown(path) {
		path = j.dir + string(filepath.Separator) + path // Join would drop a link that comes before "..".
	}
	if isUnknown(path) {
		return unknown
	}
	return resolve(path)
}

// locateEntry is like locate, but follows no link at the end of the path.
func (j *judge) locateEntry(path string) string {
	dir, name := filepath.Split(path)
	if name == "" || name == ".." || isUnknown(path) {
		return j.locate(path)
	}
	return filepath.Join(j.locate(dir), name)
}

// maxLinks ends a cycle of links.
const maxLinks = 40

// resolve follows the links in as much of a path as exists, also one that leads to nothing yet.
func resolve(path string) string {
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		dir, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
		if dir == "" || name == "" {
			break
		}
		target, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(resolve(dir), name)
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + target
		}
	}
	return filepath.Clean(path)
}

func expandHome(path string) string {
	path = strings.TrimPrefix(path, "file://")
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+"/", "~/") {
		return home + path[1:]
	}
	return path
}

// exists reports whether there is a file at a path, or one that it matches as a glob.
func exists(path string) bool {
	if _, err := os.Lstat(path); err == nil {
		return true
	}
	matches, _ := filepath.Glob(path)
	return len(matches) > 0
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

func withinAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && within(resolve(folder), path) })
}
