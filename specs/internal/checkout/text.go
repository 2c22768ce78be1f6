package checkout

import (
	"path"
	"regexp"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var (
	mention = regexp.MustCompile("(?m)(?:^|[\\s=`'\"(*])((?:~|\\$HOME|\\$\\{HOME\\})?/[^/\\s])")
	homeVar = regexp.MustCompile(`^\$\{?HOME\}?`)
)

// maxMentionBytes is as long as a path in prose may be.
const maxMentionBytes = 1024

// Text returns prose with the commands and paths in it that lead into the checkout made relative.
func (c *Checkout) Text(text string) string {
	if !hasPathOut(strings.ReplaceAll(text, "`", " ")) {
		return text
	}
	var commands []edit
	for _, span := range markdown.Spans(text) {
		// A fence is found as a span too, and only its paths are changed.
		isOneLine := strings.Contains(text[span.Start:span.End], span.Code) && !strings.HasPrefix(text[span.Start:], "```")
		if !isOneLine || !strings.Contains(span.Code, " ") {
			continue
		}
		rewritten, _ := c.Command(span.Code)
		start := span.Start + strings.Index(text[span.Start:], span.Code)
		commands = append(commands, edit{start, start + len(span.Code), rewritten})
	}
	text = apply(text, commands)
	var paths []edit
	for _, at := range mention.FindAllStringSubmatchIndex(text, -1) {
		if e, found := c.mentionAt(text, at[2]); found {
			paths = append(paths, e)
		}
	}
	return apply(text, paths)
}

// mentionAt returns the edit for the path that starts at an offset, and whether it needs one.
func (c *Checkout) mentionAt(text string, start int) (edit, bool) {
	written := text[start:min(len(text), start+maxMentionBytes)]
	written = written[:strings.IndexAny(written+"\n", "\n`*")]
	file := homeVar.ReplaceAllString(written, "~")
	m, found := c.find(strings.TrimRight(file, ". "))
	if !found {
		word, _, _ := strings.Cut(file, " ")
		m, found = c.findOrGuess(word)
	}
	if !found {
		return edit{}, false
	}
	rest, _, _ := strings.Cut(file[m.length:], " ")
	e := edit{start, start + m.length + len(written) - len(file), m.place}
	if m.place == "." && strings.HasPrefix(rest, "/") && len(rest) > 1 {
		e.to++
		e.with = ""
	}
	return e, !c.keepsInPlace(path.Join(m.place, rest))
}
