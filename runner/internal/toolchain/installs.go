package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// An Install is what some commands of set-up went by, beside manifests, lock files and their managers' settings.
type Install struct {
	// Inputs has globs of more files.
	Inputs []string
	// Inexact says that running the commands again would leave what the manifests no longer ask for.
	Inexact bool
	// Script names a script that the commands ran, and that may have read any file of the project. It is "" if there is none.
	Script string
}

// installs is how to tell a language's calls that read no source of the project.
// Its strings are lists of how calls begin, with commas between them.
type installs struct {
	// plain has the calls that only install, whatever their arguments.
	plain string
	// inexact has more such calls, which leave behind what the manifests no longer ask for.
	inexact string
	// inputs has globs of the files that some of those calls read beside the manifests.
	inputs map[string][]string
	// launchers has the calls that only start the program which follows.
	launchers string
	// judge decides on a call that installs or not, depending on its arguments. Known is false for any other call.
	judge func(args []string) (isInstall, known bool)
	// examine notes what a call in dir went by, once it has run.
	examine func(e *examiner, dir string, args []string)
	// builtPackages provides the language's part of [BuiltPackages].
	builtPackages func(root string, made []string) []string
}

// IsInstall reports whether all that a command calls is known to install from manifests and lock files, or to read no file at all.
// The scripts that a package manager runs by itself are for [ExamineInstall] to find.
func IsInstall(command string) bool {
	c, err := shell.Parse(command)
	return err == nil && !slices.ContainsFunc(c.Calls, func(call shell.Call) bool { return !isInstallCall(innerCall(call)) })
}

// innerCall returns a call's words without those that only launch its program, and without the folder of that.
func innerCall(call shell.Call) []string {
	args := call.Args()
	args = args[shell.Unwrap(args):]
	args[0] = path.Base(args[0])
	for _, l := range languages {
		for _, launcher := range splitCalls(l.installs.launchers) {
			words := strings.Fields(launcher)
			if len(args) > len(words) && isNamed(args[0], words[:1]) && slices.Equal(args[1:len(words)], words[1:]) {
				return args[len(words):]
			}
		}
	}
	return args
}

// beginsWith reports whether a call begins with one of some prefixes, which have commas between them.
func beginsWith(args []string, prefixes string) bool {
	for _, prefix := range splitCalls(prefixes) {
		if words := strings.Fields(prefix); len(words) <= len(args) && slices.Equal(args[:len(words)], words) {
			return true
		}
	}
	return false
}

func isInstallCall(args []string) bool {
	isUnknown := func(arg string) bool { return arg == "" || strings.Contains(arg, "*") && !strings.Contains(arg, "=") }
	if slices.ContainsFunc(args, isUnknown) {
		return false
	}
	for _, l := range languages {
		if l.installs.judge == nil {
			continue
		}
		if isInstall, known := l.installs.judge(args); known {
			return isInstall
		}
	}
	return isPlainInstall(args)
}

func isPlainInstall(args []string) bool {
	return slices.ContainsFunc(languages, func(l *language) bool {
		return beginsWith(args, l.installs.plain) || beginsWith(args, l.installs.inexact)
	})
}

// installsForeignTool reports whether a call that installs a program takes it from outside the project.
func installsForeignTool(args []string) bool {
	return !slices.Contains(args, "--path") && !namesOwnPackage(args, "")
}

// namesOwnPackage reports whether a call has a path, other than as the value of one of some options.
func namesOwnPackage(args []string, options string) bool {
	for i, arg := range args[1:] {
		isScoped := strings.HasPrefix(arg, "@") || strings.Contains(arg, "://") && !strings.Contains(arg, "file:")
		isPath := strings.HasPrefix(arg, ".") || strings.Contains(arg, "/") && !isScoped
		if isPath && !slices.Contains(strings.Fields(options), args[i]) {
			return true
		}
	}
	return false
}

// ExamineInstall is for commands that pass [IsInstall], once they have run in dir.
// Paths are those of the commit there, and made has what the commands left.
func ExamineInstall(dir string, commands, paths, made []string) Install {
	e := examiner{root: newScan(OnDisk(dir)).root(), dir: dir, paths: paths, made: made}
	for _, command := range commands {
		c, _ := shell.Parse(command) // IsInstall has parsed it.
		for _, call := range c.Calls {
			args := innerCall(call)
			e.noteReader(args)
			for _, l := range languages {
				if l.installs.examine != nil {
					l.installs.examine(&e, call.Dir, args)
				}
			}
		}
	}
	return e.Install
}

// BuiltPackages returns the folders of the project's own packages, from root, that were copied or built into its dependencies.
// Made has what set-up left.
func BuiltPackages(root string, made []string) []string {
	var folders []string
	for _, l := range languages {
		if l.installs.builtPackages != nil {
			folders = append(folders, l.installs.builtPackages(root, made)...)
		}
	}
	return folders
}

// An examiner gathers an [Install].
type examiner struct {
	Install
	root        folder
	dir         string
	paths, made []string
}

// noteReader notes what a known call goes by.
func (e *examiner) noteReader(args []string) {
	for _, l := range languages {
		e.Inexact = e.Inexact || beginsWith(args, l.installs.inexact)
		for call, globs := range l.installs.inputs {
			if beginsWith(args, call) {
				e.noteInputs(globs...)
			}
		}
	}
}

// noteInputs reports whether any of the globs is new.
func (e *examiner) noteInputs(globs ...string) bool {
	areNew := false
	for _, glob := range globs {
		if !slices.Contains(e.Inputs, glob) {
			e.Inputs = append(e.Inputs, glob)
			areNew = true
		}
	}
	return areNew
}
