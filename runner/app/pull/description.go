package pull

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// loop's part of a description stands between two lines that no forge shows. The last has a hash
// of what is between them, which tells whether a person has written there too.
const (
	sectionStart = "<!-- loop:begin -->"
	sectionEnd   = "<!-- loop:end "
)

// A description is what people have written around loop's part.
type description struct{ above, below string }

func endMarker(section string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(section), " ")))
	return fmt.Sprintf("%s%x -->", sectionEnd, sum[:8])
}

// parseDescription loses nothing that a person wrote. If they have edited loop's part, all of that is theirs from then on.
func parseDescription(body string) description {
	lines := strings.Split(strings.ReplaceAll(body, "\r\n", "\n"), "\n")
	start, end := lastSection(lines)
	if start < 0 {
		return description{above: strings.Join(lines, "\n")}
	}
	section := strings.Join(lines[start+1:end], "\n")
	mark, behind, _ := strings.Cut(lines[end], "-->")
	d := description{strings.Join(lines[:start], "\n"), strings.Join(slices.Concat([]string{behind}, lines[end+1:]), "\n")}
	if mark+"-->" != endMarker(section) {
		d.below = paragraphs(d.below, "<details><summary>An earlier description, with edits by hand</summary>", section, "</details>")
	}
	return d
}

// lastSection returns the indexes of the two marker lines of loop's last section, or -1 for both.
func lastSection(lines []string) (start, end int) {
	start, end = -1, -1
	opened := -1
	for i, line := range lines {
		if strings.TrimSpace(line) == sectionStart {
			opened = i
		} else if opened >= 0 && strings.HasPrefix(line, sectionEnd) && strings.Contains(line, "-->") {
			start = opened
			end = i
			opened = -1
		}
	}
	return start, end
}

func (d description) with(section string) string {
	return paragraphs(d.above, sectionStart, section, endMarker(section), d.below)
}

func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if strings.TrimSpace(part) != "" {
			kept = append(kept, strings.Trim(part, "\n"))
		}
	}
	return strings.Join(kept, "\n\n")
}
