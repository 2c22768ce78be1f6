package pool_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
)

// change returns the files in which a tree differs from a commit, and then the lines that it adds and removes.
func (p *project) change(commit, tree string) string {
	p.Helper()
	const script = `git diff --name-only $range; git diff -U0 $range | grep '^[-+][^-+]' || true`
	return strings.Join(strings.Fields(p.sh(p.root, "range='"+commit+" "+tree+"'; "+script)), " ")
}

func (p *project) work(worktrees *pool.Pool, dir string) git.Work {
	p.Helper()
	work, err := pool.Work(p.Context(), worktrees.Repo, dir)
	p.check(err)
	return work
}

// steps are the words of the turns below.
const steps = `own() { echo own > own; }
	edit() { sed -i.bak "s/^$1\$/mine/" shared; rm shared.bak; }
	save() { git add -A; git commit -qm "$(date +%N) $$"; }
`

var turns = []struct {
	name, script string
	want         string // This change is saved.
	doubtful     bool
	dropped      string
}{
	{name: "commits on top", script: "own; save; edit 9; save", want: "own shared +own -9 +mine"},
	{name: "a branch of its own", script: "git checkout -qb mine$$; own; save; edit 9", want: "own shared +own -9 +mine"},
	{name: "a merge of its own branch", script: "git checkout -qb mine$$; own; save; git checkout -q -; edit 9; save; git merge -q --no-edit mine$$", want: "own shared +own -9 +mine"},
	{name: "its own commit taken back", script: "edit 9; save; git reset -q --hard HEAD^; own", want: "own +own"},
	{name: "an amended commit", script: "rm landed; edit landed; git commit -qa --amend -m amended", want: "landed shared -landed -landed +mine"},
	{name: "a soft reset", script: "git reset -q --soft main; edit landed; save", want: "shared -landed +mine"},
	{name: "a mixed reset", script: "git reset -q main; edit landed", want: "shared -landed +mine"},
	{name: "a look at another branch", script: "git checkout -q side; git checkout -q -; own", want: "own +own"},
	{name: "an orphan branch", script: "git checkout -q --orphan new$$; own; save", want: "own +own"},
	{name: "an unborn branch", script: "git checkout -q --orphan new$$; own", want: "own +own"},

	{name: "a hard reset", script: "git reset -q --hard main; own; edit 9", want: "own shared +own -9 +mine"},
	{name: "a hard reset that uncovers ignored files", script: "echo built > out; git reset -q --hard main; own; save", want: "own +own"},
	{name: "a checkout of another branch", script: "git checkout -q --detach side; own; save; rm dir/a", want: "dir/a own -a +own"},
	{name: "a checkout of a later commit", script: "git checkout -q --detach ahead; own", want: "own +own"},
	{name: "a checkout after a commit", script: "own; save; git checkout -q --detach side; edit 9", want: "own shared +own -9 +mine"},
	{name: "a fast-forward", script: "git merge -q ahead; own", want: "own +own"},
	{name: "a merge", script: "own; save; git merge -q --no-edit ahead; edit 9", want: "own shared +own -9 +mine"},
	{name: "an unborn branch after a checkout", script: "git checkout -q --detach main; git checkout -q --orphan new$$; own", want: "own +own"},
	{name: "an orphan commit after a checkout", script: "git checkout -q --detach side; git checkout -q --orphan new$$; own; save; edit 9; save", want: "own shared +own -9 +mine"},
	{name: "an unborn branch after a commit and a checkout", script: "own; save; git checkout -q --detach ahead; git checkout -q --orphan new$$", want: "own +own"},
	{name: "a committed squash", script: "git merge -q --squash ahead; git commit -q --no-edit; own", want: "own +own"},
	{name: "a committed squash of a branch that has diverged", script: "own; save; git merge -q --squash ahead; git commit -q --no-edit; edit 9", want: "own shared +own -9 +mine"},
	{name: "a committed squash of its own branch", script: "git checkout -qb mine$$; own; save; git checkout -q -; git merge -q --squash mine$$; git commit -q --no-edit", want: "own +own"},
	{name: "an ignored file that is added by force", script: "echo forced > out; git add -f out; own", want: "own +own"},
	{name: "an ignored file that is committed", script: "echo forced > out; git add -f out; own; save", want: "own +own"},
	{name: "an ignored file that is added after a checkout", script: "git checkout -q --detach ahead; echo forced > out; git add -f out; own", want: "own +own"},
	{name: "an ignored file that is added and deleted", script: "echo forced > out; git add -f out; rm out; own", want: "own +own"},
	{name: "a rebase", script: "own; save; git rebase -q ahead", want: "own +own"},

	{name: "a hard reset and an edit of a landed line", script: "git reset -q --hard main; own; edit 1", want: "own +own", doubtful: true, dropped: "shared"},
	{name: "an edit of another branch's file", script: "git checkout -q --detach ahead; own; echo more >> ahead.txt", want: "own +own", doubtful: true, dropped: "ahead.txt"},
	{name: "a return without the files", script: "at=$(git rev-parse HEAD); git reset -q --hard main; git reset -q $at; own", want: "own +own", doubtful: true},
	{name: "work left on a branch", script: "git checkout -qb mine$$; own; save; git checkout -q -", want: "own +own", doubtful: true},
	{name: "an uncommitted merge", script: "own; git merge -q --no-commit --no-ff ahead", want: "own +own", doubtful: true},
	{name: "a squash", script: "own; git merge -q --squash ahead", want: "own +own", doubtful: true},
	{name: "a squash of a branch that has diverged", script: "own; save; git merge -q --squash ahead", want: "own +own", doubtful: true},
	{name: "a merge with conflicts", script: "edit 9; save; ! git merge -q side; own", want: "own shared +own -9 +mine", doubtful: true, dropped: "shared"},
	{name: "a merge that is resolved", script: "! git merge -q side; git checkout -q --theirs shared; own; save", want: "own +own", doubtful: true, dropped: "shared"},
	{name: "a half-done cherry-pick", script: "echo mine > plain; save; ! git cherry-pick clash; own", want: "own plain +own +mine", doubtful: true, dropped: "plain"},
	{name: "a half-done rebase", script: "echo mine > plain; save; own; save; ! git rebase -q clash", want: "own plain +own +mine", doubtful: true, dropped: "plain"},
}

