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
	k, err := keyIn(filepath.Join(repo.Common, "key"))
	check(t, err)
	m := newMailbox(repo, remote, run, id, side, k)
	m.patience = 0
	check(t, m.recall(t.Context()))
	return m
}

func TestLettersArriveOnceAndInOrderAcrossARestart(t *testing.T) {
	runDir, workerDir := clones(t)
	turn := gittest.Sh(t, workerDir, "echo b > b; git add b; git commit -qm turn; git rev-parse HEAD")
	worker := mailboxIn(t, workerDir, "r", "p", Worker)
	worker.peer = mailboxIn(t, runDir, "r", "p", Coordinator).own.public()
	var hashes []string
	for _, text := range []string{"one \xff", "two", "three"} {
		hash, err := worker.send(t.Context(), letter{Logs: [3][]byte{[]byte(text)}}, turn)
		check(t, err)
		hashes = append(hashes, hash)
	}
	var got []string
	for _, i := range []int{1, 0, 2, 2} {
		l, fresh, err := mailboxIn(t, runDir, "r", "p", Coordinator).read(t.Context(), hashes[i])
		check(t, err)
		if l.N != i+1 {
			t.Errorf("letter %d is numbered %d", i+1, l.N)
		}
		for _, f := range fresh {
			got = append(got, string(f.Logs[0]))
		}
	}
	if want := []string{"one \xff", "two", "three"}; !reflect.DeepEqual(got, want) || gittest.Sh(t, runDir, "git show "+turn+":b") != "b" {
		t.Errorf("got %q", got)
	}
	for _, hash := range []string{"--upload-pack=false", turn, strings.Repeat("1", 40)} {
		if _, _, err := mailboxIn(t, runDir, "r", "p", Coordinator).read(t.Context(), hash); err == nil {
			t.Errorf("%s passed for a letter", hash)
		}
	}
}

func TestASweepLeavesOpenPostingsAndOtherRuns(t *testing.T) {
	dir, _ := clones(t)
	folder := t.TempDir()
	var repo *git.Repo
	for _, p := range [][2]string{{idOf(folder), "open"}, {idOf(folder), "over"}, {"other", "theirs"}} {
		m := mailboxIn(t, dir, p[0], p[1], Coordinator)
		_, err := m.send(t.Context(), letter{})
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
	if trailIn(folder).remote != "" {
		t.Error("a run without workers would go on reaching the remote")
	}
}

func TestASealedLetterOpensOnlyForItsReader(t *testing.T) {
	runDir, workerDir := clones(t)
	run := mailboxIn(t, runDir, "r", "p", Coordinator)
	worker := mailboxIn(t, workerDir, "r", "p", Worker)
	worker.peer = run.own.public()
	tests := store.HiddenTests{"secret_test.go": []byte("want 42")}
	hash, err := worker.send(t.Context(), letter{Hidden: tests})
	check(t, err)
	if l, _, err := run.read(t.Context(), hash); err != nil || !reflect.DeepEqual(l.Hidden, tests) {
		t.Errorf("got %q, %v", l.Hidden, err)
	}
	if _, err := worker.open(hash); err == nil || strings.Contains(gittest.Sh(t, workerDir, "git show "+hash), "secret_test.go") {
		t.Error("it can be read where it was written")
	}
}

func TestAConversationAndAGoalStayOnTheirWorker(t *testing.T) {
	goal := state.Goal{Status: state.GoalActive, Due: true}
	var w state.Work
	w.Apply(placed(state.TurnStarted{Worktree: "/agent-1", Turn: "t"}, "a"))
	if !IsAbroad(w.Unsaved) {
		t.Errorf("%s passes for a folder of this machine", w.Unsaved)
	}
	w.Apply(placed(state.TurnEnded{Conversation: state.Conversation{ID: "c", Worktree: "/agent-1"}, Goal: &goal}, "a"))
	if own := localised(w, "a"); own.Home() != "/agent-1" || own.Conversation != (state.Conversation{ID: "c", Worktree: "/agent-1"}) || own.Goal != goal {
		t.Errorf("its own worker has %+v", own)
	}
	if other := localised(w, "b"); other.Home() != "" || other.Conversation.ID != "" || other.Goal != (state.Goal{}) {
		t.Errorf("another has %+v", other)
	}
}

// Whatever is added to these, the server is given no more text than ids and hashes.
func TestPayloadsHaveNoOtherText(t *testing.T) {
	var texts []string
	for _, payload := range []any{Ticket{}, Note{}, Pulse{}} {
		for f := range reflect.TypeOf(payload).Fields() {
			if kind := f.Type.Kind(); kind != reflect.Int && kind != reflect.Int64 && kind != reflect.Float64 {
				texts = append(texts, f.Name)
			}
		}
	}
	if got := strings.Join(texts, " "); got != "Run ID Queue Order Letter Worker Letter" {
		t.Errorf("they have %s", got)
	}
}

func TestAFloodOfOutputIsBounded(t *testing.T) {
	s := &shift{}
	for range 100 {
		_, _ = s.log("any").Write(bytes.Repeat([]byte("x"), 30_000))
	}
	_, _ = s.log("any").Write([]byte("the end"))
	if log := s.logs[0]; len(log) > longestLog || !bytes.HasSuffix(log, []byte("the end")) || !bytes.Contains(log, []byte("more was printed")) {
		t.Errorf("%d bytes: %.60q", len(log), log)
	}
}

func TestAWorkerOfAnotherVersionRefuses(t *testing.T) {
	runDir, workerDir := clones(t)
	run := mailboxIn(t, runDir, "r", "p", Coordinator)
	worker := mailboxIn(t, workerDir, "r", "p", Worker)
	for want, o := range map[bool]order{true: {Shape: shape()}, false: {Shape: "another"}} {
		hash, err := run.send(t.Context(), letter{Order: &o})
		check(t, err)
		if _, err := readOrder(t.Context(), worker, hash); (err == nil) != want || err != nil && !errors.Is(err, errVersion) {
			t.Errorf("%+v: %v", o.Shape, err)
		}
	}
	hash, err := run.repo.Wrap(t.Context(), []byte(`{"n": 3, "order": {"input": "as a later version has it"}}`), run.wrote.hash)
	check(t, err)
	check(t, run.remote.Send(t.Context(), hash, run.ref(run.side)))
	if _, err := readOrder(t.Context(), worker, hash); !errors.Is(err, errVersion) {
		t.Errorf("got %v", err)
	}
}
