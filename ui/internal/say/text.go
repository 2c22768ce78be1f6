// Package say has the words that every view shares, and makes foreign text harmless.
//
// It knows no terminal and no layout.
package say

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rivo/uniseg"
)

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Sanitize drops colour codes, and replaces any other character that a terminal would obey.
func Sanitize(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colourCode.ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n', r == '\t':
			return r
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

var breaks = strings.NewReplacer("\n", " ", "\t", " ")

// OneLine is [Sanitize], on one line.
func OneLine(text string) string { return breaks.Replace(Sanitize(text)) }

// Count writes "1 task" or "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	nonEmpty := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(nonEmpty, separator)
}

// List lists the first few ids.
func List(ids []string, limit int) string {
	if len(ids) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:limit-1], ", "), len(ids)-limit+1)
	}
	return strings.Join(ids, ", ")
}

// Ranges writes each run of four or more ids that count up by one as a range, such as 2–7.
func Ranges(ids []string) []string {
	follows := func(a, b string) bool {
		prefix := strings.TrimRight(a, "0123456789")
		n, err := strconv.Atoi(a[len(prefix):])
		return err == nil && b == prefix+strconv.Itoa(n+1)
	}
	var short []string
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && follows(ids[n-1], ids[n]) {
			n++
		}
		if n >= 4 {
			short = append(short, ids[0]+"–"+ids[n-1])
		} else {
			short = append(short, ids[:n]...)
		}
		ids = ids[n:]
	}
	return short
}

// Elapsed returns the time between two moments, or "" if there is none.
func Elapsed(from, to time.Time) string {
	if from.IsZero() || to.Before(from) {
		return ""
	}
	return to.Sub(from).Round(time.Second).String()
}

// Width returns the columns that text takes.
func Width(text string) int { return uniseg.StringWidth(OneLine(text)) }
