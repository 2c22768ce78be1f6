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

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

const (
	courtesy = 2 * time.Second // how long a server has to end by itself, once its input is closed
	forever  = 10 * 365 * 24 * time.Hour
)

var errEnded = errors.New("its process ended")

// A process is a server that loop has started.
type process struct {
	input  *os.File
	output *io.PipeReader
	kill   context.CancelFunc

	ended   chan struct{} // what follows is for after that
	stderr  proc.Excerpt
	failure error // how it ended, unless that was well or by kill
}

// dialStdio starts a server's command. Of ctx it keeps which variables are secret, and the owner, by whom the
// process is found if loop is killed. It does not end with ctx, nor with any other command of that owner's.
func dialStdio(ctx context.Context, s Server) (line, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return line{}, err
	}
	heard, hear := io.Pipe()
	running, kill := context.WithCancel(proc.Sweeping(context.WithoutCancel(ctx)))
	p := &process{input: ours, output: heard, kill: kill, ended: make(chan struct{})}
	messages := &proc.Lines{Each: func(line []byte) {
		if _, err := jsonrpc.DecodeMessage(line); err == nil { // a banner or a stray log would end the session
			_, _ = hear.Write(append(line, '\n'))
		}
	}}
	inherits := proc.NoSecrets(ctx)
	if s.Sparing {
		inherits = proc.Harmless
	}
	go func() {
		defer close(p.ended)
		status, err := proc.Run(running, proc.Command{
			Args: s.Command, Dir: s.Dir, Env: secrets.Give(s.Env...), Limit: forever,
			Inherits: inherits,
			Input:    theirs, Stdout: messages, Stderr: &p.stderr,
		})
		messages.Flush()
		if running.Err() == nil && (err != nil || status != 0) {
			p.failure = cmp.Or(err, fmt.Errorf("%s ended with status %d", s.Command[0], status))
		}
		_ = hear.CloseWithError(p.explain(errEnded))
		_ = theirs.Close()
	}()
	return line{&sdk.IOTransport{Reader: heard, Writer: ours}, p.hangUp, p.explain}, nil
}

func (p *process) hangUp() {
	_, _ = p.input.Close(), p.output.Close()
	defer p.kill()
	defer time.AfterFunc(courtesy, p.kill).Stop()
	<-p.ended
}

// explain adds the last line of stderr, which is where most programs say what is wrong.
func (p *process) explain(err error) error {
	_, unwritten := errors.AsType[*os.PathError](err)
	if unwritten || errors.Is(err, sdk.ErrConnectionClosed) || errors.Is(err, errEnded) { // only echoes of its end
		err = cmp.Or(p.failure, errEnded)
	}
	if last := proc.LastLine(p.stderr.String()); last != "" && !strings.HasSuffix(err.Error(), last) {
		return fmt.Errorf("%w; its last line was: %s", err, last)
	}
	return err
}
