package pool_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
)

// holderPrints is prints for a script that has the variables of the slot's holder.
func (p *project) holderPrints(s *pool.Slot, script, want string) {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "sh", "-ec", script)
	cmd.Dir = s.Dir
	cmd.Env = append(os.Environ(), s.Env()...)
	out, err := cmd.CombinedOutput()
	if got := strings.Join(strings.Fields(string(out)), " "); got != want || err != nil {
		p.Errorf("%s: %v\n got: %s\nwant: %s", script, err, got, want)
	}
}

// withGlobalSettings gives the user a global configuration file.
func (p *project) withGlobalSettings(text string) {
	folder := p.TempDir()
	gittest.Write(p.T, folder, gittest.Files{"global": text})
	p.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(folder, "global"))
}

func TestAnAgentsGitStateIsItsOwn(t *testing.T) {
	p := newProject(t, gittest.Files{"a": "1\n"})
	p.withGlobalSettings("[alias]\n\tst = status --short\n")
	head := p.commit("git branch mine; git tag v1; echo draft > a; git stash -q")
	const state = `git for-each-ref; git stash list; git config --list; ls "$(git rev-parse --git-path hooks)"; cat .git/info/exclude; git st`
	before := p.sh(p.root, state)
	agents := p.startNamed(store.Agents)
	s := p.at(agents, head)
	other := agents.Hold("other", "")
	p.check(other.Prepare(t.Context(), head, io.Discard))

	p.holderPrints(s, `git stash list; git log --format=%s main; git branch -qD mine; git tag -d v1 > /dev/null; git tag own
		git config user.email agent@example.com; git config --global own.key yes; touch .git/hooks/pre-push; echo own >> .git/info/exclude
		git checkout -q main; echo 2 > a; git commit -qam own; echo 3 > a; git stash -q; git gc -q --prune=now; git prune`, "next start")
	const fresh = `git stash list; git branch --format='%(refname)' --list 'm*'; git tag; git log -1 --format=%s main
		git config user.email; ! git config own.key; ls .git/hooks; ! grep own .git/info/exclude; git st`
	const want = "refs/heads/main refs/heads/mine v1 next test@example.com"
	p.holderPrints(other, fresh, want)
	if after := p.sh(p.root, state); after != before {
		t.Errorf("the user's repository was\n%s\nand is\n%s", before, after)
	}

	p.check(s.Prepare(t.Context(), head, io.Discard)) // This is its next turn.
	p.holderPrints(s, "git rev-parse HEAD; git st; git show stash:a", head+" 3")
	p.holderPrints(p.at(agents, head), fresh, want)
}

func TestAnAgentHasTheUsersIdentityAndNoWayOut(t *testing.T) {
	p := newProject(t, nil)
	head := p.commit(`git config --remove-section user; export GIT_AUTHOR_NAME=A GIT_COMMITTER_NAME=A EMAIL=a@example.com
		git remote add origin ../forge.git; git config http.extraHeader 'Authorization: secret'; git config diff.renames copies
		printf '[user]\nname = "Ann \\"A\\" Lee"\nemail = ann@example.com\n' > "$NOTES.work"`)
	p.withGlobalSettings(`[includeIf "gitdir:` + p.root + `/"]
		path = ` + p.notes + `.work
		[credential "https://forge.example"]
		helper = secret
		[url "https://ann:secret@forge.example/"]
		insteadOf = https://forge.example/
		[commit]
		gpgSign
		[gpg]
		program = false`)
	t.Setenv("SSH_AUTH_SOCK", filepath.Join(t.TempDir(), "secret"))
	t.Setenv("GIT_CONFIG_PARAMETERS", "'credential.helper=secret'")
	p.settings.Test.Setup = []string{`echo $(git remote) $(git config credential.helper) ${SSH_AUTH_SOCK##*/} > "$NOTES"`}

	s := p.at(p.startNamed(store.Agents), head)
	p.holderPrints(s, `git remote; ! git config --list | grep secret; ! grep -r secret .git; echo "$SSH_AUTH_SOCK"
		git commit -qm own --allow-empty; git log -1 --format='%an %ae'; git config diff.renames`, `Ann "A" Lee ann@example.com copies`)
	p.prints(p.root, `cat "$NOTES"`, "origin secret secret") // Set-up has them all.
}

