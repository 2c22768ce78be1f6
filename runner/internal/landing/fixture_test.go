package landing_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

const (
	spec     = history.Spec("calc")
	document = "docs/tasks.md"
	suite    = "sh tap.sh"
)

// tapRunner runs the test files that it is given. With none it is the suite: it runs all in tests/ that
// no file "mute-NAME" hides, and notes in $SCRATCH/suites which of the files 1 to 9 its tree has.
const tapRunner = `if [ $# = 0 ]; then
	for part in [1-9]; do [ -f "$part" ] && printf %s "$part"; done >> "$SCRATCH/suites"
	echo >> "$SCRATCH/suites"
	for test in tests/*.sh; do [ -f "mute-${test#tests/}" ] || set -- "$@" "$test"; done
fi
echo "1..$#"
for test; do
	(. "./$test") || { printf 'not '; status=1; }
	echo "ok - $test"
done
exit ${status:-0}
`

const gitConfig = `[user]
name = Test
email = test@example.com
[init]
defaultRefFormat = files
[maintenance]
auto = false
`

// failsOnce is a command that fails only the first time that it runs.
const failsOnce = `! mkdir "$SCRATCH/luck" 2>/dev/null`

// A project is a real repository with a suite of shell tests, and what a run would know of it.
// Task N is proved by tests/N.sh, which passes once there is a file N.
type project struct {
	*testing.T
	root    string
	repo    *git.Repo
	judges  *pool.Pool
	hook    git.Hook
	rules   proof.Rules
	head    string // The checkout is at this commit.
	base    string // Tasks begin on this commit.
	tip     string
	debts   []state.Debt
	earlier []state.TaskTest

	mu    sync.Mutex
	flaky []string
}

// newProject commits what a script leaves, and takes the baseline there.
func newProject(t *testing.T, script string) *project {
	t.Helper()
	t.Setenv("SCRATCH", t.TempDir())
	// Most of these tests' time goes into starting git, so the repository is made with as few calls as will do.
	home := t.TempDir()
	gittest.Write(t, home, gittest.Files{"config": gitConfig})
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "config"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	root, err := filepath.EvalSymlinks(t.TempDir())
	p := &project{T: t, root: root}
	p.check(err)
	gittest.Write(t, root, gittest.Files{
		document:       "- [ ] 1. Add part 1\n- [ ] 2. Add part 2\n- [ ] 3. Add part 3\n- [ ] 4. Add part 4\n",
		"tap.sh":       tapRunner,
		"tests/old.sh": "test ! -f clash\n",
		"NOTES":        "notes\n",
	})
	p.base = p.commit(p.head, "git init -qb main --template=\n"+script)
	p.tip = p.base
	p.repo, err = git.Open(t.Context(), root)
	p.check(err)
	if _, err := os.Stat(filepath.Join(root, ".githooks")); err == nil {
		p.hook, err = p.repo.Checkout.PreCommit(t.Context())
		p.check(err)
	}
	p.judges = pool.New(p.repo, filepath.Join(t.TempDir(), "worktrees"), "judge", config.Default())

	p.rules = proof.Rules{Document: document, Given: toolchain.Given{Suite: []string{suite}}, Suite: []string{suite}}
	p.rules.Baseline.Tests = []string{testID("old")}
	return p
}

func testID(name string) string { return "tap::tests/" + name + ".sh" }

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// sh runs a script in the checkout, and returns its output on one line.
func (p *project) sh(script string) string {
	p.Helper()
	return strings.Join(strings.Fields(gittest.Sh(p.T, p.root, script)), " ")
}

// commit returns a child of parent with what a script changes. An empty script makes no commit.
func (p *project) commit(parent, script string) string {
	p.Helper()
	if script == "" {
		return parent
	}
	if parent != p.head {
		script = "git reset -q --hard " + parent + "\n" + script
	}
	p.head = p.sh(script + "\ngit add -A; git commit -qnm work --allow-empty; read id < .git/refs/heads/main; echo $id")
	return p.head
}

// chore returns the work of a task that has no tests of its own.
func (p *project) chore(id, script string) *landing.Landing {
	p.Helper()
	task := specs.Task{ID: id, Title: "Add part " + id, Kind: specs.Chore}
	green := state.Green{Commit: p.commit(p.base, script), Proof: state.Checked}
	return &landing.Landing{
		Repo: p.repo, Judges: p.judges, Hook: p.hook, Log: io.Discard, Record: p.record, Spec: spec, Attempts: 3,
		Node: state.Node{ID: id, Kind: string(task.Kind)}, Task: task,
		Work: state.Work{Phase: state.PhaseGreen, Base: p.base, Green: green},
	}
}

