package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/state"
)

func open(t *testing.T, folder string) *Journal {
	t.Helper()
	j, _, err := Open(t.Context(), folder, 50*time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = j.Close() })
	return j
}

func TestOneWriterAndAnyReaders(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "a ?#% b")
	reader := Reader{Folder: folder}
	defer reader.Close()
	if records, err := reader.Next(t.Context()); err != nil || len(records) > 0 || Live(folder) {
		t.Fatalf("before any run: %+v, %v", records, err)
	}
	if _, err := os.Stat(folder); err == nil {
		t.Error("reading made the folder")
	}
	j := open(t, folder)
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	for _, e := range []state.Event{state.Planned{Tasks: []state.Node{{ID: "1"}}}, state.TaskStarted{Of: state.Of{Task: "1"}}} {
		if _, err := j.Append(at, e); err != nil {
			t.Fatal(err)
		}
		if records, err := reader.Next(t.Context()); err != nil || len(records) != 1 || !records[0].Time.Equal(at) || !Live(folder) {
			t.Errorf("during the run: %+v, %v", records, err)
		}
	}
	if _, _, err := Open(t.Context(), folder, 50*time.Millisecond); !errors.Is(err, ErrLive) {
		t.Errorf("a second writer: %v", err)
	}
	if err := j.Close(); err != nil || Live(folder) {
		t.Errorf("still live: %v", err)
	}
}

func TestWhatCannotBeReadIsLeftAlone(t *testing.T) {
	t.Parallel()
	for damage, want := range map[string]string{
		"DROP TABLE inbox; PRAGMA user_version = 1": "it has format 1, and this loop reads only 2. It is left as it is; move that folder aside",
		"PRAGMA user_version = 99":                  "it has format 99",
		`INSERT INTO events (time, kind, body) VALUES ('2026-01-02T03:04:05Z', 'later', '{}')`: `an event "later"`,
		"": "not a database",
	} {
		folder := t.TempDir()
		j := open(t, folder)
		_, err := j.db.ExecContext(t.Context(), damage)
		err = errors.Join(err, j.Close())
		if damage == "" {
			err = os.WriteFile(currentPath(folder), bytes.Repeat([]byte("junk"), 999), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		before, _ := os.ReadFile(currentPath(folder))
		_, _, err = Open(t.Context(), folder, 50*time.Millisecond)
		if !IsUnreadable(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", damage, err, want)
		}
		if after, _ := os.ReadFile(currentPath(folder)); !bytes.Equal(before, after) || Live(folder) {
			t.Errorf("%q: the journal has changed, or is still locked", damage)
		}
	}
}

func TestTheInboxCanBeWrittenBeforeAnyRun(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	row, errPost := Post(t.Context(), folder, Input{Task: "1", Text: "it's; DROP TABLE inbox"})
	j, _, err := Open(t.Context(), folder, time.Second)
	err = errors.Join(errPost, err)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	if inputs, err := j.Inbox(0); len(inputs) != 1 || inputs[0] != (Input{row, "", "1", "it's; DROP TABLE inbox"}) {
		t.Errorf("got %+v, %v", inputs, err)
	}
}

// The file has every event, with every field set. Lines may be added to it, and never changed.
func TestEveryEventStaysReadable(t *testing.T) {
	t.Parallel()
	src, err := os.ReadFile("testdata/events.txt")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(src)) {
		kind, body, _ := strings.Cut(strings.TrimSpace(line), " ")
		e, err := decode(kind, []byte(body))
		if err != nil || reflect.ValueOf(e).IsZero() != (body == "{}") {
			t.Fatalf("%s: %+v, %v", kind, e, err)
		}
		if again, written, err := encode(e); again != kind || string(written) != body || err != nil {
			t.Errorf("%s lost something:\n got %s\nwant %s", kind, written, body)
		}
		seen[kind] = true
	}
	for kind := range kinds {
		if !seen[kind] {
			t.Errorf("add a line for %s", kind)
		}
	}
}

func TestDamageThatNoEventShows(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(path string, src []byte) error{
		"the inbox": func(path string, src []byte) error {
			return os.WriteFile(path, append(src[:8192], bytes.Repeat([]byte("junk"), 1024)...), 0o600)
		},
		"emptied": func(path string, src []byte) error {
			return errors.Join(os.WriteFile(path, nil, 0o600), os.WriteFile(path+"-wal", src, 0o600))
		},
	} {
		folder := t.TempDir()
		errClose := open(t, folder).Close()
		src, errRead := os.ReadFile(currentPath(folder))
		if err := errors.Join(errClose, errRead, damage(currentPath(folder), src)); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Open(t.Context(), folder, time.Second); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
