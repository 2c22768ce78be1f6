package branch

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// start leaves main at "oops", with a run's branch on that.
const start = `git init -qb main; git config user.name A; git config user.email a@example.com
add() { echo "$1" > "$1"; git add "$1"; git commit -qm "$1" ${2:+-m "$2"}; }
work() { git switch -q loop/calc; add "$1" 'Loop-Kind: task
Loop-Spec: calc'; git switch -q -; }
add first; add oops; git branch loop/calc; work one
`

func TestWhatAMergeWouldBringBack(t *testing.T) {
	const (
		reset  = "git reset -q --hard HEAD~1; "
		forget = "git reflog expire --expire=now --all; "
		byHand = "git switch -q loop/calc; add mended; git switch -q -; "
	)
	for name, c := range map[string]struct{ script, want string }{
		"nothing":                {"add newer", ""},
		"a reset":                {reset, "dropped oops; pickable"},
		"a reset, with a backup": {"git branch backup; " + reset, "dropped oops; pickable"},
		"a reset, with no log":   {reset + forget, "dropped oops; pickable"},
		"an amended change":      {"echo less > oops; git commit -qa --amend --no-edit", "dropped oops; pickable"},
		"an amended message":     {"git commit -q --amend -m harmless", "dropped oops; pickable"},
		"a rebase":               {"git switch -qc upstream HEAD~1; add newer; git switch -q main; git rebase -q upstream", "rebased oops"},
		"another branch":         {"git switch -qc other HEAD~1", "foreign oops"},
		"a detached head":        {"git switch -q --detach HEAD~1", "foreign oops"},
		"a reset and a switch":   {reset + "git switch -qc other", "dropped oops; pickable"},
		"pushed, reset and left": {"git update-ref refs/remotes/origin/main HEAD; git checkout -qb clean HEAD~1; git branch -M main", "dropped oops; pickable"},
		"a backup and a switch":  {"git branch backup; " + reset + "git switch -qc other", "dropped oops; pickable"},
		"work by hand":           {byHand + "work two; " + forget, ""},
		"a merge that is undone": {byHand + "git merge -q loop/calc; git reset -q --hard ORIG_HEAD", ""},
		"a reset after an update": {
			"add later; git switch -q loop/calc; git merge -q main -m update -m 'Loop-Kind: update\nLoop-Spec: calc'; git switch -q -; " + reset + forget,
			"dropped later",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", start+c.script)
			cmd.Dir = t.TempDir()
			cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatal(err, string(out))
			}
			repo, err := git.Open(t.Context(), cmd.Dir)
			if err != nil {
				t.Fatal(err)
			}
			found, err := FindDropped(t.Context(), repo, "calc", "HEAD", "loop/calc")
			if got := summary(found); got != c.want || err != nil {
				t.Errorf("got %q (%v), want %q", got, err, c.want)
			}
		})
	}
}

func summary(c state.Checkout) string {
	var parts []string
	for sort, commits := range map[string][]state.Commit{"dropped": c.Dropped, "rebased": c.Rebased, "foreign": c.Foreign} {
		for _, commit := range commits {
			parts = append(parts, fmt.Sprint(sort, " ", commit.Subject))
		}
	}
	if c.WorkSince != "" {
		parts = append(parts, "pickable")
	}
	return strings.Join(parts, "; ")
}
