package pool_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/pool"
)

func (p *project) isRefused(s *pool.Slot, commit, why string) {
	p.Helper()
	err := s.Prepare(p.Context(), commit, io.Discard)
	if failure, ok := errors.AsType[*pool.SetupError](err); !ok || !strings.Contains(failure.Reason+failure.Output, why) {
		p.Fatalf("got %v, want %q", err, why)
	}
}

func TestSubmodulesComeFromTheUsersOwnStores(t *testing.T) {
	t.Parallel()
	p, head, origin := withSubmodules(t)
	p.check(os.RemoveAll(origin))
	const users = `cat .git/config .git/modules/*/config .git/modules/*/HEAD; git status --porcelain`
	before := p.sh(p.root, users)
	worktrees := p.start()
	s := p.at(worktrees, head)
	p.prints(s.Dir, "cat 'a lib/l' 'a lib/deep/d'; git status --porcelain", "new deep")

	p.sh(s.Dir, "cd 'a lib'; touch built.o; git checkout -q HEAD^")
	moved := p.snapshot(worktrees, s)
	p.prints(p.root, "git diff --name-only HEAD "+moved, "a lib")
	p.prints(p.at(worktrees, moved).Dir, "cd 'a lib'; ls; cat l", "deep l old")
	p.prints(p.at(worktrees, head).Dir, "cat 'a lib/l'", "new")
	if after := p.sh(p.root, users); after != before {
		t.Errorf("the user's repository was\n%s\nand is\n%s", before, after)
	}
	p.prints(p.at(worktrees, p.commit("git rm -qf 'a lib'; mkdir 'a lib'; touch 'a lib/own'")).Dir, "ls -A 'a lib'", "own")
}

func TestEditsInASubmoduleAreKeptAndRefused(t *testing.T) {
	t.Parallel()
	p, head, _ := withSubmodules(t)
	worktrees := p.start()
	s := p.at(worktrees, head)
	p.sh(s.Dir, "cd 'a lib'; echo mine > l; git -c user.name=A -c user.email=a@example.com commit -qam mine; echo more > deep/added")
	edited := p.snapshot(worktrees, s)
	p.prints(p.root, "git diff --name-only HEAD "+edited, ".loop-submodules.patch")

	p.prints(p.at(worktrees, head).Dir, "cd 'a lib'; cat l; ls deep", "new d")
	p.isRefused(s, edited, "a lib/deep/added")
	p.prints(s.Dir, "cd 'a lib'; cat l deep/added; echo new > l; rm deep/added", "mine more")
	p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(worktrees, s), "")
}

func TestASubmoduleThatTheUserLacksIsFetchedOrNamed(t *testing.T) {
	p, head, _ := withSubmodules(t)
	p.sh(p.root, "git submodule -q deinit --all; rm -rf .git/modules")
	s := p.start().Hold("holder", "")
	p.isRefused(s, head, "transport 'file' not allowed")

	t.Setenv("GIT_CONFIG_PARAMETERS", "'protocol.file.allow=always'")
	p.isRefused(s, head, "the submodule a lib/deep cannot be checked out")
	p.prints(s.Dir, "cat 'a lib/l'", "new")

	p.sh(p.root, "git config 'submodule.a lib.update' none")
	p.prints(p.at(p.start(), head).Dir, "ls -A 'a lib'", "")
}

func TestWhatSetupBuildsInASubmoduleIsNoEdit(t *testing.T) {
	t.Parallel()
	p, head, _ := withSubmodules(t)
	p.settings.Test.Setup = []string{"cd 'a lib'; touch built.o deep/made"}
	worktrees := p.start()
	p.at(worktrees, head)
	s := p.at(worktrees, head)
	p.prints(s.Dir, "cd 'a lib'; ls built.o deep/made", "built.o deep/made")
	p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(worktrees, s), "")
}

func TestSetupMayUpdateAndPatchSubmodules(t *testing.T) {
	t.Parallel()
	p, head, _ := withSubmodules(t)
	p.settings.Test.Setup = []string{"git submodule update --init --recursive; echo patched > 'a lib/deep/d'"}
	worktrees := p.start()
	p.at(worktrees, head)
	p.prints(p.at(worktrees, head).Dir, "cat 'a lib/deep/d'; git status --porcelain", `patched M "a lib"`)
}

func TestNewFilesAreNoEditWhereTheSubmodulesSettingIgnoresThem(t *testing.T) {
	t.Parallel()
	p, head, _ := withSubmodules(t)
	p.sh(p.root, "git config 'submodule.a lib.ignore' untracked")
	worktrees := p.start()
	s := p.at(worktrees, head)
	p.sh(s.Dir, "cd 'a lib'; touch built deep/built")
	p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(worktrees, s), "")
	p.sh(s.Dir, "echo mine > 'a lib/l'")
	p.prints(p.root, "git diff --name-only HEAD "+p.snapshot(worktrees, s), ".loop-submodules.patch")
	p.prints(p.at(worktrees, head).Dir, "find . -name built", "")
}

func TestALinkInPlaceOfASubmoduleIsNotFollowed(t *testing.T) {
	t.Parallel()
	p, head, origin := withSubmodules(t)
	worktrees := p.start()
	s := p.at(worktrees, head)
	p.sh(s.Dir, "rm -rf 'a lib'; ln -s "+origin+" 'a lib'; touch 'a lib/precious'")
	linked := p.snapshot(worktrees, s)
	p.prints(p.root, "git diff --name-only HEAD "+linked, "a lib")
	p.at(worktrees, linked)
	p.prints(p.at(worktrees, head).Dir, "ls 'a lib'", "deep l")
	p.prints(origin, "git status --porcelain", "?? precious")
}
