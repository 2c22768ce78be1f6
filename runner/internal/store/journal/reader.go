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
	if path := fileIn(r.Folder); path != r.path {
		r.path, r.seen = path, 0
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
	if r.connect() == nil && r.db != nil {
		run, saved := restore(ctx, r.db, r.Folder)
		if _, _, err := readEvents(ctx, r.db, saved); err == nil {
			r.seen = saved
			return *run
		}
	}
	return state.Run{}
}

// Next returns the records that have come since the last call.
func (r *Reader) Next(ctx context.Context) ([]state.Record, error) {
	if err := r.connect(); err != nil {
		return nil, unreadable(r.path, err)
	} else if r.db == nil {
		return nil, nil
	}
	records, last, err := readEvents(ctx, r.db, r.seen)
	if err != nil {
		_ = r.Close() // the next call may find a new journal beside it
		return nil, errors.Join(ctx.Err(), unreadable(r.path, err))
	}
	r.seen = last
	return records, nil
}

// Close releases the file.
func (r *Reader) Close() error {
	if r.db == nil {
		return nil
	}
	defer func() { r.db = nil }()
	return r.db.Close()
}

func readEvents(ctx context.Context, db *sql.DB, after int64) (records []state.Record, last int64, err error) {
	if format, err := formatOf(ctx, db); err != nil || format == 0 {
		return nil, after, err
	}
	rows, err := db.QueryContext(ctx, "SELECT seq, time, kind, body FROM events WHERE seq > ? ORDER BY seq", after)
	if err != nil {
		return nil, after, err
	}
	defer rows.Close()
	for last = after; rows.Next(); {
		var when, kind string
		var body []byte
		if err := rows.Scan(&last, &when, &kind, &body); err != nil {
			return nil, after, err
		}
		at, errTime := time.Parse(time.RFC3339Nano, when)
		event, errEvent := decode(kind, body)
		if errors.Is(errEvent, ErrNewer) {
			return nil, after, errEvent
		} else if err := cmp.Or(errTime, errEvent); err != nil {
			return nil, after, fmt.Errorf("%w: event %d: %w", ErrDamaged, last, err)
		}
		records = append(records, state.Record{Time: at.Local(), Kind: kind, Event: event})
	}
	return records, last, rows.Err()
}
