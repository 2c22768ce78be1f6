package markdown

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loop/loop/specs/internal/saved"
)

var (
	boxedItem    = regexp.MustCompile(`^\s*[-*+•]\s+\[.\]\s`)
	pastedBullet = regexp.MustCompile(`^(\s*)[•◦▪‣]\s`)
	hashHeading  = regexp.MustCompile(`^#{1,6}\s`)
	listMarker   = regexp.MustCompile(`^([-*+>|]|\d+[.)])\s`)
	plainSpaces  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\u3000", " ", "\u200b", "")
)

func decode(src []byte) string {
	text := saved.Text(src)
	if utf8.ValidString(text) { // which is far quicker to find out
		return text
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m") // as copying from a terminal leaves it

func splitLines(text string) []string {
	if strings.Contains(text, "\x1b") {
		text = colourCode.ReplaceAllString(text, "")
	}
	if !isASCII(text) || strings.Contains(text, "\r") {
		text = plainSpaces.Replace(text)
	}
	return strings.Split(text, "\n")
}

// restoreMarkup puts back the bullets and headings that are lost when a
// rendered page is copied as text. No line moves. It reports whether headings were.
func restoreMarkup(lines []string) bool {
	margin, pasted := "", false // the first bullet's, which Markdown could take for code
	for i, line := range lines {
		if isASCII(line) {
			continue
		}
		if m := pastedBullet.FindStringSubmatch(line); m != nil {
			if !pasted {
				margin, pasted = m[1], true
			}
			lines[i] = m[1] + "- " + line[len(m[0]):]
		}
	}
	if !pasted || slices.ContainsFunc(lines, hashHeading.MatchString) {
		return false
	}
	for i, line := range lines {
		alone := i == 0 || strings.TrimSpace(lines[i-1]) == ""
		switch {
		case !alone || !looksLikeHeading(line):
			lines[i] = strings.TrimPrefix(line, margin)
		case strings.HasPrefix(line, "Tasks:"):
			lines[i] = "# " + line
		default:
			lines[i] = "## " + line
		}
	}
	return true
}

func looksLikeHeading(line string) bool {
	line = strings.TrimRight(line, " \t")
	return line != "" && line == strings.TrimSpace(line) && utf8.RuneCountInString(line) <= 100 &&
		!strings.ContainsAny(line[len(line)-1:], ".:,;") && !listMarker.MatchString(line) &&
		!strings.Contains(line, "→") && !strings.Contains(line, "->") && !strings.HasPrefix(line, "```")
}
