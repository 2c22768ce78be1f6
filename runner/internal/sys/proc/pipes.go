package proc

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/secrets"
)

// childPipes carries a child's standard streams.
type childPipes struct {
	mask               secrets.Mask
	onOutput           func()
	childEnds, ownEnds []*os.File
	copying            sync.WaitGroup
	writing            sync.Mutex
}

func (p *childPipes) connect(cmd *exec.Cmd, c Command) (err error) {
	if c.Input != nil {
		cmd.Stdin = c.Input
	} else if c.Stdin != "" {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		cmd.Stdin = r
		p.childEnds = append(p.childEnds, r)
		p.ownEnds = append(p.ownEnds, w)
		p.copying.Go(func() {
			_, _ = w.WriteString(c.Stdin) // A child need not read it all.
			_ = w.Close()
		})
	}
	if c.Stdout != nil {
		cmd.Stdout, err = p.output(c.Stdout)
	}
	cmd.Stderr = cmd.Stdout
	if c.Stderr != nil && err == nil {
		cmd.Stderr, err = p.output(c.Stderr)
	}
	return err
}

func (p *childPipes) output(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.childEnds = append(p.childEnds, w)
	p.ownEnds = append(p.ownEnds, r)
	p.copying.Go(func() {
		masked := secrets.Writer{Mask: p.mask, To: to}
		buffer := make([]byte, 32<<10)
		for open := true; open; {
			n, err := r.Read(buffer)
			p.onOutput()
			p.writing.Lock()
			_, _ = masked.Write(buffer[:n]) // A full log must not stall the child.
			open = err == nil
			if !open {
				masked.Flush()
			}
			p.writing.Unlock()
		}
	})
	return w, nil
}

// drain waits for the last output. Only a process that left the group can still
// hold a pipe by now, and that one is not waited for long.
func (p *childPipes) drain() {
	closeAll := func(files []*os.File) {
		for _, f := range files {
			_ = f.Close()
		}
	}
	closeAll(p.childEnds)
	giveUp := time.AfterFunc(5*grace, func() { closeAll(p.ownEnds) })
	p.copying.Wait()
	giveUp.Stop()
	closeAll(p.ownEnds)
}
