package store

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
)

func TestALogIsBoundedAndFollowedAcrossItsFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "logs", "1.log")
	big := strings.Repeat("x", rotateAtBytes)
	parts := []string{"first ", big, " second ", big, " last"}
	whole := strings.Join(parts, "")

	var followed, kept strings.Builder
	err := CopyLog(t.Context(), &followed, path, func() bool {
		_, _ = io.WriteString(LogFile(path), parts[0])
		parts = parts[1:]
		return len(parts) > 0
	})
	if err != nil || followed.String() != whole {
		t.Errorf("followed %d of %d bytes, %v", followed.Len(), len(whole), err)
	}
	if err := CopyLog(t.Context(), &kept, path, func() bool { return false }); err != nil || kept.String() != " second "+big+" last" {
		t.Errorf("kept %d bytes, %v", kept.Len(), err)
	}
}

func TestEndHasWholeLinesFromBothFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "1.log")
	for _, part := range []string{strings.Repeat("x", rotateAtBytes) + "\nolder\n", "newer\n"} {
		_, _ = io.WriteString(LogFile(path), part)
	}
	if got := LogTail(path, 100); got != "older\nnewer\n" {
		t.Errorf("got %q", got)
	}
}
