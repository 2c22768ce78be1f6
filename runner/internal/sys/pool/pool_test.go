package pool_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A project is a repository, and a folder for its worktrees. In its scripts and its set-up, $NOTES stands for a file outside both.
type project struct {
	*testing.T
	root, folder, notes string
	settings            config.Config
}

func newProject(t *testing.T, files gittest.Files) *project {
	t.Helper()
	return projectAt(t, gittest.New(t, files))
}

func projectAt(t *testing.T, root string) *project {
	t.Helper()
	return &project{t, root, filepath.Join(t.TempDir(), "a cache"), filepath.Join(t.TempDir(), "notes"), config.Default()}
}

// expand replaces $NOTES in commands. A variable of the process would keep the tests from running in parallel.
func (p *project) expand(commands ...string) []string {
	expanded := slices.Clone(commands)
	for i, command := range commands {
		expanded[i] = strings.ReplaceAll(command, "$NOTES", p.notes)
	}
	return expanded
}

func (p *project) sh(dir, script string) string {
	p.Helper()
	return gittest.Sh(p.T, dir, p.expand(script)[0])
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// start returns a pool as a new process would have it.
func (p *project) start() *pool.Pool { return p.startNamed("w") }

func (p *project) startNamed(name string) *pool.Pool {
	repo, err := git.Open(p.Context(), p.root)
	p.check(err)
	settings := p.settings
	settings.Test.Setup = p.expand(settings.Test.Setup...)
	worktrees := pool.New(repo, p.folder, name, settings)
	p.Cleanup(func() { _ = worktrees.Remove(context.Background()) })
	return worktrees
}

// commit runs a script in the user's checkout, and commits what that leaves.
func (p *project) commit(script string) string {
	p.Helper()
	return p.sh(p.root, script+"\ngit add -A; git commit -qm next --allow-empty; git rev-parse HEAD")
}

// at returns a slot that a new holder has prepared.
func (p *project) at(worktrees *pool.Pool, commit string) *pool.Slot {
	p.Helper()
	worktrees.Release("holder")
	s := worktrees.Hold("holder", "")
	p.check(s.Prepare(p.Context(), commit, io.Discard))
	return s
}

// snapshot commits a slot as it is.
func (p *project) snapshot(worktrees *pool.Pool, s *pool.Slot) string {
	p.Helper()
	tree, err := pool.Snapshot(p.Context(), worktrees.Repo, s.Dir)
	p.check(err)
	return p.sh(p.root, "git commit-tree -m turn -p HEAD "+tree)
}

func (p *project) prints(dir, script, want string) {
	p.Helper()
	if got := strings.Join(strings.Fields(p.sh(dir, script)), " "); got != want {
		p.Errorf("%s\n got: %s\nwant: %s", script, got, want)
	}
}

func variable(s *pool.Slot, name string) string {
	for _, v := range s.Env() {
		if value, found := strings.CutPrefix(v, name+"="); found {
			return value
		}
	}
	return ""
}

func TestSetupRunsOnlyWhenItIsDue(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{".gitignore": "*.gen\n", "package.json": `{"dependencies": {"a": "file:a"}}`, "a/index.js": ""})
	p.settings.Test.Setup = []string{`test -d node_modules && echo again >> "$NOTES" || echo anew >> "$NOTES"; mkdir -p node_modules/a; cp a/* node_modules/a`}
	p.settings.Test.SetupInputs = []string{"**/*.schema"}
	s := p.at(p.start(), p.commit(""))
	for _, c := range []struct{ inSlot, inCheckout, want string }{
		{"touch source.gen", "touch code", ""},
		{"", "touch package-lock.json", "anew"},
		{"", "touch db.schema", "anew"},
		{"", "echo 1 > a/index.js", "anew"},
		{"rm -r node_modules", "", "anew"},
	} {
		p.sh(s.Dir, c.inSlot+"\n"+`: > "$NOTES"`)
		s = p.at(p.start(), p.commit(c.inCheckout))
		p.prints(s.Dir, `test ! -e source.gen; cmp a/index.js node_modules/a/index.js; cat "$NOTES"`, c.want)
	}
	p.settings.Test.Setup = []string{}
	p.prints(p.at(p.start(), p.commit("")).Dir, "ls", "a code db.schema package-lock.json package.json")
}

