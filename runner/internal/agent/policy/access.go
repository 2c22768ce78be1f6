package policy

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
)

var device = regexp.MustCompile(`^/dev/(?:null|zero|u?random|tty|std(?:in|out|err)|fd/\d+|tcp/(?:localhost|127\.0\.0\.1)/.*)$`)

func (p Policy) mayWrite(path string) bool {
	return withinAny(append([]string{p.Dir}, p.Writable...), path) || p.isScratch(path)
}

// isScratch reports whether a path is in the turn's temporary folder, or in a shared one
// and not in the part of that which has the user's files or other workspaces.
func (p Policy) isScratch(path string) bool {
	if withinAny([]string{p.ownTemp()}, path) {
		return true
	}
	home, _ := os.UserHomeDir()
	return slices.ContainsFunc(sharedTemps(), func(temp string) bool {
		part, inside := topEntry(temp, path)
		isTaken := slices.ContainsFunc([]string{p.Dir, p.Checkout, home}, func(folder string) bool {
			taken, _ := topEntry(temp, resolve(folder))
			matches, _ := filepath.Match(part, taken)
			return matches
		})
		return inside && !isTaken
	})
}

// topEntry returns the entry of a folder that a path is in.
func topEntry(folder, path string) (name string, inside bool) {
	if !within(folder, path) {
		return "", false
	}
	rel, _ := filepath.Rel(folder, path)
	name, _, _ = strings.Cut(filepath.ToSlash(rel), "/")
	return name, true
}

func sharedTemps() []string { return []string{resolve(os.TempDir()), resolve("/tmp")} }

// ownTemp returns the turn's temporary folder, whatever a script has made of TMPDIR since, or "".
func (p Policy) ownTemp() string {
	for _, variable := range p.Env {
		if folder, found := strings.CutPrefix(variable, "TMPDIR="); found {
			return folder
		}
	}
	return ""
}

// systemFolders have programs, headers and libraries, and nobody's own files.
const systemFolders = "/usr /opt /bin /sbin /lib /lib64 /nix/store /snap /Library /Applications /System/Library /etc/os-release /proc/cpuinfo /proc/meminfo"

func (p Policy) mayRead(path string) bool {
	if p.mayWrite(path) || device.MatchString(path) || withinAny(p.Readable, path) {
		return true
	}
	if p.Checkout != "" && withinAny([]string{p.Checkout}, path) {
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
