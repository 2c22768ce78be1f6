package lines

import (
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// These stand in a mask for the bytes of a comment and of a string.
const (
	inComment = 0
	inString  = '"'
)

// lexerNames has the extensions for which the library would choose no lexer, or another one than that of their language.
var lexerNames = map[string]string{
	".js": "javascript", ".cjs": "javascript", ".mjs": "javascript", ".jsx": "javascript",
	".ts": "typescript", ".cts": "typescript", ".mts": "typescript", ".tsx": "typescript",
	".py": "python", ".rs": "rust",
}

var interpreter = regexp.MustCompile(`^#!.*\b(?:(?:ba|da|k|z)?(sh)|(python)[\d.]*|(node))\b`)

func lexerFor(file, source string) chroma.Lexer {
	if name, known := lexerNames[path.Ext(file)]; known {
		return lexers.Get(name)
	}
	if m := interpreter.FindStringSubmatch(source); m != nil && path.Ext(file) == "" {
		return lexers.Get(strings.Replace(m[1]+m[2]+m[3], "node", "javascript", 1))
	}
	return lexers.Match(path.Base(file))
}

// mask returns the language of a source, and the source with each byte of its comments and strings replaced.
// The lexer is trusted with nothing else: lexers split operators, and disagree on what a number is.
func mask(file, source string) (language, masked string) {
	lexer := lexerFor(file, source)
	if lexer == nil {
		return "", source
	}
	out := asUTF8(source)
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, string(out)) // With these options, line endings stay as they are.
	if err != nil {
		return "", source
	}
	rest := out
	for _, token := range tokens.Tokens() {
		part := rest[:min(len(rest), len(token.Value))]
		rest = rest[len(part):]
		switch {
		case token.Type.InCategory(chroma.Comment), token.Type == chroma.LiteralStringDoc:
			fill(part, inComment)
		case token.Type.InSubCategory(chroma.LiteralString):
			fill(part, inString)
		}
	}
	return strings.ToLower(lexer.Config().Name), string(out)
}

// asUTF8 replaces each byte that is not UTF-8 by one that is, so that a lexer's tokens keep their offsets.
func asUTF8(source string) []byte {
	out := []byte(source)
	for i, r := range source {
		if r == utf8.RuneError && !strings.HasPrefix(source[i:], string(utf8.RuneError)) {
			out[i] = '_'
		}
	}
	return out
}

func fill(part []byte, with byte) {
	for i, b := range part {
		if b != '\n' {
			part[i] = with
		}
	}
}