func TestSetupThatWasCutOffIsNotTakenForDone(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.settings.Test.Setup = []string{`rm -f node_modules/*; mkdir -p node_modules; test ! -e "$NOTES" && touch node_modules/whole`}
	first := p.commit("")
	p.at(p.start(), first)
	err := p.start().Hold("h", "").Prepare(t.Context(), p.commit(`touch "$NOTES" go.mod`), io.Discard)
	if _, failed := errors.AsType[*pool.SetupError](err); !failed {
		t.Fatal(err)
	}
	p.sh(p.root, `rm "$NOTES"`)
	p.prints(p.at(p.start(), first).Dir, "ls node_modules", "whole")
}

func TestCopiedFilesAreThereBeforeSetupAndInNoSnapshot(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{".gitignore": ".env*\nkeys\nnode_modules\n", ".worktreeinclude": "# mine\r\n.env*\r\n!.env.prod\r\n", "web/a": ""})
	head := p.commit("")
	gittest.Write(t, p.root, gittest.Files{".env": "1", "web/.env": "2", ".env.prod": "", "keys/a b": "3", "node_modules/x/.env": "", "draft": ""})
	p.settings.Worktrees.Copy = []string{"/keys/", "draft"}
	p.settings.Test.Setup = []string{`cat .env web/.env keys/* >> "$NOTES" || true`}
	worktrees := p.start()
	s := p.at(worktrees, head)
	p.prints(s.Dir, "git ls-files --others", ".env keys/a b web/.env")

	p.sh(s.Dir, "git add -f .env; git commit -qm mine; : > .gitignore; echo 9 > web/.env")
	p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(worktrees, s), ".gitignore")
	p.prints(p.at(worktrees, head).Dir, `cat .env web/.env; echo; cat "$NOTES"`, "12 123")

	p.sh(s.Dir, "rm -r web; mkdir public; touch public/a; ln -s public web")
	p.prints(p.at(worktrees, p.snapshot(worktrees, s)).Dir, "ls -A public", "a")
}

func TestACopyIsKnownByItsContent(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{".gitignore": "/web/.env*\n", "web/example": "public"})
	head := p.commit("git config core.autocrlf input")
	gittest.Write(t, p.root, gittest.Files{"web/.env": "secret\r\n", "web/.env.empty": "", "web/.env.same": "public"})
	p.settings.Worktrees.Copy = []string{".env*"}
	worktrees := p.start()
	for _, then := range []string{"", "git add -A; git commit -qm mine"} {
		s := p.at(worktrees, head)
		p.sh(s.Dir, "git mv web ui; cp ui/.env backup; "+then)
		p.prints(p.root, "git ls-tree -r --name-only "+p.snapshot(worktrees, s), ".gitignore ui/.env.empty ui/.env.same ui/example")
	}
}

func TestWhatSetupMadeIsInNoSnapshotOnceItIsNotIgnored(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ end, then string }{{"true", "mv vendor moved"}, {"true", "git add -A; git commit -qm mine"}, {"false", ""}} {
		p := newProject(t, gittest.Files{".gitignore": ".env\nvendor\nnode_modules\n"})
		p.settings.Test.Setup = []string{"mkdir -p vendor web/node_modules; touch .env vendor/a web/node_modules/b", c.end}
		worktrees := p.start()
		s := worktrees.Hold("holder", "")
		err := s.Prepare(t.Context(), p.commit(""), io.Discard)
		if c.end == "true" {
			p.check(err)
		}
		p.sh(s.Dir, ": > .gitignore; touch web/own; "+c.then)
		p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(worktrees, s), ".gitignore web/own")
	}
}

func TestSetupLeavesTheUsersRepositoryAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.settings.Test.Setup = []string{`hooks=$(git rev-parse --git-path hooks); mkdir -p "$hooks"; touch "$hooks/made"
		git config --local core.hooksPath "$PWD/hooks"; git branch made
		echo $(git describe) $(git symbolic-ref refs/remotes/origin/HEAD) > "$NOTES"`}
	head := p.commit("mkdir .husky; touch .husky/a")
	p.sh(p.root, "git tag -am one v1; git update-ref refs/remotes/origin/main HEAD; git remote set-head origin main")
	for _, change := range []string{"", `git config core.hooksPath "$PWD/.husky"`} {
		before := p.sh(p.root, change+"\ncksum < .git/config")
		worktrees := p.start()
		p.at(worktrees, head)
		p.prints(p.root, `cksum < .git/config; find . -name made; cat "$NOTES"`, before+" v1 refs/remotes/origin/main")
		p.check(worktrees.Remove(t.Context()))
	}
}

