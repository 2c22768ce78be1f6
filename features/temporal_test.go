//go:build real

package features

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

// A temporal is a real server, which keeps all that it knows in one folder.
type temporal struct {
	folder, address string

	mu  sync.Mutex
	cmd *exec.Cmd
}

// start does nothing if it is running. After a kill, it comes back at the same address with the same data.
func (s *temporal) start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cmd != nil {
		return nil
	}
	if s.address == "" {
		l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		s.address = l.Addr().String()
		if err := errors.Join(l.Close(), os.MkdirAll(s.folder, 0o700)); err != nil {
			return err
		}
	}
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	_, port, _ := net.SplitHostPort(s.address)
	cmd := exec.CommandContext(context.Background(), filepath.Join(toolsFolder, "bin", "temporal"),
		"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port,
		"--db-filename", filepath.Join(s.folder, "db"), "--namespace", "team", "--sqlite-pragma", "synchronous=off")
	cmd.Env = []string{"HOME=" + s.folder, "GOGC=400"}
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd = cmd
	var said []byte
	err = eventually("Temporal is up", func() bool {
		said, _ = os.ReadFile(log.Name())
		return bytes.Contains(said, []byte(":"+port)) || bytes.Contains(said, []byte("Error: "))
	})
	if bytes.Contains(said, []byte("Error: ")) {
		return fmt.Errorf("temporal: %s", said)
	}
	return err
}

func (s *temporal) kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
		s.cmd = nil
	}
}

// holds looks through the server's whole database: every history, and what is in none, such as heartbeats.
func (s *temporal) holds(text string) (bool, error) {
	files, err := filepath.Glob(filepath.Join(s.folder, "db*"))
	for _, file := range files {
		data, _ := os.ReadFile(file) // A journal of SQLite's may just have gone.
		if bytes.Contains(data, []byte(text)) {
			return true, nil
		}
	}
	return false, err
}
