package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/runner/internal/proof/lines"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// An Ask is a file or a name that a task's text says is to be made or changed.
type Ask struct {
	Text   string
	IsFile bool
	// mayBeData says that a file is not source, and is named only as a place, as in "Add a history in log.json".
	mayBeData bool
}

var (
	fence = regexp.MustCompile("^\\s*(?:```|~~~)")
	// aside matches a line that is no instruction: a quote, a table, or a field.
	aside = regexp.MustCompile(`(?i)^\s*(?:[>|]|(?:[-*+] )?[_*]*(?:depend\w*(?: on)?|requirements?|tests?|leverage|prompt|run|expected|verify|notes?|see|ref\w*)[_*]*:)`)
	// lead matches what stands before the first word of an instruction: a bullet, a box, an id, tags, a step's number, a commit's type.
	lead = regexp.MustCompile(`^(?:[\s#*_+-]|\[[^\]]{0,12}\]|(?:Task |Step |[A-Z]-?)?\d[\w.]*[:.)—]?\s|[a-z]+(?:\([^)]*\))?!?: |— )*`)

	sentenceEnd = regexp.MustCompile(`[.!?;] +`)
	makes       = regexp.MustCompile(`(?i)^(?:add|create|implement|introduce|define|expose|export|write|build|provide)\b`)
	changes     = regexp.MustCompile(`(?i)^(?:update|modify|edit|extend|change|fix|register|wire|document|refactor|rewrite)\b`)
	// hedge matches where a sentence turns from what is to be done to what only serves that, may be left, or must not be done.
	hedge = regexp.MustCompile(`(?i)\b(?:e\.g|i\.e|such as|like|similar|as in|as per|per|see|following|based on|using|uses?|via|from|instead|rather|without|not|no|` +
		`that|which|so|when|if|unless|or|optional(?:ly)?|after|before|replac\w+|mirror\w*|match\w*|against|around)\b`)
	whollyHedged = regexp.MustCompile(`(?i)\b(?:if (?:needed|necessary|required|missing|not)|optional(?:ly)?|as needed|or)\b`)

	codeSpan = regexp.MustCompile("`([^`]+)`")
	filePath = regexp.MustCompile("(?:^|[\\s`(\"'*])((?:\\./)?[\\w@.\\[\\]-]+(?:/[\\w@.\\[\\]-]+)*\\.[a-zA-Z]{1,5})(?::[\\d-]+)?(?:$|[\\s`),;:\"'*]|\\.$)")
	// leadsToObject matches the words just before a file that is the object of a verb, and leadsToPlace before the place of its work.
	leadsToObject = regexp.MustCompile("(?i)^\\w+[:*]*(?: the| a| new| file)*[\\s`(\"'*]*$")
	leadsToPlace  = regexp.MustCompile("(?i)\\b(?:in|into|to|at)[\\s`(\"'*]*$")
	// leadsToOutput matches the words before a file that the program is to make when it runs.
	leadsToOutput = regexp.MustCompile("(?i)\\b(?:writes?|exports?|saves?) .*\\b(?:in)?to[\\s`(\"'*]*$")
	plainName     = regexp.MustCompile(`^(?:--?)?(?:\w+(?:\.|::|#))*([A-Za-z_][\w-]*)(?:\(.*\))?$`)
	// leadsToOther matches the words after which a name is something that is there already.
	leadsToOther = regexp.MustCompile(`(?i)\b(?:in|into|to|for|of|on|at|with|under|by)\b`)
)

// AsksOf returns the files and the names that the instructions in a task's text plainly ask for. When in doubt, it leaves one out.
func AsksOf(text string) []Ask {
	var asks []Ask
	isFenced := false
	for line := range strings.Lines(text) {
		isFenced = isFenced != fence.MatchString(line)
		if isFenced || aside.MatchString(line) {
			continue
		}
		for _, sentence := range sentenceEnd.Split(strings.TrimSpace(line[len(lead.FindString(line)):]), -1) {
			for _, ask := range asksIn(sentence) {
				if !slices.ContainsFunc(asks, func(other Ask) bool { return other.Text == ask.Text }) {
					asks = append(asks, ask)
				}
			}
		}
	}
	return asks
}

