package specs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// These constants bound what is quoted for one task.
const (
	maxWholeBytes      = 6000  // A longer text is quoted in parts.
	maxOwnBytes        = 12000 // This bounds the task's own parts of all documents together.
	maxBackgroundBytes = 2400  // This bounds the general parts of a text.
)

// Excerpts returns what an agent should be shown with a task, the most specific first: what the task cites,
// its own parts of the long documents, and then the background. None has a template's instructions, or a path into the checkout.
//
// It reads those documents anew at each call, so that loading a spec costs nothing for it.
func (s *Spec) Excerpts(t Task) []Excerpt {
	var cited, background []Excerpt
	var long []*longText
	add := func(whole []Excerpt, e Excerpt, room int) []Excerpt {
		e.Text = WithoutTemplate(e.Text)
		if len(e.Text) > maxWholeBytes {
			long = append(long, &longText{source: e.Source, parts: splitIntoParts(e.Text), backgroundBytes: room})
		} else if e.Text != "" {
			whole = append(whole, e)
		}
		return whole
	}
	for _, e := range t.Cited {
		cited = add(cited, e, maxWholeBytes)
	}
	for _, e := range s.Context {
		background = add(background, e, maxBackgroundBytes)
	}
	// A task that cites sections of the design has said which are its own.
	if design := s.companions.design; design == nil || len(design.citedBy(t)) == 0 {
		for _, e := range s.companions.references {
			long = append(long, &longText{source: e.Source, parts: splitIntoParts(WithoutTemplate(e.Text))})
		}
	}

	var candidates []*part
	quoted := slices.Concat(cited, background)
	for _, text := range long {
		text.parts = slices.DeleteFunc(text.parts, func(p *part) bool {
			body := strings.TrimSpace(strings.TrimPrefix(p.text, p.heading))
			return slices.ContainsFunc(quoted,
				func(e Excerpt) bool { return strings.Contains(e.Text, p.heading) && strings.Contains(e.Text, body) })
		})
		candidates = append(candidates, text.parts...)
	}
	chooseOwnParts(t, candidates)
	var own []Excerpt
	for _, text := range long {
		own = append(own, text.ownParts()...)
		background = append(background, text.generalParts()...)
	}
	all := slices.Concat(cited, own, background)
	for i, e := range all {
		all[i].Text = s.Relative(e.Text)
	}
	return all
}

// A longText is a document, or a section of one, that is quoted in parts.
type longText struct {
	source          string
	parts           []*part
	backgroundBytes int // This much may be quoted besides the task's own parts.
}

// chooseOwnParts marks the parts that have most to do with a task, as far as there is room.
func chooseOwnParts(t Task, parts []*part) {
	ranked := rank(t, parts)
	room := maxOwnBytes
	for _, m := range ranked {
		if len(m.text) <= room && m.score >= max(minScore, ranked[0].score/4) {
			m.part.own = m.text
			room -= len(m.text)
		}
	}
}

// ownParts returns the task's own parts in the document's order.
func (l *longText) ownParts() []Excerpt {
	var excerpts []Excerpt
	for _, p := range l.parts {
		if p.own != "" {
			excerpts = l.appendPart(excerpts, p, p.own)
		}
	}
	return excerpts
}

var generalTitle = regexp.MustCompile(`(?i)overview|summary|\bstack\b|technolog|structure|概要|概述|技術スタック|技术栈|構造|结构`)

// generalParts returns how the text begins, and what it says of the whole project. A task without a part of its own gets more.
func (l *longText) generalParts() []Excerpt {
	room := l.backgroundBytes
	if room > 0 && !slices.ContainsFunc(l.parts, func(p *part) bool { return p.own != "" }) {
		room = maxWholeBytes
	}
	rest := slices.DeleteFunc(slices.Clone(l.parts), func(p *part) bool { return p.own != "" })
	var first, others []*part
	for i, p := range rest {
		if !p.continues && (i == 0 || generalTitle.MatchString(p.title())) {
			first = append(first, p)
		} else if room == maxWholeBytes {
			others = append(others, p)
		}
	}
	chosen := map[*part]bool{}
	for _, p := range slices.Concat(first, others) {
		if len(p.text) <= room {
			chosen[p] = true
			room -= len(p.text)
		} else if !slices.Contains(first, p) {
			break
		}
	}
	var excerpts []Excerpt
	for _, p := range rest {
		if chosen[p] {
			excerpts = l.appendPart(excerpts, p, p.text)
		}
	}
	return excerpts
}

// appendPart adds a part to the last excerpt if both are of one top section, and that leaves it short enough.
func (l *longText) appendPart(excerpts []Excerpt, p *part, text string) []Excerpt {
	source := l.source
	if top := cmp.Or(p.titles...); top != "" && !strings.HasSuffix(source, ", "+top) {
		source += ", " + top
	}
	if last := len(excerpts) - 1; last >= 0 && excerpts[last].Source == source && len(excerpts[last].Text)+len(text) < maxWholeBytes-len("\n\n") {
		if p.continues && strings.Contains(excerpts[last].Text, p.heading+"\n") {
			text = strings.TrimLeft(strings.TrimPrefix(text, p.heading), "\n")
		}
		excerpts[last].Text += "\n\n" + text
		return excerpts
	}
	return append(excerpts, Excerpt{source, text})
}