func TestWhatSetupBuildsOrEditsIsNeverStale(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ setup, output string }{
		{"mkdir -p target; cmp -s source target/out || cp source target/out", "target/out"},
		{"cp source tracked", "tracked"},
	} {
		p := newProject(t, gittest.Files{".gitignore": "target\n", "tracked": ""})
		p.settings.Test.Setup = []string{c.setup}
		worktrees := p.start()
		for _, version := range []string{"1", "1", "2"} {
			p.prints(p.at(worktrees, p.commit("echo "+version+" > source")).Dir, "cat "+c.output, version)
		}
	}
}

func TestWhatTestsBuildDoesNotMakeSetupDue(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{".gitignore": "target\n", "tracked": "1"})
	p.settings.Test.Setup = []string{`touch tracked; echo ran >> "$NOTES"`}
	worktrees := p.start()
	p.sh(p.at(worktrees, p.commit("")).Dir, "mkdir target; touch target/out")
	p.at(worktrees, p.commit("touch Cargo.lock"))
	p.prints(p.at(worktrees, p.commit("touch code")).Dir, `ls target; cat "$NOTES"`, "out ran ran")
}

func TestASparseCheckoutHasWholeWorktrees(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{"in/a": "", "out/b": ""})
	head := p.commit("git sparse-checkout set --cone --sparse-index in")
	worktrees := p.start()
	s := p.at(worktrees, head)
	p.sh(s.Dir, "git status; echo 1 >> out/b; touch out/c")
	p.prints(p.root, "git diff --name-status HEAD "+p.snapshot(worktrees, s), "M out/b A out/c")

	p.sh(p.at(worktrees, head).Dir, "git sparse-checkout set in")
	p.prints(p.root, "git diff --name-status HEAD "+p.snapshot(worktrees, s), "")
	p.prints(p.at(worktrees, head).Dir, "ls", "in out")
	p.prints(p.root, "ls", "in")
}

func TestABrokenWorktreeIsReplacedWithoutATrace(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{"a": "1"})
	head := p.commit(`git worktree add -q "$NOTES"; rm -r "$NOTES"`) // The user's own is on a disk that is away.
	for _, damage := range []string{
		`rm -r "$PWD"`, `rm -rf .git`, `rm -rf .git; git init -q`, `rm -rf .git; ln -s "` + p.root + `/.git" .git`, `: > .git/HEAD`, `touch .git/index.lock`,
		`rm -r "$PWD.loop"`, `touch "$PWD.loop/index.lock"`, `echo junk > "$PWD.loop/index"`, `rm -r "$PWD"; ln -s "` + p.root + `" "$PWD"`,
	} {
		p.sh(p.at(p.start(), head).Dir, damage)
		p.prints(p.at(p.start(), head).Dir, "cat a; git status --porcelain; git rev-parse HEAD", "1"+head)
		p.prints(p.root, "git fsck --no-progress; git status --porcelain; ls .git/worktrees", "notes")
	}
	const cutOff = `printf %s "$PWD" > "$R/../../loop/worktrees.intent"; rm "$R/loop-made"; echo initializing > "$R/locked"; `
	taken := filepath.Join(p.folder, "elsewhere", "taken")
	for _, damage := range []string{
		cutOff, cutOff + `: > "$R/commondir"`, cutOff + `printf '%040d\n' 0 > "$R/HEAD"`, cutOff + `rm "$R/gitdir" "$R/HEAD" "$R/commondir" .git`,
	} {
		p.check(p.start().AddForPerson(t.Context(), taken, head))
		p.sh(taken, `R=$(git rev-parse --absolute-git-dir); `+damage)
		p.check(p.start().Remove(t.Context()))
		p.prints(p.root, "git fsck --no-progress; ls .git/worktrees", "notes")
	}
	worktrees := p.start()
	p.check(worktrees.AddForPerson(t.Context(), taken, head))
	p.check(errors.Join(os.RemoveAll(p.folder), worktrees.Remove(t.Context())))
	p.prints(p.root, "ls .git/worktrees", "notes")
}

func TestSlotsShareNoPortAndNoTemporaryFolder(t *testing.T) {
	p := newProject(t, nil)
	t.Setenv("TMPDIR", t.TempDir())
	head := p.commit("")
	worktrees := p.start()
	s := p.at(worktrees, head)
	temp := variable(s, "TMPDIR")
	ports := variable(s, "LOOP_PORTS")
	socket, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(temp, strings.Repeat("s", 60)))
	p.check(err)
	defer socket.Close()
	other := worktrees.Hold("other", "")
	p.check(other.Prepare(t.Context(), head, io.Discard))
	if variable(other, "TMP") == temp || variable(other, "LOOP_PORTS") == ports {
		t.Errorf("both have %v", other.Env())
	}

	// A server that outlives its holder keeps the next one out of that range.
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "127.0.0.1:"+variable(s, "LOOP_PORT"))
	p.check(err)
	defer server.Close()
	s = p.at(worktrees, head)
	p.prints(variable(s, "TEMP"), "ls -A", "")
	if variable(s, "LOOP_PORTS") == ports {
		t.Errorf("it has %s again", ports)
	}
	// Another run whose slot would choose the same range does not get it.
	if rival := p.at(p.start(), head); variable(rival, "LOOP_PORT") == variable(s, "LOOP_PORT") {
		t.Errorf("both runs have %s", variable(s, "LOOP_PORTS"))
	}
	p.check(p.start().Remove(t.Context()))
	if _, err := os.Stat(temp); err == nil {
		t.Errorf("%s is left", temp)
	}
}

