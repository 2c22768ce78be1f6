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

// Why a journal will never be read by this program, however often that tries. Such a one is left as it is.
var (
	ErrDamaged = errors.New("it is damaged")
	ErrNewer   = errors.New("a newer loop wrote it")
)

// numbered returns the path of a folder's nth journal. Only the last is in use.
func numbered(folder string, n int) string {
	if n == 1 {
		return filepath.Join(folder, "journal.db")
	}
	return filepath.Join(folder, fmt.Sprintf("journal.%d.db", n))
}

func latestIn(folder string) int {
	latest := 1
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		var n int
		if _, err := fmt.Sscanf(entry.Name(), "journal.%d.db", &n); err == nil && entry.Name() == filepath.Base(numbered(folder, n)) {
			latest = max(latest, n)
		}
	}
	return latest
}

func fileIn(folder string) string { return numbered(folder, latestIn(folder)) }

// emptied reports whether a journal was cut to nothing. SQLite would take it for a new one, and delete the log beside it.
func emptied(path string) bool {
	log, errLog := os.Stat(path + "-wal") // first: a new journal has a page before it has a log
	file, errFile := os.Stat(path)
	return errFile == nil && errLog == nil && file.Size() == 0 && log.Size() > 0
}

// checkPages finds the damage that reading the events does not meet.
func checkPages(ctx context.Context, db *sql.DB) error {
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", ErrDamaged, strings.Join(strings.Fields(verdict), " "))
}

func unreadable(path string, err error) error {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		switch e.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR: // the last is a missing table
			err = fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	remedy := ""
	if errors.Is(err, ErrNewer) {
		remedy = "; upgrade loop, or move that folder aside to go on from the landed tasks in git"
	}
	return fmt.Errorf("cannot read the journal %s: %w. It is left as it is%s", path, err, remedy)
}
