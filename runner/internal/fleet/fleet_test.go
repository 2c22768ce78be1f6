package fleet

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/state"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// clones returns two repositories with one remote.
func clones(t *testing.T) (run, worker string) {
	t.Helper()
	run, scratch := gittest.New(t, gittest.Files{"a": "a"}), t.TempDir()
	gittest.Sh(t, scratch, "git clone -q --bare '"+run+"' origin; git clone -q origin worker; cd worker; git config user.name W; git config user.email w@example.com")
	gittest.Sh(t, run, "git remote add origin '"+filepath.Join(scratch, "origin")+"'")
	return run, filepath.Join(scratch, "worker")
}

func mailboxIn(t *testing.T, dir, run, id string, side Side) *mailbox {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	check(t, err)
	remote, err := Remote(t.Context(), repo, "")
	check(t, err)
	k, err := loadOrCreateKey(filepath.Join(repo.Common, "key"))
	check(t, err)
	m := newMailbox(repo, remote, run, id, side, k)
	m.retryFor = 0
	check(t, m.resume(t.Context()))
	return m
}

func TestMessagesArriveOnceAndInOrderAcrossARestart(t *testing.T) {
	t.Parallel()
	runDir, workerDir := clones(t)
	turn := gittest.Sh(t, workerDir, "echo b > b; git add b; git commit -qm turn; git rev-parse HEAD")
	worker := mailboxIn(t, workerDir, "r", "p", WorkerSide)
	worker.peerKey = mailboxIn(t, runDir, "r", "p", CoordinatorSide).key.public()
	var hashes []string
	for _, text := range []string{"one \xff", "two", "three"} {
		hash, err := worker.send(t.Context(), message{Logs: [3][]byte{[]byte(text)}}, turn)
		check(t, err)
		hashes = append(hashes, hash)
	}
	var got []string
	for _, i := range []int{1, 0, 2, 2} {
		msg, fresh, err := mailboxIn(t, runDir, "r", "p", CoordinatorSide).receive(t.Context(), hashes[i])
		check(t, err)
		if msg.N != i+1 {
			t.Errorf("message %d is numbered %d", i+1, msg.N)
		}
		for _, f := range fresh {
			got = append(got, string(f.Logs[0]))
		}
	}
	if want := []string{"one \xff", "two", "three"}; !reflect.DeepEqual(got, want) || gittest.Sh(t, runDir, "git show "+turn+":b") != "b" {
		t.Errorf("got %q", got)
	}
	for _, hash := range []string{"--upload-pack=false", turn, strings.Repeat("1", 40)} {
		if _, _, err := mailboxIn(t, runDir, "r", "p", CoordinatorSide).receive(t.Context(), hash); err == nil {
			t.Errorf("%s passed for a message", hash)
		}
	}
}

func TestASweepLeavesOpenPostingsAndOtherRuns(t *testing.T) {
	t.Parallel()
	dir, _ := clones(t)
	folder := t.TempDir()
	var repo *git.Repo
	for _, p := range [][2]string{{folderID(folder), "open"}, {folderID(folder), "over"}, {"other", "theirs"}} {
		m := mailboxIn(t, dir, p[0], p[1], CoordinatorSide)
		_, err := m.send(t.Context(), message{})
		check(t, err)
		repo = m.repo
	}
	check(t, os.WriteFile(filepath.Join(folder, remoteFile), []byte("origin"), 0o600))
	for _, c := range []struct {
		sweep Sweep
		n     int
		left  string
	}{{Sweep{DryRun: true}, 2, "open over theirs"}, {Sweep{Keep: []string{"open"}}, 1, "open theirs"}, {Sweep{}, 1, "theirs"}} {
		c.sweep.Repo = repo
		c.sweep.Folder = folder
		n, err := c.sweep.Do(t.Context())
		check(t, err)
		for _, refs := range []string{"git ls-remote origin 'refs/loop*'", "git for-each-ref 'refs/loop*/**'"} {
			if left := gittest.Sh(t, dir, "echo $("+refs+" | cut -d/ -f4)"); n != c.n || left != c.left {
				t.Errorf("%+v removed %d, and %s has %q", c.sweep, n, refs, left)
			}
		}
	}
	if readRemoteRecord(folder).remote != "" {
		t.Error("a run without workers would go on reaching the remote")
	}
}

