package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// wellKnown matches the start of a command that can safely be recognised anywhere in prose.
const wellKnown = `(?:cd (?:"[^"]+"|'[^']+'|\S+) && )?(?:[A-Z_]+=\S+ )*(?:go (?:test|vet|build)|cargo (?:test|build|check|clippy)|` +
	`(?:uv|poetry) run (?:pre-commit run|python3? -m \S+|[\w-]+)|python3? -m \S+|pytest|npx [\w@/-]+|(?:sh|bash) \S+\.sh|` +
	`(?:npm|pnpm|yarn|bun) (?:test|run [\w:-]*\w)|make (?:test|check|lint|build)[\w-]*)`

// Every well-known command contains one of the wellKnownClues.
var wellKnownClues = []string{
	"go test", "go vet", "go build", "cargo ", " run ", "python", "pytest", "npx ", ".sh", "npm ", "yarn ", "bun ", "make ",
}

const rowID = `[A-Z]\d+[a-z]?`

var (
	rowPrefix     = regexp.MustCompile(`^` + rowID + `(?:\s*[,/–-]\s*` + rowID + `)*\s*(?:[—–:]|\s-)\s+`)
	wellKnownCall = regexp.MustCompile(`^` + wellKnown + `(?:$|\s)`)
	// Any other command is a program with arguments, a script, or a tool that needs none.
	programCall = regexp.MustCompile(`^(?:\w+=\S*\s+)*(?:[(!]\s*)?(?:(?:[a-z][\w.+-]*|[\w.-]*/[\w./-]+)\s+(?:[^\s=→:<>]|` + Changed + `)|` +
		`\[ .* \]|` +
		`(?:\./[\w./-]+|[\w./-]+/(?:[\w-]+\.sh|bin/[\w-]+)|make|tox|nox|jest|vitest|rspec|ctest|tsc|mypy|pyright|true|false)$)`)
	prosePhrase = regexp.MustCompile(`^(?:the|an?|all|same|every|each|no|this|its|red|green) `)

	emphasisRemover = strings.NewReplacer("*", "", "_", "")

	// leadsToCommand matches what may stand before a command, from the start of its clause or the end of the previous command.
	leadsToCommand = regexp.MustCompile(`^(?:[\s,+&/—–-]|` + rowID + `|(?i:and|then|plus|green|clean|pass(?:es)?|run|via)\b)*$|` +
		`(?::|\b[Rr]un)\s*$`)
	// A command whose failure is what the author wants cannot be a test that must pass.
	meantToFail = regexp.MustCompile(`^[\s—–-]*(?:must |should )?(?:(?:returns?|finds?|shows?|prints?|has|gives?) (?:nothing|no )|` +
		`fails?\b|is (?:refused|rejected))`)
)

// commandsIn returns the shell commands in prose, with or without backticks.
// Code in the middle of a sentence ("checks that `rm -r x` is refused") is only
// being talked about, unless it is a well-known command that only tests or checks.
func commandsIn(text string) []string {
	prose := markdown.Prose(text)
	end := 0
	listing := true
	commands := bareCommands(prose)
	for _, span := range markdown.Spans(text) {
		gap := emphasisRemover.Replace(prose[end:span.Start])
		if i := max(strings.LastIndex(gap, ";"), strings.LastIndex(gap, ". ")); i >= 0 {
			gap = gap[i+1:]
			listing = true
		}
		listing = listing && leadsToCommand.MatchString(gap)
		end = span.End
		code := strings.TrimPrefix(span.Code[len(rowPrefix.FindString(span.Code)):], "$ ")
		isWellKnown := wellKnownCall.MatchString(code) && (listing || isVerifying(code))
		isListed := listing && programCall.MatchString(code) && !prosePhrase.MatchString(code)
		if (isWellKnown || isListed) && !meantToFail.MatchString(prose[end:]) {
			commands = append(commands, code)
		}
	}
	return unique(commands)
}

var (
	bareCall = regexp.MustCompile(`(?:^|[\s:(])(` + wellKnown + `)(?:$|[\s,;.)])`)
	bareWord = regexp.MustCompile(`^ ("[^"]*"|'[^']*'|<[a-z]+>|[^\s,;)` + "`" + `]+)`)
)

// bareCommands finds commands whose backticks were lost. Each goes on for as
// long as its words look like arguments.
func bareCommands(text string) []string {
	if !containsFold(text, wellKnownClues...) {
		return nil
	}
	var commands []string
	for m := bareCall.FindStringSubmatchIndex(text); m != nil; m = bareCall.FindStringSubmatchIndex(text) {
		end := m[3]
		previous := ""
		for w := bareWord.FindStringSubmatch(text[end:]); w != nil; w = bareWord.FindStringSubmatch(text[end:]) {
			word := w[1]
			if word != "." && !strings.HasSuffix(word, "/...") {
				word = strings.TrimRight(word, ".")
			}
			if !isArgument(word, previous) {
				break
			}
			end += len(" ") + len(word)
			previous = word
		}
		if command := text[m[2]:end]; leadsToCommand.MatchString(emphasisRemover.Replace(text[:m[2]])) || isVerifying(command) {
			commands = append(commands, command)
		}
		text = text[end:]
	}
	return unique(commands)
}

func isArgument(word, previous string) bool {
	switch {
	case word == "":
		return false
	case slices.Contains([]string{"--", "-k", "-m", "-p", "-run", "-t", "-tags", "--project"}, previous):
		return true
	case strings.HasPrefix(previous, "-") && isDigit(word[0]):
		return true
	case word == ".", word == "tests":
		return true
	}
	return len(word) > 1 && (strings.ContainsAny(word[:1], `-"'<`) || strings.ContainsAny(word, "/=_."))
}

var (
	shellState    = regexp.MustCompile(`(?m)^(?:cd|export|source|set|\.)\s|^\w+=\S*$`)
	shellCompound = regexp.MustCompile(`(?m)^(?:for|while|if|case)\s|<<|[{(|&]$`)
)

// fencedCommands returns the commands of a shell fence: one a line, unless the lines need each other.
func fencedCommands(b *markdown.Block) []string {
	if !slices.Contains([]string{"", "sh", "bash", "shell", "zsh", "console"}, b.Language) {
		return nil
	}
	var lines []string
	prompted := strings.HasPrefix(b.Text, "$ ") // The lines without a prompt are then output.
	for line := range strings.Lines(strings.ReplaceAll(b.Text, "\\\n", " ")) {
		line, hasPrompt := strings.CutPrefix(strings.TrimSpace(line), "$ ")
		if line != "" && !strings.HasPrefix(line, "#") && hasPrompt == prompted {
			lines = append(lines, line)
		}
	}
	switch script := strings.Join(lines, "\n"); {
	case shellCompound.MatchString(script), shellState.MatchString(script) && strings.Contains(script, " #"):
		return []string{"set -e\n" + script}
	case shellState.MatchString(script):
		return []string{strings.Join(lines, " && ")}
	}
	return lines
}
