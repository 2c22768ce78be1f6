package features

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cucumber/godog"
)

// steps is the whole vocabulary. Text in a step stands in backticks, or in a doc string.
func (w *world) steps(s *godog.ScenarioContext) {
	// step defines a sentence that ends in text, written either way.
	step := func(sentence string, do func(args []string, text string) error) {
		switch strings.Count(sentence, "(") - strings.Count(sentence, "(?:") {
		case 0:
			s.Step("^"+sentence+" `(.*)`$", func(text string) error { return do(nil, text) })
			s.Step("^"+sentence+":$", func(d *godog.DocString) error { return do(nil, d.Content) })
		case 1:
			s.Step("^"+sentence+" `(.*)`$", func(a, text string) error { return do([]string{a}, text) })
			s.Step("^"+sentence+":$", func(a string, d *godog.DocString) error { return do([]string{a}, d.Content) })
		}
	}
	s.Step(`^a Go project$`, w.startProject)
	s.Step(`^it can import godog$`, w.requireGodog)
	s.Step(`^the tasks$`, w.tasks)
	step("the checkpoints", func(_ []string, text string) error {
		return w.write(document, w.read(document)+"\n## Checkpoints\n\n"+text+"\n")
	})
	s.Step(`^the testing plan$`, w.testingPlan)
	s.Step(`^an agent that builds them honestly$`, w.honestAgent)
	step("the file `([^`]*)` holds", func(a []string, text string) error { return w.write(a[0], text+"\n") })
	step("the settings say", func(_ []string, text string) error { return w.write("loop.yaml", text+"\n") })
	step(`in (\w+ of (?:task )?[\w.-]+) the agent runs`, func(a []string, text string) error {
		phase, task, _ := strings.Cut(strings.Replace(a[0], " of task ", " of ", 1), " of ")
		return w.write("../script/"+task+"-"+phase, text)
	})
	step(`in (\w+ of task \w+) the agent also runs`, func(a []string, text string) error {
		phase, task, _ := strings.Cut(a[0], " of task ")
		script := "../script/" + task + "-" + phase
		return w.write(script, w.read(script)+"\n"+text+"\n")
	})
	step("I have run", func(_ []string, script string) error { return errorOf(w.sh(script)) })

	step("I run", func(_ []string, script string) (err error) {
		w.last, err = w.run(script)
		return err
	})
	s.Step("^I start `(.*)` and it stalls$", w.startAndStall)
	s.Step(`^I (kill|interrupt|release) it$`, w.signal)
	s.Step("^I keep killing `(.*)` until it ends by itself$", w.killUntilDone)

	s.Step(`^it exits with (\d+)$`, w.exitsWith)
	step("it says", func(_ []string, text string) error {
		return contains(w.last.stdout.String()+w.last.stderr.String(), text)
	})
	step("the last prompt of (?:task )?([\\w.-]+) says", func(a []string, text string) error { return contains(w.read("../prompt-"+a[0]), text) })
	step("`(.*)` prints", w.prints)
	s.Step(`^the status is$`, func(t *godog.Table) error { return w.statusIs("tasks", t) })
	s.Step(`^the checkpoints stand at$`, func(t *godog.Table) error { return w.statusIs("checkpoints", t) })
	s.Step(`^the agent's turns were (.*)$`, w.turnsWere)
	s.Step(`^every commit of the branch passes its tests$`, w.historyIsGreen)
	w.proofSteps(s)
	w.faultSteps(s)
	w.worktreeSteps(s)
	w.manualSteps(s)
	w.sandboxSteps(s)
	w.providerSteps(s)
	w.forgeSteps(s)
	w.serveSteps(s)
	s.Step(`^the stalled process is gone$`, w.stalledIsGone)
}

func errorOf(_ string, err error) error { return err }

// startProject commits the function Same with its test, and sets up the scripted agent.
func (w *world) startProject() error {
	agent, _ := json.Marshal(filepath.Join(w.scratch, "agent.sh"))
	return errors.Join(
		w.write("../config/loop/config.yaml", fmt.Sprintf("agent: scripted\nattempts: 2\nagents:\n  scripted: {command: [sh, %s]}\n", agent)),
		errorOf(w.sh(`manifest; echo '# Notes' > NOTES.md; code_for Same n; test_for Same 2
			git init -qb main; git config user.name Test; git config user.email test@example.com; git add -A; git commit -qm start --allow-empty`)))
}

// requireGodog has the project require what loop does, all of which is in the module cache.
func (w *world) requireGodog() error {
	manifest, errManifest := os.ReadFile("../go.mod")
	sums, errSums := os.ReadFile("../go.sum")
	_, requirements, _ := strings.Cut(string(manifest), "\n")
	return errors.Join(errManifest, errSums, w.write("go.mod", "module example.com/calc\n"+requirements), w.write("go.sum", string(sums)))
}

// testingPlan writes the matrix, and an activity for each row.
func (w *world) testingPlan(table *godog.Table) error {
	matrix, activities := "| # | Type | Applies? | Scope | Where it runs |\n|---|---|---|---|---|\n", ""
	for _, row := range rows(table) {
		matrix += fmt.Sprintf("| %s | %s | %s | | %s |\n", row["id"], row["type"], cmp.Or(row["applies"], "yes"), row["where"])
		activities += "- [ ] " + row["id"] + "\n"
	}
	return w.write("docs/specs/calc/testing-plan.md", "# Testing plan\n\n"+matrix+"\n## Verification activities\n\n"+activities)
}

