//go:build bench && linux

package bench

import (
	"database/sql"
	"path/filepath"
	"testing"
	"time"

	_ "modernc.org/sqlite"
)

// lengthen fills a journal up to a number of events as a long night would: with turns that are each metered 17 times.
func (p place) lengthen(events int) {
	p.Helper()
	db, err := sql.Open("sqlite", filepath.Join(p.dir, ".git/loop/runs/parts/journal.db"))
	if err != nil {
		p.Fatal(err)
	}
	defer db.Close()
	_, err = db.ExecContext(p.Context(), `
		WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i+1 FROM n WHERE i+1 < ?1 - (SELECT count(*) FROM events))
		INSERT INTO events (time, kind, body) SELECT ?2,
			CASE i%20 WHEN 0 THEN 'turn-started' WHEN 18 THEN 'turn-ended' WHEN 19 THEN 'turn-saved' ELSE 'turn-metered' END,
			json_object('task', CAST(1 + i/20%22 AS TEXT), 'usage', json_object('input_tokens', i%20, 'output_tokens', i%20))
		FROM n`, events, time.Now().UTC().Format(time.RFC3339Nano))
	if err != nil {
		p.Fatal(err)
	}
}

// BenchmarkJournal resumes a run whose 22 tasks have landed, so that it does nothing but take up its state.
// The first resume folds every event, as after an upgrade. It leaves the snapshot that a run would have kept all along.
func BenchmarkJournal(b *testing.B) {
	measure := func(events int) (first, status, resume time.Duration) {
		p := project{after: independent(22), suite: "true"}.commit(b)
		p.land(4)
		p.lengthen(events)
		return p.run(loop, "run"), p.median(21, loop, "status"), p.median(21, loop, "run")
	}
	_, shortStatus, shortResume := measure(1000)
	first, status, resume := measure(100_000)
	newPlace(b).report(map[string]float64{
		"ms/status": ms(status), "x-short-status": ratio(status, shortStatus),
		"ms/resume": ms(resume), "x-short-resume": ratio(resume, shortResume), "ms/without-snapshot": ms(first),
	})
}
