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
	complain := func(w *diskWatcher) {
		_, _ = io.WriteString(w, "cat: No space le")
		_, _ = io.WriteString(w, "ft on device\n")
	}
	fill := func(w *diskWatcher) {
		w.filled(lastRoom)
		complain(w)
	}
	for name, c := range map[string]struct {
		during func(*diskWatcher)
		again  bool
		want   string
	}{
		"room throughout":  {func(*diskWatcher) {}, false, ""},
		"a complaint":      {complain, false, "old/cut old/empty"},
		"a second one":     {complain, true, ""},
		"full":             {fill, false, "new/removed new/whole old/cut old/empty"},
		"full, once again": {fill, true, "new/removed new/whole old/cut old/empty"},
	} {
		mark := diskMark(filepath.Join(t.TempDir(), "mark"))
		work := state.Work{Unsaved: dir, Undone: c.again}
		check(t, mark.create())
		c.during(&diskWatcher{mark: mark, output: io.Discard})
		if got := strings.Join(slices.Sorted(maps.Keys(mark.cutShort(work, changes))), " "); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
