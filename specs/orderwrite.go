package specs

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const orderHeader = `# The order in which loop builds %s. A model wrote it for "loop plan --refine": check it, edit it, and commit it.
# A task waits for what it "needs", and for what its document states. One that is missing here keeps its place in the
# document, and so does one whose text has changed since it was "seen".
`

// OrderFileWith returns the text of the spec's order file, with placements for the tasks that it has none for.
// An entry that still holds stays as it was written, with its comments.
func (s *Spec) OrderFileWith(answer []Placement) []byte {
	header, written := s.companions.order.split()
	if strings.TrimSpace(header) == "" {
		header = fmt.Sprintf(orderHeader, filepath.Base(s.Path))
	}
	placements := s.WithPlacements(answer).placements
	parts := []string{strings.TrimRight(header, "\n")}
	for _, t := range s.Tasks {
		p, isPlaced := placements[t.ID]
		switch {
		case written[p.Line] != "":
			parts = append(parts, written[p.Line])
		case isPlaced && !p.InPlace:
			parts = append(parts, p.entry(t.Title))
		}
	}
	return []byte(strings.Join(parts, "\n\n") + "\n")
}

// split returns what stands before the first entry, and each entry with the comments just above it, by the line of its id.
func (o orderFile) split() (header string, entries map[int]string) {
	if !o.isBlock {
		return "", nil
	}
	lines := strings.Split(strings.ReplaceAll(o.text, "\r\n", "\n"), "\n")
	entries = map[int]string{}
	end := len(lines)
	for _, p := range slices.Backward(o.placements) {
		line := p.Line
		start := min(line-1, end)
		for start > 0 && strings.HasPrefix(lines[start-1], "#") {
			start--
		}
		entries[line] = strings.TrimRight(strings.Join(lines[start:end], "\n"), "\n ")
		end = start
	}
	return strings.Join(lines[:end], "\n"), entries
}

// entry returns the placement as an order file has it.
func (p Placement) entry(title string) string {
	lines := []string{"# " + withoutControls(shortLine(title)), strconv.Quote(p.ID) + ":", "  needs:"}
	if len(p.Needs) == 0 {
		lines[len(lines)-1] += " []"
	}
	for _, id := range p.Needs {
		lines = append(lines, "    "+strconv.Quote(id)+": "+yamlText(p.Why[id], plainSentence))
	}
	if p.Kind != "" {
		lines = append(lines, "  kind: "+p.Kind)
	}
	if len(p.Files) > 0 {
		lines = append(lines, "  files: "+yamlList(p.Files))
	}
	if len(p.Sections) > 0 {
		lines = append(lines, "  sections: "+yamlList(p.Sections))
	}
	if p.Seen != "" {
		lines = append(lines, "  seen: "+strconv.Quote(p.Seen))
	}
	return strings.Join(lines, "\n")
}

// These texts need no quotes: as a value, and as an item in brackets.
var (
	plainSentence = regexp.MustCompile(`^\pL[\pL\pN_./()',;+-]*(?: [\pL\pN_./()',;+-]+)+$`)
	plainItem     = regexp.MustCompile(`^\pL[\pL\pN_-]*[./ ][\pL\pN_./ -]*[\pL\pN]$`)
)

// yamlText quotes a text unless it is plain. YAML knows all the escapes that Go writes.
func yamlText(text string, plain *regexp.Regexp) string {
	if plain.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func yamlList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = yamlText(item, plainItem)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// withoutControls drops the characters that YAML allows in no comment.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return -1
	}, text)
}
