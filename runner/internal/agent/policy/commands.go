package policy

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
)

// A fileUse is what an ordinary command does with its operands.
type fileUse int

const (
	opensNone  fileUse = iota
	readsAll           // reads every operand
	readsRest          // reads all but the first, which is a pattern or a program
	writesAll          // writes every operand, following links
	removesAll         // removes every operand, without following links
	moves              // removes all but the last, which is the target
	copies             // reads all but the last, which it writes
	links              // reads all but the last, which is the target
)

// fileCommands has the shell's own commands and the ordinary ones for files, text and processes.
var fileCommands = indexByName(map[fileUse]string{
	opensNone: `: [ test true false echo printf read pwd set shopt unset export exit return break continue getopts umask ulimit hash type which
			wait jobs fg bg disown kill deactivate sleep seq yes expr bc date tr basename dirname realpath readlink mktemp printenv envsubst uuidgen
			whoami id uname hostname nproc getconf locale tput df free uptime ps pgrep lsof ss netstat apply_patch`,
	readsAll: `cat head tail less more ls tree wc sort uniq cut paste nl tac rev fold fmt expand column comm join shuf diff cmp file stat du
			od xxd hexdump strings iconv base64 cksum md5sum shasum sha1sum sha256sum sha512sum zcat zipinfo ldd`,
	readsRest:  "grep egrep fgrep rg ag fd sed awk gawk jq yq",
	writesAll:  "mkdir touch chmod tee truncate mkfifo patch split dos2unix zip gzip gunzip xz",
	removesAll: "rm rmdir unlink",
	moves:      "mv",
	copies:     "cp install",
	links:      "ln",
})

// indexByName inverts a table whose values are lists of names with spaces between them.
func indexByName(table map[fileUse]string) map[string]fileUse {
	commands := map[string]fileUse{}
	for use, names := range table {
		for name := range strings.FieldsSeq(names) {
			commands[name] = use
		}
	}
	return commands
}

// isOrdinary reports whether a program is one that the policy has rules of its own for.
func isOrdinary(name string) bool {
	_, isFileCommand := fileCommands[name]
	_, isWrapper := wrappers[name]
	hasOwnRule := isFileCommand || isWrapper || among(name, "cd pushd shift tar unzip rsync find git sh bash dash zsh")
	return hasOwnRule || slices.Contains(toolchain.Programs(), name)
}

const searchOptions = "-e --regexp -A -B -C -m --after-context --before-context --context --max-count"

const grepOptions = searchOptions + " --include --exclude --exclude-dir"

// notFiles has each command's options whose value is not a file.
var notFiles = map[string]string{
	"grep": grepOptions, "egrep": grepOptions, "fgrep": grepOptions,
	"rg":  searchOptions + " -g --glob --iglob -t --type -T --type-not -r --replace -M -d --max-depth --color --sort",
	"ag":  "-A -B -C -m -G --ignore",
	"fd":  "-e --extension -t --type -E --exclude -d --max-depth",
	"sed": "-e --expression", "awk": "-F -v", "gawk": "-F -v",
	"rsync": "--exclude --include -f --filter --chmod -e --rsh",
}

func (j *judge) fileCommand(use fileUse, args []string) {
	name := programName(args[0])
	files := filesOf(withoutValues(args[1:], notFiles[name]))
	patternIsOption := among(name, "grep egrep fgrep rg sed") && hasAny(args, "-e --regexp --expression")
	if use == readsRest && len(files) > 0 && !patternIsOption {
		files = files[1:]
	}
	if among(name, "gzip gunzip xz") && hasLetter(args, "clt") { // It prints, lists or tests.
		use = readsAll
	}
	editsInPlace := name == "sed" && slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-i") || strings.HasPrefix(arg, "--in-place")
	})
	for i, file := range files {
		isLast := i == len(files)-1
		switch {
		case use == opensNone:
		case use == writesAll, use == copies && isLast, editsInPlace && exists(j.scope.locate(file)):
			j.write(file)
		case (use == moves || use == links) && isLast:
			j.checkTarget(file)
		case use == removesAll, use == moves:
			j.remove(file)
		default:
			j.read(args, file)
		}
	}
}

// filesOf returns the words that may be files. After an option, "/" is a separator, as in "cut -d /".
func filesOf(words []string) []string {
	var files []string
	for i, word := range words {
		isSeparator := word == "/" && i > 0 && among(words[i-1], "-d -t -F -s")
		if !isOption(word) && !isSeparator {
			files = append(files, word)
		}
	}
	return files
}

// wellKnown is how the calls begin that a task allows by naming their program. Of a tool that deploys, it has what works on files alone.
const wellKnown = `docker, docker-compose, podman, sqlite3, psql, pg_dump, pg_isready, createdb, mysql, redis-cli, redis-server, mongosh, duckdb,
	protoc, buf, openssl, ffmpeg, ffprobe, magick, pandoc, plantuml, hugo, jekyll, mkdocs, sphinx-build, doxygen, nginx, k6,
	hadolint, actionlint, yamllint, markdownlint, semgrep, trivy, gitleaks, flyway, liquibase, goreleaser check, goreleaser build,
	terraform fmt, terraform validate, terraform init, tofu fmt, tofu validate, tofu init, tflint, helm lint, helm template, kustomize build, kubectl kustomize`

// commandsNamedIn returns the well-known commands that a text names.
func commandsNamedIn(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789_-", r)
	})
	var named []string
	for call := range strings.SplitSeq(wellKnown, ",") {
		call = strings.TrimSpace(call)
		program, _, _ := strings.Cut(call, " ")
		if slices.ContainsFunc(words, func(word string) bool { return word == program || programAliases[word] == program }) {
			named = append(named, call)
		}
	}
	return named
}

// programAliases has the words by which a task names a program without spelling it.
var programAliases = map[string]string{
	"dockerfile": "docker", "docker-compose": "docker", "sqlite": "sqlite3", "postgres": "psql", "postgresql": "psql",
	"redis": "redis-cli", "protobuf": "protoc", "imagemagick": "magick", "sphinx": "sphinx-build",
}
