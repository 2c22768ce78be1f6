package features

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// texts are what a scenario can read. Each goes with every verb in textSteps.
var texts = []phrase[string]{
	{`it`, func(w *world, _ []string) (string, error) { return w.last.said(), nil }},
	{`its standard output`, func(w *world, _ []string) (string, error) { return w.last.stdout.String(), nil }},
	{`its standard error`, func(w *world, _ []string) (string, error) { return w.last.stderr.String(), nil }},
	{`the command in the background`, func(w *world, _ []string) (string, error) { return w.background.said(), nil }},
	{"`((?:loop|git) [^`]*)`", commandOutput},
	{`the event stream`, eventStream},

	{`the file {text}`, func(w *world, a []string) (string, error) { return readFile(w, a[0]) }},
	{`the file {text}, without its comments,`, func(w *world, a []string) (string, error) {
		text, err := readFile(w, a[0])
		return comment.ReplaceAllString(text, ""), err
	}},
	{`the file {text} in the worktree that I took`, func(w *world, a []string) (string, error) {
		text, err := os.ReadFile(filepath.Join(w.taken, a[0]))
		return string(text), err
	}},
	{`the list of all files`, func(w *world, _ []string) (string, error) {
		paths, err := findNamed(w, "..", "*")
		return strings.Join(paths, "\n"), err
	}},
	{`{file} in the checkout`, func(w *world, a []string) (string, error) { return readFile(w, pathOf(a[0])) }},
	{`{text} in the cache`, cachedText},
	{`{file} on {commit}`, fileOnCommit},
	{`the message of {commit}`, func(w *world, a []string) (string, error) { return showCommit(w, a[0], "--format=%B") }},
	{`the branch's history`, func(w *world, _ []string) (string, error) { return w.git("log", "-p", "-m", "--text", branch) }},
	{`the text of the branch's commit messages`, func(w *world, _ []string) (string, error) { return w.git("log", "--format=%B", branch) }},
	{`all of history`, func(w *world, _ []string) (string, error) { return w.git("log", "-p", "-m", "--text", "--all") }},
	{`the branch's reflog`, func(w *world, _ []string) (string, error) { return w.git("reflog", branch) }},

	{`the last prompt of {task}`, func(w *world, a []string) (string, error) { return readFile(w, "../prompt-"+a[0]) }},
	{`the (?:` + ordinalPattern + ` )?(red|hidden|green|fix|review|plan|draft) prompt of {task}`, func(w *world, a []string) (string, error) {
		return readFile(w, fmt.Sprintf("../records/%s-%s.%d.prompt", a[2], a[1], max(ordinals[a[0]], 1)))
	}},
	{`request {n}`, func(w *world, a []string) (string, error) { return readFile(w, "../request-"+a[0]) }},
	{`the forge's {text}`, forgeAnswer},
}

var (
	anyText = anyOf(texts)
	comment = regexp.MustCompile(`(?m)^ *#.*`)
)

