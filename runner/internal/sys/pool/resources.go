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

// resources are what a slot's holder has to itself besides the worktree: a temporary folder and a range of ports.
type resources struct {
	temp     string
	port     int       // This is the first port of the range, or 0 if there is none.
	portLock io.Closer // While it is open, no other slot takes the range.
}

// Env returns the variables for the slot's holder, once that is prepared.
func (s *Slot) Env() []string {
	if s.pool.forAgents() {
		return append(s.commonEnv(s.agentVariables), git.AgentEnv(s.Dir)...)
	}
	return s.commonEnv(s.testVariables)
}

// commonEnv returns the variables that any process in the slot is given.
// PORT is not among them: a server would follow it, and a test that has its usual port written out would not.
func (s *Slot) commonEnv(inherited []string) []string {
	env := append(toolchain.Env(s.worktree(inherited)), "CI=1")
	if s.temp != "" {
		env = append(env, "TMPDIR="+s.temp, "TMP="+s.temp, "TEMP="+s.temp)
	}
	if s.port != 0 {
		env = append(env, fmt.Sprintf("LOOP_PORT=%d", s.port), fmt.Sprintf("LOOP_PORTS=%d-%d", s.port, s.port+portsPerSlot-1))
	}
	return env
}

// acquire gets ports and a temporary folder for the slot at dir, unless its holder has them.
func (r *resources) acquire(dir string) error {
	if r.portLock == nil {
		r.port, r.portLock = reservePorts(dir)
	}
	if _, err := os.Stat(r.temp); err == nil {
		return nil
	}
	temp := tempFolder(dir)
	// MkdirAll would not do: the name can be foreseen, so a folder that is there may be another user's.
	errRemove := git.RemoveAll(temp)
	errMake := os.Mkdir(temp, 0o700)
	if err := errors.Join(errRemove, errMake); err != nil {
		return fmt.Errorf("cannot make a temporary folder for %s: %w", dir, err)
	}
	r.temp = temp
	return nil
}

func (r *resources) release() {
	if r.portLock != nil {
		_ = r.portLock.Close()
	}
	if r.temp != "" {
		_ = git.RemoveAll(r.temp) // If this fails, the next holder gets the error.
	}
	*r = resources{}
}

// maxTempPathBytes leaves over 60 of the 104 bytes that the path of a Unix socket may have.
const maxTempPathBytes = 24

// tempFolder returns a path that depends only on the slot's folder, so that what a dead run left is found.
func tempFolder(dir string) string {
	parent := os.TempDir()
	if len(parent) > maxTempPathBytes && runtime.GOOS != "windows" {
		if info, err := os.Stat("/tmp"); err == nil && info.Mode()&0o002 != 0 {
			parent = "/tmp"
		}
	}
	sum := sha256.Sum256([]byte(dir))
	return filepath.Join(parent, fmt.Sprintf("loop-%x", sum[:6]))
}

// The ranges of ports lie below the ports that any system hands out by itself. Each is followed by one port that stands for it.
const (
	firstPort    = 20000
	portsPerSlot = 19
	portRanges   = 600
)

// reservePorts finds a range in which nothing listens. Its claim is to listen on the port behind it, which
// every loop on the machine sees, whoever runs it, and which ends with this process.
func reservePorts(dir string) (first int, claim io.Closer) {
	listen := func(port int) (net.Listener, error) {
		return new(net.ListenConfig).Listen(context.Background(), "tcp4", "127.0.0.1:"+strconv.Itoa(port))
	}
	isFree := func(first int) bool {
		for port := range portsPerSlot {
			l, err := listen(first + port)
			if err != nil {
				return false
			}
			if err := l.Close(); err != nil {
				return false
			}
		}
		return true
	}
	sum := sha256.Sum256([]byte(dir)) // This mostly gives a slot the same range as before.
	for i := range portRanges {
		first = firstPort + (int(binary.BigEndian.Uint16(sum[:]))+i)%portRanges*(portsPerSlot+1)
		l, err := listen(first + portsPerSlot)
		if err != nil {
			continue
		}
		if isFree(first) {
			return first, l
		}
		_ = l.Close()
	}
	return 0, nil
}
