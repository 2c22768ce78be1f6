package specs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var specKit = &dialect{
	name:    "spec-kit",
	aliases: []string{"speckit"},
	detect:  detectSpecKit,
	read:    readSpecKit,
	companions: []companion{
		{"spec.md", asStories},
		{"plan.md", asProjectPlan},
		{"data-model.md", asReference},
		{"research.md", asReference},
		{"contracts/*", asReference},
		{testingDocument, asTestingPlan},
	},
	specFolders:   []string{".specify/specs"},
	tickMark:      "X",
	skipsCoverage: true,
}

func detectSpecKit(d *document) evidence {
	c := d.stats()
	mostArePadded := 2*c.padded > c.numbered
	fewHaveFields := 2*c.fields < c.numbered
	if mostArePadded && (c.hasParallel || fewHaveFields) {
		return byIDs
	}
	if c.paddedHeadings > c.padded && c.hasParallel {
		return byIDs
	}
	return noEvidence
}

// asStories reads requirements, and lets a task cite a user story with its acceptance scenarios.
func asStories(c *companions, f companionFile) {
	doc := f.Parsed()
	r := readRequirements(f.path, doc)
	for i, b := range doc.Blocks {
		if b.Kind != markdown.Heading || b.Level == 1 {
			continue
		}
		if m := storyName.FindStringSubmatch(b.Text); m != nil && r.text["US"+m[1]] == "" {
			r.text["US"+m[1]] = doc.SectionText(i)
			r.titled = append(r.titled, Requirement{ID: "US" + m[1], Text: cleanTitle(b.Text), File: f.path, Line: b.Line})
		}
	}
	c.requirements = append(c.requirements, r)
}

var planSummary = regexp.MustCompile(`(?i)summary|technical context|structure`)

// asProjectPlan reads Spec Kit's plan as a reference, and shows every task what it says of the whole project.
func asProjectPlan(c *companions, f companionFile) {
	plan := f.excerpt()
	c.references = append(c.references, plan)
	doc := markdown.Fragment(WithoutTemplate(plan.Text)).Parsed()
	for i, s := range readDesign(plan.Source, doc).sections {
		general := i == 0 || planSummary.MatchString(s.title) && len(c.context) < maxContexts
		if general && !slices.ContainsFunc(c.context, func(e Excerpt) bool { return strings.Contains(e.Text, s.text) }) {
			c.context = append(c.context, Excerpt{plan.Source + ", " + s.title, s.text})
		}
	}
}

// A phase is the tasks under one of a Spec Kit document's main headings.
type phase struct {
	*section
	items   []*item
	number  string
	stories []string
	needs   []*phase
	ends    []int // These are its last tasks, which the next phase waits for.

	// independentAt is the line that says that the phase need not wait for the story before it, or 0.
	independentAt int
}

var (
	phaseName = regexp.MustCompile(`(?i)(?:\b(?:phases?|fases?|étapes?)|阶段|フェーズ|단계)\s*(\d+)(?:\s*\p{Pd}\s*(\d+))?`)
	storyName = regexp.MustCompile(`(?i)(?:\b(?:user story|story|US)|用户故事|ユーザーストーリー)\s?(\d+)(?:\s*[&+]\s*(\d+)\b)?`)
	saysFail  = regexp.MustCompile(`\bFAIL|\bTDD\b|(?i:must fail|they fail)`)
)

// readSpecKit reads phases, which run in order. Within one, neighbours that are marked [P] run together.
func readSpecKit(r *reader) {
	ls := listSpecKit(r)
	phases := ls.phases()
	file := filepath.Base(r.spec.Path)
	contexts := map[*section][]Excerpt{}
	for _, sec := range ls.sections {
		contexts[sec] = sec.context(file)
	}
	ls.addTasks(func(it *item, t *Task) {
		for sec := it.section; sec.Level > 1; sec = sec.parent {
			t.Cited = append(t.Cited, contexts[sec]...)
		}
		for _, story := range it.stories {
			t.Requirements = appendNew(t.Requirements, "US"+story)
		}
		t.Requirements = appendNew(t.Requirements, requirementsNamed(strings.Join(namedRequirement.FindAllString(t.Text, -1), ", "))...)
	})
	ls.finishHeadings()
	ls.readIndependence(phases)
	ls.linkPhases(phases)
	ls.linkStated()
	r.normalizeEdges()
}

