package specs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

const abusePrefix = "abuse case "

var (
	requirementRef = regexp.MustCompile(`(?i)\b(R|AC|NFR|FR|req(?:uirement)?s? ?|abuse cases? )?-?0*(\d+[a-z]?\.)?(\d+)([a-z]?)\b` +
		`(?:\s*(?:[–—-]|\.\.+|to\b|through\b)\s*(?:R|AC|NFR|FR|REQ)?-?(\d+[a-z]?\.)?(\d+)\b)?`)
	allRequirements  = regexp.MustCompile(`(?i)^(?:all|every)`)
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
		ids = append(ids, requirementIDs(markdown.WithoutRemarks(text), "R")...)
	}
	return unique(ids)
}

// requirementsNamed returns the requirements that prose names. A bare number there counts only if it continues a list.
func requirementsNamed(text string) []string { return requirementIDs(markdown.Prose(text), "") }

// requirementsListed returns the requirements in a table's cell, where a bare number counts too.
func requirementsListed(text string) []string {
	return appendNew(requirementIDs(markdown.WithoutRemarks(text), "R"), requirementsNamed(text)...)
}

func abuseCasesNamed(text string) []string {
	if !containsFold(text, "abuse") {
		return nil
	}
	return onlyAbuseCases(requirementsNamed(markdown.OneLine(text)))
}

func onlyAbuseCases(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, abusePrefix) })
}

var idSeparator = regexp.MustCompile(`^\s*(?:,|,? and|/|&)\s*$`)

// requirementIDs reads ids and ranges. A number takes the prefix of the one before it, or at first the given one.
func requirementIDs(text, first string) []string {
	var ids []string
	prefix := first
	end := 0
	for _, at := range requirementRef.FindAllStringSubmatchIndex(text, -1) {
		m := submatches(text, at)
		before := strings.TrimSpace(text[:at[0]])
		followsID := end > 0 && idSeparator.MatchString(text[end:at[0]])
		startsItem := before == "" || strings.HasSuffix(before, ",") || strings.HasSuffix(before, " and")
		inList := followsID || first != "" && startsItem
		switch written := strings.ToUpper(m[1]); {
		case strings.HasPrefix(written, "ABUSE"):
			prefix = abusePrefix
		case strings.HasPrefix(written, "REQ"):
			prefix = "R"
		case written != "":
			prefix = written
		case !inList:
			continue
		}
		from, _ := strconv.Atoi(m[3])
		to, _ := strconv.Atoi(m[6])
		if m[2] != "" && m[5] != "" && m[2] != m[5] { // The range runs from one requirement into another.
			first, _ := strconv.Atoi(strings.TrimSuffix(m[2], "."))
			last, _ := strconv.Atoi(strings.TrimSuffix(m[5], "."))
			ids = append(ids, idsInRange(prefix, first, last-1)...)
			m[2] = m[5]
			from = 1
		}
		ids = append(ids, prefix+m[2]+strconv.Itoa(from)+m[4])
		ids = append(ids, idsInRange(prefix+m[2], from+1, to)...)
		end = at[1]
	}
	return unique(ids)
}

// submatches returns the groups of a match, from their offsets.
func submatches(text string, at []int) []string {
	groups := make([]string, len(at)/2)
	for i := range groups {
		if at[2*i] >= 0 {
			groups[i] = text[at[2*i]:at[2*i+1]]
		}
	}
	return groups
}

// idsInRange returns the ids of a range.
func idsInRange(prefix string, from, to int) (ids []string) {
	for n := from; n <= to && n-from < maxRange; n++ {
		ids = append(ids, prefix+strconv.Itoa(n))
	}
	return ids
}

// lettersOf returns what stands before the number of an id.
func lettersOf(id string) string { return id[:strings.IndexAny(id+"0", "0123456789")] }

var requirementsLead = regexp.MustCompile(`(?i)(?:` + requirementsWords + `|validates|satisfies|\breqs?\b)(?: covered| coverage|` +
	` addressed)?[\s:：*_|(]*`)

// requirementsCited returns the requirements and stories that a line of a design cites.
func requirementsCited(line string) []string {
	if !strings.ContainsAny(line, "0123456789") {
		return nil
	}
	line = strings.ReplaceAll(line, "、", ", ")
	ids := requirementsNamed(line)
	for _, at := range requirementsLead.FindAllStringIndex(line, maxRange) {
		ids = append(ids, requirementIDs(line[at[1]:], "R")...)
	}
	for _, m := range storyName.FindAllStringSubmatch(line, maxRange) {
		ids = append(ids, "US"+m[1])
	}
	return ids
}

// requirementsByLine returns what each line of a design cites. In a table's column of requirements, a bare number is one.
func requirementsByLine(lines []writtenLine) [][]string {
	cited := make([][]string, len(lines))
	column := -1
	for i, l := range lines {
		cited[i] = requirementsCited(l.written)
		if !l.isRow() {
			continue
		}
		cells := strings.Split(strings.ReplaceAll(l.written, "、", ", "), "|")
		if i == 0 || !lines[i-1].isRow() {
			column = slices.IndexFunc(cells, requirementsLead.MatchString)
		} else if column >= 0 && column < len(cells) {
			cited[i] = append(cited[i], requirementsListed(strings.Trim(cells[column], " *"))...)
		}
	}
	return cited
}
