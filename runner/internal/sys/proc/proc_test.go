//go:build unix

package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/sandbox"
)

func sh(script string) Command {
	return Command{Args: []string{"sh", "-c", script}, Limit: time.Minute}
}

func TestStreamsAndStatus(t *testing.T) {
	t.Setenv("GIT_DIR", "the user's")
	var out, errs strings.Builder
	c := sh(`cat; echo "$A$GIT_DIR" >&2; exit 3`)
	c.Stdin = strings.Repeat("x", 1<<20)
	c.Stdout = &out
	c.Stderr = &errs
	c.Env = []string{"A=a"}
	if status, err := Run(t.Context(), c); status != 3 || err != nil || out.Len() != 1<<20 || errs.String() != "a\n" {
		t.Errorf("status %d, %v, %d bytes, %q", status, err, out.Len(), errs.String())
	}
}

func TestOnlyChosenVariablesAreInherited(t *testing.T) {
	for _, name := range []string{"CHOSEN", "OTHER", "SOME_API_KEY"} {
		t.Setenv(name, "set")
	}
	var out strings.Builder
	c := sh(`echo "$CHOSEN,$OTHER,$SOME_API_KEY,$ADDED"`)
	c.Stdout = &out
	c.Env = []string{"ADDED=a"}
	c.Inherits = func(name string) bool { return name != "OTHER" && name != "ADDED" }
	if _, err := Run(t.Context(), c); err != nil || out.String() != "set,,,a\n" {
		t.Errorf("%v, %q", err, out.String())
	}
	out.Reset()
	c.Env = nil
	c.Inherits = func(string) bool { return false }
	if _, err := Run(t.Context(), c); err != nil || out.String() != ",,,\n" {
		t.Errorf("with none chosen: %v, %q", err, out.String())
	}
}

func TestALimitThatEndsBeforeTheStartIsATimeOut(t *testing.T) {
	t.Parallel()
	if _, err := Run(t.Context(), Command{Args: []string{"true"}}); !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v", err)
	}
}

// grandchild returns a script that leaves a process behind which ignores TERM,
// and a reader that has a line once that process lives and ends when it is gone.
func grandchild(t *testing.T) (script string, open func() *bufio.Reader) {
	t.Helper()
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	return `exec 3>'` + fifo + `'; (trap '' TERM; exec sleep 3600) & echo up >&3;`, func() *bufio.Reader {
		f, err := os.Open(fifo)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = f.Close() })
		r := bufio.NewReader(f)
		if line, _ := r.ReadString('\n'); line != "up\n" {
			t.Fatalf("the grandchild said %q", line)
		}
		return r
	}
}

func expectGone(t *testing.T, r *bufio.Reader) {
	t.Helper()
	if _, err := r.ReadByte(); !errors.Is(err, io.EOF) { // It blocks for as long as any of the group lives
		t.Errorf("got %v", err)
	}
}

func TestTheGroupEndsWithItsProcess(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		then   string
		limit  time.Duration
		cancel bool
		want   error
	}{
		"exit":     {"", time.Minute, false, nil},
		"time-out": {"wait", 3 * time.Second, false, ErrTimeout},
		"cancel":   {"wait", time.Minute, true, context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			script, open := grandchild(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			command := sh(script + c.then)
			result := make(chan error)
			command.Limit = c.limit
			command.Stdout = io.Discard
			go func() {
				_, err := Run(ctx, command)
				result <- err
			}()
			r := open()
			if c.cancel {
				cancel()
			}
			if err := <-result; !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			expectGone(t, r)
		})
	}
}

func TestTheGroupEndsWhenItsParentIsKilled(t *testing.T) {
	if script := os.Getenv("PROC_TEST_SCRIPT"); script != "" {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
		g, err := newGroup(false)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println("started:", g.start(cmd))
		defer g.close()
		t.Fatalf("outlived the kill: %v", cmd.Wait())
	}
	script, open := grandchild(t)
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	parent.Env = append(os.Environ(), "PROC_TEST_SCRIPT="+script+"wait")
	said, err := parent.StdoutPipe()
	if err := errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	r := open()
	// The watchdog learns of the group just after it has started, so the kill must not come before that.
	if line, _ := bufio.NewReader(said).ReadString('\n'); line != "started: <nil>\n" {
		t.Fatalf("the parent said %q", line)
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	expectGone(t, r)
}

func TestItWritesOnlyWhereItMay(t *testing.T) {
	t.Parallel()
	if err := sandbox.Check(); err != nil {
		t.Skipf("there is no sandbox: %v", err)
	}
	var output strings.Builder
	c := sh(`read -r word; echo "$word" > own; cat own > /dev/stdout; echo x 2> /dev/null > ../other`)
	c.Dir = t.TempDir()
	c.Stdin = "written\n"
	c.Stdout = &output
	c.Writable = []string{c.Dir}
	status, err := Run(t.Context(), c)
	if _, errOther := os.Stat(filepath.Join(c.Dir, "..", "other")); status == 0 || err != nil || errOther == nil || !strings.HasPrefix(output.String(), "written") {
		t.Errorf("status %d, %v; the other file: %v; output: %s", status, err, errOther, &output)
	}
}
