package pool

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A room is what a slot's holder has to itself beside the worktree.
type room struct {
	temp  string
	port  int       // the first of its range; 0 if it has none
	claim io.Closer // on that range
}

// Env returns the variables for the slot's holder, once that is prepared.
func (s *Slot) Env() []string {
	if s.pool.forAgents() {
		return append(s.commonEnv(s.ofAgents), git.AgentEnv(s.Dir)...)
	}
	return s.commonEnv(s.ofTests)
}

// commonEnv returns the variables that any process in the slot is given.
// PORT is not among them: a server would follow it, and a test that has its usual port written out would not.
func (s *Slot) commonEnv(inherited []string) []string {
	env := append(toolchain.Env(s.worktree(inherited)), "CI=1")
	if s.temp != "" {
		env = append(env, "TMPDIR="+s.temp, "TMP="+s.temp, "TEMP="+s.temp)
	}
	if s.port != 0 {
		env = append(env, fmt.Sprintf("LOOP_PORT=%d", s.port), fmt.Sprintf("LOOP_PORTS=%d-%d", s.port, s.port+portsEach-1))
	}
	return env
}

// occupy makes the room of the slot at dir, unless its holder has it.
func (r *room) occupy(dir string) error {
	if r.claim == nil {
		r.port, r.claim = claimPorts(dir)
	}
	if _, err := os.Stat(r.temp); err == nil {
		return nil
	}
	temp := tempFolder(dir)
	// Not MkdirAll: the name can be foreseen, so a folder that is there may be another user's.
	if err := errors.Join(git.RemoveAll(temp), os.Mkdir(temp, 0o700)); err != nil {
		return fmt.Errorf("cannot make a temporary folder for %s: %w", dir, err)
	}
	r.temp = temp
	return nil
}

func (r *room) vacate() {
	if r.claim != nil {
		_ = r.claim.Close()
	}
	if r.temp != "" {
		_ = git.RemoveAll(r.temp) // or else the next holder is told
	}
	*r = room{}
}

// longestTemp leaves over 60 of the 104 bytes that the path of a Unix socket may have.
const longestTemp = 24

// tempFolder follows from the slot's own, so that what a dead run left is found.
func tempFolder(dir string) string {
	parent := os.TempDir()
	if info, err := os.Stat("/tmp"); len(parent) > longestTemp && runtime.GOOS != "windows" && err == nil && info.Mode()&0o002 != 0 {
		parent = "/tmp"
	}
	sum := sha256.Sum256([]byte(dir))
	return filepath.Join(parent, fmt.Sprintf("loop-%x", sum[:6]))
}

// The ranges lie below the ports that any system hands out by itself. Each is followed by one port that stands for it.
const (
	firstPort, portsEach = 20000, 19
	ranges               = 600
)

// claimPorts finds a range in which nothing listens. Its claim is to listen on the port behind it, which
// every loop on the machine sees, whoever runs it, and which ends with this process.
func claimPorts(dir string) (first int, claim io.Closer) {
	listen := func(port int) (net.Listener, error) {
		return new(net.ListenConfig).Listen(context.Background(), "tcp4", "127.0.0.1:"+strconv.Itoa(port))
	}
	isFree := func(first int) bool {
		for port := range portsEach {
			if l, err := listen(first + port); err != nil || l.Close() != nil {
				return false
			}
		}
		return true
	}
	sum := sha256.Sum256([]byte(dir)) // so that a slot mostly has the same
	for i := range ranges {
		first = firstPort + (int(binary.BigEndian.Uint16(sum[:]))+i)%ranges*(portsEach+1)
		if l, err := listen(first + portsEach); err == nil && isFree(first) {
			return first, l
		} else if err == nil {
			_ = l.Close()
		}
	}
	return 0, nil
}
