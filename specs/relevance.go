package specs

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// These are the scores of the ties between a part of a document and a task.
const (
	boundaryScore    = 12.0 // A heading above the part has a name in the task's boundary.
	nameScore        = 8.0  // A heading above the part has a name or a file that the task mentions.
	tracedScore      = 4.0  // A table gives a requirement of the task's to what a heading above the part names.
	wordsScore       = 5.0  // The task uses all the words of a heading above the part.
	requirementScore = 6.0  // The part cites all the requirements that the task does, and few others.
	mentionScore     = 3.0  // Only this part has a name or a file that the task mentions.
	minScore         = 1.5
	inheritedShare   = 0.8 // This share of a section's score goes to what is under it.
)

// A match is a part with what of it concerns a task, and how much.
type match struct {
	part  *part
	text  string
	score float64
}

// rank returns the parts that have anything to do with a task, the best first.
func rank(t Task, parts []*part) []match {
	topic := topicOf(t, parts)
	var matches []match
	citing := topic.citingSections(parts)
	for _, p := range parts {
		m := match{part: p, text: p.text, score: topic.scoreTitles(p.titles)}
		lines := p.body
		if m.score < nameScore || len(p.text) > maxWholeBytes {
			lines = topic.relevantRows(lines)
			m.text = p.quote(lines)
		}
		cites := topic.scoreRequirements(p.title(), lines)
		for depth := range p.titles {
			cites = max(cites, citing[sectionKey(p.titles[:depth+1])]*inheritedShare)
		}
		m.score += cites + topic.scoreMentions(m.text)
		if len(m.text) > maxWholeBytes { // The beginning of a long fence is better than nothing.
			m.text = strings.ToValidUTF8(m.text[:maxWholeBytes-len(cutMark)], "") + cutMark
		}
		if m.score > 0 {
			matches = append(matches, m)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches
}

func sectionKey(titles []string) string { return strings.Join(titles, "\n") }

// citingSections scores the sections that say in one line which requirements they are for. That holds for all of the section.
func (c *topic) citingSections(parts []*part) map[string]float64 {
	scores := map[string]float64{}
	lines := map[string]int{}
	for _, p := range parts {
		key := sectionKey(p.titles)
		for _, ids := range requirementsByLine(p.body) {
			lines[key] += min(1, len(ids))
		}
		scores[key] = max(scores[key], c.scoreRequirements(p.title(), p.body))
	}
	maps.DeleteFunc(scores, func(key string, _ float64) bool { return lines[key] > 1 })
	return scores
}

const cutMark = "\n[the rest is in the document]"

// scoreTitles goes by the best heading, so that a component's subsections come with it. A nearer one counts more.
func (c *topic) scoreTitles(titles []string) float64 {
	best := 0.0
	for i, title := range titles {
		best = max(best, c.scoreTitle(title)*math.Pow(inheritedShare, float64(len(titles)-1-i)))
	}
	return best
}

var titleAside = regexp.MustCompile(`^[\d.\s]+|^\w+ \d+: |\s*[(（].*`)

func (c *topic) scoreTitle(title string) float64 {
	lower := strings.ToLower(title)
	joined := strings.ReplaceAll(lower, " ", "") // "Album Service" matches AlbumService.
	has := func(name string) bool { return hasName(lower, name) || strings.TrimLeft(joined, "0123456789.") == name }
	if slices.ContainsFunc(c.boundary, has) {
		return boundaryScore
	}
	title = strings.Trim(titleAside.ReplaceAllString(title, ""), "`")
	score := c.scoreWords(title)
	for _, name := range c.names {
		if has(name) { // A name that many headings have, such as a package's, tells little.
			score = max(score, nameScore/max(1, float64(c.titlesWith[name]-1)))
		}
	}
	if len(wordsOf(title)) > 0 && hasName(c.traced, strings.ToLower(title)) {
		score = max(score, tracedScore)
	}
	return score
}

func (c *topic) scoreWords(title string) float64 {
	// The words of other scripts may have no spaces between them.
	if strings.ContainsFunc(title, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsLetter(r) }) {
		if strings.Contains(c.text, strings.ToLower(title)) {
			return wordsScore / 2
		}
		return 0
	}
	words := wordsOf(title)
	var inText, inTitle float64
	for w := range words {
		if c.words[w] {
			inText++
		}
		if c.titleWords[w] {
			inTitle++
		}
	}
	// One word in common is chance, unless the task's title has it and the heading has no other.
	if len(words) == 0 || inText < 2 && inTitle < float64(len(words)) {
		return 0
	}
	shared := inText / float64(len(words))
	return wordsScore * shared * shared * (1 + inTitle/float64(len(words))) / 2
}

func (c *topic) scoreMentions(text string) float64 {
	text = strings.ToLower(text)
	score := 0.0
	for _, name := range c.names {
		if hasName(text, name) {
			score += mentionScore / math.Sqrt(float64(max(1, c.partsWith[name])))
		}
	}
	return min(score, 2*mentionScore)
}

func (c *topic) scoreRequirements(title string, lines []writtenLine) float64 {
	if len(c.task.Requirements) == 0 {
		return 0
	}
	ids := requirementsCited(title)
	for _, line := range requirementsByLine(lines) {
		ids = append(ids, line...)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	shared := float64(len(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !c.task.Cites(id) })))
	if shared == 0 {
		return 0
	}
	ofPart := shared / float64(len(ids))
	ofTask := min(1, shared/float64(len(c.task.Requirements)))
	return requirementScore * (ofPart + ofTask) / 2
}

// A table with more rows than this lists many things, of which few are one task's.
const maxWholeRows = 6

// relevantRows leaves out the rows of a long table that do not concern the task, if any do.
func (c *topic) relevantRows(lines []writtenLine) []writtenLine {
	const headerLines = 2
	var kept []writtenLine
	cited := requirementsByLine(lines)
	for i := 0; i < len(lines); {
		end := i + 1
		if lines[i].isRow() {
			end = runEnd(lines, i, writtenLine.isRow)
		}
		var own []writtenLine
		for row := i + headerLines; row < end; row++ {
			if slices.ContainsFunc(cited[row], c.task.Cites) || c.scoreMentions(lines[row].written) > 0 {
				own = append(own, lines[row])
			}
		}
		if len(own) > 0 && end-i-headerLines > maxWholeRows {
			kept = append(kept, lines[i:i+headerLines]...)
			kept = append(kept, own...)
		} else {
			kept = append(kept, lines[i:end]...)
		}
		i = end
	}
	return kept
}
