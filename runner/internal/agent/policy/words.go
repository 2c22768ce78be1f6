package policy

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
)

// programName returns a program's name without its folder, its extension on Windows or its version, as in "python3.12" and "vercel@latest".
func programName(program string) string {
	name := path.Base(filepath.ToSlash(program))
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	if at := strings.LastIndex(name, "@"); at > 0 {
		name = name[:at]
	}
	if bare := strings.TrimRight(name, "-.0123456789"); slices.Contains(toolchain.Programs(), bare) {
		return bare
	}
	return name
}

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

func isAssignment(word string) bool { return assignment.MatchString(word) }

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

func isPath(word string) bool { return strings.Contains(filepath.ToSlash(word), "/") }

func isUnknown(path string) bool { return strings.HasPrefix(path, unknown) }

// among reports whether a word is one of a list with spaces between them.
func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// operands returns the words that are not options.
func operands(words []string) []string { return slices.DeleteFunc(slices.Clone(words), isOption) }

// cutOptions parts the options at the start of some words, with the values of those that take one, from the rest.
func cutOptions(words []string, valued string) (options, rest []string) {
	i := 0
	for i < len(words) && isOption(words[i]) {
		if among(words[i], valued) {
			i++
		}
		i++
	}
	i = min(i, len(words))
	return words[:i], words[i:]
}

// withoutValues returns some words less the options of a list and their values.
func withoutValues(words []string, valued string) []string {
	var kept []string
	for i := 0; i < len(words); i++ {
		if among(words[i], valued) {
			i++
		} else {
			kept = append(kept, words[i])
		}
	}
	return kept
}

// hasLetter reports whether a short option has one of some letters, as "-xzf" has "x".
func hasLetter(words []string, letters string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return isOption(word) && word[1] != '-' && strings.ContainsAny(word, letters)
	})
}

// firstOperandIndexes returns the indexes of the words that may be the first operand. There may be several, since
// a word after an option may be either: "app" and "publish" both are in "--filter app publish".
func firstOperandIndexes(words []string) []int {
	var indexes []int
	mayBeValue := false
	for i, word := range words {
		switch {
		case isOption(word):
			mayBeValue = word != "--" && !strings.Contains(word, "=")
		case isAssignment(word), strings.HasPrefix(word, "+"): // The second chooses a toolchain, as in "cargo +nightly".
			mayBeValue = false
		case mayBeValue:
			indexes = append(indexes, i)
			mayBeValue = false
		default:
			return append(indexes, i)
		}
	}
	return indexes
}

// argsAfter returns the words that follow the start of a call, such as "npm run", whatever options stand within that.
func argsAfter(args []string, start string) (rest []string, found bool) {
	program, words, _ := strings.Cut(start, " ")
	if programName(args[0]) != program {
		return nil, false
	}
	rest = withoutValues(args[1:], toolchain.ValuedOptions(program))
	anywhere := false
	for want := range strings.FieldsSeq(words) {
		if want == "..." {
			anywhere = true
			continue
		}
		at := indexOfNext(rest, want)
		if anywhere {
			at = slices.Index(rest, want)
		}
		if at < 0 {
			return nil, false
		}
		rest = rest[at+1:]
	}
	return rest, true
}

// indexOfNext returns where a word stands, if that is as an option or as the first operand, and else -1.
func indexOfNext(words []string, want string) int {
	if isOption(want) {
		return slices.Index(words, want)
	}
	for _, i := range firstOperandIndexes(words) {
		if words[i] == want || want == "*" {
			return i
		}
	}
	return -1
}

func hasAny(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(word, list) })
}

// valuesOf returns the values of some options, whether they follow an "=" or stand in the next word.
func valuesOf(words []string, options string) []string {
	var values []string
	for i, word := range words {
		option, value, joined := strings.Cut(word, "=")
		switch {
		case !among(option, options):
		case joined:
			values = append(values, value)
		case i+1 < len(words):
			values = append(values, words[i+1])
		}
	}
	return values
}
