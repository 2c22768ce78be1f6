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

// A snapshot is the fold up to some event, in a file beside the journal: that event's number, a checksum, and the state.
// It only saves time. One whose checksum does not fit is passed over, so it has no format to keep.
const snapshotFile = "snapshot"

// snapshotInterval is the fewest events between two snapshots. That many fold in a few milliseconds.
const snapshotInterval = 500

// programID tells this program from any other, which may fold differently, and this time zone from another.
var programID = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Sprint(time.Now())
	}
	zone, offset := time.Now().Zone()
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano(), zone, offset)
})

// checksum ties a state to this program, and to the journal that has this very event.
func checksum(ctx context.Context, db *sql.DB, seq int64, content []byte) (string, error) {
	var event string
	err := db.QueryRowContext(ctx, "SELECT time || kind || body FROM events WHERE seq = ?", seq).Scan(&event)
	return fmt.Sprintf("%d %x", seq, sha256.Sum256(append([]byte(programID()+event), content...))), err
}

// Snapshot is given the fold of all events so far, and now and then saves it. If it cannot, the next start is slower and no more.
func (j *Journal) Snapshot(run *state.Run) {
	if j.lastSeq-j.snapshotSeq < int64(max(snapshotInterval, len(run.Nodes))) { // This keeps the cost for each event flat.
		return
	}
	j.snapshotSeq = j.lastSeq
	path := filepath.Join(j.folder, snapshotFile)
	if err := j.writeSnapshot(path, run); err != nil {
		_ = os.Remove(path + ".new")
	}
}

func (j *Journal) writeSnapshot(path string, run *state.Run) error {
	content, err := run.MarshalBinary()
	if err != nil {
		return err
	}
	head, err := checksum(context.Background(), j.db, j.lastSeq, content)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", append([]byte(head+"\n"), content...), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// loadSnapshot returns the snapshot's state and the number of its last event, or else the state before any.
func loadSnapshot(ctx context.Context, db *sql.DB, folder string) (run *state.Run, seq int64) {
	file, _ := os.ReadFile(filepath.Join(folder, snapshotFile))
	head, content, _ := bytes.Cut(file, []byte("\n"))
	if _, err := fmt.Sscan(string(head), &seq); err != nil {
		return &state.Run{}, 0
	}
	if want, err := checksum(ctx, db, seq, content); err != nil || want != string(head) {
		return &state.Run{}, 0
	}
	run = &state.Run{}
	if err := run.UnmarshalBinary(content); err != nil {
		return &state.Run{}, 0
	}
	return run, seq
}

// fold returns the state after all events, and the numbers of the last in the snapshot and of the last of all.
func fold(ctx context.Context, db *sql.DB, folder string) (run *state.Run, saved, last int64, err error) {
	run, saved = loadSnapshot(ctx, db, folder)
	records, last, err := readEvents(ctx, db, saved)
	for _, r := range records {
		run.Apply(r)
	}
	return run, saved, last, err
}
