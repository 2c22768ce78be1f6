package state

import (
	"fmt"
	"strings"
	"testing"
)

func TestEarlierTests(t *testing.T) {
	named := &TaskTest{Commands: []string{"go test ./a"}, Tests: []string{"a::TestA", "a::TestB"}}
	script := &TaskTest{Commands: []string{"sh a.sh"}, ByExitStatus: true}
	lands := func(task string, test *TaskTest, exceptions ...string) Event {
		return TaskLanded{Of: Of{task}, Proof: RedGreen, Test: test, Exceptions: exceptions}
	}
	green := GreenSeen{Of: Of{"1"}, Green: Green{Proof: RedGreen, Commands: script.Commands, ByExitStatus: true}}
	recovered := TaskLanded{Of: Of{"1"}, Proof: RedGreen, Test: script, Recovered: true}
	for name, c := range map[string]struct {
		events []Event
		want   string
	}{
		"those that landed":             {[]Event{lands("1", named), lands("2", script)}, "1 [go test ./a] [a::TestA a::TestB]; 2 [sh a.sh] []"},
		"less a test that is removed":   {[]Event{lands("1", named), lands("2", nil, "removed: a::TestA")}, "1 [go test ./a] [a::TestB]"},
		"less a command that is":        {[]Event{lands("1", script), lands("2", nil, "removed: sh a.sh")}, ""},
		"unless it is proved anew":      {[]Event{lands("1", nil, "removed: sh a.sh"), lands("2", script)}, "2 [sh a.sh] []"},
		"but not of a check":            {[]Event{lands("check", script)}, ""},
		"nor of a task that is reset":   {[]Event{lands("1", script), TaskReset{Of: Of{"1"}}}, ""},
		"nor tests that are owed":       {[]Event{TaskLanded{Of: Of{"1"}, Proof: RedOnly, Test: named}}, ""},
		"of each round of an open task": {[]Event{lands("open", script), lands("open", named)}, "open [sh a.sh] []; open [go test ./a] [a::TestA a::TestB]"},
		"of the first release":          {[]Event{green, lands("1", nil)}, "1 [sh a.sh] []"},
		"known only from a commit":      {[]Event{recovered}, "1 [sh a.sh] [] from history"},
		"that this journal saw run":     {[]Event{green, recovered}, "1 [sh a.sh] []"},
	} {
		var r Run
		r.Apply(Record{Event: Planned{Tasks: []Node{{ID: "1"}, {ID: "2"}, {ID: "check", Kind: "check"}, {ID: "open", Open: true}}}})
		for _, e := range c.events {
			r.Apply(Record{Event: e})
		}
		var got []string
		for _, test := range r.EarlierTests() {
			line := fmt.Sprint(test.Task, " ", test.Commands, " ", test.Tests)
			if test.FromHistory {
				line += " from history"
			}
			got = append(got, line)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