// task returns the work of a task that is red-green. The scripts add to its two commits.
func (p *project) task(id, red, green string) *landing.Landing {
	p.Helper()
	file := "tests/" + id + ".sh"
	l := p.chore(id, fmt.Sprintf("echo 'test -f %s # %s' > %[2]s\n%s", id, file, red))
	l.Task.Kind = specs.Code
	l.Node.Kind = string(specs.Code)
	commands, tests := []string{suite + " " + file}, []string{testID(id)}
	l.Work.Red = state.Red{Commit: l.Work.Green.Commit, By: state.ByAssertion, Commands: commands, Tests: tests, Files: []string{file}}
	commit := p.commit(l.Work.Red.Commit, "echo part > "+id+"\n"+green)
	l.Work.Green = state.Green{Commit: commit, Proof: state.RedGreen, Commands: commands, Tests: tests}
	return l
}

func (p *project) record(event state.TaskEvent) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.flaky = append(p.flaky, event.(state.FlakySeen).Tests...)
	return nil
}

// onTip tells a landing how the branch stands now.
func (p *project) onTip(l *landing.Landing) *landing.Landing {
	l.Tip = p.tip
	l.Rules = p.rules
	l.Debts = p.debts
	l.Earlier = p.earlier
	return l
}

// try tries a landing on the tip, and moves the tip if it lands.
func (p *project) try(l *landing.Landing) state.TaskEvent {
	p.Helper()
	event, err := p.onTip(l).Try(p.Context())
	p.check(err)
	if landed, ok := event.(state.TaskLanded); ok {
		p.advance(landed)
	}
	return event
}

// land is try for work that must land.
func (p *project) land(l *landing.Landing) state.TaskLanded {
	p.Helper()
	return as[state.TaskLanded](p, p.try(l))
}

func (p *project) advance(landed state.TaskLanded) {
	p.tip = landed.Commit
	p.debts = state.Settle(p.debts, landed.Owes, landed.Paid)
	kept := proof.Without(p.rules.Baseline.Tests, landed.Gone)
	p.rules.Baseline.Tests = slices.Sorted(slices.Values(append(kept, landed.Added...)))
	if landed.Proof != state.RedOnly {
		p.earlier = append(p.earlier, *landed.Test)
	}
}

func as[E state.TaskEvent](p *project, event state.TaskEvent) E {
	p.Helper()
	e, ok := event.(E)
	if !ok {
		p.Fatalf("got %q, want a %T", describe(event), e)
	}
	return e
}

// describe puts the outcome of a landing into one line.
func describe(event state.TaskEvent) string {
	switch e := event.(type) {
	case state.TaskLanded:
		return "landed " + string(e.Proof)
	case state.LandingRefused:
		return "refused: " + e.Refusal.Reason
	case state.ExceptionsRaised:
		return fmt.Sprint("raised ", e.Exceptions)
	}
	return fmt.Sprintf("%T", event)
}

// trailer returns the values of one of a commit's trailers.
func (p *project) trailer(commit, key string) string {
	p.Helper()
	return p.sh(fmt.Sprintf("git log -1 --format='%%(trailers:key=Loop-%s,valueonly)' %s", key, commit))
}

// expect compares a value, as fmt prints it, with a text.
func (p *project) expect(what string, got any, want string) {
	p.Helper()
	if text := fmt.Sprint(got); text != want {
		p.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

// A trial is task 1 on its way to the branch.
type trial struct {
	name       string
	before     string // This script makes the commit that the task begins on.
	red, green string // These scripts add to the task's commits.
	meanwhile  string // This script makes a commit that reaches the branch first.
	arrange    func(*project, *landing.Landing)
	want       string // The outcome is compared as describe gives it.
	flaky      string // These tests are reported as flaky.
	run, shows string // The script runs afterwards, with the branch's tip in $TIP.
}

func runTrials(t *testing.T, trials []trial) {
	t.Helper()
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, c.before)
			l := p.task("1", c.red, c.green)
			if c.meanwhile != "" {
				p.tip = p.commit(p.tip, c.meanwhile)
			}
			if c.arrange != nil {
				c.arrange(p, l)
			}
			p.expect("outcome", describe(p.try(l)), c.want)
			p.expect("flaky", strings.Join(p.flaky, " "), c.flaky)
			if c.run != "" {
				p.expect(c.run, p.sh("TIP="+p.tip+"\n"+c.run), c.shows)
			}
		})
	}
}

// approve tries a landing, and approves the exceptions that it raises.
func approve(p *project, l *landing.Landing) {
	p.Helper()
	l.Work.Approved = as[state.ExceptionsRaised](p, p.try(l)).Exceptions
	l.Work.Approvers = []string{"Ann"}
}
