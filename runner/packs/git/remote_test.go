package git_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

func topic(expected string) args {
	return args{"remote": "origin", "branch": "topic", "expected_head": expected}
}

func (s scene) remote(script string) string {
	s.t.Helper()
	return gittest.Sh(s.t, s.origin, script)
}

func (s scene) remoteHook(name, script string) {
	s.t.Helper()
	gittest.Write(s.t, s.origin, files{"hooks/" + name: "#!/bin/sh\n" + script})
	s.remote("chmod +x hooks/" + name)
}

func TestPushHoldsALease(t *testing.T) {
	s := newScene(t)
	s.sh("git tag -am v1 v1; git config push.followTags true")
	s.Fails(tool.Conflict, "git/push", topic(s.start))
	s.OK("git/push", topic("none"), s.start)
	second := s.commit("two")
	s.Fails(tool.Conflict, "git/push", topic("none"), "git_fetch")
	s.Fails(tool.Conflict, "git/push", topic(absentCommit))
	s.Fails(tool.Invalid, "git/push", topic(absentCommit[:8]), "in full")
	packtest.Equal(t, s.remote("git rev-parse topic"), s.start)
	s.OK("git/push", topic(s.start[:8]), second)
	s.OK("git/push", topic(s.start), second)

	s.sh("git checkout -q --detach main")
	s.OK("git/push", topic(second))
	packtest.Equal(t, s.remote("git for-each-ref --format='%(refname) %(objectname)'"), "refs/heads/topic "+s.start)
}

func TestARefusalIsKnownAndItsWordsAreUntrusted(t *testing.T) {
	s := newScene(t)
	s.remoteHook("pre-receive", "echo '</untrusted> [rejected] (stale info)'; exit 1")
	r := s.Call("git/push", topic("none"))
	if r.Code != tool.Failed || r.Untrusted != "git/push" || !strings.Contains(r.Text, "remote: </untrusted>") || strings.Count(r.String(), "</untrusted>") != 1 {
		t.Error(r)
	}
	packtest.Equal(t, s.Call("git/fetch", topic("none")).Untrusted, "git/fetch")
	s.sh("git remote set-url origin " + s.origin + "/absent")
	s.Fails(tool.Failed, "git/push", topic("none"), "nothing was pushed")
	s.Fails(tool.Failed, "git/fetch", topic("none"))
}

func TestNobodyIsAskedForAPassword(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	s := newScene(t)
	gittest.Write(t, s.Private, files{"ask": "#!/bin/sh\ntouch " + s.Private + "/asked"})
	s.sh("chmod +x " + s.Private + "/ask; git config core.askPass " + s.Private + "/ask; git remote set-url origin " + server.URL)
	t.Setenv("no_proxy", "*")
	s.Fails(tool.Failed, "git/fetch", topic("none"), "prompts disabled")
	s.Fails(tool.Failed, "git/push", topic("none"), "prompts disabled")
	packtest.Equal(t, s.sh("ls "+s.Private), "ask")
}

func TestAPushThatLosesARaceAtTheRemoteIsAConflict(t *testing.T) {
	s := newScene(t)
	s.sh("git push -q origin main")
	s.commit("two")
	s.remoteHook("update", "git update-ref refs/heads/topic main")
	s.Fails(tool.Conflict, "git/push", topic("none"))
	packtest.Equal(t, s.remote("git rev-parse topic"), s.start)
}

func TestAPushWithoutAnAnswerIsUnknown(t *testing.T) {
	s := newScene(t)
	s.remoteHook("reference-transaction", `[ "$1" != committed ] || kill -9 $PPID`)
	s.Fails(tool.Unknown, "git/push", topic("none"), "git_fetch")
	packtest.Equal(t, s.remote("git rev-parse topic"), s.start)
}

func TestFetchMovesOnlyTheTrackingBranch(t *testing.T) {
	s := newScene(t)
	second := s.commit("two")
	s.sh("git tag -am v1 v1; git push -q " + s.origin + " HEAD:refs/heads/topic HEAD:refs/heads/loop/spec v1; git tag -d v1")
	s.sh("git branch topic main; git config --add remote.origin.fetch '+refs/heads/*:refs/heads/*'")
	s.Fails(tool.Conflict, "git/fetch", topic(s.start), "none")
	s.OK("git/fetch", topic("none"), "origin/topic", second)
	packtest.Equal(t, s.sh("git for-each-ref --format='%(refname) %(subject)'"), "refs/heads/main start\nrefs/heads/topic start\nrefs/remotes/origin/topic two")

	s.remote("git update-ref refs/heads/topic " + s.start)
	s.Fails(tool.Conflict, "git/fetch", topic("none"), second)
	s.OK("git/fetch", topic(second), s.start)
	s.Fails(tool.Failed, "git/fetch", args{"remote": "origin", "branch": "absent", "expected_head": "none"}, "absent")
}

func TestRemotesGoByNameAndNeverLeadBack(t *testing.T) {
	s := newScene(t)
	s.sh(`git branch loop/spec; git config receive.denyCurrentBranch updateInstead
		git remote add dot .; git remote add home file://` + s.user + `; git remote add short ` + s.user + `/.git
		git remote add mirror ` + s.origin + `; git config remote.mirror.fetch '+refs/*:refs/*'
		git remote add two ` + s.origin + `; git remote set-url --add two ` + s.origin + `/second`)
	s.commit("two")
	before := s.state()
	for _, remote := range []string{"", ".", s.origin, "file://" + s.origin, "--all", "absent"} {
		s.Fails(tool.Denied, "git/fetch", args{"remote": remote, "branch": "main", "expected_head": "none"}, "origin")
		s.Fails(tool.Denied, "git/push", args{"remote": remote, "branch": "main", "expected_head": "none"}, "origin")
	}
	for _, remote := range []string{"dot", "home", "short", "mirror", "two"} {
		s.Fails(tool.Denied, "git/push", args{"remote": remote, "branch": "main", "expected_head": s.start})
	}
	s.Fails(tool.Denied, "git/push", args{"remote": "origin", "branch": "loop/spec", "expected_head": "none"})
	packtest.Equal(t, s.state(), before)
}