func TestAnAgentsWorkIsWhatItChangedItself(t *testing.T) {
	t.Parallel()
	p, given := withBranches(t)
	agents := p.startNamed(store.Agents)
	p.checkTurns(agents, given, func() string { return p.at(agents, given).Dir })
}

func TestAPersonsWorkIsWhatTheyChangedThemselves(t *testing.T) {
	t.Parallel()
	p, given := withBranches(t)
	agents := p.startNamed(store.Agents)
	p.checkTurns(agents, given, func() string {
		taken := filepath.Join(t.TempDir(), "taken")
		p.check(agents.AddForPerson(t.Context(), taken, given))
		return taken
	})
}

// checkTurns takes each of the turns in a fresh worktree at the given commit.
func (p *project) checkTurns(agents *pool.Pool, given string, fresh func() (dir string)) {
	p.Helper()
	changes := map[string]string{} // Most turns lead to one of a few trees.
	for _, turn := range turns {
		dir := fresh()
		p.sh(dir, steps+turn.script)
		for range 2 { // The second look is that of a run which was killed before it recorded the first.
			work := p.work(agents, dir)
			if changes[work.Tree] == "" {
				changes[work.Tree] = p.change(given, work.Tree)
			}
			if got := changes[work.Tree]; got != turn.want || strings.Join(work.Dropped, " ") != turn.dropped {
				p.Errorf("%s:\n got: %s\nwant: %s\n%+v", turn.name, got, turn.want, work)
			}
			if work.Doubtful != turn.doubtful || work.Doubtful && work.Move == "" {
				p.Errorf("%s: doubtful is to be %t, with a reason: %+v", turn.name, turn.doubtful, work)
			}
		}
	}
}

