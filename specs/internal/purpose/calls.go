package purpose

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// launchers are the calls that run the rest of their words as a program.
var launchers = callPrefixes(`env, time, nice, exec, sudo, timeout, xvfb-run, cross-env, dotenv, npx, bunx, uvx,
	uv run, poetry run, pipenv run, pdm run, hatch run,
	coverage run, npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bundle exec, c8, nyc`)

// containers are the calls that name a container or a service, and then a program to run there.
var containers = callPrefixes("docker compose exec, docker compose run, docker-compose exec, docker-compose run, docker exec, podman exec")

// callPrefixes splits a list with commas into the first words of each call.
func callPrefixes(list string) [][]string {
	var prefixes [][]string
	for entry := range strings.SplitSeq(list, ",") {
		prefixes = append(prefixes, strings.Fields(entry))
	}
	return prefixes
}

// valuedOptions are those of each program that take the next word as their value.
var valuedOptions = map[string]string{
	"env": "-u -C", "nice": "-n", "timeout": "-k -s", "dotenv": "-e", "npx": "-p --package", "uvx": "--from --with",
	"uv":     "--project --directory --with --extra --group --package --python -p --env-file",
	"poetry": "-C --directory", "go": "-C", "git": "-C -c", "cargo": "-C --config", "kubectl": "-n --namespace --context",
	"npm": "--prefix -w --workspace -C", "pnpm": "-C --dir -F --filter", "yarn": "--cwd", "bun": "--cwd --filter",
	"make": "-C -f --directory --file", "just": "-f -d", "task": "-d -t --dir", "turbo": "-F --filter",
	"mvn": "-pl -f -P -s -T --projects", "gradle": "-p -x --tests --project-dir",
	"docker": containerOptions, "docker-compose": containerOptions, "podman": containerOptions,
	"pytest": "-k -m", "node": "-r --require --import --loader", "python": "-W -X", "ruby": "-I", "bash": "-o",
}

const containerOptions = "-f --file -p --project-name --profile --env-file -e --env -u --user -w --workdir -v --volume --name"

// nameOf returns a program's name without its folder or its version. A wrapper has the name of its tool.
func nameOf(program string) string {
	name := path.Base(program)
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	switch {
	case strings.TrimRight(name, "0123456789.") == "python":
		return "python"
	case isOneOf(name, "mvnw", "gradlew"):
		return strings.TrimSuffix(name, "w")
	}
	return name
}

// operandIndexes returns where a call has words that are neither options, their values, nor settings such as A=b.
func operandIndexes(args []string, limit int) []int {
	var indexes []int
	valued := strings.Fields(valuedOptions[nameOf(args[0])])
	for i := 1; i < len(args) && len(indexes) < limit; i++ {
		switch arg := args[i]; {
		case slices.Contains(valued, arg):
			i++
		case arg == "", arg[0] == '-', arg[0] == '+', strings.Contains(arg, "="):
		case strings.Trim(arg, "0123456789.smh") == "" && unicode.IsDigit(rune(arg[0])): // It is a count or a duration.
		default:
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func operands(args []string) []string {
	var words []string
	for _, i := range operandIndexes(args, len(args)) {
		words = append(words, args[i])
	}
	return words
}

// maxVerbs is how many operands a well-known call has before its own arguments.
const maxVerbs = 3

// matchStart finds the first prefix that a call begins with, and returns how many of the call's operands are part of it.
func matchStart(args []string, prefixes [][]string) (verbs int, found bool) {
	if len(args) == 0 {
		return 0, false
	}
	words := []string{nameOf(args[0])}
	for _, i := range operandIndexes(args, maxVerbs) {
		words = append(words, args[i])
	}
	for _, prefix := range prefixes {
		if len(prefix) <= len(words) && slices.Equal(prefix, words[:len(prefix)]) {
			return len(prefix) - 1, true
		}
	}
	return 0, false
}

func beginsAsAny(args []string, prefixes [][]string) bool {
	_, found := matchStart(args, prefixes)
	return found
}

// unwrap returns the call that does the work, as "pytest -q" in "timeout 60 uv run python -m pytest -q".
func unwrap(args []string) []string {
	for len(args) > 0 {
		next := launchedBy(args)
		if next == 0 {
			break
		}
		args = args[next:]
	}
	return args
}

// launchedBy returns which of a call's words names a program that it runs, or 0.
func launchedBy(args []string) int {
	indexes := operandIndexes(args, maxVerbs)
	if len(indexes) == 0 {
		return 0
	}
	verbs, launches := matchStart(args, launchers)
	if launches && verbs < len(indexes) {
		return indexes[verbs]
	}
	program := nameOf(args[0])
	first := indexes[0]
	verbs, enters := matchStart(args, containers)
	if all := operandIndexes(args, verbs+2); enters && len(all) == verbs+2 { // The first operand after the verbs is the container.
		return all[verbs+1]
	}
	switch {
	case program == "python" && args[first-1] == "-m":
		return first
	case isOneOf(program, "python", "php") && isOneOf(path.Base(args[first]), "manage.py", "artisan"):
		return first
	case isOneOf(program, "pnpm", "yarn") && args[first] != "test" && isTool(args[first:]):
		return first
	}
	return 0
}

func isTool(args []string) bool {
	_, known := ofTool(args)
	return known || beginsAsAny(args, publishing) || beginsAsAny(args, resetting)
}

// scriptOf returns the file that a call runs, or "".
func scriptOf(args []string) string {
	program := nameOf(args[0])
	if slices.Contains(targetRunners, program) {
		return ""
	}
	if !isOneOf(program, "sh", "bash", "zsh", "node", "tsx", "ts-node", "python", "ruby", "php", "perl", "source", ".") {
		if strings.Contains(args[0], "/") || path.Ext(program) == ".sh" {
			return args[0]
		}
		return ""
	}
	indexes := operandIndexes(args, 1)
	if len(indexes) == 0 || isOneOf(args[indexes[0]-1], "-c", "-lc", "-ec", "-p", "--eval") {
		return ""
	}
	if args[indexes[0]-1] == "-e" && !strings.HasSuffix(program, "sh") {
		return ""
	}
	return args[indexes[0]]
}

var targetRunners = strings.Fields("make just task rake rails mvn gradle turbo npm pnpm yarn bun composer deno mix nx artisan")

// targetsOf returns the names of the project's own scripts or targets that a call runs.
func targetsOf(args []string) []string {
	if end := slices.Index(args, "--"); end > 0 {
		args = args[:end]
	}
	program := nameOf(args[0])
	words := operands(args)
	if isOneOf(program, "tox", "nox") {
		return strings.FieldsFunc(strings.Join(words, ","), func(r rune) bool { return r == ',' })
	}
	if !slices.Contains(targetRunners, program) {
		return nil
	}
	if len(words) > 2 && program == "yarn" && words[0] == "workspace" {
		words = words[2:]
	}
	if len(words) > 0 && isOneOf(words[0], "run", "run-script", "run-many", "task") {
		words = words[1:]
	}
	if isOneOf(program, "mvn", "gradle", "make") {
		words = slices.DeleteFunc(words, func(word string) bool { return word == "clean" })
	}
	if program == "gradle" {
		for i, word := range words {
			words[i] = word[strings.LastIndexByte(word, ':')+1:] // What comes before that names a module.
		}
	}
	if isOneOf(program, "make", "just", "task", "rake", "mvn", "gradle", "turbo") {
		return words
	}
	return words[:min(1, len(words))] // The others are that script's arguments.
}

func isOneOf(word string, list ...string) bool { return slices.Contains(list, word) }

func hasOneOf(words []string, list ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
}