func TestAnEncryptedMessageOpensOnlyForItsReader(t *testing.T) {
	t.Parallel()
	runDir, workerDir := clones(t)
	run := mailboxIn(t, runDir, "r", "p", CoordinatorSide)
	worker := mailboxIn(t, workerDir, "r", "p", WorkerSide)
	worker.peerKey = run.key.public()
	tests := store.HiddenTests{"secret_test.go": []byte("want 42")}
	hash, err := worker.send(t.Context(), message{Hidden: tests})
	check(t, err)
	if msg, _, err := run.receive(t.Context(), hash); err != nil || !reflect.DeepEqual(msg.Hidden, tests) {
		t.Errorf("got %q, %v", msg.Hidden, err)
	}
	if _, err := worker.read(hash); err == nil || strings.Contains(gittest.Sh(t, workerDir, "git show "+hash), "secret_test.go") {
		t.Error("it can be read where it was written")
	}
}

func TestAConversationAndAGoalStayOnTheirWorker(t *testing.T) {
	t.Parallel()
	goal := state.Goal{Status: state.GoalActive, Due: true}
	var w state.Work
	w.Apply(withWorkerPaths(state.TurnStarted{Worktree: "/agent-1", Turn: "t"}, "a"))
	if !isOnWorker(w.Unsaved) {
		t.Errorf("%s passes for a folder of this machine", w.Unsaved)
	}
	w.Apply(withWorkerPaths(state.TurnEnded{Conversation: state.Conversation{ID: "c", Worktree: "/agent-1"}, Goal: &goal}, "a"))
	if own := withLocalPaths(w, "a"); own.Home() != "/agent-1" || own.Conversation != (state.Conversation{ID: "c", Worktree: "/agent-1"}) || own.Goal != goal {
		t.Errorf("its own worker has %+v", own)
	}
	if other := withLocalPaths(w, "b"); other.Home() != "" || other.Conversation.ID != "" || other.Goal != (state.Goal{}) {
		t.Errorf("another has %+v", other)
	}
}

// Whatever is added to these, the server is given no more text than ids and hashes.
func TestPayloadsHaveNoOtherText(t *testing.T) {
	t.Parallel()
	var texts []string
	for _, payload := range []any{Ticket{}, Signal{}, Heartbeat{}} {
		for f := range reflect.TypeOf(payload).Fields() {
			if kind := f.Type.Kind(); kind != reflect.Int && kind != reflect.Int64 && kind != reflect.Float64 {
				texts = append(texts, f.Name)
			}
		}
	}
	if got := strings.Join(texts, " "); got != "Run ID Queue Assignment Message Worker Message" {
		t.Errorf("they have %s", got)
	}
}

func TestAFloodOfOutputIsBounded(t *testing.T) {
	t.Parallel()
	s := &session{}
	for range 100 {
		_, _ = s.log("any").Write(bytes.Repeat([]byte("x"), 30_000))
	}
	_, _ = s.log("any").Write([]byte("the end"))
	if log := s.logs[0]; len(log) > maxLogBytes || !bytes.HasSuffix(log, []byte("the end")) || !bytes.Contains(log, []byte("more was printed")) {
		t.Errorf("%d bytes: %.60q", len(log), log)
	}
}

func TestAWorkerOfAnotherVersionRefuses(t *testing.T) {
	t.Parallel()
	runDir, workerDir := clones(t)
	run := mailboxIn(t, runDir, "r", "p", CoordinatorSide)
	worker := mailboxIn(t, workerDir, "r", "p", WorkerSide)
	for ofRun, want := range map[string]error{version(): nil, "v0.9.0, protocol 1": errVersion, "": errVersion} {
		hash, err := run.send(t.Context(), message{Assignment: &assignment{Version: ofRun}})
		check(t, err)
		if _, err := receiveAssignment(t.Context(), worker, hash); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", ofRun, err, want)
		}
	}
	later := []byte(`{"n": 4, "order": {"input": "as a later version has it"}}`)
	hash, err := run.repo.CommitFile(t.Context(), messageFile, later, messageSubject, run.sent.hash)
	check(t, err)
	check(t, run.remote.Send(t.Context(), hash, run.remoteRef(run.side)))
	if _, err := receiveAssignment(t.Context(), worker, hash); !errors.Is(err, errVersion) {
		t.Errorf("got %v", err)
	}
}
