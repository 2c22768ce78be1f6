//go:build unix

package proc

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestCaffeinateRunsUntilItIsReleased(t *testing.T) {
	dir := t.TempDir()
	fifo := filepath.Join(dir, "fifo")
	if _, err := Run(t.Context(), sh("mkfifo '"+fifo+"'")); err != nil {
		t.Fatal(err)
	}
	script := "#!/bin/sh\nexec > '" + fifo + "'; echo \"$*\"; exec sleep 3600\n"
	if err := os.WriteFile(filepath.Join(dir, "caffeinate"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	release := KeepAwake(t.Context())
	defer release()
	f, err := os.Open(fifo)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r := bufio.NewReader(f)
	if args, _ := r.ReadString('\n'); args != fmt.Sprintf("-i -w %d\n", os.Getpid()) {
		t.Errorf("its arguments are %q", args)
	}
	release()
	expectGone(t, r)
}

func TestNothingIsKeptAwakeWithoutCaffeinate(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	KeepAwake(t.Context())()
}
