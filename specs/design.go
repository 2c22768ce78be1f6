package specs

import (
	"index/suffixarray"
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/loop/loop/specs/internal/markdown"
)

// design is a design document: its sections, in order.
type design struct {
	name     string
	sections []designSection
	text     string // This is the whole document, in lower case.

	byName map[string]int // This has the first section that a citation may call so, in plain lower case.
	search func() designSearch
}

type designSection struct{ title, text string }

// maxNameBytes is how much of a citation is compared with the names of sections.
const maxNameBytes = 300

var (
	designRef           = regexp.MustCompile(`(?i)\bdesign(?:\.md)?(?:\]\([^)]*\))?(?:\s*[§:]\s*(?:§\s*)?|\s+([A-Z]\d))|§\s*`)
	sectionLabel        = regexp.MustCompile(`^([a-z]?\d+(?:\.\d+)*)\.?(?:\s+[—–:-])?\s+(.*)`)
	inlineMarkupRemover = strings.NewReplacer("`", "", "*", "", "_", "")
)

func readDesign(name string, doc *markdown.Document) *design {
	d := &design{name: name, text: strings.ToLower(doc.Lines(1, math.MaxInt)), byName: map[string]int{}}
	d.search = sync.OnceValue(d.newSearch)
	for i, b := range doc.Blocks {
		if b.Kind != markdown.Heading || b.Level == 1 {
			continue
		}
		title := strings.ToLower(inlineMarkupRemover.Replace(cleanTitle(b.Text)))
		names := []string{title}
		if m := sectionLabel.FindStringSubmatch(title); m != nil {
			names = m[1:]
		}
		for _, aside := range []string{" (", ": ", " — "} {
			if short, _, found := strings.Cut(names[len(names)-1], aside); found {
				names = append(names, short)
			}
		}
		for _, name := range names {
			if _, taken := d.byName[name]; !taken {
				d.byName[name] = len(d.sections)
			}
		}
		d.sections = append(d.sections, designSection{cleanTitle(b.Text), doc.SectionText(i)})
	}
	return d
}

// DesignSections returns the titles of the design's sections, which a [Placement] may name.
func (s *Spec) DesignSections() []string {
	if s.companions.design == nil {
		return nil
	}
	var titles []string
	for _, section := range s.companions.design.sections {
		titles = append(titles, section.title)
	}
	return unique(titles)
}

// citedBy finds "design § Name", "design C4", "§3.2", and the names in a "Design:" field or in the task's placement.
func (d *design) citedBy(t Task) []Excerpt {
	var cited []Excerpt
	text := strings.Join(append([]string{t.Text}, t.sections...), "; § ")
	text = markdown.OneLine(inlineMarkupRemover.Replace(text))
	if !containsFold(text, "design", "§") {
		return nil
	}
	seen := map[int]bool{}
	for _, at := range designRef.FindAllStringSubmatchIndex(text, -1) {
		rest := text[at[1]:]
		if at[2] >= 0 {
			rest = text[at[2]:]
		}
		for listed := true; listed; {
			section, length := d.sectionAt(rest)
			if length == 0 {
				break
			}
			if !seen[section] {
				s := d.sections[section]
				seen[section] = true
				cited = append(cited, Excerpt{d.name + ", " + s.title, s.text})
			}
			rest, listed = strings.CutPrefix(rest[length:], ", ")
		}
	}
	return cited
}

// sectionAt returns the index of the section with the longest name that text starts with, and that length.
func (d *design) sectionAt(text string) (section, length int) {
	for end := min(len(text), maxNameBytes); end > 0; end-- {
		rest := strings.TrimPrefix(text[end:], ".")
		endsInsideWord := rest != "" && (isAlphanumeric(rest[0]) || !utf8.RuneStart(rest[0]))
		if endsInsideWord {
			continue
		}
		if section, found := d.byName[strings.ToLower(text[:end])]; found {
			return section, end
		}
	}
	return 0, 0
}

var (
	// A bare § may be any document's, and so is left out here.
	sureDesignRef = regexp.MustCompile(`\b[Dd]esign(?:\.md)?(?:\]\([^)]*\))?(?:\s*§\s*|\s+([A-Z]\d+)\b)|; Design:\s*(?:§\s*)?`)
	endOfName     = regexp.MustCompile(`[,;:()|—–·]|\.+(?:\s|$)| - |$`)
)

// missing returns the sections that text cites and the design lacks. People shorten a heading,
// or cite a point that is only set in bold, so either will do.
func (d *design) missing(text string) []string {
	if !containsFold(text, "design") {
		return nil
	}
	var names []string
	text = markdown.OneLine(inlineMarkupRemover.Replace(strings.ReplaceAll(text, "\n  - ", "; ")))
	for _, at := range sureDesignRef.FindAllStringSubmatchIndex(text, -1) {
		rest := text[at[1]:min(len(text), at[1]+maxNameBytes)]
		name := strings.Trim(rest[:endOfName.FindStringIndex(rest)[0]], " .")
		if at[2] >= 0 {
			name = text[at[2]:at[3]]
			rest = text[at[2]:]
		}
		if _, length := d.sectionAt(rest); length > 0 {
			continue
		}
		namesNoSection := meansNone.MatchString(name) || strings.Contains(name, ".md") || strings.HasPrefix(name, "[")
		isLabel := at[2] >= 0
		if !namesNoSection && !d.hasPoint(strings.ToLower(name), isLabel) {
			names = append(names, name)
		}
	}
	return unique(names)
}

// A designSearch finds a name in a design without going through all of it.
type designSearch struct {
	labels map[string]bool // These are its words like "c4".
	text   *suffixarray.Index
	titles *suffixarray.Index // Each follows a line break.
}

var labelWord = regexp.MustCompile(`\b[a-z]\d+\b`)

func (d *design) newSearch() designSearch {
	var titles []byte
	for _, s := range d.sections {
		titles = append(titles, "\n"+strings.ToLower(inlineMarkupRemover.Replace(s.title))...)
	}
	return designSearch{setOf(labelWord.FindAllString(d.text, -1)), suffixarray.New([]byte(d.text)), suffixarray.New(titles)}
}

func (d *design) hasPoint(name string, isLabel bool) bool {
	search := d.search()
	if isLabel {
		return search.labels[name]
	}
	has := func(index *suffixarray.Index, text string) bool { return len(index.Lookup([]byte(text), 1)) > 0 }
	words := strings.Fields(name)
	start := strings.Join(words[:min(len(words), 2)], " ")
	if start == "" || has(search.text, "**"+start) || has(search.titles, start) {
		return true
	}
	return len(words) > 1 && fillerWord.MatchString(words[1]) && has(search.titles, "\n"+words[0])
}

// fillerWord matches a word that continues the sentence, and so is not part of a heading.
var fillerWord = regexp.MustCompile(`^(?:and|or|for|in|on|is|has|says|gives|lists|describes|so|that|which|to|with|as)$`)
