package specs

import (
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

var yamlTasks = regexp.MustCompile(`(?mi)^["']?tasks["']?\s*[:：]\s*(?:#.*\s*)*(?:\[|-\s*\{?\s*\w+\s*[:：])`)

// detect goes by content. Only where that fits several dialects does the tool's own folder decide.
func (d *document) detect(path string) string {
	c := d.counted()
	text := strings.TrimSpace(d.text)
	isYAML := strings.HasSuffix(path, ".yaml") || strings.HasSuffix(path, ".yml")
	switch {
	case strings.HasPrefix(text, "{") && !isYAML && !strings.Contains(text, `"depends_on"`), strings.HasSuffix(path, ".json") && !strings.HasPrefix(text, "{"):
		return taskMaster
	case isYAML, strings.HasPrefix(text, "{"), c.boxes+c.headingTasks == 0 && d.FrontMatter == "" && yamlTasks.MatchString(d.Lines(1, math.MaxInt)):
		return plainYAML
	case 2*c.padded > c.numbered && (c.marked || 2*c.fields < c.numbered), c.paddedHeadings > c.padded && c.marked:
		return specKit
	case c.kiroSigns:
		return kiro
	case c.headingTasks > 2*c.fields && c.dotted == 0 && !c.drawn, c.headingTasks > 0 && c.steps && c.ownFields == 0 && 2*c.fields <= c.headingTasks:
		return headings
	case c.unnumbered():
		return d.detectUnnumbered(path)
	}
	return c.detectNumbered(path)
}

func inFolder(path, name string) bool {
	return strings.Contains("/"+filepath.ToSlash(path), "/"+name+"/")
}

func (c census) detectNumbered(path string) string {
	// In the-loop a task that names no dependency has none. A stray field must not do that to another tool's list.
	borrowed := c.ownFields == 0 && 2*c.fields < c.numbered && !c.drawn && (c.kiroHints || inFolder(path, ".kiro") || inFolder(path, "openspec"))
	switch {
	case c.fields > 0 && !borrowed && (c.dotted == 0 || !c.grouped && 2*c.fields >= c.numbered), c.drawn && c.dotted == 0 && !inFolder(path, ".kiro"):
		return theLoop
	case inFolder(path, "openspec"):
		return openSpec
	case inFolder(path, ".kiro"), c.grouped, c.kiroHints && c.dotted+c.fields > 0:
		return kiro
	case 2*c.dotted > c.numbered && !c.drawn:
		return openSpec
	}
	return theLoop
}

func (d *document) detectUnnumbered(path string) string {
	c := d.counted()
	numbersTasks := func(l markdown.Line) bool {
		return l.Kind == markdown.Heading && readHead(l.Text).id != "" && (c.boxes == 0 || strings.HasPrefix(strings.TrimLeft(l.Text, "*_"), "T"))
	}
	criteria := d.criteria()
	word := d.taskWord()
	others := c.boxes - len(slices.DeleteFunc(slices.Clone(criteria), func(l markdown.Line) bool { return !isBox(l) }))
	switch {
	case slices.ContainsFunc(d.LineByLine(), numbersTasks) && len(taskHeadings(d.Parsed())) > 0:
		return theLoop
	case (others > 0 || c.steps) && !inFolder(path, "openspec") && word != "" && !groupWord.MatchString(word):
		return headings
	case len(criteria) > 0 && (others < 2 || 2*others < c.boxes-others): // an issue's template may have a box or two
		return checklist
	case c.boxes > 0:
		return openSpec
	}
	return theLoop
}