func TestPathsToSiblingFoldersResolve(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{
		"go.mod":           "replace example.com/dep => ../dep\n",
		"web/package.json": `{"dependencies": {"x": "file:../../my x", "parent": "../../node_modules/p"}}`,
		"Cargo.toml":       `y = { path = "../../y/crate" }` + "\n" + `z = { path = "../../src/z" }` + "\nself = '../app'\n",
	})
	home := t.TempDir()
	gittest.Write(t, home, gittest.Files{
		"src/dep/f": "dep ", "src/my x/f": "x ", "src/z/f": "z ", "src/linked/f": "linked ", "src/later/f": "later ", "src/asked/f": "", "y/crate/f": "y ", "far/f": "far ",
		"y/crate/Cargo.toml": `far = { path = "../../far" }`, "src/node_modules/p/f": "", "src/unnamed/f": "",
	})
	p.sh(home, "mv "+p.root+" src/app")
	p.root = filepath.Join(home, "src", "app")
	const all = "find . -path ./src/app -prune -o -print | sort"
	before := p.sh(home, all)
	worktrees := p.start()

	s := p.at(worktrees, p.commit("ln -s ../linked linked"))
	p.prints(s.Dir, "cat ../dep/f '../my x/f' ../../y/crate/f ../../src/z/f ../../far/f linked/f; ls ..", "dep x y z far linked dep linked my x w-1 w-1.loop")
	p.prints(p.at(worktrees, p.commit("echo 'Use ../later.' > web/NOTES.md")).Dir, "cat ../later/f", "later")
	reports, err := s.Run(t.Context(), []string{"test -f ../asked/f"}, io.Discard)
	p.check(err)
	if len(reports.Failing()) > 0 {
		t.Errorf("%+v", reports)
	}

	p.check(worktrees.Remove(t.Context()))
	p.check(os.RemoveAll(p.folder))
	if after := p.sh(home, all); after != before {
		t.Errorf("the user's files were\n%s\nand are\n%s", before, after)
	}
}

func TestATurnIsSavedAfterItsRepositoryHasMoved(t *testing.T) {
	t.Parallel()
	p, _, _ := withSubmodules(t)
	head := p.commit("mkdir -p .git/loop; git branch old; touch landed")
	dir := p.at(p.startNamed(store.Agents), head).Dir
	p.sh(dir, "git checkout -q old; touch own; git add own; git commit -qm own; echo mine > 'a lib/l'")

	original := p.root
	p.root = filepath.Join(t.TempDir(), "moved")
	p.sh(original, "cp -R . "+p.root)
	if work := p.work(p.start(), dir); work.Tree != "" {
		t.Errorf("a copy of the repository has taken the original's turn: %+v", work)
	}
	p.check(os.RemoveAll(original))
	p.prints(p.root, "git diff --name-only HEAD "+p.work(p.start(), dir).Tree, ".loop-submodules.patch own")
}

// earlierWorktree makes a slot as earlier versions did: a linked worktree, directly in its folder, with loop's state in its record.
func (p *project) earlierWorktree(name, commit string) string {
	p.Helper()
	dir := filepath.Join(p.folder, name)
	p.sh(p.root, `git worktree add -q --detach "`+dir+`" main; cd "`+dir+`"; git checkout -q --detach `+commit+`
		record=$(git rev-parse --git-dir); touch "$record/loop-made"; printf '"%s"' `+commit+` > "$record/loop-base.json"
		touch generated; printf generated > "$record/loop-disowned"`)
	return dir
}

func TestAWorktreeOfAnEarlierVersionIsSavedAndReplaced(t *testing.T) {
	t.Parallel()
	p, given := withBranches(t)
	agents := p.startNamed(store.Agents)
	first := p.earlierWorktree("agent-1", given)
	second := p.earlierWorktree("agent-2", given)
	p.sh(first, steps+"own; git add own; git commit -qm own; edit 9")
	p.sh(second, steps+"git checkout -q ahead; own; rm .git")
	for dir, want := range map[string]string{first: "own shared +own -9 +mine", second: "own +own"} {
		if got := p.change(given, p.work(agents, dir).Tree); got != want {
			t.Errorf("%s has %s, not %s", dir, got, want)
		}
	}

	s := agents.Hold("1", first) // Its agent's conversation is there.
	p.check(s.Prepare(t.Context(), given, io.Discard))
	p.prints(first, "test -d .git; git status --short", "")
	p.prints(p.root, "ls .git/worktrees", "agent-2")
	p.check(agents.Remove(t.Context()))
	p.prints(p.root, "ls .git/worktrees; ls '"+p.folder+"'", "")
}
