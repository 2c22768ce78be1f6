package mcp_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/runner/tool"
)

func pidOf(t *testing.T, set *tool.Set) int {
	t.Helper()
	got := call(t, set, "pid", "")
	pid, err := strconv.Atoi(got.Text)
	if err != nil {
		t.Fatalf("got %s", got)
	}
	return pid
}

func TestAServerHasOnlyTheSecretsThatAreListedOrForInstalls(t *testing.T) {
	for _, name := range []string{"LISTED_API_KEY", "OTHER_API_KEY", "MINE", "NPM_TOKEN", "UV_INDEX_OURS_PASSWORD"} {
		t.Setenv(name, "sesame-0pen")
	}
	t.Setenv("COLOUR", "blue")
	s := playing(t, "server")
	s.Env = []string{"LISTED_API_KEY"}
	set, err := alone(t, s).Grant(secrets.With(t.Context(), []string{"MINE"}), tool.Grants{"mcp"})
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"LISTED_API_KEY": "[redacted]", "UV_INDEX_OURS_PASSWORD": "[redacted]", "OTHER_API_KEY": "", "MINE": "", "NPM_TOKEN": "", "COLOUR": "blue",
	} {
		want(t, call(t, set, "env", `{"text": "`+name+`"}`), "", name+"="+value+".")
	}
}

func TestAServerOutlivesItsTurnAndEndsWithThePack(t *testing.T) {
	owner := proc.OwnerOf(t.TempDir())
	turn, endTurn := context.WithCancel(proc.WithSweep(owner.Own(t.Context())))
	r := alone(t, playing(t, "server"))
	set, err := r.Grant(turn, tool.Grants{"mcp"})
	if err != nil {
		t.Fatal(err)
	}
	first := pidOf(t, set)
	if _, err := proc.Run(turn, proc.Command{Args: playing(t, "broken").Command, Stdout: io.Discard, Limit: time.Hour}); err != nil {
		t.Fatal(err)
	}
	endTurn()
	if pidOf(t, set) != first {
		t.Error("the server ended with the turn")
	}
	want(t, call(t, set, "env", `{"text": "`+string(owner)+`"}`), "", string(owner)+"="+strconv.Itoa(os.Getpid()))

	_ = r.Close()
	if p, err := os.FindProcess(first); runtime.GOOS != "windows" && err == nil && p.Signal(syscall.Signal(0)) == nil {
		t.Error("the server outlived the pack")
	}
	want(t, call(t, set, "pid", ""), tool.Failed, "the pack is closed")
}

func TestAServerThatDiesIsStartedAgain(t *testing.T) {
	set := grant(t, alone(t, playing(t, "server")), "mcp")
	first := pidOf(t, set)
	call(t, set, "fail", "")
	call(t, set, "refuse", "")
	if pidOf(t, set) != first {
		t.Error("an error in an answer ended the server")
	}
	want(t, call(t, set, "die", ""), tool.Unknown, "ended with status 7; its last line was: out of memory")
	if pidOf(t, set) == first {
		t.Error("the same process answered")
	}
}

func TestARestartThatFailsIsTriedAgain(t *testing.T) {
	s := playing(t, "server")
	set := grant(t, alone(t, s), "mcp")
	call(t, set, "die", "")
	if err := os.RemoveAll(s.Dir); err != nil {
		t.Fatal(err)
	}
	want(t, call(t, set, "echo", ""), tool.Failed, "the server did not start")
	if err := os.Mkdir(s.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	want(t, call(t, set, "echo", `{"text": "back"}`), "", "back")
}

func TestAStartThatFailsSaysWhy(t *testing.T) {
	wantIn(t, refusal(t, playing(t, "broken")), "ended with status 3; its last line was: waiting for a licence")
	wantIn(t, refusal(t, playing(t, "brief")), "did not start: its process ended; its last line was: waiting for a licence")
	wantIn(t, refusal(t, mcp.Server{Command: []string{filepath.Join(t.TempDir(), "missing")}}), "missing")
}

func TestAStartThatHangsTimesOut(t *testing.T) {
	mcp.ShortenExitGrace(t)
	for _, part := range []string{"mute", "deaf"} {
		s := playing(t, part)
		s.Timeout = time.Millisecond
		got := refusal(t, s)
		for !strings.Contains(got, "licence") && s.Timeout < time.Minute { // The server was killed before it could write.
			s.Timeout *= 10
			got = refusal(t, s)
		}
		wantIn(t, got, "mcp/s: the server did not start: no answer within "+s.Timeout.String()+"; its last line was: waiting for a licence")
	}
}
