package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// design is a design document: its sections, in order.
type design struct {
	name     string
	sections []section
}

type section struct {
	title, text string
	names       []string // what a citation may call it, in plain lower case
}

var (
	designRef    = regexp.MustCompile(`(?i)\bdesign(?:\.md)?(?:\]\([^)]*\))?(?:\s*[§:]\s*(?:§\s*)?|\s+([A-Z]\d))|§\s*`)
	sectionLabel = regexp.MustCompile(`^([a-z]?\d+(?:\.\d+)*)\.?(?:\s+[—–:-])?\s+(.*)`)
	plainText    = strings.NewReplacer("`", "", "*", "", "_", "")
)

func readDesign(name string, doc *markdown.Document) design {
	d := design{name: name}
	for i, b := range doc.Blocks {
		if b.Kind != markdown.Heading || b.Level == 1 {
			continue
		}
		title := strings.ToLower(plainText.Replace(cleanTitle(b.Text)))
		names := []string{title}
		if m := sectionLabel.FindStringSubmatch(title); m != nil {
			names = m[1:]
		}
		for _, aside := range []string{" (", ": ", " — "} {
			if short, _, found := strings.Cut(names[len(names)-1], aside); found {
				names = append(names, short)
			}
		}
		d.sections = append(d.sections, section{cleanTitle(b.Text), doc.SectionText(i), names})
	}
	return d
}

// citedBy finds "design § Name", "design C4", "§3.2" and the names in a "Design:" field.
func (d design) citedBy(t Task) []Excerpt {
	var cited []Excerpt
	text := markdown.OneLine(plainText.Replace(t.Text))
	for _, at := range designRef.FindAllStringSubmatchIndex(text, -1) {
		start := at[1]
		if at[2] >= 0 {
			start = at[2]
		}
		for rest := strings.ToLower(text[start:]); ; {
			s, length := d.sectionAt(rest)
			if length == 0 {
				break
			}
			if e := (Excerpt{d.name + ", " + s.title, s.text}); !slices.Contains(cited, e) {
				cited = append(cited, e)
			}
			if rest = rest[length:]; !strings.HasPrefix(rest, ", ") {
				break
			}
			rest = rest[len(", "):]
		}
	}
	return cited
}

// sectionAt returns the section with the longest name that text starts with, and that length.
func (d design) sectionAt(text string) (best section, length int) {
	for _, s := range d.sections {
		for _, name := range s.names {
			rest, found := strings.CutPrefix(text, name)
			if rest = strings.TrimPrefix(rest, ".") + " "; found && len(name) > length && !isLetter(rest[0]) && !isDigit(rest[0]) {
				best, length = s, len(name)
			}
		}
	}
	return best, length
}