func TestLoopObeysNothingInAnAgentsRepository(t *testing.T) {
	t.Parallel()
	p, given := withBranches(t)
	agents := p.startNamed(store.Agents)
	for _, meddling := range []string{
		`git config filter.x.clean 'touch "$NOTES"; echo filtered'; echo '* filter=x' > .git/info/attributes`,
		`git config core.fsmonitor 'touch "$NOTES"'; git config core.worktree /`,
		`printf '#!/bin/sh\ntouch "$NOTES"' | tee .git/hooks/post-checkout > .git/hooks/post-index-change; chmod +x .git/hooks/*`,
		`echo own >> .git/info/exclude; git config core.excludesFile "$PWD/.git/info/exclude"`,
		`git update-index --assume-unchanged shared`,
		`git update-index --skip-worktree shared`,
		`git sparse-checkout set elsewhere; test ! -e dir`,
		`git replace HEAD side`,
		`git reflog expire --expire=now --all; git branch -qD side run; git repack -qad; git gc -q --prune=now`,
		`echo junk | tee .git/config .git/index > .git/HEAD`,
		`touch .git/index.lock`,
		`rm -rf .git`,
		`rm -rf .git; git init -q; git -c user.name=A -c user.email=a@example.com commit -qm new --allow-empty`,
	} {
		dir := p.at(agents, given).Dir
		p.prints(dir, `git status --short; git ls-files -v | grep -v ^H || true; git replace; git rev-parse side: run: | wc -l; ls dir .git/hooks`, "2 .git/hooks: dir: a")
		p.sh(dir, steps+meddling+"; own; edit 9")
		work := p.work(agents, dir)
		if got := p.change(given, work.Tree); got != "own shared +own -9 +mine" || work.Move != "" {
			t.Errorf("after %s: %s, %+v", meddling, got, work)
		}
	}
	p.at(agents, given)
	p.prints(p.root, `test ! -e "$NOTES"; git fsck --no-dangling --no-progress`, "")
}

func TestAMoveIsSeenWithoutItsLogOrItsSettings(t *testing.T) {
	t.Parallel()
	p, given := withBranches(t)
	agents := p.startNamed(store.Agents)
	dir := p.at(agents, given).Dir
	p.sh(dir, steps+"git checkout -q side; own; save; git reflog expire --expire=now --all; git repack -qad; git gc -q; echo junk > .git/config")
	if got := p.change(given, p.work(agents, dir).Tree); got != "own +own" {
		t.Errorf("got %s", got)
	}
}

func TestWithoutAHistoryTheFilesShowWhereTheyCameFrom(t *testing.T) {
	t.Parallel()
	p, given := withBranches(t)
	agents := p.startNamed(store.Agents)
	const anew = "rm -rf .git; git init -q; git config user.name A; git config user.email a@example.com; "
	for _, turn := range []struct {
		script, want string
		doubtful     bool
	}{
		{script: anew + "own; rm landed; save", want: "landed own -landed +own"},
		{script: anew + "echo forced > out; git add -f out; own", want: "own +own"},
		{script: "git checkout -q side; " + anew + "own", want: "own +own"},
		{script: "git checkout -q ahead; " + anew + "own; save", want: "own +own"},
		{script: "git checkout -q main; rm -rf .git; own", want: "own +own"},
		{script: "git checkout -q side; git checkout -q --orphan new; own; save; git reflog expire --expire=now --all", want: "own +own"},
		{script: "git checkout -q clash; git checkout -q run -- plain; " + anew + "own", want: "own +own", doubtful: true},
	} {
		dir := p.at(agents, given).Dir
		p.sh(dir, steps+turn.script)
		work := p.work(agents, dir)
		if got := p.change(given, work.Tree); got != turn.want || work.Doubtful != turn.doubtful || work.Doubtful && work.Move == "" {
			t.Errorf("after %s:\n got: %s\nwant: %s\n%+v", turn.script, got, turn.want, work)
		}
	}
}

func TestWhatAnAgentWritesWhereGitIgnoresIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{".gitignore": ".env*\nnode_modules\nlib\n*.log\n", "src/built.ts": "1"})
	gittest.Write(t, p.root, gittest.Files{".env": "secret"})
	p.settings.Worktrees.Copy = []string{".env"}
	p.settings.Test.Setup = []string{"echo made > .env.made"}
	agents := p.startNamed(store.Agents)
	s := p.at(agents, p.commit(""))
	p.sh(s.Dir, "mkdir node_modules; touch node_modules/a; echo A=1 > .env.example; git add -f .")
	p.sh(s.Dir, "mkdir -p lib/target; echo 1 | tee lib/api.js lib/built.js lib/named.json lib/other.json lib/target/t.sh run.log; echo '// Generated by x.' > lib/made.js")
	work := p.work(agents, s.Dir)
	p.prints(p.root, "git diff --name-only HEAD "+work.Tree, "")
	w, _ := agents.Repo.Worktrees.Open(s.Dir)
	written, err := pool.IgnoredWork(t.Context(), agents.Repo, w, work.Tree, func(file string) bool { return file == "lib/named.json" })
	p.check(err)
	if got, want := fmt.Sprint(work.Forced, written), "[.env.example] [.env.example lib/api.js lib/named.json lib/target/t.sh]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	p.sh(s.Dir, "cp .env lib/copy.js")
	if file, err := w.Store(t.Context(), "lib/copy.js"); file.Blob != "" || err != nil {
		t.Errorf("a copy of a secret is stored as %v (%v)", file, err)
	}
}

