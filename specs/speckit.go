package specs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A phase is the tasks under one of a Spec Kit document's main headings.
type phase struct {
	*section
	items   []*item
	number  string   // as in "Phase 3"
	stories []string // that it builds
	free    int      // the line that says that it need not wait for the story before it, or 0
	needs   []*phase
	ends    []int
}

var (
	phaseName = regexp.MustCompile(`(?i)(?:\b(?:phases?|fases?|étapes?)|阶段|フェーズ|단계)\s*(\d+)(?:\s*\p{Pd}\s*(\d+))?`)
	storyName = regexp.MustCompile(`(?i)(?:\b(?:user story|story|US)|用户故事|ユーザーストーリー)\s?(\d+)(?:\s*[&+]\s*(\d+)\b)?`)
	saysFail  = regexp.MustCompile(`\bFAIL|\bTDD\b|(?i:must fail|they fail)`)
)

// readSpecKit reads phases, which run in order. Within one, neighbours that are marked [P] run together.
func readSpecKit(s *Spec, d *document) {
	ls := listSpecKit(s, d)
	phases := ls.phases()
	file := filepath.Base(s.Path)
	contexts := map[*section][]Excerpt{}
	for _, sec := range ls.sections {
		contexts[sec] = sec.context(file)
	}
	ls.fill(func(it *item, t *Task) {
		for sec := it.section; sec.Level > 1; sec = sec.parent {
			t.Cited = append(t.Cited, contexts[sec]...)
		}
		for _, story := range it.stories {
			t.Requirements = appendNew(t.Requirements, "US"+story)
		}
		t.Requirements = appendNew(t.Requirements, requirementsNamed(strings.Join(namedRequirement.FindAllString(t.Text, -1), ", "))...)
	})
	ls.finishHeadings()
	s.mark = "X"
	ls.readIndependence(phases)
	s.linkPhases(phases)
	ls.linkStated()
	s.settle()
}

// listSpecKit takes boxes, or headings where those have the ids.
func listSpecKit(s *Spec, d *document) *lister {
	c := d.counted()
	if c.paddedHeadings > c.padded {
		return listHeadings(s, d, readPaddedHeading)
	}
	return listBoxes(s, d, func(l markdown.Line) (boxHead, bool) {
		h := readBoxHead(l)
		return h, h.id != "" && (!isDigit(h.id[0]) || c.padded == 0)
	})
}

func readPaddedHeading(l markdown.Line) boxHead {
	if paddedHeadOf(l.Text) == nil {
		return boxHead{}
	}
	return readBoxHead(l)
}

var namedRequirement = regexp.MustCompile(`\bN?FR-\d+[a-z]?\b`)

func (ls *lister) phases() (phases []*phase) {
	for _, it := range ls.items {
		top := it.section
		for sec := top; sec.Level > 1; sec = sec.parent { // the outermost, but for one that only holds the phases
			if !phaseName.MatchString(top.Text) || phaseName.MatchString(sec.Text) {
				top = sec
			}
		}
		if len(phases) == 0 || phases[len(phases)-1].section != top {
			p := &phase{section: top}
			for _, m := range storyName.FindAllStringSubmatch(top.Text, -1) {
				p.stories = append(p.stories, m[1:]...)
			}
			if m := phaseName.FindStringSubmatch(top.Text); m != nil {
				p.number = m[1]
			}
			phases = append(phases, p)
		}
		p := phases[len(phases)-1]
		p.items = append(p.items, it)
	}
	for _, p := range phases { // in any language, a story's tasks carry its label
		if label := p.items[0].stories; len(p.stories) == 0 && !slices.ContainsFunc(p.items, func(it *item) bool { return !slices.Equal(it.stories, label) }) {
			p.stories = label
		}
	}
	return phases
}

var (
	independent  = regexp.MustCompile(`(?i)independent|paral+[eè]l|no dependenc|^\s*none\b|独立|并行|並行|並列|병렬|독립|indépendant|independiente|unabhängig|независим|параллельн`)
	denied       = regexp.MustCompile(`(?i)\b(?:not|cannot|never)\b.{0,20}(?:independent|parallel)|不[可能]|部分`)
	onlyPossibly = regexp.MustCompile(`(?i)\bmay\b|\bnot\b|\bblocks\b`)
	buildsOn     = regexp.MustCompile(`(?i)\b(?:depends on|requires|needs|after|builds on)\b.*`)
	allStories   = regexp.MustCompile(`(?i)user stories`)
	clauseBreak  = regexp.MustCompile(`[,;|，；。]|\. | [-—–] |\bbut\b|但`)
	taskNamed    = regexp.MustCompile(`\bT\d{3}`)
	leadEnd      = regexp.MustCompile(`[:：|]|\*\* `)
)

