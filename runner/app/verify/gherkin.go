package verify

import (
	"regexp"
	"strings"
	"unicode"
)

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// printable removes colour codes and control characters, which a terminal would act on.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		isControl := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		if isControl && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, colourCode.ReplaceAllString(text, ""))
}

// oneLine makes text safe behind a keyword, where it can start no line of its own.
func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

var notInTag = regexp.MustCompile(`[^\pL\pN._-]+`)

// formatTags writes each name once, as a tag: "abuse case 2" is @abuse-case-2.
func formatTags(names []string) string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = "@" + notInTag.ReplaceAllString(name, "-")
	}
	return strings.Join(uniqueBy(all, func(tag string) string { return tag }), " ")
}

var (
	// EARS writes its keywords in capitals, as a rule. In lower case, only those that open a clause count.
	earsKeyword = regexp.MustCompile(`\b(?:GIVEN|WHILE|WHERE|WHEN|IF|THEN|AND|BUT)\b|(?:^|, )(?i:given|while|where|when|if|then)\b`)
	earsSubject = regexp.MustCompile(`(?i)(?:,\s*|\s)((?:the|it)\b(?:\s+[\w-]+){0,3}?\s+(?:shall|must))\b`)
	modalVerb   = regexp.MustCompile(`\b(?:SHALL|MUST)(?: NOT)?\b`)
)

// splitRequirement splits a requirement in EARS notation into its preconditions, its triggers and its responses.
func splitRequirement(text string) (given, when, then []string) {
	text = strings.ReplaceAll(oneLine(text), "**", "")
	if at := earsSubject.FindStringSubmatchIndex(text); at != nil && !strings.Contains(strings.ToLower(text[:at[2]]), "then ") {
		text = text[:at[0]] + " THEN " + text[at[2]:] // "WHILE it is idle the system SHALL …" has no THEN.
	}
	into := &then
	start := 0
	for _, at := range append(earsKeyword.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		if into == &then && start > 0 && strings.HasPrefix(text[at[0]:], ",") { // The response goes on.
			continue
		}
		if clause := strings.Trim(text[start:at[0]], " ,.;"); clause != "" {
			*into = append(*into, modalVerb.ReplaceAllStringFunc(clause, strings.ToLower))
		}
		start = at[1]
		switch strings.ToUpper(strings.TrimLeft(text[at[0]:at[1]], ", ")) {
		case "GIVEN", "WHILE", "WHERE":
			into = &given
		case "WHEN", "IF":
			into = &when
		case "THEN":
			into = &then
		}
	}
	return given, when, then
}
