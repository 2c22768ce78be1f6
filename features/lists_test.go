package features

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
)

// lists are what a scenario can enumerate. Each goes with every verb in listSteps.
var lists = []phrase[[]string]{
	{`the files in {file}`, filesInFolder},
	{`the files on {commit}(?: in {text})?`, filesOnCommit},
	{`the files on {commit} that say {text}`, filesThatSay},
	{`the files changed by {commit}`, filesChangedBy},
	{`the files in the branch's history`, func(w *world, _ []string) ([]string, error) { return filesInHistory(w, branch) }},
	{`the files in all of history`, func(w *world, _ []string) ([]string, error) { return filesInHistory(w, "--all") }},
	{`the files in the saved work`, func(w *world, _ []string) ([]string, error) { return filesInHistory(w, "--glob=refs/loop") }},
	{`the files in the saved work of {task}`, func(w *world, a []string) ([]string, error) {
		return filesInHistory(w, "--glob=refs/loop/calc/"+a[0])
	}},
	{`the parts on {commit}`, partsOnCommit},
	{`the commits on {commit}`, subjectsOn},
	{`the commits on the forge's branch`, func(w *world, _ []string) ([]string, error) {
		return gitLines(w, "-C", w.forge.Remote, "log", "--first-parent", "--reverse", "--format=%s", branch)
	}},
	{`the files in the branch's first-parent history`, func(w *world, _ []string) ([]string, error) {
		return filesInHistory(w, "--first-parent", branch)
	}},
	{`the {word} trailers on {commit}`, trailersOn},
	{`the branches`, func(w *world, _ []string) ([]string, error) { return branchesIn(w, ".") }},
	{`the branches on the forge`, func(w *world, _ []string) ([]string, error) { return branchesIn(w, w.forge.Remote) }},
	{`the refs(?: in {text})?`, func(w *world, a []string) ([]string, error) {
		return gitLines(w, "-C", a[0], "for-each-ref", "--format=%(refname)")
	}},
	{`the files that I have changed`, func(w *world, _ []string) ([]string, error) { return gitLines(w, "diff", "--name-only", "HEAD") }},
	{`the files that git does not track`, func(w *world, _ []string) ([]string, error) {
		return gitLines(w, "ls-files", "--others", "--exclude-standard")
	}},
	{`the tasks with saved work`, tasksWithSavedWork},
	{`the tasks with logs`, tasksWithLogs},
	{`the variables of the last turn`, lastTurnVariables},
	{`the values of {text} in ` + anyText, jsonValues},
	{`the headings of ` + anyText, headings},
	{`the commands under {text} in ` + anyText, commandsUnder},
	{`the different lines of ` + anyText, func(w *world, a []string) ([]string, error) {
		text, err := lookUp(w, texts, a[0])
		return sortedSet(lines(text)), err
	}},
	{`the statuses of the goals that are left`, func(w *world, _ []string) ([]string, error) {
		return findAll(w, "`GOAL.md` in the cache", `(?m)^status: (.*)`)
	}},
}

var anyList = anyOf(lists)

// listSteps judge lists. With "are", the order counts.
func listSteps(v vocabulary, w *world) {
	check := func(name string, holds func(list []string) bool) error {
		list, err := lookUp(w, lists, name)
		if err != nil {
			return err
		}
		return require(holds(list), fmt.Sprintf("%q", list))
	}
	v.step(anyList+` are (?:none|{texts})`, func(name, want string) error {
		return check(name, func(list []string) bool { return slices.Equal(list, splitTexts(want)) })
	})
	v.step(anyList+` are {texts}, in any order`, func(name, want string) error {
		return check(name, func(list []string) bool {
			return slices.Equal(slices.Sorted(slices.Values(list)), sortedSet(splitTexts(want)))
		})
	})
	v.step(anyList+` (begin|end) with {texts}`, func(name, end, entries string) error {
		want := splitTexts(entries)
		return check(name, func(list []string) bool {
			if end == "end" {
				return slices.Equal(list[max(0, len(list)-len(want)):], want)
			}
			return slices.Equal(list[:min(len(list), len(want))], want)
		})
	})
	v.step(anyList+` mention {text}`, func(name, want string) error {
		return check(name, func(list []string) bool { return strings.Contains(strings.Join(list, "\n"), want) })
	})
	v.step(anyList+` are:`, func(name, want string) error {
		return check(name, func(list []string) bool { return slices.Equal(list, lines(want)) })
	})
	v.step(anyList+` (include|do not include) {texts}`, func(name, verb, entries string) error {
		return check(name, func(list []string) bool {
			for _, entry := range splitTexts(entries) {
				if includes(list, entry) != (verb == "include") {
					return false
				}
			}
			return true
		})
	})
}

// includes also finds a folder by the paths below it.
func includes(list []string, entry string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return item == entry || strings.HasPrefix(item, entry+"/") })
}

// lines returns the lines that are not empty.
func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// filesInFolder takes a folder that does not exist for an empty one.
func filesInFolder(w *world, args []string) ([]string, error) {
	entries, err := os.ReadDir(w.path(pathOf(args[0])))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// tasksWithLogs returns the first character of each log's name, which tells the tasks of any scenario apart.
func tasksWithLogs(w *world, _ []string) ([]string, error) {
	names, err := filesInFolder(w, []string{".git/loop/runs/calc/logs"})
	for i, name := range names {
		names[i] = name[:1]
	}
	return sortedSet(names), err
}

// jsonValues returns every string that a key has in a text of JSON, at any depth.
func jsonValues(w *world, args []string) ([]string, error) {
	return findAll(w, args[1], `"`+regexp.QuoteMeta(args[0])+`": ?"((?:[^"\\]|\\.)*)"`)
}

// headings returns the lines of a command's help that end in a colon.
func headings(w *world, args []string) ([]string, error) {
	return findAll(w, args[0], `(?m)^([A-Z].*):$`)
}

// commandsUnder returns the commands that a help lists from one of its headings on.
func commandsUnder(w *world, args []string) ([]string, error) {
	help, err := lookUp(w, texts, args[1])
	_, rest, _ := strings.Cut(help, "\n"+args[0]+":\n")
	var commands []string
	for _, line := range lines(rest) {
		command, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		commands = append(commands, command)
	}
	return commands, err
}

// findAll returns the group of each match in one of the texts.
func findAll(w *world, name, expression string) ([]string, error) {
	text, err := lookUp(w, texts, name)
	var found []string
	for _, match := range regexp.MustCompile(expression).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found, err
}
