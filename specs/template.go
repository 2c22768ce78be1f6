package specs

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/loop/loop/specs/internal/markdown"
)

// WithoutTemplate returns Markdown without what its template said to its author: comments, instructions,
// placeholders that nobody filled in, and the headings that are left with nothing under them.
func WithoutTemplate(text string) string {
	lines := writtenLines(text)
	dropComments(lines)
	dropAuthoringSections(lines)
	dropLayoutOptions(lines)
	dropInstructions(lines)
	dropPlaceholders(lines)
	dropEmptiedTables(lines)
	dropEmptiedSections(lines)

	var kept []string
	for i, l := range lines {
		// What is dropped would leave a blank line on each side.
		followsBlank := len(kept) == 0 || strings.TrimSpace(kept[len(kept)-1]) == ""
		followsDropped := i > 0 && lines[i-1].dropped
		spare := l.isBlank() && followsDropped && followsBlank
		if !l.dropped && !spare {
			kept = append(kept, l.written)
		}
	}
	return strings.TrimRightFunc(strings.TrimLeft(strings.Join(kept, "\n"), "\n"), unicode.IsSpace)
}

// A writtenLine is a line as it was read, and as it stands in its document.
type writtenLine struct {
	markdown.Line
	written string
	dropped bool
}

func writtenLines(text string) []writtenLine {
	doc := markdown.Fragment(text)
	var lines []writtenLine
	for _, l := range doc.LineByLine() {
		lines = append(lines, writtenLine{Line: l, written: doc.Lines(l.N, l.N)})
	}
	return lines
}

func (l writtenLine) isCode() bool  { return l.Kind == markdown.Fence }
func (l writtenLine) isBlank() bool { return !l.isCode() && strings.TrimSpace(l.written) == "" }
func (l writtenLine) isRow() bool {
	return !l.isCode() && strings.HasPrefix(strings.TrimSpace(l.written), "|")
}

// isContent is false for what only gives a document its shape.
func (l writtenLine) isContent() bool {
	return l.Kind != markdown.Heading && strings.Trim(l.written, " \t-*_") != ""
}

func drop(lines []writtenLine) {
	for i := range lines {
		lines[i].dropped = true
	}
}

// runEnd returns the first line after start that does not continue it.
func runEnd(lines []writtenLine, start int, continues func(writtenLine) bool) int {
	end := start + 1
	for end < len(lines) && continues(lines[end]) {
		end++
	}
	return end
}

func sectionEnd(lines []writtenLine, heading int) int {
	return runEnd(lines, heading, func(l writtenLine) bool { return l.Level == 0 || l.Level > lines[heading].Level })
}

func joinLines(lines []writtenLine) string {
	written := make([]string, len(lines))
	for i, l := range lines {
		written[i] = l.written
	}
	return strings.Join(written, "\n")
}

// dropComments takes out HTML comments, except in code. One that is never closed is text.
func dropComments(lines []writtenLine) {
	lastClose := -1
	for i, l := range lines {
		if strings.Contains(l.written, "-->") {
			lastClose = i
		}
	}
	inComment := false
	for i := range lines[:lastClose+1] {
		l := &lines[i]
		if !inComment && (l.isCode() || !strings.Contains(l.written, "<!--")) {
			continue
		}
		var kept strings.Builder
		prose := markdown.Prose(l.written)
		for at := 0; at < len(l.written); at++ {
			switch {
			case inComment && strings.HasPrefix(l.written[at:], "-->"):
				inComment = false
				at += len("->")
			case inComment:
			case strings.HasPrefix(prose[at:], "<!--"):
				inComment = true
			default:
				kept.WriteByte(l.written[at])
			}
		}
		l.written = strings.TrimRight(kept.String(), " \t")
		l.dropped = strings.Trim(l.written, " \t-*>") == ""
	}
}

var (
	// Spec Kit's plan has sections that tell its own commands what to do. A design may have a real
	// section of such a name, so what it says must give it away too.
	authoringTitle = regexp.MustCompile(`(?i)^\W*(?:execution flow|progress tracking|phase [0-3]\+?:|quick guidelines|` +
		`review & acceptance checklist|execution status|task generation rules|validation checklist|documentation \(this feature\))`)
	authoringText = regexp.MustCompile(`(?i)command scope|\(main\)|this template|` +
		`(?:^|[\s(\x60])/(?:speckit\.)?(?:plan|tasks|specify)\b\x60? command|/speckit\.|NEEDS CLARIFICATION|` +
		`extract entities from|checked by main|during main\(\)|updated by main|applied during main|during execution flow|# this file|` +
		`(?-i:\bSTOP\b)`)
)

