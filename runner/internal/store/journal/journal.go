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
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver, without cgo

	"github.com/loop/loop/runner/internal/sys/fault"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// migrations lead from each format to the next. The format is SQLite's user_version.
var migrations = []string{
	"CREATE TABLE events (seq INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL) STRICT",
	"CREATE TABLE inbox (row INTEGER PRIMARY KEY, time TEXT NOT NULL, sender TEXT NOT NULL, task TEXT NOT NULL, text TEXT NOT NULL) STRICT",
}

// ErrLive says that another process has the journal open for writing.
var ErrLive = errors.New("another run is live")

// A Journal is open for writing. It belongs to one goroutine.
type Journal struct {
	db          *sql.DB
	lock        io.Closer
	folder      string
	mask        secrets.Mask
	last, saved int64 // the latest event, and the latest in the snapshot
}

func lockIn(folder string) *flock.Flock { return flock.New(filepath.Join(folder, "run.lock")) }

// Open takes the journal in folder, or makes it, and returns the state so far.
// It waits a while for the lock, which Live holds for an instant too. The system
// drops the lock when its process dies, so none is ever stale.
func Open(ctx context.Context, folder string, patience time.Duration) (*Journal, *state.Run, error) {
	return take(ctx, folder, patience, 0)
}

// Replace is [Open] for a new journal, beside one that is damaged.
func Replace(ctx context.Context, folder string, patience time.Duration) (*Journal, *state.Run, error) {
	return take(ctx, folder, patience, 1)
}

func take(ctx context.Context, folder string, patience time.Duration, skip int) (*Journal, *state.Run, error) {
	lock, err := Lock(ctx, folder, patience)
	if err != nil {
		return nil, nil, err
	}
	program() // now, before an upgrade can replace its file
	j := &Journal{lock: lock, folder: folder, mask: secrets.MaskOf(ctx)}
	path := numbered(folder, latestIn(folder)+skip)
	run, err := j.open(ctx, path)
	if err != nil {
		return nil, nil, errors.Join(unreadable(path, err), j.Close())
	}
	return j, run, nil
}

// Lock keeps runs out of a folder, without opening its journal.
func Lock(ctx context.Context, folder string, patience time.Duration) (io.Closer, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := lockIn(folder)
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
	run, j.saved, j.last, err = fold(ctx, j.db, j.folder)
	if err == nil {
		err = checkPages(ctx, j.db)
	}
	if err != nil {
		return nil, err
	}
	return run, migrate(ctx, j.db)
}

// migrate brings the file to the current format. Any process may, since any may add to the inbox.
func migrate(ctx context.Context, db *sql.DB) error {
	if format, err := formatOf(ctx, db); err != nil || format == len(migrations) {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		format, err := formatOf(ctx, tx)
		for ; err == nil && format < len(migrations); format++ {
			_, err = tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[format], format+1))
		}
		return err
	})
}

func formatOf(ctx context.Context, db interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
},
) (format int, err error) {
	err = db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format)
	if format > len(migrations) {
		err = fmt.Errorf("%w: it has format %d, and this loop reads up to %d", ErrNewer, format, len(migrations))
	}
	return format, err
}

func transact(ctx context.Context, db *sql.DB, do func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func connect(path string) (*sql.DB, error) {
	if emptied(path) {
		return nil, fmt.Errorf("%w: it is empty", ErrDamaged)
	}
	name := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=busy_timeout(10000)&_pragma=synchronous(FULL)&_txlock=immediate",
	}
	db, err := sql.Open("sqlite", name.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// Append returns once the events, at least one, are on disk, all or none. The records have them as they are stored,
// without secrets. It takes no context, because what happened must be written even while a run is being interrupted.
func (j *Journal) Append(now time.Time, events ...state.Event) (records []state.Record, err error) {
	ctx := context.Background()
	last := j.last
	write := func(tx *sql.Tx) error {
		for _, e := range events {
			e = secrets.Masked(j.mask, e)
			kind, body, err := encode(e)
			if err == nil {
				err = tx.QueryRowContext(ctx, "INSERT INTO events (time, kind, body) VALUES (?, ?, ?) RETURNING seq", stamp(now), kind, string(body)).Scan(&last)
			}
			if err != nil {
				return err
			}
			records = append(records, state.Record{Time: now, Kind: kind, Event: e})
		}
		return nil
	}
	if err := fault.Around(fmt.Sprintf("journal %T", events[0]), func() error { return transact(ctx, j.db, write) }); err != nil {
		return nil, fmt.Errorf("cannot write the journal: %w", err)
	}
	j.last = last
	return records, nil
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// Close lets the next run in.
func (j *Journal) Close() error {
	var err error
	if j.db != nil {
		err = j.db.Close()
	}
	return errors.Join(err, j.lock.Close())
}

// Live reports whether a run has the journal in folder open.
func Live(folder string) bool {
	lock := lockIn(folder)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
