package landing_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/landing"
)

// scripts are what some tasks of a train do beyond their parts, by task.
type scripts map[int]string

// train returns tasks 1 to n, all begun on the same commit.
func (p *project) train(n int, red, green scripts) landing.Train {
	p.Helper()
	var train landing.Train
	for i := 1; i <= n; i++ {
		train = append(train, p.onTip(p.task(strconv.Itoa(i), red[i], green[i])))
	}
	return train
}

func TestATrainSharesOneRunOfTheSuite(t *testing.T) {
	p := newProject(t, "")
	arrival, err := p.train(3, nil, nil).Try(t.Context())
	p.check(err)
	if len(arrival.Landed) != 3 {
		t.Fatalf("got %+v", arrival)
	}
	p.expect("trees that the suite saw", p.sh(`cat "$SCRATCH/suites"`), "123")
	last := arrival.Landed[2]
	p.expect("new in the suite", last.Added, "[tap::tests/1.sh tap::tests/2.sh tap::tests/3.sh]")
	parent := p.tip
	for i, landed := range arrival.Landed {
		p.expect("first parent", p.sh("git rev-parse "+landed.Commit+"^"), parent)
		p.expect("ticks", p.sh("git show "+landed.Commit+":"+document+" | grep -cF '[x]'"), strconv.Itoa(i+1))
		p.expect("tree that the suite saw", p.trailer(landed.Commit, "Suite-Tree"), p.sh("git rev-parse "+last.Commit+"^{tree}"))
		parent = landed.Commit
	}
}

func TestATrainLeavesBehindWhatIsInDoubt(t *testing.T) {
	for _, c := range []struct {
		name, before  string
		tasks         int
		red, green    scripts
		arrange       func(*project, landing.Train)
		landed, alone string
		suites, flaky string
		recorded      string // The landings name these tests as flaky.
	}{
		{
			name: "bisecting finds who breaks the suite", tasks: 4, green: scripts{3: "touch clash"},
			landed: "1 2", alone: "3", suites: "1234 1234 1234 12 123",
		},
		{name: "the first breaks the suite", tasks: 2, green: scripts{1: "touch clash"}, alone: "1", suites: "12 12 12 1"},
		{name: "a conflict", tasks: 3, green: scripts{1: "echo one > NOTES", 2: "echo two > NOTES"}, landed: "1 3", alone: "2", suites: "13"},
		{name: "an exception", tasks: 2, green: scripts{1: "touch server.log"}, landed: "2", alone: "1", suites: "2"},
		{name: "the hook fails", before: hook("test ! -f 2"), tasks: 2, landed: "1", alone: "2", suites: "1"},
		{
			name: "a test that only a later task mends", tasks: 3, red: scripts{2: "echo 'test -f 3' > tests/2.sh"},
			landed: "1", alone: "2", suites: "1",
		},
		{
			name: "a check fails", tasks: 2, landed: "1", alone: "2", suites: "1",
			arrange: func(_ *project, train landing.Train) { train[1].Rules.Given.Checks = []string{"test ! -f 2"} },
		},
		{name: "an old test vanishes", tasks: 2, green: scripts{2: "touch mute-old.sh"}, landed: "1", alone: "2", suites: "12 1"},
		{name: "a test of the same train vanishes", tasks: 2, green: scripts{2: "touch mute-1.sh"}, landed: "1", alone: "2", suites: "12 1"},
		{
			name: "it vanishes, and its task knew it only by exit status", tasks: 2, green: scripts{2: "touch mute-1.sh"},
			arrange: func(_ *project, train landing.Train) { train[0].Work.Green.Tests = nil },
			landed:  "1", alone: "2", suites: "12 1",
		},
		{
			name: "a later task breaks a test outside the suite", tasks: 2, landed: "1", alone: "2", suites: "12 1",
			arrange: func(_ *project, train landing.Train) {
				train[0].Work.Green.Commands = append(train[0].Work.Green.Commands, "test ! -f 2")
				train[0].Work.Green.Tests = nil
				train[0].Work.Green.ByExitStatus = true
			},
		},
		{
			name: "a later task brings back an old failure that one has mended", before: "echo 'test -f 1 && test ! -f 2' > tests/old.sh",
			tasks: 2, landed: "1", alone: "2", suites: "12 12 1",
			arrange: func(_ *project, train landing.Train) {
				train[0].Work.Green.Tests = []string{testID("1"), testID("old")}
				train[0].Work.Green.Commands = []string{suite + " tests/1.sh tests/old.sh"}
				for _, l := range train {
					l.Rules.Baseline.Failing = []string{testID("old")}
				}
			},
		},
		{
			name: "an old test is flaky", before: "echo '" + failsOnce + "' > tests/old.sh", tasks: 2,
			landed: "1 2", suites: "12 12", flaky: testID("old"), recorded: testID("old"),
		},
		{
			name: "a task's own test is flaky in the suite", tasks: 2, red: scripts{1: "echo 'test ! -f 2 || " + failsOnce + "' > tests/1.sh"},
			landed: "1", alone: "2", suites: "12 12 1", flaky: testID("1"),
		},
		{
			name: "a task's own test is flaky on its tree", tasks: 2, red: scripts{2: "echo '" + failsOnce + "' > tests/2.sh"},
			landed: "1", alone: "2", suites: "1", flaky: testID("2"),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, c.before)
			train := p.train(c.tasks, c.red, c.green)
			if c.arrange != nil {
				c.arrange(p, train)
			}
			arrival, err := train.Try(t.Context())
			p.check(err)
			var landed []string
			for _, e := range arrival.Landed {
				landed = append(landed, e.Task)
				p.expect("flaky on the record of "+e.Task, strings.Join(e.Flaky, " "), c.recorded)
			}
			p.expect("landed", strings.Join(landed, " "), c.landed)
			p.expect("alone", strings.Join(arrival.Alone, " "), c.alone)
			p.expect("trees that the suite saw", p.sh(`cat "$SCRATCH/suites"`), c.suites)
			p.expect("flaky", strings.Join(p.flaky, " "), c.flaky)
		})
	}
}
