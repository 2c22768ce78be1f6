package prompt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/prompt/internal/vm"
)

var errClosed = errors.New("the script's turn is over")

// A machine is the process in which a script runs.
type machine struct {
	running context.Context // the context's cause says why the process ended
	end     context.CancelCauseFunc
	exited  chan struct{}
	in      *json.Encoder
	out     *json.Decoder
}

// startMachine starts this very program again, with no variables. Of ctx it keeps the values, and does not end with it.
func startMachine(ctx context.Context, where string, memory uint64) (*machine, error) {
	self := "/proc/self/exe" // This stays the same program, even if a new one is installed during a run.
	if _, err := os.Stat(self); err != nil {
		self, err = os.Executable()
		if err != nil {
			return nil, fmt.Errorf("cannot start a process for Lua: %w", err)
		}
	}
	stdinReader, stdinWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	stdoutReader, stdoutWriter := io.Pipe()
	m := &machine{exited: make(chan struct{}), in: json.NewEncoder(stdinWriter), out: json.NewDecoder(stdoutReader)}
	m.running, m.end = context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(m.running, func() {
		_ = stdinWriter.Close()
		_ = stdoutReader.Close()
	})
	go func() {
		defer close(m.exited)
		defer stdinReader.Close()
		var stderr printed.Excerpt
		status, err := proc.Run(m.running, proc.Command{
			Args: []string{self, vm.Argument}, Input: stdinReader, Stdout: stdoutWriter, Stderr: &stderr,
			Limit: math.MaxInt64, Inherits: func(string) bool { return false },
		})
		output := stderr.String()
		switch {
		case err != nil:
			m.end(fmt.Errorf("the process for Lua: %w", err))
		case status == vm.OutOfMemory, strings.Contains(output, "out of memory"), strings.Contains(output, "stack overflow"):
			m.end(runawayError(where, fmt.Sprintf("took more than %d MB of memory", memory>>20)))
		default:
			m.end(fmt.Errorf("the process for Lua ended with status %d: %.200s", status, output))
		}
	}()
	return m, nil
}

// roundTrip sends a message and returns the next that comes, unless the machine ends first.
func (m *machine) roundTrip(msg vm.Message) (next vm.Message, err error) {
	if m.running.Err() == nil {
		err = m.in.Encode(msg)
		if err == nil {
			err = m.out.Decode(&next)
		}
	}
	if err != nil {
		// Mostly the process has ended already, and then the earlier cause stands.
		m.end(fmt.Errorf("the process for Lua: %w", err))
	}
	return next, context.Cause(m.running)
}

func (m *machine) close() {
	m.end(errClosed)
	<-m.exited
}
