package forge

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/forgeclient"
)

const (
	pageItems     = 50
	pageBytes     = 24 << 10 // at which a list ends
	longestItem   = 8 << 10  // of a body within a list
	largestOutput = 96 << 10 // which one whole description fits in
)

// line writes a value as JSON, in which nobody's text can pass for another field or item.
func line(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // all are plain data
	return b.String()
}

// clip returns a body without its marker, and says what it has left out.
func clip(body string, most int) string {
	body = forgeclient.Unmarked(body)
	if len(body) <= most {
		return body
	}
	return fmt.Sprintf("%s\n[%d bytes are left out]", strings.ToValidUTF8(body[:most], ""), len(body)-most)
}

// listed is the argument of every tool that lists.
type listed struct {
	Skip uint16 `json:"skip,omitempty" jsonschema:"how many items to pass over"`
}

// limit is enough for a page, and to tell whether another follows.
func (a listed) limit() int { return int(a.Skip) + pageItems + 1 }

// page writes an item a line, and says how to go on.
func page[T any](a listed, items []T, shown func(T) any) string {
	var b strings.Builder
	for i := int(a.Skip); i < len(items); i++ {
		if i == int(a.Skip)+pageItems || b.Len() > pageBytes {
			return fmt.Sprintf("%s[there is more: skip %d]", &b, i)
		}
		b.WriteString(line(shown(items[i])))
	}
	if b.Len() == 0 {
		return "there are none"
	}
	return b.String()
}

// receipt says how a write came out.
func receipt(url string, number int, made bool, err error) (string, error) {
	outcome := map[bool]string{true: "done", false: "it was so already, and nothing was sent"}[made]
	return line(struct {
		Outcome string `json:"outcome"`
		Number  int    `json:"number"`
		URL     string `json:"url"`
	}{outcome, number, url}), err
}
