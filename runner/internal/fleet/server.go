package fleet

import (
	"context"
	"errors"
	"time"
)

var (
	// ErrUnreachable says that the server did not answer. Every call is safe to repeat.
	ErrUnreachable = errors.New("the server does not answer")
	// ErrGone says that a posting has ended without a result, or never existed.
	ErrGone = errors.New("the posting has ended")
)

// A Server queues postings, and carries signals between the two sides of each.
// It only ever holds a [Ticket], a [Signal] or a [Heartbeat], which have room for nothing but ids, hashes and numbers.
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
	// Assignment is the hash of the run's first message.
	Assignment string `json:"order"`
	// HeartbeatTimeout is how long the worker may be silent.
	HeartbeatTimeout time.Duration `json:"patience"`
}

// A Side is one end of a posting.
type Side string

// These are the two sides.
const (
	CoordinatorSide Side = "coordinator"
	WorkerSide      Side = "worker"
)

// A Signal is a call or a reply. The server keeps it until its posting has ended, so that a side which
// was away misses none. It may arrive twice.
type Signal struct {
	Kind int `json:"kind"`
	Seq  int `json:"seq,omitempty"`
	// Message is the hash of the message that goes with the signal, if there is one.
	Message string `json:"letter,omitempty"`
	// Worker is the sender's name, if a worker sends the signal.
	Worker string `json:"worker,omitempty"`
}

// A Heartbeat shows that a worker is alive. Only the latest is kept, so any number of them costs the server no room.
type Heartbeat struct {
	Count int `json:"beat"`
	// Message is the hash of the worker's latest message.
	Message string `json:"letter,omitempty"`
	// Turn is the Seq of the signal that began the current turn. The fields below are that turn's usage.
	Turn         int     `json:"turn,omitempty"`
	InputTokens  int64   `json:"input_tokens,omitempty"`
	OutputTokens int64   `json:"output_tokens,omitempty"`
	CostUSD      float64 `json:"cost_usd,omitempty"`
}

// A Job is a worker's part of a posting. The signal that it returns ends the posting.
type Job func(t Ticket, beat func(context.Context, Heartbeat) error) Signal

// A Conn is a connection to a server. It is safe for concurrent use.
type Conn interface {
	// Host keeps a run's postings moving, also those of its earlier starts, until Close.
	Host(run string) error
	// Post queues a posting. At most one worker ever receives it.
	Post(ctx context.Context, t Ticket) error
	// Send leaves a signal for a side.
	Send(ctx context.Context, id string, to Side, s Signal) error
	// Listen passes every signal for a side to receive, from the first, and returns the job's result. It waits out an outage.
	Listen(ctx context.Context, id string, side Side, receive func(Signal)) (Signal, error)
	// LastHeartbeat returns a posting's latest heartbeat, and whether a worker has the posting.
	LastHeartbeat(ctx context.Context, id string) (h Heartbeat, taken bool, err error)
	// Terminate ends a posting, after which the server accepts no signal, heartbeat or result from its worker.
	Terminate(ctx context.Context, id string) error
	// IdleWorkers returns the names of the workers that have lately asked a queue for work.
	IdleWorkers(ctx context.Context, queue string) ([]string, error)
	// Serve takes postings from queues until ctx ends, and then waits for their jobs. Each queue gives it up to jobs at once.
	Serve(ctx context.Context, queues []string, jobs int, ready func(), job Job) error
	Close()
}
