package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

const forever = 10 * 365 * 24 * time.Hour

// exitGrace is how long a server has to end by itself, once its input is closed. Only tests change it.
var exitGrace = 2 * time.Second

var errEnded = errors.New("its process ended")

// A process is a server that loop has started.
type process struct {
	input  *os.File
	output *io.PipeReader
	kill   context.CancelFunc
	grace  time.Duration // This is exitGrace as it was at the start, since a process may be closed after its test.

	// stderr and failure may be read only after ended is closed.
	ended   chan struct{}
	stderr  printed.Excerpt
	failure error // The failure is nil if the process ended well, or was killed by loop.
}

// dialStdio starts a server's command. Of ctx it keeps which variables are secret, and the owner, by whom the
// process is found if loop is killed. It does not end with ctx, nor with any other command of that owner's.
func dialStdio(ctx context.Context, s Server) (connection, error) {
	inputReader, inputWriter, err := os.Pipe()
	if err != nil {
		return connection{}, err
	}
	outputReader, outputWriter := io.Pipe()
	running, kill := context.WithCancel(proc.WithSweep(context.WithoutCancel(ctx)))
	p := &process{grace: exitGrace, input: inputWriter, output: outputReader, kill: kill, ended: make(chan struct{})}
	messages := &printed.Lines{Each: func(line []byte) {
		if _, err := jsonrpc.DecodeMessage(line); err == nil { // A banner or a stray log line would end the session.
			_, _ = outputWriter.Write(append(line, '\n'))
		}
	}}
	inherits := proc.NoSecrets(ctx)
	if s.Sparing {
		inherits = proc.Harmless
	}
	go func() {
		defer close(p.ended)
		status, err := proc.Run(running, proc.Command{
			Args: s.Command, Dir: s.Dir, Env: secrets.Environ(s.Env...), Limit: forever,
			Inherits: inherits,
			Input:    inputReader, Stdout: messages, Stderr: &p.stderr,
		})
		messages.Flush()
		if running.Err() == nil && (err != nil || status != 0) {
			p.failure = cmp.Or(err, fmt.Errorf("%s ended with status %d", s.Command[0], status))
		}
		_ = outputWriter.CloseWithError(p.explain(errEnded))
		_ = inputReader.Close()
	}()
	return connection{&sdk.IOTransport{Reader: outputReader, Writer: inputWriter}, p.close, p.explain}, nil
}

func (p *process) close() {
	_ = p.input.Close()
	_ = p.output.Close()
	timer := time.AfterFunc(p.grace, p.kill)
	<-p.ended
	timer.Stop()
	p.kill()
}

// explain adds the last line of stderr, which is where most programs say what is wrong.
func (p *process) explain(err error) error {
	_, unwritten := errors.AsType[*os.PathError](err)
	if unwritten || errors.Is(err, sdk.ErrConnectionClosed) || errors.Is(err, errEnded) { // These errors only follow from the process's end.
		err = cmp.Or(p.failure, errEnded)
	}
	if last := printed.LastLine(p.stderr.String()); last != "" && !strings.HasSuffix(err.Error(), last) {
		return fmt.Errorf("%w; its last line was: %s", err, last)
	}
	return err
}