// listSpecKit takes boxes, or headings where those have the ids.
func listSpecKit(r *reader) *listReader {
	c := r.doc.stats()
	if c.paddedHeadings > c.padded {
		return listHeadings(r, readPaddedHeading)
	}
	return listBoxes(r, func(l markdown.Line) (boxHead, bool) {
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

func (ls *listReader) phases() (phases []*phase) {
	for _, it := range ls.items {
		top := it.section
		// The phase is the outermost section, unless that only holds the phases.
		for sec := top; sec.Level > 1; sec = sec.parent {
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
	// A story's heading may be in any language, but its tasks all carry its label.
	for _, p := range phases {
		label := p.items[0].stories
		differs := func(it *item) bool { return !slices.Equal(it.stories, label) }
		if len(p.stories) == 0 && !slices.ContainsFunc(p.items, differs) {
			p.stories = label
		}
	}
	return phases
}

var (
	saysIndependent = regexp.MustCompile(`(?i)independent|paral+[eè]l|no dependenc|^\s*none\b|独立|并行|並行|並列|병렬|독립|indépendant|independiente|` +
		`unabhängig|независим|параллельн`)
	deniesIndependence = regexp.MustCompile(`(?i)\b(?:not|cannot|never)\b.{0,20}(?:independent|parallel)|不[可能]|部分`)
	hedged             = regexp.MustCompile(`(?i)\bmay\b|\bnot\b|\bblocks\b`)
	buildsOn           = regexp.MustCompile(`(?i)\b(?:depends on|requires|needs|after|builds on)\b.*`)
	allStories         = regexp.MustCompile(`(?i)user stories`)
	clauseBreak        = regexp.MustCompile(`[,;|，；。]|\. | [-—–] |\bbut\b|但`)
	taskNamed          = regexp.MustCompile(`\bT\d{3}`)
	leadEnd            = regexp.MustCompile(`[:：|]|\*\* `)
)

// maxPhases bounds the phases that prose is matched against. Real documents have a tenth of that.
const maxPhases = 200

// readIndependence reads what the sections without tasks say of each story: whether it may run beside others, and which it needs.
func (ls *listReader) readIndependence(phases []*phase) {
	if len(phases) == 0 || len(phases) > maxPhases {
		return
	}
	last := ls.items[len(ls.items)-1].end
	var subjects []*phase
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
		case l.Indent == 0 || len(phasesNamed(phases, text)) > 0: // Only an indented line continues the same subject.
			subjects = nil
		}
		for _, clause := range clauseBreak.Split(rest, -1) {
			for _, p := range subjects {
				p.applyClause(clause, l.N, phases, len(subjects) == 1)
			}
		}
	}
}

// applyClause notes what a clause of prose says of the phase. With alone, the clause is about no other phase.
func (p *phase) applyClause(clause string, line int, phases []*phase, alone bool) {
	needed := clause
	if saysIndependent.MatchString(clause) && !deniesIndependence.MatchString(clause) {
		if !taskNamed.MatchString(clause) {
			p.independentAt = line
		}
		needed = buildsOn.FindString(clause)
	}
	if alone && !hedged.MatchString(clause) {
		p.needs = append(p.needs, phasesNamed(phases, needed)...)
	}
}

func phasesNamed(phases []*phase, text string) []*phase {
	var numbers, stories []string
	for _, m := range phaseName.FindAllStringSubmatch(text, maxPhases) {
		from, _ := strconv.Atoi(m[1])
		to, _ := strconv.Atoi(m[2])
		numbers = append(numbers, idsInRange("", from, max(from, to))...)
	}
	for _, m := range storyName.FindAllStringSubmatch(text, maxPhases) {
		stories = append(stories, m[1])
	}
	isNamedStory := func(story string) bool { return slices.Contains(stories, story) }
	return slices.DeleteFunc(slices.Clone(phases), func(p *phase) bool {
		return !slices.Contains(numbers, p.number) && !slices.ContainsFunc(p.stories, isNamedStory)
	})
}

func (ls *listReader) linkPhases(phases []*phase) {
	var f frontier
	for i, p := range phases {
		followsStory := i > 0 && len(phases[i-1].stories) > 0
		beside := p.independentAt > 0 && len(p.stories) > 0 && followsStory
		before := f.next(beside)
		first := ls.linkPhase(p, before)
		for _, other := range p.needs {
			if beside && other != p { // A phase further down has no ends yet, and so adds no edge.
				ls.link(first, other.ends, FromProse, p.independentAt)
			}
		}
		f.last = append(f.last, p.ends...)
	}
}

// linkPhase orders a phase's tasks behind others, and returns those that it starts with.
func (ls *listReader) linkPhase(p *phase, after []int) (first []int) {
	f := frontierAt(after)
	origin := FromPhase
	lastCode := -1
	for _, it := range p.items {
		if ls.spec.Tasks[it.task].Kind == Code {
			lastCode = it.task
		}
	}
	failing := map[*section]bool{}
	for i, it := range p.items {
		t := &ls.spec.Tasks[it.task]
		bothParallel := i > 0 && it.parallel && p.items[i-1].parallel
		codeAfterTests := i > 0 && t.Kind == Code && ls.spec.Tasks[it.task-1].Kind == Tests
		beside := bothParallel && !it.separated && !codeAfterTests
		if i > 0 && !beside {
			origin = FromOrder
		}
		ls.link([]int{it.task}, f.next(beside), origin, it.Line)
		if origin == FromPhase {
			first = append(first, it.task)
		}
		f.last = append(f.last, it.task)
		if it.separated || i == 0 {
			intro := it.section.prose[:min(len(it.section.prose), 5)]
			failing[it.section] = failing[it.section] || saysFail.MatchString(it.section.Text+strings.Join(intro, " "))
		}
		if t.Kind == Tests && it.task < lastCode && failing[it.section] {
			t.Test.MustFail = true
		}
	}
	p.ends = f.last
	return first
}
