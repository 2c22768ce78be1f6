package proc

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// openTerminal returns the end of a new pseudo-terminal that a program has.
func openTerminal(t *testing.T) *os.File {
	t.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("there are no pseudo-terminals: %v", err)
	}
	t.Cleanup(func() { _ = master.Close() })
	if err := unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	n, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	if err != nil {
		t.Fatal(err)
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = terminal.Close() })
	return terminal
}

func TestNoChildHasTheTerminal(t *testing.T) {
	if os.Getenv("PROC_TEST_IN_TERMINAL") == "" {
		inner := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
		inner.Env = append(os.Environ(), "PROC_TEST_IN_TERMINAL=1")
		inner.Stdin = openTerminal(t)
		inner.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		if out, err := inner.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		return
	}
	own, err := os.Open("/dev/tty")
	if err != nil {
		t.Fatalf("the test itself has no terminal: %v", err)
	}
	defer own.Close()
	for _, trusted := range []bool{false, true} {
		var out strings.Builder
		c := sh(`cat /dev/tty || echo no terminal; sh -ic 'echo interactive'`)
		c.Stdout = &out
		c.Trusted = trusted
		_, err := Run(t.Context(), c)
		if err != nil || !strings.Contains(out.String(), "no terminal\n") || !strings.Contains(out.String(), "interactive\n") {
			t.Errorf("trusted %t: %v, %q", trusted, err, out.String())
		}
	}
}