func dropAuthoringSections(lines []writtenLine) {
	for i, l := range lines {
		if l.Kind != markdown.Heading || !authoringTitle.MatchString(l.Text) {
			continue
		}
		if section := lines[i:sectionEnd(lines, i)]; authoringText.MatchString(joinLines(section)) {
			drop(section)
		}
	}
}

var layoutOption = regexp.MustCompile(`^\s*# (?:\[REMOVE IF UNUSED\]|Option \d: (?:Single project|Web application|Mobile \+ API))`)

// dropLayoutOptions takes out Spec Kit's sample folders where nobody chose among them, and else only their label.
func dropLayoutOptions(lines []writtenLine) {
	isOption := func(l writtenLine) bool { return layoutOption.MatchString(l.written) }
	for i, l := range lines {
		if !l.Opens {
			continue
		}
		fence := lines[i:runEnd(lines, i, func(l writtenLine) bool { return l.isCode() && !l.Opens })]
		switch first := slices.IndexFunc(fence, isOption); {
		case first < 0:
		case slices.ContainsFunc(fence[first+1:], isOption):
			drop(fence)
		default:
			fence[first].dropped = true
		}
	}
}

var (
	// These are the first words of paragraphs in the templates of Spec Kit and cc-sdd.
	templateInstruction = regexp.MustCompile(`^[^\pL\pN]*(?:(?:Note|IMPORTANT|Purpose|Approach|Warning|Tests)\W+)?(?:` +
		`ACTION REQUIRED\W*(?::|$)|GATE: (?:Must pass before Phase|Checked by main|.*Phase 0)|Fill ONLY if|This template is filled in|` +
		`The /\S+ command STOPS|` +
		`The examples below include|Examples? of (?:foundational tasks|marking unclear)|Paths shown below assume|` +
		`Provide sufficient detail to ensure implementation|Include essential sections that|Approaching 1000 lines|Sections may be reordered|` +
		`State the responsibility boundary of this spec|\d-\d paragraphs max$)`)
	// These begin remarks of one line in cc-sdd's design, which authors often leave among their own.
	templateRemark = regexp.MustCompile(`^[> _]*(?:Reference detailed discovery notes in|Capture key decisions in text and|` +
		`Supporting sections below should remain|` +
		`Keep rationale concise here|For repeated structures, describe the pattern|Each file should have one clear responsibility. Group|` +
		`Avoid duplicating what Components and|Describe flow-level decisions|Omit this section only when|Skip this section entirely for|` +
		`Skip subsections that are not relevant|Provide only the diagrams needed|Provide a quick reference before diving|Map each requirement ID|` +
		`Use this section (?:for complex or compliance|for features handling auth|when performance targets))`)
	headingRemark = regexp.MustCompile(` ?\*?\((?:mandatory|include if [^)]*|OPTIONAL - only if tests requested)\)\*?`)
)

func dropInstructions(lines []writtenLine) {
	for i, l := range lines {
		switch {
		case l.isCode(), l.dropped:
		case l.Kind == markdown.Heading:
			lines[i].written = headingRemark.ReplaceAllString(l.written, "")
		case templateRemark.MatchString(l.written):
			lines[i].dropped = true
		case templateInstruction.MatchString(l.written):
			drop(lines[i:runEnd(lines, i, func(next writtenLine) bool {
				wraps := next.Kind == markdown.Paragraph && !next.isBlank() && !strings.HasPrefix(next.Text, "**")
				opensList := l.Kind == markdown.Item || strings.HasSuffix(l.Text, ":")
				return wraps || next.Kind == markdown.Item && opensList
			})])
		}
	}
}

func dropEmptiedTables(lines []writtenLine) {
	const headerLines = 2
	for i := 0; i < len(lines); i++ {
		if !lines[i].isRow() {
			continue
		}
		table := lines[i:runEnd(lines, i, writtenLine.isRow)]
		if len(table) > headerLines && !slices.ContainsFunc(table[headerLines:], func(l writtenLine) bool { return !l.dropped }) {
			drop(table)
		}
		i += len(table) - 1
	}
}

var bareLabel = regexp.MustCompile(`^\*\*[^*]+(?::\*\*|\*\*:)$`)

// dropEmptiedSections spares a heading that never had anything under it, which may be a statement by itself.
func dropEmptiedSections(lines []writtenLine) {
	wasDropped := func(l writtenLine) bool { return l.dropped }
	remains := func(l writtenLine) bool { return !l.dropped && l.isContent() && !bareLabel.MatchString(l.written) }
	for i, l := range lines {
		if l.Kind != markdown.Heading {
			continue
		}
		section := lines[i:sectionEnd(lines, i)]
		if slices.ContainsFunc(section, wasDropped) && !slices.ContainsFunc(section, remains) {
			drop(section)
		}
	}
}
