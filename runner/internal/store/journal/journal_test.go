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
	for damage, want := range map[string]string{
		"PRAGMA user_version = 99": "it has format 99",
		`INSERT INTO events (time, kind, body) VALUES ('2026-01-02T03:04:05Z', 'later', '{}')`: `an event "later"`,
		"": "not a database",
	} {
		folder := t.TempDir()
		j := open(t, folder)
		_, err := j.db.ExecContext(t.Context(), damage)
		err = errors.Join(err, j.Close())
		if damage == "" {
			err = os.WriteFile(fileIn(folder), bytes.Repeat([]byte("junk"), 999), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		before, _ := os.ReadFile(fileIn(folder))
		_, _, err = Open(t.Context(), folder, 50*time.Millisecond)
		if after, _ := os.ReadFile(fileIn(folder)); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(before, after) || Live(folder) {
			t.Errorf("%q: got %v, want %s and no change", damage, err, want)
		}
	}
}

func TestFormatOneGainsAnInboxAndKeepsItsEvents(t *testing.T) {
	folder := t.TempDir()
	db, err := connect(fileIn(folder))
	if err == nil {
		_, err = db.ExecContext(t.Context(), migrations[0]+`; PRAGMA user_version = 1;
			INSERT INTO events (time, kind, body) VALUES ('2026-01-02T03:04:05Z', 'planned', '{"tasks":[{"id":"1"}]}')`)
	}
	err = errors.Join(err, db.Close())
	if err != nil {
		t.Fatal(err)
	}
	row, errPost := Post(t.Context(), folder, Input{Task: "1", Text: "it's; DROP TABLE inbox"})
	j, run, err := Open(t.Context(), folder, time.Second)
	err = errors.Join(errPost, err)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	if inputs, err := j.Inbox(0); run.Task("1") == nil || len(inputs) != 1 || inputs[0] != (Input{row, "", "1", "it's; DROP TABLE inbox"}) {
		t.Errorf("got %+v, %v", inputs, err)
	}
}

// The file has every event, with every field set. Lines may be added to it, and never changed.
func TestEveryEventStaysReadable(t *testing.T) {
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
		src, errRead := os.ReadFile(fileIn(folder))
		if err := errors.Join(errClose, errRead, damage(fileIn(folder), src)); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Open(t.Context(), folder, time.Second); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
