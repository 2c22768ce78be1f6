// Package ui renders plans, states and events as text. It decides nothing.
//
// What comes from a spec, an agent or a test is shown as text: no escape
// sequence or control character in it reaches a terminal.
package ui

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/loop/loop/ui/internal/say"
)

// A Printer writes views for a person to read.
type Printer struct {
	W      io.Writer
	Colour bool
	Width  int // This is the terminal's width in columns. If it is 0, no line is cut.
}

// A style is a parameter of the terminal's "select graphic rendition".
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"

	boldRed    = bold + ";" + red
	boldGreen  = bold + ";" + green
	boldYellow = bold + ";" + yellow
)

// A span is text in one style.
type span struct {
	style style
	text  string
}

func (s style) of(format string, args ...any) span { return span{s, fmt.Sprintf(format, args...)} }

// padded fills a span up to a number of columns.
func (s span) padded(columns int) span {
	s.text += strings.Repeat(" ", max(0, columns-say.Width(s.text)))
	return s
}

// line writes spans as one line. Every view writes through here.
func (p Printer) line(spans ...span) {
	var b strings.Builder
	for _, s := range spans {
		if text := say.OneLine(s.text); p.Colour && s.style != plain && text != "" {
			b.WriteString("\x1b[" + string(s.style) + "m" + text + "\x1b[0m")
		} else {
			b.WriteString(text)
		}
	}
	fmt.Fprintln(p.W, strings.TrimRight(b.String(), " "))
}

// fit shortens text to what a line has left beside the columns in use.
func (p Printer) fit(text string, used int) string {
	room := max(p.Width-used, 20)
	text = say.OneLine(text)
	if p.Width == 0 || say.Width(text) <= room {
		return text
	}
	end := 0
	for g := uniseg.NewGraphemes(text); g.Next() && g.Width() < room; room -= g.Width() {
		_, end = g.Positions()
	}
	return text[:end] + "…"
}

// Message writes text that may have several lines, such as an error.
func (p Printer) Message(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		p.line(span{plain, line})
	}
}

// Raw returns a writer that passes a program's output on as plain text.
func (p Printer) Raw() io.Writer { return &rawWriter{w: p.W} }

type rawWriter struct {
	w    io.Writer
	rest []byte // This is the start of a character that the next write completes.
}

func (r *rawWriter) Write(p []byte) (int, error) {
	r.rest = append(r.rest, p...)
	end := len(r.rest)
	for start := max(0, end-utf8.UTFMax+1); start < end; start++ {
		if utf8.RuneStart(r.rest[start]) && !utf8.FullRune(r.rest[start:]) {
			end = start
		}
	}
	_, err := io.WriteString(r.w, say.Sanitize(string(r.rest[:end])))
	r.rest = r.rest[end:]
	return len(p), err
}

// ShellPath writes a file's path so that it can be pasted into a shell. With slashes, a path on Windows needs no quotes either.
func ShellPath(file string) string { return ShellQuote(filepath.ToSlash(file)) }

// ShellQuote writes a word so that it can be pasted into a shell.
func ShellQuote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_./:+-", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
