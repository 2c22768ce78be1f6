package pool_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestAChangeMustNotLeadOutOfItsCommit(t *testing.T) {
	p := newProject(t, gittest.Files{"agent-7/a": "", "tests/keep": ""})
	t.Setenv("HOME", filepath.Dir(p.root))
	t.Setenv("ROOT", p.root)
	t.Setenv("SLOT", filepath.Join(store.Nest(p.folder), "agent-1"))
	p.check(os.MkdirAll(filepath.Join(p.root, "..", "dep"), 0o700))
	base := p.commit(`echo "sh $ROOT/old.sh" > old; touch "$NOTES"`)
	worktrees := p.startNamed(store.Judges)
	p.at(worktrees, base)
	const worktree, checkout = "has a path into one of loop's own folders", "has a path into the user's checkout"
	for script, want := range map[string]string{
		`echo "sh '$SLOT/src/a.sh'" > tests/a`:                            "tests/a " + worktree,
		`echo 'sh /on/a/worker/_/_/_/_/agent-2/a.sh' > a`:                 "a " + worktree,
		`echo 'sh ../agent-1/src/a.sh' > tests/a`:                         "tests/a " + worktree,
		`echo 'require("../../agent-12/a")' > tests/a`:                    "tests/a " + worktree,
		`echo 'cat /tmp/loop-0123456789ab/answer' > a`:                    "a " + worktree,
		`echo "-e file://$ROOT" > requirements.txt`:                       "requirements.txt " + checkout,
		`echo "cc -I$ROOT/include" >> old`:                                "old " + checkout,
		`echo "cat ~/${ROOT##*/}/a" > a`:                                  "a " + checkout,
		`echo "cat ../../../../../../../${ROOT##*/}/old" > a`:             "a " + checkout,
		`ln -s "$SLOT/src" lib`:                                           "lib is a link to one of loop's own folders",
		`ln -s ../../agent-1/a tests/a.md`:                                "tests/a.md is a link to one of loop's own folders",
		`ln -s "$ROOT/old" a`:                                             "a is a link to the user's checkout",
		`ln -s "$NOTES" a`:                                                "a is a link to a place outside the repository",
		`ln -s "/usr/..$NOTES" a`:                                         "a is a link to a place outside the repository",
		`ln -s .. up`:                                                     "up is a link to a place outside the repository",
		`echo "see $ROOT and $SLOT" > README.md`:                          "",
		`echo "# made in $ROOT" > a.sh`:                                   "",
		`echo "cat $ROOT-other/a /mnt$ROOT/a" > a`:                        "",
		`echo "WorkingDirectory=$ROOT" > calc.service`:                    "",
		`echo 'cat ../dep/a ../agent-7/a ../agent-9/a ../../x' > tests/a`: "",
		`git mv old new; echo more >> new`:                                "",
		`ln -s ../old tests/a; ln -s ../dep/a b; ln -s /dev/null c`:       "",
		`ln -s /no/such/file a; ln -s ../../nothing b`:                    "",
	} {
		commit := p.commit("git reset -q --hard " + base + "\n" + script)
		changes, err := worktrees.Repo.Changes(base, commit)
		p.check(err)
		refusal, err := worktrees.Escape(commit, changes, "Add the folder agent-9")
		p.check(err)
		got := ""
		if refusal != nil {
			got = refusal.Reason
		}
		if got != want {
			t.Errorf("%s\n got: %s\nwant: %s", strings.TrimSpace(script), got, want)
		}
	}
}

func TestAHiddenTestMustNotLeadOutOfItsCommit(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	tests := store.HiddenTests{"tests/a.sh": []byte("sh " + p.root + "/src/a.sh")}
	if got := p.start().HiddenEscape(p.commit(""), tests, ""); got != "a hidden test has a path into the user's checkout" {
		t.Error(got)
	}
}
