package forge

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/forgeclient"
)

const (
	pageItems      = 50
	pageBytes      = 24 << 10 // A page ends once it has this many bytes.
	maxItemBytes   = 8 << 10  // A body within a list is cut at this length.
	maxOutputBytes = 96 << 10 // One whole description fits in this.
)

// jsonLine writes a value as JSON, in which nobody's text can pass for another field or item.
func jsonLine(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // All values here are plain data.
	return b.String()
}

// truncate returns a body without its marker, and says what it has left out.
func truncate(body string, maxBytes int) string {
	body = forgeclient.Unmarked(body)
	if len(body) <= maxBytes {
		return body
	}
	return fmt.Sprintf("%s\n[%d bytes are left out]", strings.ToValidUTF8(body[:maxBytes], ""), len(body)-maxBytes)
}

// pageArgs is the argument of every tool that lists.
type pageArgs struct {
	Skip uint16 `json:"skip,omitempty" jsonschema:"how many items to pass over"`
}

// limit is enough for a page, and to tell whether another follows.
func (a pageArgs) limit() int { return int(a.Skip) + pageItems + 1 }

// page writes an item a line, and says how to go on.
func page[T any](a pageArgs, items []T, shown func(T) any) string {
	var b strings.Builder
	for i := int(a.Skip); i < len(items); i++ {
		if i == int(a.Skip)+pageItems || b.Len() > pageBytes {
			return fmt.Sprintf("%s[there is more: skip %d]", &b, i)
		}
		b.WriteString(jsonLine(shown(items[i])))
	}
	if b.Len() == 0 {
		return "there are none"
	}
	return b.String()
}

// writeResult says how a write came out.
func writeResult(url string, number int, made bool, err error) (string, error) {
	outcome := "done"
	if !made {
		outcome = "it was so already, and nothing was sent"
	}
	return jsonLine(struct {
		Outcome string `json:"outcome"`
		Number  int    `json:"number"`
		URL     string `json:"url"`
	}{outcome, number, url}), err
}
