package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// call judges a program and its arguments, and whatever it would run in turn.
func (j *judge) call(args []string) {
	if len(args) == 0 {
		return
	}
	j.verdict.inCall(args, func() {
		j.verdict.checkPublishing(args)
		j.dispatch(args)
	})
}

func (j *judge) dispatch(args []string) {
	if j.functions[args[0]] != nil {
		j.callFunction(args) // A program of that name is judged too, since "command" would run it.
	}
	name := programName(args[0])
	if use, ordinary := fileCommands[name]; ordinary {
		j.fileCommand(use, args)
		return
	}
	if _, wraps := wrappers[name]; wraps {
		j.wrapper(name, args)
		return
	}
	switch name {
	case "cd", "pushd":
		j.changeFolder(append(operands(args[1:]), j.scope.variables["HOME"])[0])
	case "popd":
		j.scope.dir = unknown
	case "sh", "bash", "dash", "zsh":
		j.scope.inSubshell(func() { j.shell(args) })
	case "source", ".":
		if len(args) > 1 && !j.scope.isProfile(args[1]) {
			j.shellFile(args, args[1:])
		}
	case "shift":
		j.scope.shift(args)
	case "tar":
		judgeTar(j, args)
	case "unzip":
		judgeUnzip(j, args)
	case "rsync":
		judgeRsync(j, args)
	case "nc":
		if _, rest := cutOptions(args[1:], "-w -q -i"); len(rest) == 0 || !isLoopback(rest[0]) {
			j.program(name, args)
		}
	case "eval":
		j.script(strings.Join(args[1:], " "))
	case "trap":
		if words := operands(args[1:]); len(words) > 1 && words[0] != "-" {
			j.script(words[0])
		}
	case "find":
		judgeFind(j, args)
	case "git":
		j.scope.inSubshell(func() { judgeGit(j, args) })
	case "curl", "wget":
		judgeDownload(j, name, args)
	default:
		j.program(name, args)
	}
}

// program judges a call whose arguments mean nothing to the policy.
func (j *judge) program(name string, args []string) {
	_, isFunction := j.functions[args[0]]
	switch {
	case slices.Contains(toolchain.Programs(), name), isFunction, j.isOwnProgram(args[0]):
	case strings.Contains(name, unknown):
		j.verdict.deny(Denial{What: display(args), Reason: Unreadable})
	default:
		j.verdict.deny(Denial{What: display(args), Reason: Unlisted, Allow: shell.Quote(name)})
	}
	j.checkLaunched(args)
}

// isOwnProgram reports whether a program is a file of the agent's, or one that is installed in its workspace.
// It follows no link at the end of the path, since an environment's interpreter is one.
func (j *judge) isOwnProgram(program string) bool {
	if isPath(program) {
		path := j.scope.locateEntry(program)
		return isUnknown(path) || j.mayWrite(path)
	}
	for _, pattern := range []string{"*/bin/", "*/.bin/"} {
		for _, dir := range []string{j.scope.dir, j.Dir} {
			if found, _ := filepath.Glob(filepath.Join(dir, pattern+program)); len(found) > 0 {
				return true
			}
		}
	}
	return false
}

// wrappers are the programs that run their arguments, each with its options that take a value.
var wrappers = map[string]string{
	"command": "", "builtin": "", "nohup": "", "setsid": "", "exec": "-a", "nice": "-n", "time": "-f -o", "stdbuf": "-i -o -e", "watch": "-n",
	"env": "-u --unset", "timeout": "-k -s --kill-after --signal", "xargs": "-a -d -E -I -L -n -P -s", "sudo": "-u -g",
}

func (j *judge) wrapper(name string, args []string) {
	options, inner := cutOptions(args[1:], wrappers[name])
	switch name {
	case "command":
		if slices.Contains(options, "-v") || slices.Contains(options, "-V") {
			return
		}
	case "timeout":
		inner = inner[min(1, len(inner)):]
	case "xargs":
		if len(inner) > 0 {
			inner = append(slices.Clip(inner), unknown)
		}
	case "sudo":
		j.verdict.deny(Denial{What: display(args), Reason: Unlisted, Allow: name})
	}
	for len(inner) > 0 && isAssignment(inner[0]) {
		variable, value, _ := strings.Cut(inner[0], "=")
		j.assign(variable, value)
		inner = inner[1:]
	}
	j.call(inner)
}

// shell judges the script that a shell is given: as an argument, as a file or as a here-document.
func (j *judge) shell(args []string) {
	inline := false
	rest := args[1:]
	for len(rest) > 0 && (isOption(rest[0]) || strings.HasPrefix(rest[0], "+")) {
		letters := ""
		if !strings.HasPrefix(rest[0], "--") {
			letters = rest[0]
		}
		if rest[0] == "--version" {
			return
		}
		inline = inline || strings.Contains(letters, "c")
		rest = rest[1:]
		if strings.HasSuffix(strings.ToLower(letters), "o") && len(rest) > 0 { // An option's name follows, as in -euo pipefail.
			rest = rest[1:]
		}
	}
	switch {
	case inline && len(rest) > 0:
		j.script(rest[0])
	case len(rest) > 0 && args[1] == "-n": // It only checks the syntax.
		j.read(args, rest[0])
	case len(rest) > 0:
		j.shellFile(args, rest)
	case j.stdin != "":
		j.script(j.stdin)
	default:
		j.verdict.deny(Denial{What: display(args), Reason: Unreadable, Allow: programName(args[0])})
	}
}

// shellFile judges a call that runs a shell script, which is the first of some words.
func (j *judge) shellFile(args, words []string) {
	if len(words) > 0 {
		j.read(args, words[0])
		j.verdict.checkScriptFile(args, words)
	}
}
