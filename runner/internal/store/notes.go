package store

import (
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxNotesBytes is how much of a file of notes is read. It is far more than is ever kept.
const maxNotesBytes = 64 << 10

// ReadNotes returns the text of the notes in a private folder, and whether the file goes on beyond that.
// A byte-order mark decides the encoding. Anything but a plain file counts as empty, so that a link shows nothing of its target.
func ReadNotes(private string) (text string, hasMore bool) {
	name := filepath.Join(private, Notes)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	decoded := transform.NewReader(io.LimitReader(file, maxNotesBytes), unicode.BOMOverride(transform.Nop))
	src, _ := io.ReadAll(decoded) // What was read before an error is still of use.
	return string(src), info.Size() > maxNotesBytes
}
