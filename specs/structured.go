package specs

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
)

// This file has what the dialects in JSON and YAML share.

// safeID matches an id that can name a task's refs and files.
var safeID = regexp.MustCompile(`^[\pL\pN_](?:[.]?[\pL\pN_-])*$`)

func (r *reader) checkID(id string, v *data.Value) bool {
	switch {
	case v.Kind != data.Map || len(v.Items) == 0 || id == "":
		r.spec.report(Error, "bad-value", v.Line, `a task needs an "id" and a "title"`)
	case !safeID.MatchString(id) || utf8.RuneCountInString(id) > 64:
		r.spec.report(Error, "bad-value", v.Line, "%q cannot be an id; use up to 64 letters, digits, dots, dashes and underscores", id)
	case isReservedID(id):
		r.spec.report(Error, "bad-value", v.Line, "the id %s is loop's own, for a part of a run; choose another", id)
	default:
		return true
	}
	return false
}

func (r *reader) reportParseError(f *data.ParseError) {
	if f.Limit {
		r.spec.report(Error, "limit", f.Line, "%s; simplify the document", f.Message)
	} else {
		r.spec.report(Error, "syntax", f.Line, "%s", f.Message)
	}
}

var notBlank = regexp.MustCompile(`[^ \t]`)

// setKeyMark returns the edit that gives a key of a map a value, and changes nothing else.
func setKeyMark(v *data.Value, key, value, text string) doneMark {
	old := v.Get(key)
	switch {
	case v.Shared, v.From < 0, old != nil && old.From < 0:
		return doneMark{}
	case old != nil && !old.Shared && old.To > old.From:
		return doneMark{splice: markdown.Splice{From: old.From, To: old.To, With: value}}
	case old != nil && !old.Shared:
		return doneMark{}
	case v.Flow:
		gap := text[v.From+1:]
		gap = gap[:len(gap)-len(strings.TrimLeft(gap, " \t\r\n"))]
		at := v.From + 1 + len(gap)
		return doneMark{splice: markdown.Splice{From: at, To: at, With: `"` + key + `": ` + value + "," + cmp.Or(gap, " ")}}
	}
	id := v.Get("id").Key
	if id.From < 0 {
		return doneMark{}
	}
	start := strings.LastIndexAny(text[:id.From], "\r\n") + 1
	end := len(text)
	if length := strings.IndexAny(text[id.From:], "\r\n"); length >= 0 {
		end = id.From + length
	}
	margin := notBlank.ReplaceAllString(strings.TrimRight(text[start:id.From], `"'`), " ")
	ending := markdown.LineEnding(text[max(0, start-2):min(len(text), end+2)])
	return doneMark{splice: markdown.Splice{From: end, To: end, With: ending + margin + key + ": " + value}}
}

func (d *document) isJSONObject() bool { return strings.HasPrefix(strings.TrimSpace(d.text), "{") }

func (d *document) hasYAMLName() bool {
	return strings.HasSuffix(d.path, ".yaml") || strings.HasSuffix(d.path, ".yml")
}
