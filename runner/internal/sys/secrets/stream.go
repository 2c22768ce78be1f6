package secrets

import (
	"io"
	"slices"
)

// A Writer passes text on without the secrets, even one that comes in two pieces.
type Writer struct {
	Mask Mask
	To   io.Writer

	held string // It may be the start of a secret.
	with func(*form) string
}

func (w *Writer) Write(p []byte) (int, error) {
	if w.Mask.IsEmpty() {
		return w.To.Write(p)
	}
	text := w.held + string(p)
	return len(p), w.pass(text, w.Mask.unfinished(text))
}

// Flush passes on what was held back.
func (w *Writer) Flush() { _ = w.pass(w.held, len(w.held)) }

func (w *Writer) pass(text string, before int) error {
	if w.with == nil {
		w.with = anonymous
	}
	done, rest := w.Mask.replace(text, before, w.with)
	w.held = rest
	if done == "" {
		return nil
	}
	_, err := io.WriteString(w.To, done)
	return err
}

// Messages returns a writer that masks each write by itself, and so needs no flushing.
func (m Mask) Messages(to io.Writer) io.Writer { return messageWriter{m, to} }

type messageWriter struct {
	mask Mask
	to   io.Writer
}

func (w messageWriter) Write(p []byte) (int, error) {
	if w.mask.IsEmpty() {
		return w.to.Write(p)
	}
	_, err := io.WriteString(w.to, w.mask.Text(string(p)))
	return len(p), err
}

// A Match is a secret that was found.
type Match struct {
	Secret Secret
	Text   string // It is the value as it was written there, and so must not be shown.
}

// Find returns each secret that content has. It holds only a little of that in memory.
func (m Mask) Find(content io.Reader) ([]Match, error) {
	var found []Match
	w := Writer{Mask: m, To: io.Discard, with: func(f *form) string {
		if !slices.ContainsFunc(found, func(earlier Match) bool { return earlier.Text == f.text }) {
			found = append(found, Match{f.secret, f.text})
		}
		return ""
	}}
	_, err := io.Copy(&w, content)
	w.Flush()
	return found, err
}
