package journal

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/loop/loop/runner/state"
)

func differences(a, b *state.Run) string {
	return cmp.Diff(a, b, cmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateEmpty())
}

// Events of every kind, in any order, reach every field of the state, also one that is yet to be added.
func TestTheFoldGoesOnFromASnapshotAsIfThereWereNone(t *testing.T) {
	t.Parallel()
	src, err := os.ReadFile("testdata/events.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(string(src), `"id":"id"`, `"id":"task"`)))
	for seed := range uint64(2) {
		var whole, resumed state.Run
		random := rand.New(rand.NewPCG(seed, 0))
		at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
		for range 300 {
			line := strings.TrimSpace(lines[random.IntN(len(lines))])
			if random.IntN(2) == 0 {
				line = strings.NewReplacer(`,"cost_usd":0.5`, "", `"ticked":true,`, "").Replace(line)
			}
			kind, body, _ := strings.Cut(line, " ")
			event, errEvent := decode(kind, []byte(body))
			at = at.Add(time.Second)
			whole.Apply(state.Record{Time: at, Event: event})
			resumed.Apply(state.Record{Time: at, Event: event})
			saved, errSaved := resumed.MarshalBinary()
			if err := errors.Join(errEvent, errSaved, resumed.UnmarshalBinary(saved)); err != nil {
				t.Fatal(err)
			}
			if diff := differences(&whole, &resumed); diff != "" {
				t.Fatalf("seed %d, after %s:\n%s", seed, kind, diff)
			}
		}
	}
}

// snapshotted returns a folder with a long journal, and a snapshot that is known by its Spec, which no event has.
func snapshotted(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	j := open(t, folder)
	_, errLong := j.Append(time.Now(), slices.Repeat([]state.Event{state.ClockTicked{}}, snapshotInterval)...)
	j.Snapshot(&state.Run{Spec: "from the snapshot"})
	_, errTail := j.Append(time.Now(), state.RunPaused{Paused: true})
	if err := errors.Join(errLong, errTail, j.Close()); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestASnapshotCountsOnlyWhereItsChecksumFits(t *testing.T) {
	t.Parallel()
	other := snapshotted(t)
	for name, change := range map[string]func(own []byte) []byte{
		"":                  func(own []byte) []byte { return own },
		"cut off":           func(own []byte) []byte { return own[:len(own)-1] },
		"edited":            func(own []byte) []byte { return []byte(strings.Replace(string(own), "from", "FROM", 1)) },
		"empty":             func([]byte) []byte { return nil },
		"ahead of the rest": func(own []byte) []byte { return append([]byte("9"), own...) },
		"another journal's": func([]byte) []byte {
			content, _ := os.ReadFile(filepath.Join(other, snapshotFile))
			return content
		},
	} {
		folder := snapshotted(t)
		own, err := os.ReadFile(filepath.Join(folder, snapshotFile))
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, snapshotFile), change(own), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		reader := Reader{Folder: folder}
		seen := reader.Skip(t.Context())
		more, errMore := reader.Next(t.Context())
		skipped := seen.Spec != ""
		for _, r := range more {
			seen.Apply(r)
		}
		j, run, err := Open(t.Context(), folder, time.Second)
		err = errors.Join(err, errMore, reader.Close())
		if err != nil {
			t.Fatal(err)
		}
		_ = j.Close()
		if (run.Spec != "") != (name == "") || !run.Paused || skipped != (name == "") || differences(run, &seen) != "" {
			t.Errorf("%q: got %+v, and a reader %+v", name, run, seen)
		}
	}
}