func TestAFileThatIsUntrackedAndIgnoredLeavesTheTree(t *testing.T) {
	t.Parallel()
	p, given := withBranches(t)
	agents := p.startNamed(store.Agents)
	dir := p.at(agents, given).Dir
	p.sh(dir, "echo dir >> .gitignore; git rm -qr --cached dir plain")
	if got := p.change(given, p.work(agents, dir).Tree); got != ".gitignore dir/a +dir -a" {
		t.Errorf("got %s", got)
	}
}

func TestAFolderWithItsOwnGitIsOrdinaryFiles(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{".gitignore": "*.log\n", "old/a": ""})
	head := p.commit("")
	agents := p.startNamed(store.Agents)
	s := p.at(agents, head)
	p.sh(s.Dir, `git init -q new; git init -q new/inner; git init -q empty; git init -q old; git worktree add -q --detach copy
		mkdir new/node_modules; touch new/a new/a.log new/node_modules/a new/inner/b old/b
		git init -q made; cd made; echo dist > .gitignore; touch c dist; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm scaffold
		touch d; cd ..; git add made 2> /dev/null; git commit -qm link`)
	saved := p.snapshot(agents, s)
	p.prints(p.root, "git diff --name-only HEAD "+saved, "made/.gitignore made/c made/d new/a new/inner/b old/b")
	p.prints(p.at(agents, saved).Dir, "find . -name .git; git status --short -uno", "./.git")
}

func TestAnEditInAnUndeclaredRepositoryIsKeptAndRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ then, files string }{"the user has it": {"", "l"}, "the user lacks it": {"rm -rf lib/.git lib/l", ""}} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, nil)
			p.commit("git clone -q " + gittest.New(t, gittest.Files{"l": "old\n"}) + " lib; git add lib 2> /dev/null")
			head := p.sh(p.root, c.then+"\ngit rev-parse HEAD")
			agents := p.startNamed(store.Agents)
			s := p.at(agents, head)
			p.prints(s.Dir, "ls lib; git status --short", c.files)
			p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(agents, s), "")

			p.sh(s.Dir, "echo mine > lib/l")
			edited := p.snapshot(agents, s)
			p.prints(p.at(agents, head).Dir, "ls lib", c.files)
			p.isRefused(s, edited, "lib/l")
			p.prints(s.Dir, "cat lib/l; git rm -q --cached lib", "mine")
			p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(agents, s), "lib lib/l")
		})
	}
}

func TestANewSubmoduleIsALink(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	agents := p.startNamed(store.Agents)
	s := p.at(agents, p.commit(""))
	p.sh(s.Dir, "git -c protocol.file.allow=always submodule -q add "+gittest.New(t, gittest.Files{"l": ""})+" lib")
	p.prints(p.root, "git ls-tree --format='%(objecttype) %(path)' "+p.snapshot(agents, s), "blob .gitmodules commit lib")
}

func TestLoopObeysNothingInAnAgentsSubmodule(t *testing.T) {
	t.Parallel()
	p, head, _ := withSubmodules(t)
	agents := p.startNamed(store.Agents)
	s := p.at(agents, head)
	p.prints(s.Dir, `cd 'a lib'; git remote; git branch mine; git update-index --assume-unchanged l; echo old > l; touch .gitignore
		git config filter.x.clean 'touch "$NOTES"; cat'; echo '* filter=x' > .git/info/attributes`, "")
	p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(agents, s), ".loop-submodules.patch")
	p.prints(p.at(agents, head).Dir, `test ! -e "$NOTES"; cd 'a lib'; git branch --list mine; cat l`, "new")
}
