package specs

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/lazy"
	"github.com/loop/loop/specs/internal/markdown"
)

// design is a design document: its sections, in order.
type design struct {
	name     string
	sections []designSection
	text     string // all of it, in plain lower case
}

type designSection struct {
	title, text string
	names       []string // what a citation may call it, in plain lower case
}

var (
	designRef    = lazy.Compile(`(?i)\bdesign(?:\.md)?(?:\]\([^)]*\))?(?:\s*[§:]\s*(?:§\s*)?|\s+([A-Z]\d))|§\s*`)
	sectionLabel = lazy.Compile(`^([a-z]?\d+(?:\.\d+)*)\.?(?:\s+[—–:-])?\s+(.*)`)
	plainText    = strings.NewReplacer("`", "", "*", "", "_", "")
)

func readDesign(name string, doc *markdown.Document) *design {
	d := &design{name: name, text: strings.ToLower(doc.Lines(1, math.MaxInt))}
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
		d.sections = append(d.sections, designSection{cleanTitle(b.Text), doc.SectionText(i), names})
	}
	return d
}

// citedBy finds "design § Name", "design C4", "§3.2" and the names in a "Design:" field.
func (d *design) citedBy(t Task) []Excerpt {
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
func (d *design) sectionAt(text string) (best designSection, length int) {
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

var (
	// A bare § may be any document's, and so is left out here.
	sureDesignRef = lazy.Compile(`\b[Dd]esign(?:\.md)?(?:\]\([^)]*\))?(?:\s*§\s*|\s+([A-Z]\d+)\b)|; Design:\s*(?:§\s*)?`)
	endOfName     = lazy.Compile(`[,;:()|—–·]|\.+(?:\s|$)| - |$`)
)

// missing returns the sections that text cites and the design lacks. People shorten a heading,
// or cite a point that is only set in bold, so either will do.
func (d *design) missing(text string) []string {
	var names []string
	text = markdown.OneLine(plainText.Replace(strings.ReplaceAll(text, "\n  - ", "; ")))
	for _, at := range sureDesignRef.FindAllStringSubmatchIndex(text, -1) {
		rest := text[at[1]:]
		name := strings.Trim(rest[:endOfName.FindStringIndex(rest)[0]], " .")
		if at[2] >= 0 {
			name, rest = text[at[2]:at[3]], text[at[2]:]
		}
		_, length := d.sectionAt(strings.ToLower(rest))
		if length == 0 && !nothing.MatchString(name) && !strings.Contains(name, ".md") && !strings.HasPrefix(name, "[") && !d.mentions(strings.ToLower(name), at[2] >= 0) {
			names = appendNew(names, name)
		}
	}
	return names
}

func (d *design) mentions(name string, isLabel bool) bool {
	if isLabel {
		found, _ := regexp.MatchString(`\b`+name+`\b`, d.text)
		return found
	}
	words := strings.Fields(name)
	start := strings.Join(words[:min(len(words), 2)], " ")
	return strings.Contains(d.text, "**"+start) || slices.ContainsFunc(d.sections, func(s designSection) bool {
		title := strings.ToLower(plainText.Replace(s.title))
		return strings.Contains(title, start) || len(words) > 1 && filler.MatchString(words[1]) && strings.HasPrefix(title, words[0])
	})
}

// filler is a word that goes on with the sentence, and not with a heading.
var filler = lazy.Compile(`^(?:and|or|for|in|on|is|has|says|gives|lists|describes|so|that|which|to|with|as)$`)
