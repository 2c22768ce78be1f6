package forgeclient

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/sys/secrets"
)

// A marker is a write's identity, as a comment that no forge shows. It is the first line of what is
// written, where nothing in the text can hide it or stand in for it.
type marker string

const (
	markerStart, markerEnd = "<!-- loop:write ", " -->"
	markerSize             = len(markerStart) + 32 + len(markerEnd)
)

// markerFor makes the identity of a write out of all that it says, so that it needs no storage and outlasts any crash.
func markerFor(parts ...any) marker {
	text, _ := json.Marshal(parts)
	sum := sha256.Sum256(text)
	return marker(fmt.Sprintf("%s%x%s", markerStart, sum[:16], markerEnd))
}

// markerOf returns the marker that a body begins with, or "".
func markerOf(body string) marker {
	if len(body) >= markerSize && strings.HasPrefix(body, markerStart) && strings.HasSuffix(body[:markerSize], markerEnd) {
		return marker(body[:markerSize])
	}
	return ""
}

// prependTo returns text under the marker.
func (m marker) prependTo(text string) string {
	if m == "" {
		return text
	}
	return string(m) + "\n\n" + text
}

// Unmarked returns a body without the identity that a [Client] gave it.
func Unmarked(body string) string {
	if m := markerOf(body); m != "" {
		return strings.TrimLeft(body[len(m):], "\r\n")
	}
	return body
}

// sanitise returns text with no API key in it, and nothing that could pass for a marker.
func sanitise(ctx context.Context, text string) string {
	return strings.ReplaceAll(secrets.MaskOf(ctx).Text(text), markerStart, "&lt;"+markerStart[1:])
}
