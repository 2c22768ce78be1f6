package specs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/diagram"
	"github.com/loop/loop/specs/internal/markdown"
)

// A selection is what a list such as "1–3, 7 and Layer B" refers to.
type selection struct {
	tasks     []int    // named one by one
	ranged    []int    // named by a range or a group
	all       bool     // every task
	earlier   bool     // every task above
	unknown   []string // ids that no task has
	unread    []string // parts that name no task
	mentioned []int    // named only in a remark
}

func (s selection) everyTask() []int { return slices.Concat(s.tasks, s.ranged) }

func (s selection) onlyTasks() bool {
	return len(s.everyTask()) > 0 && len(s.unknown)+len(s.unread) == 0
}

var (
	listSeparator = regexp.MustCompile(`\s*(?:[,;&+/，、→]|->|\b(?:and|then|plus|as well as)\b)\s*`)
	reference     = regexp.MustCompile(`^(?:(?i:tasks?)\s+|#)?(` + diagram.ID + `)\b(?:\s*(?:\p{Pd}|−|\.\.+|…|to\b|through\b)\s*(?:(?i:task)\s+)?(` + diagram.ID + `)\b)?\s*`)
	countedRemark = regexp.MustCompile(`^(\S+) \p{Pd} (\d+ \pL)`) // "1 - 3 retries" is no range
	anyID         = regexp.MustCompile(`\b` + diagram.ID + `\b`)
	nothing       = regexp.MustCompile(`(?i)^(?:(?:none|nothing|no|n/?a|nil)\b|[\p{Pd}∅]*$|\p{Pd}\s)`)
	everything    = regexp.MustCompile(`(?i)^(?:all|everything)\b(\D*\b(?:above|previous|prior|earlier|preceding)\b)?\D*$`)
	markup        = strings.NewReplacer("`", "", "*", "", "_", "", "{", "", "}", "", "[", "", "]", "")
)

// list reads a list of tasks. What stands in parentheses is passed over, unless it is all that there is.
func (x *index) list(text string) selection {
	var s selection
	if x.plainList(text, &s) || x.plainList(strings.Trim(text, "()"), &s) {
		return s
	}
	text = strings.TrimSpace(markup.Replace(markdown.WithoutRemarks(text)))
	if nothing.MatchString(text) {
		x.remark(&s, text)
		return s
	}
	text, sentences, _ := strings.Cut(text, ". ")
	x.remark(&s, sentences)
	inRemark := false
	for _, part := range listSeparator.Split(text, -1) {
		part = countedRemark.ReplaceAllString(part, "$1: $2")
		members := x.group(part)
		switch every := everything.FindStringSubmatch(part); {
		case reference.MatchString(part):
			for m := reference.FindStringSubmatch(part); m != nil; m = reference.FindStringSubmatch(part) {
				x.add(&s, m[1], m[2])
				part = part[len(m[0]):]
			}
			inRemark = part != ""
			x.remark(&s, part)
		case members != nil:
			s.ranged = append(s.ranged, members...)
		case inRemark:
			x.remark(&s, part)
		case every != nil:
			s.all = every[1] == ""
			s.earlier = every[1] != ""
		case part != "":
			s.unread = append(s.unread, part)
		}
	}
	return s
}

func (x *index) remark(s *selection, text string) {
	for _, id := range anyID.FindAllString(text, -1) {
		if task, found := x.find(id); found {
			s.mentioned = append(s.mentioned, task)
		}
	}
}

// plainList reads the usual case, exact ids and commas, without a pattern.
func (x *index) plainList(text string, s *selection) bool {
	var tasks []int
	for id := range strings.SplitSeq(text, ",") {
		i, ok := x.byID[strings.TrimSpace(id)]
		if !ok {
			return false
		}
		tasks = append(tasks, i)
	}
	s.tasks = tasks
	return true
}

func (x *index) add(s *selection, first, last string) {
	var ends []int
	for _, id := range []string{first, cmp.Or(last, first)} {
		if i, ok := x.find(id); ok {
			ends = append(ends, i)
		} else if !slices.Contains(s.unknown, id) {
			s.unknown = append(s.unknown, id)
		}
	}
	switch {
	case len(ends) < 2:
	case last == "":
		s.tasks = append(s.tasks, ends[0])
	default:
		s.ranged = append(s.ranged, x.between(ends[0], ends[1])...)
	}
}
