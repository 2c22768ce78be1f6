package journal

import (
	"context"
	"os"
	"time"
)

// An Input is a row of the inbox: something that a person said to a task.
type Input struct {
	Row                int64
	Sender, Task, Text string
}

// Post adds to the inbox of the journal in folder, from any process, and returns the row.
func Post(ctx context.Context, folder string, in Input) (int64, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return 0, err
	}
	db, err := connect(currentPath(folder))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := createTables(ctx, db); err != nil {
		return 0, explainUnreadable(currentPath(folder), err)
	}
	const insert = "INSERT INTO inbox (time, sender, task, text) VALUES (?, ?, ?, ?)"
	result, err := db.ExecContext(ctx, insert, formatTime(time.Now()), in.Sender, in.Task, in.Text)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// Inbox returns the rows after a given one.
func (j *Journal) Inbox(after int64) ([]Input, error) {
	rows, err := j.db.QueryContext(context.Background(), "SELECT row, sender, task, text FROM inbox WHERE row > ? ORDER BY row", after)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var inputs []Input
	for rows.Next() {
		var in Input
		if err := rows.Scan(&in.Row, &in.Sender, &in.Task, &in.Text); err != nil {
			return nil, err
		}
		inputs = append(inputs, in)
	}
	return inputs, rows.Err()
}
