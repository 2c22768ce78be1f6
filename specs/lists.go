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
	tasks     []int    // These are named one by one.
	ranged    []int    // These are named by a range or a group.
	all       bool     // The list means every task.
	earlier   bool     // The list means every task above.
	unknown   []string // No task has these ids.
	unread    []string // These parts of the list name no task.
	mentioned []int    // These are named only in a remark.
}

func (s selection) everyTask() []int { return slices.Concat(s.tasks, s.ranged) }

func (s selection) onlyTasks() bool {
	return len(s.everyTask()) > 0 && len(s.unknown)+len(s.unread) == 0
}

var (
	listSeparator = regexp.MustCompile(`\s*(?:[,;&+/，、→]|->|\b(?:and|then|plus|as well as)\b)\s*`)
	taskReference = regexp.MustCompile(`^(?:(?i:tasks?)\s+|` +
		`#)?(` + diagram.ID + `)\b(?:\s*(?:\p{Pd}|−|\.\.+|…|to\b|through\b)\s*(?:(?i:task)\s+)?(` + diagram.ID + `)\b)?\s*`)
	countedRemark = regexp.MustCompile(`^(\S+) \p{Pd} (\d+ \pL)`) // "1 - 3 retries" is not a range.
	anyID         = regexp.MustCompile(`\b` + diagram.ID + `\b`)
	meansNone     = regexp.MustCompile(`(?i)^(?:(?:none|nothing|no|n/?a|nil)\b|[\p{Pd}∅]*$|\p{Pd}\s)`)
	meansAll      = regexp.MustCompile(`(?i)^(?:all|everything)\b(\D*\b(?:above|previous|prior|earlier|preceding)\b)?\D*$`)
	markupRemover = strings.NewReplacer("`", "", "*", "", "_", "", "{", "", "}", "", "[", "", "]", "")
)

// parseList reads a list of tasks. What stands in parentheses is passed over, unless it is all that there is.
func (x *taskIndex) parseList(text string) selection {
	for _, form := range []string{text, strings.Trim(text, "()")} {
		if tasks, ok := x.parsePlainList(form); ok {
			return selection{tasks: tasks}
		}
	}
	var s selection
	text = strings.TrimSpace(markupRemover.Replace(markdown.WithoutRemarks(text)))
	if meansNone.MatchString(text) {
		x.addRemark(&s, text)
		return s
	}
	text, sentences, _ := strings.Cut(text, ". ")
	x.addRemark(&s, sentences)
	inRemark := false
	for _, part := range listSeparator.Split(text, -1) {
		part = countedRemark.ReplaceAllString(part, "$1: $2")
		members := x.underHeading(part)
		switch every := meansAll.FindStringSubmatch(part); {
		case taskReference.MatchString(part):
			for m := taskReference.FindStringSubmatch(part); m != nil; m = taskReference.FindStringSubmatch(part) {
				x.addRange(&s, m[1], m[2])
				part = part[len(m[0]):]
			}
			inRemark = part != ""
			x.addRemark(&s, part)
		case members != nil:
			s.ranged = append(s.ranged, members...)
		case inRemark:
			x.addRemark(&s, part)
		case every != nil:
			s.all = every[1] == ""
			s.earlier = every[1] != ""
		case part != "":
			s.unread = append(s.unread, part)
		}
	}
	return s
}

func (x *taskIndex) addRemark(s *selection, text string) {
	for _, id := range anyID.FindAllString(text, -1) {
		if task, found := x.find(id); found {
			s.mentioned = append(s.mentioned, task)
		}
	}
}

// parsePlainList reads the usual case, exact ids and commas, without a pattern.
func (x *taskIndex) parsePlainList(text string) ([]int, bool) {
	var tasks []int
	for id := range strings.SplitSeq(text, ",") {
		i, ok := x.byID[strings.TrimSpace(id)]
		if !ok {
			return nil, false
		}
		tasks = append(tasks, i)
	}
	return tasks, true
}

func (x *taskIndex) addRange(s *selection, first, last string) {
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
