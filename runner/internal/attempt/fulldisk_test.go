package attempt

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// Only the mark is asked, so the same holds after a restart.
func TestWhichChangesAFullDiskPutsInDoubt(t *testing.T) {
	dir := t.TempDir()
	lastRoom := time.Now().Add(-time.Hour)
	changes := []git.Change{{Path: "old/removed"}, {Path: "new/removed"}}
	for name, size := range map[string]int{"old/whole": 10, "old/empty": 0, "old/cut": 8192, "new/whole": 10} {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, make([]byte, size), 0o600))
		changes = append(changes, git.Change{Path: name})
	}
	for _, name := range []string{"old/whole", "old/empty", "old/cut", "old"} {
		check(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, lastRoom.Add(-time.Minute)))
	}
	complain := func(w *diskWitness) {
		_, _ = io.WriteString(w, "cat: No space le")
		_, _ = io.WriteString(w, "ft on device\n")
	}
	fill := func(w *diskWitness) {
		w.filled(lastRoom)
		complain(w)
	}
	for name, c := range map[string]struct {
		during func(*diskWitness)
		again  bool
		want   string
	}{
		"room throughout":  {func(*diskWitness) {}, false, ""},
		"a complaint":      {complain, false, "old/cut old/empty"},
		"a second one":     {complain, true, ""},
		"full":             {fill, false, "new/removed new/whole old/cut old/empty"},
		"full, once again": {fill, true, "new/removed new/whole old/cut old/empty"},
	} {
		private := t.TempDir()
		a := attempt{Workshop: &Workshop{TaskFiles: store.TaskFiles(private)}}
		a.Work = state.Work{Unsaved: dir, Undone: c.again}
		check(t, a.diskMark().create())
		c.during(&diskWitness{mark: a.diskMark(), output: io.Discard})
		if got := strings.Join(slices.Sorted(maps.Keys(a.cutShort(changes))), " "); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
