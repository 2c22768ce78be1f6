// Package purpose tells what a shell command is for, from its programs and their targets.
//
// It runs nothing and reads no file, so a script is known only by its name.
package purpose

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Purpose is what a command is for. A chain has the highest purpose among its calls.
type Purpose int

// The purposes.
const (
	Prepares Purpose = iota // It only changes the shell's folder or variables.
	Checks                  // It lints, checks types or builds.
	Tests
	Unknown // It does anything else, or may never end.
)

// Of returns the purpose of a command. Only calls that are joined by && can have a known one, with or without a "| tail".
func Of(command string) Purpose {
	file, err := parse(command)
	if err != nil || len(file.Stmts) != 1 {
		return Unknown
	}
	return ofStatement(file.Stmts[0])
}

func parse(command string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(command), "")
}

func ofStatement(s *syntax.Stmt) Purpose {
	diverts := func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut }
	if s.Negated || s.Background || slices.ContainsFunc(s.Redirs, diverts) {
		return Unknown
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt {
			return max(ofStatement(cmd.X), ofStatement(cmd.Y))
		}
		if cmd.Op == syntax.Pipe && onlyTrimsOutput(cmd.Y) {
			return ofStatement(cmd.X)
		}
	case *syntax.Subshell:
		if len(cmd.Stmts) == 1 {
			return ofStatement(cmd.Stmts[0])
		}
	case *syntax.DeclClause:
		if !capturesUnknown(cmd) {
			return Prepares
		}
	case *syntax.CallExpr:
		if !capturesUnknown(cmd) {
			return ofCall(argumentsOf(cmd))
		}
	}
	return Unknown
}

// onlyTrimsOutput reports whether a stage of a pipe does no more than shorten the output.
func onlyTrimsOutput(s *syntax.Stmt) bool {
	call, isCall := s.Cmd.(*syntax.CallExpr)
	if !isCall || len(s.Redirs) > 0 {
		return false
	}
	return !capturesUnknown(call) && beginsAsAny(argumentsOf(call), outputTrimmers)
}

// capturesUnknown reports whether a $(…) in a node runs more than one of the usual queries.
func capturesUnknown(node syntax.Node) bool {
	for inner := range syntax.Preorder(node) {
		call, isCall := inner.(*syntax.CallExpr)
		if isCall && inner != node && !beginsAsAny(argumentsOf(call), queries) {
			return true
		}
	}
	return false
}

// argumentsOf returns the words of a call without their quotes. A dollar sign stands for what only the shell can tell.
func argumentsOf(call *syntax.CallExpr) []string {
	args := make([]string, len(call.Args))
	for i, word := range call.Args {
		args[i] = literal(word.Parts)
	}
	return args
}

func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(p.Value)
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(p.Parts))
		default:
			text.WriteString("$")
		}
	}
	return text.String()
}

func ofCall(args []string) Purpose {
	args = unwrap(args)
	switch {
	case len(args) == 0, args[0] == "cd", isActivation(args):
		return Prepares
	case slices.ContainsFunc(args[1:], editsOrWaits), harmOfCall(args) != harmless:
		return Unknown
	}
	if purpose, isTool := ofTool(args); isTool {
		return purpose
	}
	if script := scriptOf(args); script != "" {
		return ofScript(script)
	}
	targets := targetsOf(args)
	if len(targets) == 0 {
		return Unknown
	}
	purpose := Prepares
	for _, target := range targets {
		purpose = max(purpose, ofName(target))
	}
	return purpose
}

func isActivation(args []string) bool {
	return len(args) == 2 && isOneOf(args[0], ".", "source") && path.Base(args[1]) == "activate"
}

// editsOrWaits reports whether an argument has a tool rewrite files or wait for a person, or is a reader's ellipsis.
func editsOrWaits(arg string) bool {
	option, value, _ := strings.Cut(arg, "=")
	if value == "false" {
		return false
	}
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(option, prefix) }
	return isOneOf(option, "-u", "-update", "--ui", "--write", "--snapshot-update", "...") ||
		slices.ContainsFunc([]string{"--watch", "--fix", "--update"}, hasPrefix)
}

// ofTool returns the purpose of a call of a well-known tool, and whether it is one.
func ofTool(args []string) (Purpose, bool) {
	program := nameOf(args[0])
	verb := ""
	if words := operands(args); len(words) > 0 {
		verb = words[0]
	}
	switch {
	case slices.Contains(testRunners, program) && isOneOf(verb, "watch", "dev", "init"):
		return Unknown, true
	case slices.Contains(testRunners, program), beginsAsAny(args, testVerbs):
		return Tests, true
	case program == "node" && slices.Contains(args, "--test"):
		return Tests, true
	case slices.Contains(checkers, program), beginsAsAny(args, checkVerbs):
		return Checks, true
	case slices.Contains(checkersOnRequest, program) && slices.Contains(args, "--check"):
		return Checks, true
	case beginsAsAny(args, formatVerbs) && slices.Contains(args, "--check"):
		return Checks, true
	}
	return Unknown, false
}

var (
	testRunners = strings.Fields(`pytest py.test unittest nose2 tox nox behave jest vitest mocha ava jasmine cucumber cucumber-js
		rspec phpunit pest ctest bats gotestsum ginkgo godog`)
	testVerbs = callPrefixes(`go test, cargo test, cargo nextest, cargo llvm-cov, dotnet test, swift test, mix test, deno test,
		bun test, dart test, flutter test, playwright test, cypress run, ng test, react-scripts test, hardhat test, forge test,
		bazel test, zig test, hatch test, django test, manage.py test, artisan test, sbt test, lein test, stack test, cabal test`)
	checkers = strings.Fields(`tsc vue-tsc svelte-check eslint stylelint markdownlint markdownlint-cli2 mypy pyright flake8 pylint
		staticcheck shellcheck rubocop py_compile compileall`)
	checkVerbs = callPrefixes(`go vet, go build, cargo check, cargo build, cargo clippy, dotnet build, swift build, mix compile,
		mix credo, deno check, deno lint, dart analyze, flutter analyze, ng lint, ng build, next lint, next build, vite build,
		astro check, biome check, biome lint, ruff check, golangci-lint run, pre-commit run, openspec validate, prisma validate,
		terraform validate, bazel build, uv build, manage.py check`)

	// These only check if they are given --check.
	checkersOnRequest = strings.Fields("node prettier black isort rustfmt")
	formatVerbs       = callPrefixes("cargo fmt, ruff format, deno fmt")

	outputTrimmers = callPrefixes("head, tail")
	queries        = callPrefixes("pwd, nproc, git rev-parse, git ls-files, go list")
)