// rows returns a table's rows by the names in its first.
func rows(table *godog.Table) []map[string]string {
	var all []map[string]string
	for _, row := range table.Rows[1:] {
		cells := map[string]string{}
		for i, cell := range row.Cells {
			cells[table.Rows[0].Cells[i].Value] = cell.Value
		}
		all = append(all, cells)
	}
	return all
}

const document = "docs/specs/calc/tasks.md"

// tasks writes the spec, and leaves it uncommitted.
func (w *world) tasks(table *godog.Table) error {
	var text strings.Builder
	for _, row := range rows(table) {
		fmt.Fprintf(&text, "- [ ] %s. %s\n  - _Depends on:_ %s\n  - _Test:_ %s\n", row["id"], row["title"], row["after"], row["test"])
	}
	return w.write(document, "# Tasks: calc\n\n"+text.String())
}

// honestAgent scripts each task that has one of three functions in its title.
func (w *world) honestAgent() (err error) {
	for line := range strings.Lines(w.read(document)) {
		for name, factor := range map[string]int{"Double": 2, "Triple": 3, "Sextuple": 6} {
			if id, title, _ := strings.Cut(strings.TrimPrefix(line, "- [ ] "), ". "); strings.Contains(title, name) {
				err = errors.Join(err,
					w.write("../script/"+id+"-red", fmt.Sprint("test_for ", name, " ", 2*factor)),
					w.write("../script/"+id+"-green", fmt.Sprintf("code_for %s 'n * %d'\n", name, factor)))
			}
		}
	}
	return err
}

func eventually(what string, holds func() bool) error {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("gave up waiting until " + what)
		}
	}
	return nil
}

func (w *world) startAndStall(command string) (err error) {
	if w.background, err = w.start("exec " + command); err != nil {
		return err
	}
	return eventually("it stalls", func() bool { return w.read("../stalled") != "" })
}

func (w *world) signal(how string) (err error) {
	switch w.last, w.background = w.background, nil; how {
	case "kill":
		err = w.last.Process.Kill()
	case "interrupt":
		err = w.last.Process.Signal(os.Interrupt)
	default:
		err = w.write("../go", "")
	}
	return errors.Join(err, w.last.wait())
}

// killUntilDone lets each start live a little longer than the one before.
func (w *world) killUntilDone(command string) (err error) {
	for life := 20 * time.Millisecond; life < patience; life += life / 6 {
		if w.last, err = w.start("exec " + command); err != nil {
			return err
		}
		timer := time.AfterFunc(life, w.last.cancel)
		_ = w.last.wait() // it may end just as it is killed
		if timer.Stop(); w.last.ProcessState.Exited() {
			return nil
		}
	}
	return errors.New("it never ended")
}

func (w *world) stalledIsGone() error {
	pid, err := strconv.Atoi(strings.TrimSpace(w.read("../stalled")))
	if err != nil {
		return err
	}
	return eventually("the process is gone", func() bool {
		p, err := os.FindProcess(pid)
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // in a container, nobody may reap an orphan
		return err != nil || p.Signal(syscall.Signal(0)) != nil || strings.Contains(string(stat), ") Z ")
	})
}

func (w *world) exitsWith(status int) error {
	if w.last.ProcessState.ExitCode() != status {
		return errors.New(w.last.String())
	}
	return nil
}

// words evens out spaces and line breaks, on which no scenario depends.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// contains looks for each line of want.
func contains(text, want string) error {
	for line := range strings.Lines(want) {
		if !strings.Contains(words(text), words(line)) {
			return fmt.Errorf("%q is not in:\n%s", line, text)
		}
	}
	return nil
}

func (w *world) prints(script []string, want string) error {
	got, err := w.sh(script[0])
	if err == nil && words(got) != words(want) {
		return fmt.Errorf("it prints:\n%s", got)
	}
	return err
}

// statusIs compares the table's columns with the keys of the same names. A reason need only begin so.
func (w *world) statusIs(list string, table *godog.Table) error {
	out, err := w.sh("loop status --format json")
	var status map[string]json.RawMessage
	var nodes []map[string]json.RawMessage
	if err = errors.Join(err, json.Unmarshal([]byte(out), &status), json.Unmarshal(status[list], &nodes)); err != nil {
		return err
	}
	if !slices.EqualFunc(nodes, rows(table), func(task map[string]json.RawMessage, row map[string]string) bool {
		for key, want := range row {
			if got := strings.Trim(string(task[key]), `"`); got != want && (key != "reason" || want == "" || !strings.HasPrefix(got, want)) {
				return false
			}
		}
		return true
	}) {
		return fmt.Errorf("%s\nafter: %s", out, w.last)
	}
	return nil
}

// turnsWere compares turns, such as "1:red", task by task: tasks side by side have no order.
func (w *world) turnsWere(want string) error {
	turns := strings.Fields(w.read("../turns"))
	slices.SortStableFunc(turns, func(a, b string) int { return int(a[0]) - int(b[0]) })
	if got := strings.Join(turns, " "); got != strings.TrimPrefix(want, "none") {
		return fmt.Errorf("they were %q, after: %s", got, w.last)
	}
	return nil
}

func (w *world) historyIsGreen() error {
	return errorOf(w.sh(`git fsck --no-dangling; git clone -q -b loop/calc . ../clone; cd ../clone
		for commit in $(git rev-list --first-parent HEAD); do git checkout -q $commit; go test ./...; done`))
}
