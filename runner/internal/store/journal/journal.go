// Package journal stores a run's events in SQLite, and lets one process at a time add to them.
//
// It does not know what the events mean.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // This driver needs no cgo.

	"github.com/loop/loop/runner/internal/sys/fault"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// ErrLive says that another process has the journal open for writing.
var ErrLive = errors.New("another run is live")

// A Journal is open for writing. It belongs to one goroutine.
type Journal struct {
	db          *sql.DB
	lock        io.Closer
	folder      string
	mask        secrets.Mask
	lastSeq     int64
	snapshotSeq int64 // This is the last event that the snapshot covers.
}

func newLock(folder string) *flock.Flock { return flock.New(filepath.Join(folder, "run.lock")) }

// Open takes the journal in folder, or makes it, and returns the state so far.
// It waits a while for the lock, which Live holds for an instant too. The system
// drops the lock when its process dies, so none is ever stale.
func Open(ctx context.Context, folder string, lockTimeout time.Duration) (*Journal, *state.Run, error) {
	return lockAndOpen(ctx, folder, lockTimeout, 0)
}

// Replace is [Open] for a new journal, beside one that is damaged.
func Replace(ctx context.Context, folder string, lockTimeout time.Duration) (*Journal, *state.Run, error) {
	return lockAndOpen(ctx, folder, lockTimeout, 1)
}

// lockAndOpen opens the latest journal if skip is 0, and the next one if it is 1.
func lockAndOpen(ctx context.Context, folder string, lockTimeout time.Duration, skip int) (*Journal, *state.Run, error) {
	lock, err := Lock(ctx, folder, lockTimeout)
	if err != nil {
		return nil, nil, err
	}
	programID() // It is computed now, before an upgrade can replace the program's file.
	j := &Journal{lock: lock, folder: folder, mask: secrets.MaskOf(ctx)}
	path := nthPath(folder, latestNumber(folder)+skip)
	run, err := j.open(ctx, path)
	if err != nil {
		return nil, nil, errors.Join(explainUnreadable(path, err), j.Close())
	}
	return j, run, nil
}

// Lock keeps runs out of a folder, without opening its journal.
func Lock(ctx context.Context, folder string, lockTimeout time.Duration) (io.Closer, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := newLock(folder)
	_, err := lock.TryLockContext(waiting, 10*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		err = ErrLive
	}
	return lock, err
}

func (j *Journal) open(ctx context.Context, path string) (run *state.Run, err error) {
	j.db, err = connect(path)
	if err != nil {
		return nil, err
	}
	run, j.snapshotSeq, j.lastSeq, err = fold(ctx, j.db, j.folder)
	if err != nil {
		return nil, err
	}
	if err := checkPages(ctx, j.db); err != nil {
		return nil, err
	}
	return run, createTables(ctx, j.db)
}

// Append returns once the events, at least one, are on disk, all or none. The records have them as they are stored,
// without secrets. It takes no context, because what happened must be written even while a run is being interrupted.
func (j *Journal) Append(now time.Time, events ...state.Event) (records []state.Record, err error) {
	ctx := context.Background()
	last := j.lastSeq
	write := func(tx *sql.Tx) error {
		for _, e := range events {
			e = secrets.Masked(j.mask, e)
			kind, body, err := encode(e)
			if err != nil {
				return err
			}
			const insert = "INSERT INTO events (time, kind, body) VALUES (?, ?, ?) RETURNING seq"
			if err := tx.QueryRowContext(ctx, insert, formatTime(now), kind, string(body)).Scan(&last); err != nil {
				return err
			}
			records = append(records, state.Record{Time: now, Kind: kind, Event: e})
		}
		return nil
	}
	if err := fault.Around(fmt.Sprintf("journal %T", events[0]), func() error { return transact(ctx, j.db, write) }); err != nil {
		return nil, fmt.Errorf("cannot write the journal: %w", err)
	}
	j.lastSeq = last
	return records, nil
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// Close releases the file and its lock.
func (j *Journal) Close() error {
	var err error
	if j.db != nil {
		err = j.db.Close()
	}
	return errors.Join(err, j.lock.Close())
}

// Live reports whether a run has the journal in folder open.
func Live(folder string) bool {
	lock := newLock(folder)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
