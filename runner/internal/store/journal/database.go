package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// currentFormat is the only format that was ever released. It is stored as SQLite's user_version, which is 0 in a new file.
const currentFormat = 2

const schema = `
CREATE TABLE events (seq INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL) STRICT;
CREATE TABLE inbox (row INTEGER PRIMARY KEY, time TEXT NOT NULL, sender TEXT NOT NULL, task TEXT NOT NULL, text TEXT NOT NULL) STRICT;
`

// createTables sets up a new file. Any process may do so, since any may add to the inbox.
func createTables(ctx context.Context, db *sql.DB) error {
	if exist, err := hasTables(ctx, db); err != nil || exist {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		if exist, err := hasTables(ctx, tx); err != nil || exist { // Another process may have been quicker.
			return err
		}
		_, err := tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d", schema, currentFormat))
		return err
	})
}

// A querier is a database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// hasTables reports whether the file has been set up. It returns an error for any format but the current one.
func hasTables(ctx context.Context, db querier) (bool, error) {
	var format int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil {
		return false, err
	}
	switch {
	case format == 0:
		return false, nil
	case format > currentFormat:
		return false, fmt.Errorf("%w: it has format %d, and this loop reads up to %d", errNewer, format, currentFormat)
	case format < currentFormat:
		return false, fmt.Errorf("%w: it has format %d, and this loop reads only %d", errOlder, format, currentFormat)
	}
	return true, nil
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
	if isTruncated(path) {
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
