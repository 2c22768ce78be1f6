package journal

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/loop/loop/runner/state"
)

// A Reader follows the journal in a folder, live or not. Where there is none, it makes none.
type Reader struct {
	Folder string
	db     *sql.DB
	path   string
	seen   int64
}

// connect leaves db nil if there is no journal.
func (r *Reader) connect() (err error) {
	if r.db != nil {
		return nil
	}
	if path := currentPath(r.Folder); path != r.path {
		r.path = path
		r.seen = 0
	}
	if _, err := os.Stat(r.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	r.db, err = connect(r.path)
	return err
}

// Skip passes over the records up to the snapshot, and returns the state that they lead to. If the rest cannot
// be read, it passes over none, and [Reader.Next] says why. It is for a reader that has not read yet.
func (r *Reader) Skip(ctx context.Context) state.Run {
	if err := r.connect(); err != nil || r.db == nil {
		return state.Run{}
	}
	run, seq := loadSnapshot(ctx, r.db, r.Folder)
	if _, _, err := readEvents(ctx, r.db, seq); err != nil {
		return state.Run{}
	}
	r.seen = seq
	return *run
}

// Next returns the records that have come since the last call.
func (r *Reader) Next(ctx context.Context) ([]state.Record, error) {
	if err := r.connect(); err != nil {
		return nil, explainUnreadable(r.path, err)
	}
	if r.db == nil {
		return nil, nil
	}
	records, last, err := readEvents(ctx, r.db, r.seen)
	if err != nil {
		_ = r.Close() // The next call may find a new journal beside this one.
		return nil, errors.Join(ctx.Err(), explainUnreadable(r.path, err))
	}
	r.seen = last
	return records, nil
}

// Close releases the file.
func (r *Reader) Close() error {
	if r.db == nil {
		return nil
	}
	err := r.db.Close()
	r.db = nil
	return err
}

func readEvents(ctx context.Context, db *sql.DB, after int64) (records []state.Record, last int64, err error) {
	if exist, err := hasTables(ctx, db); err != nil || !exist {
		return nil, after, err
	}
	rows, err := db.QueryContext(ctx, "SELECT seq, time, kind, body FROM events WHERE seq > ? ORDER BY seq", after)
	if err != nil {
		return nil, after, err
	}
	defer rows.Close()
	last = after
	for rows.Next() {
		var when, kind string
		var body []byte
		if err := rows.Scan(&last, &when, &kind, &body); err != nil {
			return nil, after, err
		}
		at, errTime := time.Parse(time.RFC3339Nano, when)
		event, errEvent := decode(kind, body)
		if errors.Is(errEvent, errNewer) {
			return nil, after, errEvent
		}
		if err := cmp.Or(errTime, errEvent); err != nil {
			return nil, after, fmt.Errorf("%w: event %d: %w", ErrDamaged, last, err)
		}
		records = append(records, state.Record{Time: at.Local(), Kind: kind, Event: event})
	}
	return records, last, rows.Err()
}
