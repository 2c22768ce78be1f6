package fleet

// This file is what a run and its workers need of a server between them: a queue of postings,
// and for each posting a line on which both sides leave notes.
//
// Its types are all that such a server ever holds, and they have room only for ids, hashes and
// numbers. It knows no server, and nothing of what the notes mean.

import (
	"context"
	"errors"
	"time"
)

var (
	// ErrUnreachable says that the server did not answer. Every call is safe to repeat.
	ErrUnreachable = errors.New("the server does not answer")
	// ErrGone says that a posting has ended without a result, or never was.
	ErrGone = errors.New("the posting has ended")
)

// A Server is one that has yet to be reached.
type Server struct {
	Address string
	// Dial connects under a name, by which the server's own tools show the caller.
	Dial func(ctx context.Context, name string) (Conn, error)
}

// A Ticket is a posting as a worker receives it.
type Ticket struct {
	Run   string `json:"run"`
	ID    string `json:"id"`
	Queue string `json:"queue"`
	Order string `json:"order"` // the hash of the first letter
	// Patience is how long the worker may be silent.
	Patience time.Duration `json:"patience"`
}

// A Side is one end of a posting's line.
type Side string

// The sides.
const (
	Coordinator Side = "coordinator"
	Worker      Side = "worker"
)

// A Note is kept until its posting has ended, so that a side which was away misses none. It may arrive twice.
type Note struct {
	Kind   int    `json:"kind"`
	Seq    int    `json:"seq,omitempty"`
	Letter string `json:"letter,omitempty"` // a hash
	Worker string `json:"worker,omitempty"` // the name of the one that sends it
}

// A Pulse is a worker's sign of life. Only the latest is kept, so any number of them costs the server no room.
type Pulse struct {
	Beat   int    `json:"beat"`
	Letter string `json:"letter,omitempty"` // the hash of its latest
	// Turn is the Seq of the note that began the turn at hand, which has consumed the rest.
	Turn         int     `json:"turn,omitempty"`
	InputTokens  int64   `json:"input_tokens,omitempty"`
	OutputTokens int64   `json:"output_tokens,omitempty"`
	CostUSD      float64 `json:"cost_usd,omitempty"`
}

// A Job is a worker's part of a posting. What it returns ends the posting.
type Job func(t Ticket, beat func(context.Context, Pulse) error) Note

// A Conn is a connection to a server. It is safe for concurrent use.
type Conn interface {
	// Host keeps a run's postings moving, also those of its earlier starts, until Close.
	Host(run string) error
	// Post queues a posting. At most one worker ever receives it.
	Post(ctx context.Context, t Ticket) error
	// Tell leaves a note for a side.
	Tell(ctx context.Context, id string, to Side, n Note) error
	// Listen hears every note for a side, from the first, and returns the job's result. It waits out a server that is away.
	Listen(ctx context.Context, id string, side Side, hear func(Note)) (Note, error)
	// Pulse returns a posting's latest, and whether a worker has the posting.
	Pulse(ctx context.Context, id string) (p Pulse, taken bool, err error)
	// End ends a posting, after which its worker can leave no note, pulse or result.
	End(ctx context.Context, id string) error
	// Idle returns the names of the workers that have lately asked a queue for work.
	Idle(ctx context.Context, queue string) ([]string, error)
	// Serve takes postings from queues until ctx ends, and then waits for their jobs. Each queue gives it up to jobs at once.
	Serve(ctx context.Context, queues []string, jobs int, ready func(), job Job) error
	Close()
}
