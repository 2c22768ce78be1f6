package markdown

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	boxedItem    = regexp.MustCompile(`^\s*[-*+•]\s+\[.\]\s`)
	pastedBullet = regexp.MustCompile(`^(\s*)[•◦▪‣]\s`)
	hashHeading  = regexp.MustCompile(`^#{1,6}\s`)
	listMarker   = regexp.MustCompile(`^([-*+>|]|\d+[.)])\s`)
	plainSpaces  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\u3000", " ", "\u200b", "")
)

// validText decodes a file, and replaces the bytes that are not valid UTF-8.
func validText(src []byte) string {
	text := Decode(src)
	if utf8.ValidString(text) { // Checking is far quicker than replacing.
		return text
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// Copying from a terminal leaves colour codes in the text.
var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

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
// rendered page is copied as text. No line moves. It reports whether it put back the headings.
func restoreMarkup(lines []string) bool {
	margin := "" // Markdown could take the first bullet's indentation for code.
	pasted := false
	for i, line := range lines {
		if isASCII(line) {
			continue
		}
		if m := pastedBullet.FindStringSubmatch(line); m != nil {
			if !pasted {
				margin = m[1]
				pasted = true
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
	if line == "" || line != strings.TrimSpace(line) || utf8.RuneCountInString(line) > 100 {
		return false
	}
	endsSentence := strings.ContainsAny(line[len(line)-1:], ".:,;")
	hasArrow := strings.Contains(line, "→") || strings.Contains(line, "->")
	opensBlock := listMarker.MatchString(line) || strings.HasPrefix(line, "```")
	return !endsSentence && !hasArrow && !opensBlock
}
