// Package lines reads a changed file line by line: which lines are new, and what of each is code, string or comment.
//
// It is pure, and must not know what any line means.
package lines

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A Line is one line of a file.
type Line struct {
	// Number counts from 1.
	Number int
	// Text is the line without its indentation and its ending.
	Text string
	// Code is Text at the same offsets, with a space for each byte of a comment, and a double quote for each byte of a string.
	Code    string
	Comment string
	Indent  int
	// IsChanged says that the other version of the file lacks the line. Another indentation does not count.
	IsChanged bool
	// Parent is the nearest line of code above that is indented less, or nil.
	Parent *Line
}

// IsBlank reports whether the line has no code.
func (l *Line) IsBlank() bool { return strings.TrimSpace(l.Code) == "" }

// A File is both versions of a changed file.
type File struct {
	Path string
	// Language is the name of the file's lexer, in lower case, or "" if none could read it.
	Language string
	// Source is the file's new version, and Lines has its lines.
	Source string
	Lines  []*Line
	// Removed has the lines that only the old version has. Their Code is their Text.
	Removed []*Line
}

// MaxBytes is the size of the largest file that is worth reading. People do not write larger ones, and lexing them takes seconds.
const MaxBytes = 400 << 10

// Read compares two versions of a file.
func Read(path, before, after string) File {
	language, code := mask(path, after)
	f := File{Path: path, Language: language, Source: after, Lines: split(after, code)}
	old := split(before, before)
	markChanges(old, f.Lines)
	for _, l := range old {
		if l.IsChanged && l.Text != "" {
			f.Removed = append(f.Removed, l)
		}
	}
	return f
}

// Added returns the lines that only the new version has, apart from empty ones.
func (f File) Added() []*Line {
	var added []*Line
	for _, l := range f.Lines {
		if l.IsChanged && l.Text != "" {
			added = append(added, l)
		}
	}
	return added
}

// Neighbour returns the nearest line of code after a line, or before it if step is -1. Where there is none, it returns an empty line.
func (f File) Neighbour(l *Line, step int) *Line {
	for i := l.Number - 1 + step; i >= 0 && i < len(f.Lines); i += step {
		if !f.Lines[i].IsBlank() {
			return f.Lines[i]
		}
	}
	return &Line{}
}

// Replace returns a source with another text on one of its lines. It reports false if there is no such line.
func Replace(source string, number int, text string) (string, bool) {
	all := strings.Split(source, "\n")
	if number < 1 || number > len(all) {
		return "", false
	}
	line := all[number-1]
	start, end := bounds(line)
	all[number-1] = line[:start] + text + line[end:]
	return strings.Join(all, "\n"), true
}

// bounds returns where the text of a line begins and ends.
func bounds(line string) (start, end int) {
	end = len(strings.TrimRight(line, " \t\r"))
	return end - len(strings.TrimLeft(line[:end], " \t\ufeff")), end
}

// split cuts a source into lines, given its mask.
func split(source, masked string) []*Line {
	var all []*Line
	var parent *Line
	offset := 0
	for text := range strings.Lines(source) {
		start, end := bounds(strings.TrimSuffix(text, "\n"))
		l := &Line{Number: len(all) + 1, Text: text[start:end], Indent: start}
		l.Code, l.Comment = separate(l.Text, masked[offset+start:offset+end])
		offset += len(text)
		all = append(all, l)
		if l.IsBlank() {
			continue
		}
		for parent != nil && parent.Indent >= l.Indent {
			parent = parent.Parent
		}
		l.Parent = parent
		parent = l
	}
	return all
}

// separate takes the comments out of a line's mask.
func separate(text, masked string) (code, comment string) {
	var comments []byte
	for i := range len(masked) {
		if masked[i] == inComment {
			comments = append(comments, text[i])
		}
	}
	return strings.ReplaceAll(masked, string(rune(inComment)), " "), string(comments)
}

// markChanges marks the lines of two versions that are not in their longest common sequence.
func markChanges(before, after []*Line) {
	const firstSymbol = 0x10000 // From here on, every number is a valid character.
	symbols := map[string]rune{}
	encode := func(all []*Line) []rune {
		encoded := make([]rune, len(all))
		for i, l := range all {
			if symbols[l.Text] == 0 {
				symbols[l.Text] = rune(firstSymbol + len(symbols))
			}
			encoded[i] = symbols[l.Text]
		}
		return encoded
	}
	take := func(all []*Line, count int, isChanged bool) []*Line {
		for _, l := range all[:count] {
			l.IsChanged = isChanged
		}
		return all[count:]
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // The result must not depend on the machine's speed.
	for _, d := range differ.DiffMainRunes(encode(before), encode(after), false) {
		count := utf8.RuneCountInString(d.Text)
		if d.Type != diffmatchpatch.DiffInsert {
			before = take(before, count, d.Type == diffmatchpatch.DiffDelete)
		}
		if d.Type != diffmatchpatch.DiffDelete {
			after = take(after, count, d.Type == diffmatchpatch.DiffInsert)
		}
	}
}

// Only returns the file with no line changed but those that keep reports true for.
func (f File) Only(keep func(*Line) bool) File {
	f.Lines = slices.Clone(f.Lines)
	for i, l := range f.Lines {
		if l.IsChanged && !keep(l) {
			unchanged := *l
			unchanged.IsChanged = false
			f.Lines[i] = &unchanged
		}
	}
	return f
}

// WithoutComments returns the line's text, with spaces in the place of its comments.
func (l *Line) WithoutComments() string {
	text := []byte(l.Text)
	for i := range text {
		if l.Code[i] == ' ' {
			text[i] = ' '
		}
	}
	return string(text)
}
