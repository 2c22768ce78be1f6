package mcp

import (
	"testing"
	"time"
)

// ShortenExitGrace has a server that does not end by itself killed at once, for the rest of a test.
func ShortenExitGrace(t *testing.T) {
	t.Helper()
	usual := exitGrace
	exitGrace = time.Millisecond
	t.Cleanup(func() { exitGrace = usual })
}
