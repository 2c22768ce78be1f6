package journal

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/loop/loop/runner/state"
)

// A snapshot is the fold up to some event, in a file beside the journal: that event's number, a seal, and the state.
// It only saves time. One whose seal does not fit is passed over, so it has no format to keep.
const snapshotFile = "snapshot"

// snapshotEvery events fold in a few milliseconds.
const snapshotEvery = 500

// program tells this program from any other, which may fold differently, and this time zone from another.
var program = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Sprint(time.Now())
	}
	zone, offset := time.Now().Zone()
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano(), zone, offset)
})

// seal ties a state to this program, and to the journal that has this very event.
func seal(ctx context.Context, db *sql.DB, seq int64, content []byte) (string, error) {
	var event string
	err := db.QueryRowContext(ctx, "SELECT time || kind || body FROM events WHERE seq = ?", seq).Scan(&event)
	return fmt.Sprintf("%d %x", seq, sha256.Sum256(append([]byte(program()+event), content...))), err
}

// Snapshot is given the fold of all events so far, and now and then saves it. If it cannot, the next start is slower and no more.
func (j *Journal) Snapshot(run *state.Run) {
	if j.last-j.saved < int64(max(snapshotEvery, len(run.Nodes))) { // so that its cost for each event stays flat
		return
	}
	j.saved = j.last
	content, errContent := run.MarshalBinary()
	head, errHead := seal(context.Background(), j.db, j.last, content)
	path := filepath.Join(j.folder, snapshotFile)
	if errContent != nil || errHead != nil || os.WriteFile(path+".new", append([]byte(head+"\n"), content...), 0o600) != nil || os.Rename(path+".new", path) != nil {
		_ = os.Remove(path + ".new")
	}
}

// restore returns the snapshot's state and the number of its last event, or else the state before any.
func restore(ctx context.Context, db *sql.DB, folder string) (run *state.Run, seq int64) {
	file, _ := os.ReadFile(filepath.Join(folder, snapshotFile))
	head, content, _ := bytes.Cut(file, []byte("\n"))
	if _, err := fmt.Sscan(string(head), &seq); err == nil {
		run = &state.Run{}
		if want, err := seal(ctx, db, seq, content); err == nil && want == string(head) && run.UnmarshalBinary(content) == nil {
			return run, seq
		}
	}
	return &state.Run{}, 0
}

// fold returns the state after all events, and the numbers of the last in the snapshot and of the last of all.
func fold(ctx context.Context, db *sql.DB, folder string) (run *state.Run, saved, last int64, err error) {
	run, saved = restore(ctx, db, folder)
	records, last, err := readEvents(ctx, db, saved)
	for _, r := range records {
		run.Apply(r)
	}
	return run, saved, last, err
}
