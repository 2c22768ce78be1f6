// Package journal stores a run's events in SQLite, and lets one process at a time add to them.
//
// It does not know what the events mean.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver, without cgo

	"github.com/loop/loop/runner/state"
)

// version is the format, kept in SQLite's user_version.
const version = 1

const schema = `
BEGIN;
CREATE TABLE events (seq INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL) STRICT;
PRAGMA user_version = %d;
COMMIT;`

// ErrLive says that another process has the journal open for writing.
var ErrLive = errors.New("another run is live")

// A Journal is open for writing. It belongs to one goroutine.
type Journal struct {
	db   *sql.DB
	lock *flock.Flock
}

func lockIn(folder string) *flock.Flock { return flock.New(filepath.Join(folder, "run.lock")) }
func fileIn(folder string) string       { return filepath.Join(folder, "journal.db") }

// Open takes the journal in folder, or makes it, and returns the state so far.
// The system drops the lock when its process dies, so none is ever stale.
func Open(ctx context.Context, folder string) (*Journal, *state.Run, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, nil, err
	}
	// Live holds the lock for an instant, which must not pass for a run.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := lockIn(folder)
	if _, err := lock.TryLockContext(patience, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, ErrLive
	} else if err != nil {
		return nil, nil, err
	}
	j := &Journal{lock: lock}
	run, err := j.open(ctx, fileIn(folder))
	if err != nil {
		return nil, nil, errors.Join(unreadable(folder, err), j.Close())
	}
	return j, run, nil
}

func (j *Journal) open(ctx context.Context, path string) (run *state.Run, err error) {
	if j.db, err = connect(path); err != nil {
		return nil, err
	}
	run, format, err := fold(ctx, j.db)
	if err == nil && format == 0 {
		_, err = j.db.ExecContext(ctx, "PRAGMA journal_mode = WAL;"+fmt.Sprintf(schema, version))
	}
	return run, err
}

func connect(path string) (*sql.DB, error) {
	name := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_pragma=busy_timeout(10000)&_pragma=synchronous(FULL)",
	}
	db, err := sql.Open("sqlite", name.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// Append returns once the record is on disk. It takes no context, because what
// happened must be written even while a run is being interrupted.
func (j *Journal) Append(r state.Record) error {
	kind, body, err := encode(r.Event)
	if err != nil {
		return err
	}
	_, err = j.db.ExecContext(context.Background(), "INSERT INTO events (time, kind, body) VALUES (?, ?, ?)",
		r.Time.UTC().Format(time.RFC3339Nano), kind, string(body))
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

// Close lets the next run in.
func (j *Journal) Close() error {
	var err error
	if j.db != nil {
		err = j.db.Close()
	}
	return errors.Join(err, j.lock.Close())
}

// Read returns the state of the journal in folder, live or not. Where there is none, it makes none.
func Read(ctx context.Context, folder string) (*state.Run, error) {
	if _, err := os.Stat(fileIn(folder)); errors.Is(err, fs.ErrNotExist) {
		return &state.Run{}, nil
	}
	db, err := connect(fileIn(folder))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	run, _, err := fold(ctx, db)
	if err != nil {
		return nil, unreadable(folder, err)
	}
	return run, nil
}

// Live reports whether a run has the journal in folder open.
func Live(folder string) bool {
	lock := lockIn(folder)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func fold(ctx context.Context, db *sql.DB) (run *state.Run, format int, err error) {
	run = &state.Run{}
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil || format == 0 {
		return run, 0, err
	}
	if format > version {
		return nil, 0, fmt.Errorf("it has format %d, and this loop reads up to %d", format, version)
	}
	rows, err := db.QueryContext(ctx, "SELECT time, kind, body FROM events ORDER BY seq")
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	for rows.Next() {
		var when, kind string
		var body []byte
		if err := rows.Scan(&when, &kind, &body); err != nil {
			return nil, 0, err
		}
		at, errTime := time.Parse(time.RFC3339Nano, when)
		event, errEvent := decode(kind, body)
		if err := errors.Join(errTime, errEvent); err != nil {
			return nil, 0, err
		}
		run.Apply(state.Record{Time: at, Event: event})
	}
	return run, format, rows.Err()
}

func unreadable(folder string, err error) error {
	return fmt.Errorf("cannot read the journal %s: %w; it is left as it is: upgrade loop, or move that folder aside (landed tasks are then found again in git)",
		fileIn(folder), err)
}
