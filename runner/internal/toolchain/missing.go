package toolchain

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// Missing returns what a command needs and a tree lacks: its folder, its manifest, its script or its target.
// It returns "" if the tree has all of that, or if that cannot be told.
func Missing(tree Tree, command string) (string, error) {
	s := newScan(tree)
	parsed, _ := shell.Parse(command) // What cannot be parsed has no calls.
	for _, call := range parsed.Calls {
		if !filepath.IsLocal(call.Dir) {
			break
		}
		args := call.Args()
		missing, known := s.root().lacksFor(call.Dir, args[shell.Unwrap(args):])
		if missing != "" || !known { // An unknown program may make what the next one needs.
			return missing, s.err
		}
	}
	return "", s.err
}

// lacksFor returns what a call in dir needs and the tree lacks, and whether its program is a known one.
func (f folder) lacksFor(dir string, args []string) (missing string, known bool) {
	if f.lacks(dir) {
		return dir, true
	}
	here := f.sub(dir)
	if dir != "." && len(here.names()) == 0 { // It is a submodule, a link, or made by a build.
		return "", false
	}
	if script := scriptOf(args); script != "" {
		script = path.Join(dir, script)
		if f.lacks(script) {
			return script, true
		}
		return "", false
	}
	for _, l := range languages {
		for need := range strings.FieldsSeq(l.needs) {
			programs, files, _ := strings.Cut(need, ":")
			if slices.Contains(strings.Split(programs, ","), path.Base(args[0])) {
				return here.lacksManifest(l, strings.Split(files, ","), args), true
			}
		}
	}
	return "", false
}

// lacksManifest looks for one of the files here and above, and then in that for what the call names.
func (f folder) lacksManifest(l *language, files, args []string) string {
	for at := f; ; at = at.sub("..") {
		switch {
		case at.has(files...) && l.lacksEntry != nil:
			return l.lacksEntry(at, args)
		case at.has(files...):
			return ""
		case at.dir == ".":
			return path.Join(f.dir, files[0])
		}
	}
}

// lacks reports whether a path is certainly not there, and is not one that a tool makes.
func (f folder) lacks(file string) bool {
	if file == "." || !filepath.IsLocal(file) {
		return false
	}
	for name := range strings.SplitSeq(file, "/") {
		switch {
		case isGenerated(name):
			return false
		case slices.Contains(f.names(), name+"/"):
			f = f.sub(name)
		default:
			return !f.has(name)
		}
	}
	return false
}

// scriptOf returns the file of the project that a call runs, or "".
func scriptOf(args []string) string {
	if strings.Contains(args[0], "/") && !path.IsAbs(args[0]) {
		return args[0]
	}
	if !IsInterpreter(args[0]) || slices.Contains(args, "-c") || slices.Contains(args, "-m") {
		return ""
	}
	for _, arg := range args[1:] {
		if !strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "./") && !path.IsAbs(arg) {
			return arg
		}
	}
	return ""
}

// IsInterpreter reports whether a program runs the script that it is given.
func IsInterpreter(program string) bool { return isNamed(program, interpreters()) }
