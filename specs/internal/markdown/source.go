package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	boxedItem    = regexp.MustCompile(`^\s*[-*+•]\s+\[.\]\s`)
	pastedBullet = regexp.MustCompile(`^(\s*)[•◦▪‣]\s`)
	hashHeading  = regexp.MustCompile(`^#{1,6}\s`)
	listMarker   = regexp.MustCompile(`^([-*+>|]|\d+[.)])\s`)
	plainSpaces  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\u3000", " ", "\u200b", "")
)

func decode(src []byte) string {
	// The decoder replaces what it cannot read, and so never fails.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), src)
	return string(text)
}

func splitLines(text string) []string {
	return strings.Split(plainSpaces.Replace(text), "\n")
}

// restoreMarkup puts back the bullets and headings that are lost when a
// rendered page is copied as text. No line moves.
func restoreMarkup(lines []string) {
	margin, pasted := "", false // the first bullet's, which Markdown could take for code
	for i, line := range lines {
		if !strings.ContainsAny(line, "•◦▪‣") {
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
		return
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
}

func looksLikeHeading(line string) bool {
	line = strings.TrimRight(line, " \t")
	return line != "" && line == strings.TrimSpace(line) && utf8.RuneCountInString(line) <= 100 &&
		!strings.ContainsAny(line[len(line)-1:], ".:,;") && !listMarker.MatchString(line) &&
		!strings.Contains(line, "→") && !strings.Contains(line, "->") && !strings.HasPrefix(line, "```")
}

// BoxOffset returns where in src the mark of the first box on a line is: the
// one byte between its brackets, whatever the encoding and the line endings.
func BoxOffset(src []byte, line int) (offset int, found bool) {
	width, low := 1, 0 // of a code unit, and of an ASCII character within it
	if bytes.HasPrefix(src, []byte{0xff, 0xfe}) {
		width = 2
	} else if bytes.HasPrefix(src, []byte{0xfe, 0xff}) {
		width, low = 2, 1
	}
	at := func(i int) byte {
		if i+width > len(src) || width == 2 && src[i+1-low] != 0 {
			return 0
		}
		return src[i+low]
	}
	for i := 0; i < len(src) && line > 0; i += width {
		switch c := at(i); {
		case c == '\n', c == '\r' && at(i+width) != '\n':
			line--
		case line == 1 && c == '[' && at(i+width) != 0 && at(i+2*width) == ']':
			return i + width + low, true
		}
	}
	return 0, false
}