func TestNoMoreTrialsRunAtOnceThanTheSettingsAllow(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.settings.Test.Jobs = 1
	head := p.commit("")
	worktrees := p.start()
	var trials sync.WaitGroup
	for i := range 4 {
		trials.Go(func() {
			commands := p.expand(`echo in >> "$NOTES"; sleep 0.05; echo out >> "$NOTES"`)
			trial := pool.Trial{Owner: fmt.Sprint(i), Base: head, Commit: head, Commands: commands, Log: io.Discard}
			if _, err := worktrees.Try(t.Context(), trial); err != nil {
				t.Error(err)
			}
		})
	}
	trials.Wait()
	p.prints(store.Nest(p.folder), `ls; cat "$NOTES"`, "w-1 w-1.loop"+strings.Repeat(" in out", 4))
}

func TestSilenceEndsTestsAndSetup(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.settings.Timeouts.Idle = 50 * time.Millisecond
	head := p.commit("")
	reports, err := p.at(p.start(), head).Run(t.Context(), []string{"sleep 600"}, io.Discard)
	p.check(err)
	if reports[0].Faults[0].Kind != results.TimedOut {
		t.Errorf("%+v", reports)
	}
	p.settings.Test.Setup = []string{"sleep 600"}
	if err := p.start().Hold("h", "").Prepare(t.Context(), head, io.Discard); !strings.Contains(fmt.Sprint(err), "without output") {
		t.Error(err)
	}
}

func TestATestThatSpeaksOfAFullDiskIsJudged(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	reports, err := p.at(p.start(), p.commit("")).Run(t.Context(), []string{"echo No space left on device; false"}, io.Discard)
	p.check(err)
	if len(reports.Failing()) != 1 {
		t.Errorf("%+v", reports)
	}
}

func TestOnlyAPassIsRemembered(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{"a": ""})
	worktrees := p.start()
	first := p.commit("")
	sameTree := p.commit("")
	otherTree := p.commit("touch b")
	const passes, fails = `echo pass >> "$NOTES"`, `echo fail >> "$NOTES"; false`
	const follows, skips = `echo follow >> "$NOTES"`, `sh -c 'echo skip >> "$NOTES"; echo 1..1; echo "ok 1 - needs a server # SKIP"'`
	for _, c := range []struct {
		trial pool.Trial
		runs  string
	}{
		{pool.Trial{Commit: first, Commands: []string{passes, fails}}, "pass fail"},
		{pool.Trial{Commit: sameTree, Commands: []string{passes}}, ""},
		{pool.Trial{Commit: sameTree, Commands: []string{passes}, NoCache: true}, "pass"},
		{pool.Trial{Commit: sameTree, Commands: []string{passes}, Hidden: store.HiddenTests{"h": nil}}, "pass"},
		{pool.Trial{Commit: sameTree, Commands: []string{passes, fails}}, "pass fail"},
		{pool.Trial{Commit: otherTree, Commands: []string{passes, follows}}, "pass follow"},
		{pool.Trial{Commit: otherTree, Commands: []string{passes, follows}}, ""},
		{pool.Trial{Commit: otherTree, Commands: []string{follows}}, "follow"},
		{pool.Trial{Commit: otherTree, Commands: []string{skips}}, "skip"},
		{pool.Trial{Commit: otherTree, Commands: []string{skips}}, "skip"},
	} {
		c.trial.Owner = "holder"
		c.trial.Base = first
		c.trial.Commands = p.expand(c.trial.Commands...)
		c.trial.Log = io.Discard
		r, err := worktrees.Try(t.Context(), c.trial)
		p.check(err)
		if len(r.Reports) != len(c.trial.Commands) {
			t.Errorf("%+v gave %+v", c.trial, r)
		}
		p.prints(p.root, `touch "$NOTES"; cat "$NOTES"; rm "$NOTES"`, c.runs)
	}
}
