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

// Next returns the records that have come since the last call.
func (r *Reader) Next(ctx context.Context) (records []state.Record, err error) {
	if r.db == nil {
		if path := fileIn(r.Folder); path != r.path {
			r.path, r.seen = path, 0
		}
		if _, err := os.Stat(r.path); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if r.db, err = connect(r.path); err != nil {
			return nil, unreadable(r.path, err)
		}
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
