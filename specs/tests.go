package specs

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var (
	rowPrefix = regexp.MustCompile(`^[A-Z]\d+[a-z]?(?:\s*[,/–-]\s*[A-Z]\d+[a-z]?)*\s*(?:[—–:]|\s-)\s+`)
	row       = regexp.MustCompile(`(?:^|[\s,;/` + "`" + `])([TM]\d+[a-z]?(?:[–-][TM]?\d+)?)\b`)
	testPath  = regexp.MustCompile(`^(?:[\w.*-]+/)*(?:tests?/[\w./*-]*|test_[\w*-]+\.py|[\w*-]+(?:_test|\.test|\.spec|_spec)\.\w+|[\w-]+\.feature)(?:::\S+)?$`)
	mustFail  = regexp.MustCompile(`(?i)\(red\)|\*\*red\*\*|\b(?:must|should|expected to|watch (?:it|them)) fail`)
	endsGreen = regexp.MustCompile(`(?i)\b(?:green|pass(?:es)?)\b`)

	// In backticks, a command is a program with arguments, a script, or a tool that needs none.
	programCall = regexp.MustCompile(`^(?:\w+=\S*\s+)*(?:[(!]\s*)?(?:(?:[a-z][\w.+-]*|[\w.-]*/[\w./-]+)\s+[^\s=→:]|\[ .* \]|\./[\w./-]+$|` +
		`(?:pytest|make|tox|nox|jest|vitest|rspec|ctest|tsc|mypy|pyright|true|false)$)`)
	phrase      = regexp.MustCompile(`^(?:the|an?|all|same|every|each|no|this|its|red|green) `)
	placeholder = regexp.MustCompile(`…|<[a-z][\w -]*>`)

	// Without backticks, only well-known openings are safe to take for a command.
	bareCall = regexp.MustCompile(`(?:^|[\s:])((?:cd \S+ && )?(?:go (?:test|vet|build)|cargo (?:test|build|check|clippy)|` +
		`(?:uv|poetry) run (?:pre-commit run|python3? -m \S+|[\w-]+)|python3? -m \S+|pytest|npx [\w@/-]+|(?:sh|bash) \S+\.sh|` +
		`(?:npm|pnpm|yarn|bun) (?:test|run [\w:-]*\w)|make (?:test|check|lint|build)[\w-]*))(?:$|[\s,;.])`)
	bareWord = regexp.MustCompile(`^ ("[^"]*"|'[^']*'|<[a-z]+>|[^\s,;]+)`)
)

// readTest reads the values of a task's test fields.
func readTest(values []string) Test {
	t := Test{Text: strings.Join(values, "; ")}
	if t.Text == "" {
		return t
	}
	t.MustFail = mustFail.MatchString(t.Text) && !endsGreen.MatchString(t.Text)
	text := markdown.WithoutRemarks(t.Text)
	rest := text
	for _, command := range commandsIn(text) {
		rest = strings.Replace(rest, command, "", 1)
		if !placeholder.MatchString(command) { // shorthand for a reader cannot run
			t.Commands = append(t.Commands, command)
		}
	}
	for _, m := range row.FindAllStringSubmatch(rest, -1) {
		t.Rows = appendNew(t.Rows, m[1])
	}
	t.Paths = pathsIn(rest)
	return t
}

// pathsIn returns the test files in prose. One without a folder is beside the one before it.
func pathsIn(text string) []string {
	var paths []string
	folder := ""
	for word := range strings.FieldsSeq(text) {
		if word = strings.TrimRight(strings.TrimLeft(word, "`"), "`,;."); !testPath.MatchString(word) {
			continue
		}
		if file, _, _ := strings.Cut(word, "::"); strings.Contains(file, "/") {
			folder, _ = path.Split(file)
		} else {
			word = folder + word
		}
		paths = appendNew(paths, word)
	}
	return paths
}

// commandsIn returns the shell commands in prose.
func commandsIn(text string) []string {
	spans := markdown.Spans(text)
	if len(spans) == 0 {
		return bareCommands(text)
	}
	var commands []string
	for _, span := range spans {
		code := strings.TrimPrefix(rowPrefix.ReplaceAllString(span.Code, ""), "$ ")
		if programCall.MatchString(code) && !phrase.MatchString(code) {
			commands = appendNew(commands, code)
		}
	}
	return commands
}

// bareCommands finds commands whose backticks were lost. Each goes on for as
// long as its words look like arguments.
func bareCommands(text string) []string {
	var commands []string
	for {
		m := bareCall.FindStringSubmatchIndex(text)
		if m == nil {
			return commands
		}
		end, takesValue := m[3], false
		for {
			w := bareWord.FindStringSubmatch(text[end:])
			if w == nil {
				break
			}
			word := w[1]
			if word != "." && !strings.HasSuffix(word, "/...") {
				word = strings.TrimRight(word, ".")
			}
			if !takesValue && !looksLikeArgument(word) {
				break
			}
			end += len(w[0]) - len(w[1]) + len(word)
			takesValue = slices.Contains([]string{"-k", "-m", "-run", "-t", "-tags", "--project"}, word)
		}
		commands, text = appendNew(commands, text[m[2]:end]), text[end:]
	}
}

func looksLikeArgument(word string) bool {
	return word == "." || word == "tests" || len(word) > 1 && (strings.ContainsAny(word[:1], `-"'<`) || strings.ContainsAny(word, "/=_."))
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