// mostPhases is as many as prose is matched against. A person writes a tenth of that.
const mostPhases = 200

// readIndependence reads what the sections without tasks say of each story: whether it may run beside others, and which it needs.
func (ls *lister) readIndependence(phases []*phase) {
	if len(phases) == 0 || len(phases) > mostPhases {
		return
	}
	last := ls.items[len(ls.items)-1].end
	subjects := []*phase(nil)
	for _, l := range ls.doc.LineByLine()[last:] {
		text := strings.TrimLeft(l.Text, "| ")
		lead, rest := "", text
		if at := leadEnd.FindStringIndex(text); at != nil {
			lead, rest = text[:at[0]], text[at[1]:]
		}
		switch named := phasesNamed(phases, lead); {
		case l.Kind > markdown.Item:
			continue
		case len(named) > 0:
			subjects = named
		case allStories.MatchString(lead):
			subjects = phases
		case l.Indent == 0 || len(phasesNamed(phases, text)) > 0: // an indented line goes on about the same
			subjects = nil
		}
		for _, clause := range clauseBreak.Split(rest, -1) {
			for _, p := range subjects {
				p.hear(clause, l.N, phases, len(subjects) == 1)
			}
		}
	}
}

func (p *phase) hear(clause string, line int, phases []*phase, alone bool) {
	switch {
	case independent.MatchString(clause) && !denied.MatchString(clause):
		if !taskNamed.MatchString(clause) {
			p.free = line
		}
		if need := buildsOn.FindString(clause); alone && !onlyPossibly.MatchString(clause) {
			p.needs = append(p.needs, phasesNamed(phases, need)...)
		}
	case alone && !onlyPossibly.MatchString(clause):
		p.needs = append(p.needs, phasesNamed(phases, clause)...)
	}
}

func phasesNamed(phases []*phase, text string) []*phase {
	var numbers, stories []string
	for _, m := range phaseName.FindAllStringSubmatch(text, mostPhases) {
		from, _ := strconv.Atoi(m[1])
		to, _ := strconv.Atoi(m[2])
		numbers = append(numbers, numbered("", from, max(from, to))...)
	}
	for _, m := range storyName.FindAllStringSubmatch(text, mostPhases) {
		stories = append(stories, m[1])
	}
	return slices.DeleteFunc(slices.Clone(phases), func(p *phase) bool {
		return !slices.Contains(numbers, p.number) && !slices.ContainsFunc(p.stories, func(story string) bool { return slices.Contains(stories, story) })
	})
}

func (s *Spec) linkPhases(phases []*phase) {
	var f frontier
	for i, p := range phases {
		beside := p.free > 0 && len(p.stories) > 0 && i > 0 && len(phases[i-1].stories) > 0
		before := f.next(beside)
		first := s.linkPhase(p, before)
		for _, other := range p.needs {
			if beside && other != p { // one further down has no ends yet
				s.link(first, other.ends, FromProse, p.free)
			}
		}
		f.last = append(f.last, p.ends...)
	}
}

// linkPhase orders a phase's tasks behind others, and returns those that it starts with.
func (s *Spec) linkPhase(p *phase, after []int) (first []int) {
	f := frontierAt(after)
	origin := FromPhase
	lastCode := -1
	for _, it := range p.items {
		if s.Tasks[it.task].Kind == Code {
			lastCode = it.task
		}
	}
	failing := map[*section]bool{}
	for i, it := range p.items {
		t := &s.Tasks[it.task]
		beside := i > 0 && it.parallel && p.items[i-1].parallel && !it.apart && (t.Kind != Code || s.Tasks[it.task-1].Kind != Tests)
		if i > 0 && !beside {
			origin = FromOrder
		}
		s.link([]int{it.task}, f.next(beside), origin, it.Line)
		if origin == FromPhase {
			first = append(first, it.task)
		}
		f.last = append(f.last, it.task)
		if it.apart || i == 0 {
			failing[it.section] = failing[it.section] || saysFail.MatchString(it.section.Text+strings.Join(it.section.prose[:min(len(it.section.prose), 5)], " "))
		}
		t.Test.MustFail = t.Test.MustFail || t.Kind == Tests && it.task < lastCode && failing[it.section]
	}
	p.ends = f.last
	return first
}
