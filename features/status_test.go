package features

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cucumber/godog"
)

// statusSteps look at the state of the tasks, and at the turns that the agent took.
func statusSteps(v vocabulary, w *world) {
	v.step(`the status is`, func(table *godog.Table) error { return statusIs(w, "tasks", table) })
	v.step(`the checkpoints stand at`, func(table *godog.Table) error { return statusIs(w, "checkpoints", table) })
	v.step(`the status has a rebuild of the branch's tip that passed`, func() error { return tipWasRebuilt(w) })

	// Tasks that run side by side have no order, so these turns are compared task by task.
	v.step(`the agent's turns were (.*)`, func(want string) error {
		if sorted, ok := strings.CutSuffix(want, ", in any order"); ok {
			return turnsWere(w, slices.Sorted(slices.Values(turns(w))), sorted)
		}
		return turnsWere(w, turnsByTask(w), want)
	})
	v.step(`the agent's fix turns were (.*)`, func(want string) error {
		fixes := slices.DeleteFunc(turnsByTask(w), func(turn string) bool { return !strings.HasSuffix(turn, ":fix") })
		return turnsWere(w, fixes, want)
	})
	v.step(`the turns came in the order (.*)`, func(want string) error { return turnsWere(w, turns(w), want) })
	v.step(`every prompt says {text}`, func(want string) error { return everyPromptSays(w, want) })
	v.step(`the turns had the variables`, func(table *godog.Table) error { return turnsHad(w, table) })
}

// readStatus decodes one key of "loop status --format json".
func readStatus(w *world, key string, value any) error {
	out, err := w.sh("exec loop status --format json")
	if err != nil {
		return err
	}
	var status map[string]json.RawMessage
	if err := json.Unmarshal([]byte(out), &status); err != nil {
		return err
	}
	return json.Unmarshal(status[key], value)
}

// statusIs compares the table's columns with the keys of the same names.
func statusIs(w *world, list string, table *godog.Table) error {
	var nodes []map[string]json.RawMessage
	if err := readStatus(w, list, &nodes); err != nil {
		return err
	}
	if !slices.EqualFunc(nodes, rows(table), matchesRow) {
		return fmt.Errorf("%s\nafter: %s", nodes, w.last)
	}
	return nil
}

// matchesRow is content with a reason that only begins as the row says.
func matchesRow(node map[string]json.RawMessage, row map[string]string) bool {
	for key, want := range row {
		got := strings.Trim(string(node[key]), `"`)
		if key == "reason" && want != "" && strings.HasPrefix(got, want) {
			continue
		}
		if got != want {
			return false
		}
	}
	return true
}

func tipWasRebuilt(w *world) error {
	var rebuild struct {
		Commit string
		Passed bool
	}
	if err := readStatus(w, "rebuild", &rebuild); err != nil {
		return err
	}
	tip, err := firstLine(w, "rev-parse", branch)
	return errors.Join(err, require(rebuild.Commit == tip && rebuild.Passed, fmt.Sprint(rebuild)))
}

// turns returns the agent's turns, such as "1:red", in the order in which they began.
func turns(w *world) []string { return strings.Fields(w.read("../turns")) }

// turnsByTask sorts by the first character alone, so that a sub-task's turns keep their place among its parent's.
func turnsByTask(w *world) []string {
	all := turns(w)
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(a[0], b[0]) })
	return all
}

func turnsWere(w *world, got []string, want string) error {
	if strings.Join(got, " ") != strings.TrimPrefix(want, "none") {
		return fmt.Errorf("they were %q, after: %s", got, w.last)
	}
	return nil
}

func everyPromptSays(w *world, want string) error {
	prompts, err := findNamed(w, "../records", "*.prompt")
	if err != nil || len(prompts) == 0 {
		return errors.Join(err, errors.New("there is no prompt"))
	}
	for _, path := range prompts {
		if err := contains(w.read("../records/"+filepath.Base(path)), want); err != nil {
			return err
		}
	}
	return nil
}

// exported matches a line of the shell's "export -p", which quotes in one of three ways.
var exported = regexp.MustCompile(`(?m)^export (\w+)=['"]?(.*?)['"]?$`)

// turnVariables returns the environment of a task's nth turn in a phase, and as AGENT the first argument of agent.sh.
func turnVariables(w *world, turn string, nth int) (map[string]string, error) {
	text, err := readFile(w, fmt.Sprintf("../records/%s.%d.variables", strings.Replace(turn, ":", "-", 1), nth))
	variables := map[string]string{}
	for _, match := range exported.FindAllStringSubmatch(text, -1) {
		variables[match[1]] = match[2]
	}
	return variables, err
}

// turnsHad has a row for each turn of a phase, in order. An empty cell stands for a variable that is not set.
func turnsHad(w *world, table *godog.Table) error {
	seen := map[string]int{}
	for _, row := range rows(table) {
		turn := row["turn"]
		delete(row, "turn")
		seen[turn]++
		variables, err := turnVariables(w, turn, seen[turn])
		if err != nil {
			return err
		}
		for name, want := range row {
			if got, isSet := variables[name]; got != want || isSet != (want != "") {
				return fmt.Errorf("in turn %d of %s, %s was %q", seen[turn], turn, name, got)
			}
		}
	}
	return nil
}

func lastTurnVariables(w *world, _ []string) ([]string, error) {
	all := turns(w)
	if len(all) == 0 {
		return nil, errors.New("there was no turn")
	}
	last := all[len(all)-1]
	alike := slices.DeleteFunc(all, func(turn string) bool { return turn != last })
	variables, err := turnVariables(w, last, len(alike))
	return slices.Sorted(maps.Keys(variables)), err
}