func asksIn(sentence string) []Ask {
	prose := codeSpan.ReplaceAllStringFunc(sentence, func(span string) string { return strings.Repeat("`", len(span)) })
	prose = filePath.ReplaceAllStringFunc(prose, func(file string) string { return strings.Repeat("`", len(file)) })
	isMaking := makes.MatchString(prose)
	if !isMaking && !changes.MatchString(prose) || whollyHedged.MatchString(prose) {
		return nil
	}
	if at := hedge.FindStringIndex(prose); at != nil {
		sentence = sentence[:at[0]]
	}
	var asks []Ask
	for _, at := range filePath.FindAllStringSubmatchIndex(sentence, -1) {
		file := strings.TrimPrefix(sentence[at[2]:at[3]], "./")
		before := sentence[:at[2]]
		isPlace := leadsToPlace.MatchString(before) && !leadsToOutput.MatchString(before)
		if isFileName(file) && (isPlace || leadsToObject.MatchString(before)) {
			asks = append(asks, Ask{Text: file, IsFile: true, mayBeData: isPlace && !toolchain.IsSource(file)})
		}
	}
	for _, at := range codeSpan.FindAllStringSubmatchIndex(sentence, -1) {
		span := sentence[at[2]:at[3]]
		name := plainName.FindStringSubmatch(span)
		if isMaking && name != nil && !isFileName(span) && !leadsToOther.MatchString(prose[:at[0]]) {
			asks = append(asks, Ask{Text: name[1]})
		}
	}
	return asks
}

var (
	otherExtension = regexp.MustCompile(`\.(?:md|rst|txt|json|ya?ml|toml|html|s?css|sql|sh|xml|vue|svelte)$`)
	// productName matches a library that is named like a file.
	productName = regexp.MustCompile(`^[A-Z]\w*\.js$|^(?:node|next|nuxt|vue|three|chart|d3)\.js$`)
)

func isFileName(word string) bool {
	return (toolchain.IsSource(word) || otherExtension.MatchString(word)) && !productName.MatchString(word)
}

// Lacks returns those of some asks that the change has nowhere. A name in a comment does not count.
func (w Written) Lacks(asks []Ask) []Ask {
	text := sync.OnceValue(func() string {
		var b strings.Builder
		b.WriteString(strings.Join(w.Paths, "\n"))
		for _, f := range slices.Concat(w.Code, w.Tests) {
			for _, l := range f.Lines {
				b.WriteString("\n" + l.WithoutComments())
			}
		}
		for _, f := range w.Others {
			b.WriteString("\n" + f.Source)
		}
		return spelledOut(b.String())
	})
	return slices.DeleteFunc(slices.Clone(asks), func(ask Ask) bool {
		if !ask.IsFile {
			return strings.Contains(text(), spelledOut(ask.Text))
		}
		return slices.ContainsFunc(w.Paths, ask.IsPath) || ask.mayBeData && w.namesInNewCode(ask.Text)
	})
}

// namesInNewCode reports whether the added code names a file, and so reads or writes it when it runs.
func (w Written) namesInNewCode(file string) bool {
	namesIt := func(l *lines.Line) bool { return strings.Contains(l.WithoutComments(), path.Base(file)) }
	return slices.ContainsFunc(w.Code, func(f lines.File) bool { return slices.ContainsFunc(f.Added(), namesIt) })
}

// IsPath reports whether the ask is for a file. A task may leave out the first folders, or have more than the repository does.
func (a Ask) IsPath(file string) bool {
	asked, file := strings.ToLower("/"+a.Text), strings.ToLower("/"+file)
	return a.IsFile && (strings.HasSuffix(file, asked) || strings.HasSuffix(asked, file))
}

var wordPart = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\pN+|\p{Lo}`)

// spelledOut returns the words within a text's names, in lower case, so that fetchUser, FetchUser and fetch_user are alike.
func spelledOut(text string) string {
	return " " + strings.ToLower(strings.Join(wordPart.FindAllString(acronymEnd.ReplaceAllString(text, "$1 $2"), -1), " ")) + " "
}

var acronymEnd = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll})`)

// Untouched returns the exception for something that a task asks for, and that its change lacks.
func Untouched(ask Ask) state.Exception {
	detail := "the task asks for this name, and no file that it changes has it"
	if ask.IsFile {
		detail = "the task asks for work in this file, and does not change it"
	}
	return state.Exception{Kind: state.ExceptUntouched, Subject: ask.Text, Detail: detail}
}
