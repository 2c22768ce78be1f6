package proc

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/secrets"
)

// plumbing carries a child's standard streams.
type plumbing struct {
	mask         secrets.Mask
	heard        func(more bool)
	theirs, ours []*os.File
	copying      sync.WaitGroup
	writing      sync.Mutex
}

func (p *plumbing) connect(cmd *exec.Cmd, c Command) (err error) {
	if c.Input != nil {
		cmd.Stdin = c.Input
	} else if c.Stdin != "" {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		cmd.Stdin, p.theirs, p.ours = r, append(p.theirs, r), append(p.ours, w)
		p.copying.Go(func() {
			_, _ = w.WriteString(c.Stdin) // a child need not read it all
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

func (p *plumbing) output(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.theirs, p.ours = append(p.theirs, w), append(p.ours, r)
	p.copying.Go(func() {
		masked := secrets.Writer{Mask: p.mask, To: to}
		for buffer, open := make([]byte, 32<<10), true; open; {
			n, err := r.Read(buffer)
			p.heard(true)
			p.writing.Lock()
			_, _ = masked.Write(buffer[:n]) // a full log must not stall the child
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
func (p *plumbing) drain() {
	closeAll := func(files []*os.File) {
		for _, f := range files {
			_ = f.Close()
		}
	}
	closeAll(p.theirs)
	giveUp := time.AfterFunc(5*grace, func() { closeAll(p.ours) })
	p.copying.Wait()
	giveUp.Stop()
	closeAll(p.ours)
}
