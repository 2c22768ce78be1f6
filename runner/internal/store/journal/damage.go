package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrDamaged says that a journal's file or one of its events is corrupt.
var ErrDamaged = errors.New("it is damaged")

var (
	errNewer = errors.New("a newer loop wrote it")
	errOlder = errors.New("an unreleased loop wrote it")
)

// IsUnreadable reports whether an error says that this program will never read a journal, however often it tries.
// Such a journal is left as it is.
func IsUnreadable(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, errNewer) || errors.Is(err, errOlder)
}

// nthPath returns the path of a folder's nth journal. Only the last is in use.
func nthPath(folder string, n int) string {
	if n == 1 {
		return filepath.Join(folder, "journal.db")
	}
	return filepath.Join(folder, fmt.Sprintf("journal.%d.db", n))
}

func latestNumber(folder string) int {
	latest := 1
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		var n int
		if _, err := fmt.Sscanf(entry.Name(), "journal.%d.db", &n); err == nil && entry.Name() == filepath.Base(nthPath(folder, n)) {
			latest = max(latest, n)
		}
	}
	return latest
}

func currentPath(folder string) string { return nthPath(folder, latestNumber(folder)) }

// isTruncated reports whether a journal was cut to nothing. SQLite would take it for a new one, and delete the log beside it.
func isTruncated(path string) bool {
	log, errLog := os.Stat(path + "-wal") // The order matters, since a new journal has a page before it has a log.
	if errLog != nil || log.Size() == 0 {
		return false
	}
	file, err := os.Stat(path)
	return err == nil && file.Size() == 0
}

// checkPages finds the damage that reading the events does not meet.
func checkPages(ctx context.Context, db *sql.DB) error {
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", ErrDamaged, strings.Join(strings.Fields(verdict), " "))
}

func explainUnreadable(path string, err error) error {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		switch e.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR: // A missing table gives SQLITE_ERROR.
			err = fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	remedy := ""
	switch {
	case errors.Is(err, errNewer):
		remedy = "; upgrade loop, or move that folder aside to go on from the landed tasks in git"
	case errors.Is(err, errOlder):
		remedy = "; move that folder aside to go on from the landed tasks in git"
	}
	return fmt.Errorf("cannot read the journal %s: %w. It is left as it is%s", path, err, remedy)
}