// textSteps judge texts. Spaces and line breaks count only in comparisons of two texts, and in steps about lines.
func textSteps(v vocabulary, w *world) {
	check := func(name string, holds func(text string) error) error {
		text, err := lookUp(w, texts, name)
		if err != nil {
			return err
		}
		return holds(text)
	}
	says := func(name, want string) error {
		return check(name, func(text string) error { return contains(text, want) })
	}
	v.step(anyText+` says {text}`, says)
	v.step(anyText+` says {text} (once|twice|\d+ times)`, func(name, want, times string) error {
		return check(name, func(text string) error { return containsTimes(text, want, times) })
	})
	v.step(anyText+` does not say {texts}`, func(name, unwanted string) error {
		return check(name, func(text string) error { return lacks(text, splitTexts(unwanted)) })
	})
	v.step(anyText+` reads {text}`, func(name, want string) error {
		return check(name, func(text string) error { return equalWords(text, want) })
	})
	v.step(anyText+` ends with {text}`, func(name, want string) error {
		return check(name, func(text string) error { return require(strings.HasSuffix(words(text), words(want)), text) })
	})
	v.step(anyText+` has the line {text}`, func(name, want string) error {
		return check(name, func(text string) error { return require(slices.Contains(strings.Split(text, "\n"), want), text) })
	})
	v.step(anyText+` has no Windows line endings`, func(name string) error {
		return check(name, func(text string) error { return require(!strings.Contains(text, "\r"), text) })
	})
	v.step(`(every|no) line of `+anyText+` begins {text}`, func(which, name, start string) error {
		return check(name, func(text string) error {
			isWrong := func(line string) bool { return strings.HasPrefix(line, start) != (which == "every") }
			return require(text != "" && !slices.ContainsFunc(lines(text), isWrong), text)
		})
	})
	v.step(anyText+` has {n} lines, of which {n} differ`, func(name string, all, different int) error {
		return check(name, func(text string) error {
			return require(len(lines(text)) == all && len(sortedSet(lines(text))) == different, text)
		})
	})
	v.step(anyText+` is (longer|shorter) than {n} bytes`, func(name, how string, size int) error {
		return check(name, func(text string) error {
			return require((len(text) > size) == (how == "longer"), fmt.Sprint(len(text)))
		})
	})
	v.step(anyText+` is the same as `+anyText+`(?:, but with {text} for {text})?`, func(name, other, now, before string) error {
		return check(other, func(want string) error {
			want = strings.ReplaceAll(want, before, now)
			return check(name, func(text string) error { return require(text == want, text+"\nand not:\n"+want) })
		})
	})
	v.step(`I wait until `+anyText+` says {text}`, func(name, want string) error {
		if eventually("it says so", func() bool { return says(name, want) == nil }) != nil {
			return says(name, want)
		}
		return nil
	})

	v.step(`I note `+anyText, func(name string) error {
		text, err := lookUp(w, texts, name)
		w.noted[name] = text
		return err
	})
	v.step(anyText+` is as it was(?:, but with {text} for {text})?`, func(name, now, before string) error {
		noted, ok := w.noted[name]
		if !ok {
			return errors.New("the scenario has not noted that")
		}
		return check(name, func(text string) error { return require(text == strings.ReplaceAll(noted, before, now), text) })
	})
	v.step("`(.*)` prints {text}", func(script, want string) error { return w.prints([]string{script}, want) })
}

func readFile(w *world, name string) (string, error) {
	text, err := os.ReadFile(w.path(name))
	return string(text), err
}

// commandOutput returns both outputs of a command that must succeed.
func commandOutput(w *world, args []string) (string, error) {
	p, err := w.run(args[0])
	if err != nil {
		return "", err
	}
	w.history = append(w.history, p)
	return p.said(), errorOf(p.result(args[0]))
}

// eventStream returns the journal's events as JSON. It ignores the exit status, which is that of the run.
func eventStream(w *world, _ []string) (string, error) {
	p, err := w.run("exec loop watch --format json")
	if err != nil {
		return "", err
	}
	return p.stdout.String(), nil
}

// require returns an error that shows what was found, unless the condition holds.
func require(holds bool, found string) error {
	if holds {
		return nil
	}
	return fmt.Errorf("it is:\n%.20000s", found)
}

// words evens out spaces and line breaks, on which no scenario depends.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func equalWords(text, want string) error { return require(words(text) == words(want), text) }

// contains looks for each line of want.
func contains(text, want string) error {
	evened := words(text)
	for line := range strings.Lines(want) {
		if !strings.Contains(evened, words(line)) {
			return fmt.Errorf("%q is not in:\n%.20000s", line, text)
		}
	}
	return nil
}

func containsTimes(text, want, times string) error {
	if got := strings.Count(words(text), words(want)); got != countOf(times) {
		return fmt.Errorf("it is %d times in:\n%.20000s", got, text)
	}
	return nil
}

// countOf reads "once", "twice" or "3 times".
func countOf(times string) int {
	switch times {
	case "once":
		return 1
	case "twice":
		return 2
	}
	n, _ := strconv.Atoi(strings.TrimSuffix(times, " times"))
	return n
}

// lacks fails on an empty text, which would lack anything. \033 stands for the escape character.
func lacks(text string, unwanted []string) error {
	if text == "" {
		return errors.New("it is empty")
	}
	for _, u := range unwanted {
		if strings.Contains(words(text), strings.ReplaceAll(u, `\033`, "\033")) {
			return fmt.Errorf("%q is in:\n%.20000s", u, text)
		}
	}
	return nil
}

// prints runs the first script, which must succeed, and compares its standard output.
func (w *world) prints(scripts []string, want string) error {
	got, err := w.sh(scripts[0])
	if err != nil {
		return err
	}
	return equalWords(got, want)
}
