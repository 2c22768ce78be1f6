package prompt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/width"

	"github.com/loop/loop/runner/prompt/internal/vm"
)

const maxFileBytes = 256 << 10

// A reader takes in a file line by line. Only fences, headings and comments matter, and every other line must stay as it is.
type reader struct {
	File
	lines  []string
	faults []error
}

// Parse reads a file as editors leave it, and compiles its Lua. It reports every fault, each under the name and with its line.
func Parse(name string, src []byte) (File, error) {
	if len(src) > maxFileBytes {
		const remedy = "keep long guides in files of their own, and name those"
		return File{}, fmt.Errorf("%s: it is larger than %d KB, which would fill a model's context; %s", name, maxFileBytes>>10, remedy)
	}
	src, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), src) // The decoder replaces what it cannot read.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(src))
	if strings.Contains(text, "\x00") {
		return File{}, fmt.Errorf("%s: it has NUL bytes, and so is not text; save it as UTF-8", name)
	}
	r := &reader{File: File{Name: name, Sections: map[string]Section{}}, lines: strings.Split(text, "\n")}
	r.readBody(r.readFrontMatter())
	// Blocks are also compiled together, since one that ends in "return" is valid alone but not before another.
	for _, phase := range phases {
		if blocks := slices.Concat(r.Shared, r.Sections[phase].Blocks); len(blocks) > 1 && len(r.faults) == 0 {
			r.compile(joinAtLines(blocks))
		}
	}
	if len(r.faults) > 0 {
		return File{}, errors.Join(r.faults...)
	}
	return r.File, nil
}

func (r *reader) fail(line int, format string, args ...any) {
	r.faults = append(r.faults, fmt.Errorf("%s:%d: %s", r.Name, line, fmt.Sprintf(format, args...)))
}

func (r *reader) compile(source string) {
	if err := vm.Check(r.Name, source); err != nil {
		r.faults = append(r.faults, err)
	}
}

var (
	heading = regexp.MustCompile(`^\s*(#{1,6})\s*([^#\s].*?)[\s#:]*$`)
	fence   = regexp.MustCompile("^\\s*(?:(```+)([^`]*)|(~~~+)(.*))$")
)

// headingOf returns a line's level, or 0, and its text in lower case.
func headingOf(line string) (level int, title string) {
	if m := heading.FindStringSubmatch(width.Fold.String(line)); m != nil {
		return len(m[1]), strings.ToLower(strings.Trim(m[2], "`*_ "))
	}
	return 0, ""
}

// readBody reads the sections, from the line with an index.
func (r *reader) readBody(from int) {
	phase := ""
	begun := map[string]int{} // the line at which each section begins
	prose := map[string][]string{}
	for i := from; i < len(r.lines); i++ {
		level, title := headingOf(r.lines[i])
		isPhase := slices.Contains(phases, title)
		switch {
		case fence.MatchString(r.lines[i]):
			var kept []string
			kept, i = r.readFence(i, phase)
			prose[phase] = append(prose[phase], kept...)
		case strings.HasPrefix(strings.TrimSpace(r.lines[i]), "<!--"):
			i = r.skipComment(i) - 1
		case level == 2 && !isPhase:
			r.fail(i+1, `there is no phase %.40q; %s. Within a section, begin a heading with "###"`, title, suggest(title))
		case level == 2 && begun[title] > 0:
			r.fail(i+1, "%s has a section already, at line %d; join the two", title, begun[title])
		case level == 2:
			phase = title
			begun[title] = i + 1
		case isPhase && (phase == "" || level == 1):
			r.fail(i+1, `a section's heading has two signs; write "## %s"`, title)
		default:
			prose[phase] = append(prose[phase], r.lines[i])
		}
	}
	for phase := range begun {
		s := r.Sections[phase]
		s.Prose = strings.TrimSpace(strings.Join(prose[phase], "\n"))
		r.Sections[phase] = s
	}
	hasStructure := len(begun) > 0 || len(r.Shared) > 0 || len(r.Uses) > 0
	hasProse := strings.TrimSpace(strings.Join(prose[""], "")) != ""
	if hasProse && !hasStructure && len(r.faults) == 0 {
		r.fail(from+1, `it has no section, so no agent would be told any of this; put it under a phase, as in "## green"`)
	}
}

func suggest(title string) string {
	distance := func(phase string) int { return levenshtein.ComputeDistance(fmt.Sprintf("%.20s", title), phase) }
	if nearest := slices.MinFunc(phases, func(a, b string) int { return distance(a) - distance(b) }); distance(nearest) <= 2 {
		return fmt.Sprintf("did you mean %s? The phases are %s", nearest, strings.Join(phases, ", "))
	}
	return "use " + strings.Join(phases, ", ")
}

// skipComment leaves of a comment's last line what follows it, and returns the index of the line to go on with.
func (r *reader) skipComment(from int) int {
	for i := from; i < len(r.lines); i++ {
		if _, rest, ends := strings.Cut(r.lines[i], "-->"); ends {
			r.lines[i] = rest
			return i
		}
	}
	r.fail(from+1, `this comment never ends; close it with "-->"`)
	return len(r.lines)
}

// readFence reads the fenced lines from an index, and returns those that are prose and the index of the last.
func (r *reader) readFence(from int, phase string) (prose []string, last int) {
	m := fence.FindStringSubmatch(r.lines[from])
	marks := m[1] + m[3]
	language := strings.TrimSpace(m[2] + m[4])
	length := slices.IndexFunc(r.lines[from+1:], func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.HasPrefix(line, marks) && strings.Trim(line, marks[:1]) == ""
	})
	if length < 0 {
		r.fail(from+1, "this block never ends; close it with %s", marks)
		return nil, len(r.lines)
	}
	last = from + 1 + length
	if !strings.EqualFold(language, "lua") {
		return r.lines[from : last+1], last
	}
	b := Block{Source: strings.Join(r.lines[from+1:last], "\n") + "\n", Line: from + 1}
	r.compile(joinAtLines([]Block{b}))
	if phase == "" {
		r.Shared = append(r.Shared, b)
	} else {
		r.Sections[phase] = Section{Blocks: append(r.Sections[phase].Blocks, b)}
	}
	return nil, last
}
