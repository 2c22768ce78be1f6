//go:build real

package mcp_test

import (
	"bytes"
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/runner/tool"
)

// referenceServer returns the path of MCP's reference server. It listens on every interface, and has a tool that shows its environment.
func referenceServer(t *testing.T) string {
	t.Helper()
	interfaces, err := net.Interfaces()
	networked := slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	})
	if err != nil || networked || os.Getenv("LOOP_TOOLS") == "" {
		t.Fatal(`the reference server runs only where there is nothing but loopback; use "make test-real"`)
	}
	return filepath.Join(os.Getenv("LOOP_TOOLS"), "bin", "mcp-server-everything")
}

func tryReferenceServer(t *testing.T, set *tool.Set) {
	t.Helper()
	if refused := set.Refused(); len(refused) > 0 || len(set.Tools()) < 10 {
		t.Errorf("%d tools, and refused: %v", len(set.Tools()), refused)
	}
	want(t, call(t, set, "get-sum", `{"a": 2, "b": 3}`), "", "is 5")
	want(t, call(t, set, "get-sum", `{"a": "two", "b": 3}`), tool.Invalid, "schema")
	want(t, call(t, set, "get-tiny-image", ""), "", "bytes of image/png are left out")
	want(t, call(t, set, "get-structured-content", `{"location": "Chicago"}`), "", `"temperature"`)
	want(t, call(t, set, "get-resource-links", `{"count": 1}`), "", "[a link to demo://")
	want(t, call(t, set, "get-resource-reference", `{"resourceId": -1}`), tool.Failed, "resourceId")
	var callers sync.WaitGroup
	for _, word := range []string{"one", "two", "three"} {
		callers.Go(func() { want(t, call(t, set, "echo", `{"message": "`+word+`"}`), "", "Echo: "+word) })
	}
	callers.Wait()
}

func TestRealServerOverStdio(t *testing.T) {
	tryReferenceServer(t, grant(t, alone(t, mcp.Server{Command: []string{referenceServer(t), "stdio"}}), "mcp/s"))
}

// listen runs the server on HTTP until stop is called.
func listen(t *testing.T, port string) (stop func()) {
	t.Helper()
	program := referenceServer(t)
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	listening := make(chan struct{})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = proc.Run(ctx, proc.Command{
			Args: []string{program, "streamableHttp"}, Env: []string{"PORT=" + port}, Limit: 5 * time.Minute,
			Stdout: &printed.Lines{Each: func(line []byte) {
				if bytes.Contains(line, []byte("listening on port")) {
					close(listening)
				}
			}},
		})
	}()
	stop = func() {
		cancel()
		<-ended
	}
	t.Cleanup(stop)
	select {
	case <-listening:
	case <-ended:
		t.Fatal("the server ended before it listened")
	}
	return stop
}

func TestRealServerOverHTTP(t *testing.T) {
	const port = "3001" // The network is this test's own.
	stop := listen(t, port)
	set := grant(t, alone(t, mcp.Server{URL: "http://127.0.0.1:" + port + "/mcp"}), "mcp/s")
	tryReferenceServer(t, set)

	stop()
	listen(t, port)
	if got := call(t, set, "echo", `{"message": "lost"}`); got.Code == "" {
		t.Errorf("a new server knew the old session: %s", got)
	}
	want(t, call(t, set, "echo", `{"message": "back"}`), "", "Echo: back")
}
