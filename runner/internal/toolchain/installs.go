package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// An Install is what some commands of set-up went by, beside manifests, lock files and their managers' settings.
type Install struct {
	Inputs []string // globs of more files
	// Inexact says that running them again would leave what the manifests no longer ask for.
	Inexact bool
	// Script names one that they ran, and that may have read any file of the project. It is "" if there is none.
	Script string
}

// These say how calls begin that read no source of the project.
const (
	nodeInstalls   = "npm ci, npm install, npm i, npm clean-install, pnpm install, pnpm i, yarn install, bun install"
	pipInstalls    = "pip install, pip3 install, uv pip install, uv pip sync"
	toolInstalls   = "go install, cargo install, uv tool install, pipx install"
	inexactReaders = "poetry install, patch-package, prisma generate"
	plainInstalls  = `go mod download, cargo fetch, rustup, uv sync, uv venv, uv python, venv, virtualenv, poetry sync, bundle install, bundle config,
		corepack enable, corepack prepare, corepack install, playwright install, playwright install-deps, cypress install, only-allow, is-ci,
		husky, node .husky/install.mjs, lefthook install, simple-git-hooks, pre-commit install, git config, git lfs install,
		true, :, exit, set, export, echo, mkdir, touch, sleep`
)

// IsInstall reports whether all that a command calls is known to install from manifests and lock files, or to read no file at all.
// The scripts that a package manager runs by itself are for [ExamineInstall] to find.
func IsInstall(command string) bool {
	c, err := shell.Parse(command)
	return err == nil && !slices.ContainsFunc(c.Calls, func(call shell.Call) bool { return !isInstallCall(work(call)) })
}

// work returns a call's words without those that only launch its program, and without the folder of that.
func work(call shell.Call) []string {
	args := call.Args()
	args = args[shell.Unwrap(args):]
	args[0] = path.Base(args[0])
	if strings.HasPrefix(args[0], "python") && len(args) > 2 && args[1] == "-m" {
		return args[2:]
	}
	for _, launcher := range []string{"npx --no-install", "npx --yes", "npx -y", "npx", "pnpm exec", "bunx"} {
		if words := strings.Fields(launcher); len(args) > len(words) && begins(args, launcher) {
			return args[len(words):]
		}
	}
	return args
}

// begins reports whether a call begins in one of some ways, which have commas between them.
func begins(args []string, ways string) bool {
	for way := range strings.SplitSeq(ways, ",") {
		if words := strings.Fields(way); len(words) <= len(args) && slices.Equal(args[:len(words)], words) {
			return true
		}
	}
	return false
}

func isInstallCall(args []string) bool {
	isUnknown := func(arg string) bool { return arg == "" || strings.Contains(arg, "*") && !strings.Contains(arg, "=") }
	switch {
	case slices.ContainsFunc(args, isUnknown):
		return false
	case isNodeInstall(args):
		return !slices.Contains(args, "--install-links") && !namesOwnPackage(args, nodeFolderOptions)
	case begins(args, pipInstalls):
		return !namesOwnPackage(args, "-e --editable "+requirementOptions)
	case begins(args, "go install"):
		return strings.Contains(args[len(args)-1], "@")
	case begins(args, toolInstalls):
		return !slices.Contains(args, "--path") && !namesOwnPackage(args, "")
	case begins(args, "., source"):
		return path.Base(args[len(args)-1]) == "activate"
	}
	return begins(args, plainInstalls+","+inexactReaders)
}

const nodeFolderOptions = "--prefix -C --dir --cwd"

func isNodeInstall(args []string) bool {
	isBareYarn := args[0] == "yarn" && !slices.ContainsFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	return isBareYarn || begins(args, nodeInstalls)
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
			args := work(call)
			e.noteReader(args)
			switch {
			case isNodeInstall(args):
				e.examineNode(call.Dir, args)
			case begins(args, pipInstalls):
				e.Inexact = true
				e.noteRequirements(call.Dir, args)
			}
		}
	}
	return e.Install
}

type examiner struct {
	Install
	root        folder
	dir         string
	paths, made []string
}

// noteReader notes what a known call goes by.
func (e *examiner) noteReader(args []string) {
	e.Inexact = e.Inexact || begins(args, inexactReaders)
	if begins(args, "prisma generate") {
		e.noteInputs("**/*.prisma", "**/prisma.config.*", "**/prisma/sql/**")
	}
}

func (e *examiner) noteInputs(globs ...string) (areNew bool) {
	for _, glob := range globs {
		if !slices.Contains(e.Inputs, glob) {
			e.Inputs = append(e.Inputs, glob)
			areNew = true
		}
	}
	return areNew
}
