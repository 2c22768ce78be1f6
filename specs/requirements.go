package specs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

const maxRange = 200 // ids in a range of requirements

var (
	requirementRef = regexp.MustCompile(`(?i)\b(R|AC|NFR|FR|req(?:uirement)?s? |abuse cases? )?-?(\d+[a-z]?\.)?(\d+)([a-z]?)\b` +
		`(?:\s*[–—-]\s*(?:R|AC|NFR|FR)?(?:\d+[a-z]?\.)?(\d+)\b)?`)
	requirementAside = regexp.MustCompile(`\((?:[A-Z]\d+; )?((?:R|AC|NFR|req )\d[^)]*)\)`)
)

// readRequirementIDs returns the requirements that a task names, with ranges
// expanded: in its field, or else in an aside such as "(AC1, AC4)".
func readRequirementIDs(e entry) []string {
	texts := e.values(requirementsLabel)
	if len(texts) == 0 {
		for _, m := range requirementAside.FindAllStringSubmatch(e.Text, -1) {
			texts = append(texts, m[1])
		}
	}
	var ids []string
	for _, text := range texts {
		text, prefix := markdown.WithoutRemarks(text), "R"
		for _, at := range requirementRef.FindAllStringSubmatchIndex(text, -1) {
			m := requirementRef.FindStringSubmatch(text[at[0]:at[1]])
			before := strings.TrimSpace(text[:at[0]])
			switch written := strings.ToUpper(m[1]); {
			case strings.HasPrefix(written, "ABUSE"):
				prefix = "abuse case "
			case strings.HasPrefix(written, "REQ"):
				prefix = "R"
			case written != "":
				prefix = written
			case before != "" && !strings.HasSuffix(before, ",") && !strings.HasSuffix(before, " and"):
				continue // a number in prose
			}
			ids = appendNew(ids, prefix+m[2]+m[3]+m[4])
			first, _ := strconv.Atoi(m[3])
			last, _ := strconv.Atoi(m[5])
			for n := first + 1; n <= last && n-first < maxRange; n++ {
				ids = appendNew(ids, prefix+m[2]+strconv.Itoa(n))
			}
		}
	}
	return ids
}

// requirements is a requirements document: the text of each id in it.
type requirements struct {
	name string
	text map[string]string
}

var (
	requirementHeading = regexp.MustCompile(`^(?:Requirement |R)(\d+[a-z]?)\b`)
	requirementLead    = regexp.MustCompile(`^(?:\[.\] )?[*_]*((?:R|AC|NFR|FR)-?\d+[a-z]?(?:\.\d+)?)\b`)
	numberedList       = regexp.MustCompile(`(?i)abuse cases|non-functional|acceptance criteria`)
	listPrefixes       = map[string]string{"abuse cases": "abuse case ", "non-functional": "NFR", "acceptance criteria": "AC"}
)

// readRequirements indexes a document by id. R1.2 is item 2 under the heading
// "Requirement 1", unless an item carries that id itself.
func readRequirements(name string, doc *markdown.Document) requirements {
	r := requirements{name, map[string]string{}}
	prefix, level := "", 0 // of the ids of numbered items; of the requirement's heading
	for i, top := range doc.Blocks {
		if top.Kind == markdown.Heading {
			if m := requirementHeading.FindStringSubmatch(cleanTitle(top.Text)); m != nil {
				r.text["R"+m[1]], prefix, level = doc.SectionText(i), "R"+m[1]+".", top.Level
			} else if level == 0 || top.Level <= level {
				prefix, level = listPrefixes[strings.ToLower(numberedList.FindString(top.Text))], 0
			}
			continue
		}
		for b := range markdown.Walk(doc.Blocks[i : i+1]) {
			text := b.Text
			if b.Kind == markdown.Item {
				text = b.Children[0].Text
			}
			id := ""
			if m := requirementLead.FindStringSubmatch(text); m != nil && b.Kind != markdown.Fence {
				id = strings.ReplaceAll(m[1], "-", "")
			} else if b.Number > 0 && prefix != "" {
				id = prefix + strconv.Itoa(b.Number)
			} else if level == 0 && strings.Contains(strings.ToLower(text), "abuse cases") {
				prefix = "abuse case "
			}
			if id != "" && r.text[id] == "" {
				r.text[id] = strings.TrimSpace(doc.Lines(b.Line, b.End))
			}
		}
	}
	return r
}

func (r requirements) citedBy(t Task) []Excerpt {
	var cited []Excerpt
	for _, id := range t.Requirements {
		whole, _, isPart := strings.Cut(id, ".")
		if isPart && slices.Contains(t.Requirements, whole) {
			continue
		}
		if text := cmp.Or(r.text[id], r.text[strings.Replace(id, "AC", "R", 1)]); text != "" {
			cited = append(cited, Excerpt{fmt.Sprintf("%s, %s", r.name, id), text})
		}
	}
	return cited
}
