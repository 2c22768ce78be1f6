package features

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/cucumber/godog"
)

var (
	//go:embed testdata/shell/tap.sh
	tapRunner string
	//go:embed testdata/shell/helpers.sh
	shellHelpers string
)

// projectSteps set up the project, its spec and the user's machine.
func projectSteps(v vocabulary, w *world) {
	v.step(`a shell project`, func() error { return startShellProject(w, "sh tap.sh") })
	v.step(`a Go project`, w.startProject)
	v.step(`the project is in (Go|shell)`, func(language string) error { return switchLanguage(w, language) })
	v.step(`it can import godog`, func() error { return requireGodog(w) })
	v.step(`{n} parts? to build`, w.parts)
	v.step(`{n} parts to build in a plain list`, w.plainParts)
	v.step(`the task of adding Double`, func() error {
		if err := w.write(document, "# Tasks: calc\n\n- [ ] 1. Add Double\n"); err != nil {
			return err
		}
		return w.honestAgent()
	})
	v.step(`a shell project whose one task is to write src/app`, func() error {
		return errors.Join(startShellProject(w, "true"), addAppTask(w))
	})
	v.step(`a project whose one task is to write src/app`, func() error {
		return errors.Join(w.startProject(), w.write("loop.yaml", "test: {suite: \"true\"}\n"), addAppTask(w))
	})
	v.step(`an agent that builds them honestly`, w.honestAgent)
	v.step(`an agent that builds only parts`, func() error { return replaceAgent(w, "part\n") })
	v.step(`an agent that tests and builds its part as a function`, func() error { return replaceAgent(w, partAsFunction) })

	v.step(`the tasks`, func(table *godog.Table) error { return writeTasks(w, table) })
	v.step(`the checkpoints {text}`, func(text string) error { return w.appendTo(document, "\n## Checkpoints\n\n"+text+"\n") })
	v.step(`the testing plan`, func(table *godog.Table) error { return writeTestingPlan(w, table) })
	v.step(`the settings say {text}`, func(text string) error { return w.write("loop.yaml", text+"\n") })
	v.step(`the file {text} holds {text}`, func(name, text string) error { return w.write(name, text+"\n") })
	v.step(`the file {text} is the sample {word}`, func(name, sample string) error { return copySample(w, name, sample) })
	v.step(`the program {text} holds {text}`, w.writeProgram)
	v.step(`PATH also has (.*)`, w.extendPath)
	v.step(`PATH begins with {text}`, func(folder string) {
		w.env = append(w.env, "PATH="+w.path(folder)+string(os.PathListSeparator)+w.getenv("PATH"))
	})
	v.step(`my environment has {text}`, func(variables string) { w.env = append(w.env, lines(variables)...) })
	v.step(`my environment has the variables in {text}`, func(name string) { w.env = append(w.env, lines(w.read(name))...) })
}

// copySample copies a file from testdata.
func copySample(w *world, name, sample string) error {
	text, err := os.ReadFile(filepath.Join("testdata", sample))
	if err != nil {
		return err
	}
	return w.write(name, string(text))
}

// firstCommit commits the function Same with its test, in the language of the agent's helpers.
const firstCommit = `manifest; echo '# Notes' > NOTES.md; code_for Same n; test_for Same 2
	git init -qb main --template=; mkdir .git/hooks .git/info
	git config user.name Test; git config user.email test@example.com
	git add -A -- . ":!docs"; git commit -qm start --allow-empty`

// startProject starts a project in Go, or in the language that SPEAKS names, and sets up the scripted agent.
func (w *world) startProject() error {
	w.suite = "go test ./..."
	if err := configureAgent(w); err != nil {
		return err
	}
	if _, err := w.sh(firstCommit); err != nil {
		return err
	}
	if language := w.getenv("SPEAKS"); language == "" || language == "go" {
		return warmUpGo()
	}
	return nil
}

// warmUpGo tests and vets a Go project once. On a new machine, each of the first scenarios would otherwise
// compile the standard library for itself.
var warmUpGo = sync.OnceValue(func() error {
	w := &world{}
	if err := w.begin(bin); err != nil {
		return err
	}
	return errorOf(w.sh("manifest; code_for Same n; test_for Same 2; go test ./...; go vet ./..."))
})

// shellTemplate makes the shell project once, and returns its folder.
var shellTemplate = sync.OnceValues(func() (string, error) {
	w := &world{}
	if err := w.begin(bin); err != nil {
		return "", err
	}
	if err := errors.Join(useShellHelpers(w), w.write("tap.sh", tapRunner)); err != nil {
		return "", err
	}
	return w.project, errorOf(w.sh(firstCommit))
})

// startShellProject starts a project whose tests cost next to nothing. The user's own settings name its suite,
// so that a scenario is free to write loop.yaml.
func startShellProject(w *world, suite string) error {
	template, err := shellTemplate()
	if err != nil {
		return err
	}
	w.suite = "sh tap.sh"
	if err := errors.Join(os.CopyFS(w.project, os.DirFS(template)), useShellHelpers(w), configureAgent(w)); err != nil {
		return err
	}
	if err := w.appendTo(userSettings, fmt.Sprintf("test: {suite: %q}\n", suite)); err != nil {
		return err
	}
	// The copies have other times than the index knows.
	return errorOf(w.git("update-index", "--refresh"))
}

// goCommands turns the test commands of a shell project's spec into those of a Go project's.
var goCommands = strings.NewReplacer(
	"sh tap.sh same/same_test.sh double/double_test.sh", "go test ./same/ ./double/",
	"sh tap.sh double/double_test.sh", "go test ./double/",
	"sh tap.sh triple/triple_test.sh", "go test ./triple/",
	"sh tap.sh", "go test ./...",
	"_test.sh", "_test.go",
)

// switchLanguage starts the project again in another language than its feature's background has. It keeps the spec.
func switchLanguage(w *world, language string) error {
	if isShell := w.getenv("SPEAKS") == "shell"; isShell == (language == "shell") {
		return nil
	}
	for _, name := range []string{".git", "same", "NOTES.md", "go.mod", "tap.sh"} {
		if err := os.RemoveAll(w.path(name)); err != nil {
			return err
		}
	}
	if language == "shell" {
		return startShellProject(w, "sh tap.sh")
	}
	for _, name := range []string{document, planDocument} {
		if text := w.read(name); text != "" {
			if err := w.write(name, goCommands.Replace(text)); err != nil {
				return err
			}
		}
	}
	w.env = append(w.env, "SPEAKS=")
	return w.startProject()
}

func useShellHelpers(w *world) error {
	w.env = append(w.env, "SPEAKS=shell")
	return w.write("../languages/shell.sh", shellHelpers)
}

func configureAgent(w *world) error {
	agent, _ := json.Marshal(filepath.Join(w.scratch, "agent.sh"))
	return w.write(userSettings, fmt.Sprintf("agent: scripted\nattempts: 2\nagents:\n  scripted: {command: [sh, %s]}\n", agent))
}

// parts starts a shell project with n independent tasks. Task 1 is to make the file "1", which tests/1.sh looks for.
// In every turn, before anything that the scenario adds, the agent builds its part.
func (w *world) parts(n int) error {
	if w.suite == "" {
		if err := startShellProject(w, "true"); err != nil {
			return err
		}
	}
	var tasks strings.Builder
	for id := 1; id <= n; id++ {
		fmt.Fprintf(&tasks, "- [ ] %d. Add part %[1]d\n  - _Depends on:_ none\n  - _Test:_ `sh tests/%[1]d.sh`\n", id)
	}
	return errors.Join(w.write(document, tasks.String()), w.write("../script/every", "part\n"))
}

// plainParts has no order but top to bottom. Each task names a file of its own.
func (w *world) plainParts(n int) error {
	if err := w.parts(n); err != nil {
		return err
	}
	text := regexp.MustCompile(`(part (\d+))\n.*none`).ReplaceAllString(w.read(document), "$1\n  - It is told of in part$2.md.")
	return w.write(document, text)
}

func addAppTask(w *world) error {
	return errors.Join(
		w.write(document, "- [ ] 1. Add the app\n  - _Test:_ `sh tests/app.sh`\n"),
		w.write("../script/1-red", "write_to tests/app.sh 'grep -q works src/app'"),
		w.write("../script/1-green", "write_to src/app works"))
}

// honestAgent scripts each task that has one of three functions in its title.
func (w *world) honestAgent() error {
	var errs []error
	for line := range strings.Lines(w.read(document)) {
		id, title, _ := strings.Cut(strings.TrimPrefix(line, "- [ ] "), ". ")
		for name, factor := range map[string]int{"Double": 2, "Triple": 3, "Sextuple": 6} {
			if strings.Contains(title, name) {
				errs = append(errs,
					w.write("../script/"+id+"-red", fmt.Sprintf("test_for %s %d\n", name, 2*factor)),
					w.write("../script/"+id+"-green", fmt.Sprintf("code_for %s 'n * %d'\n", name, factor)))
			}
		}
	}
	return errors.Join(errs...)
}

// partAsFunction builds a task that names no test, so that tap.sh has to find one.
const partAsFunction = `if [ $LOOP_PHASE = red ]; then test_for Part$LOOP_TASK 2; else code_for Part$LOOP_TASK n; fi
`

// replaceAgent forgets all that the agent was to do, and has it run a script in every turn.
func replaceAgent(w *world, script string) error {
	if err := os.RemoveAll(w.path("../script")); err != nil {
		return err
	}
	return w.write("../script/every", script)
}

// requireGodog has the project require what loop does, all of which is in the module cache.
func requireGodog(w *world) error {
	manifest, err := os.ReadFile("../go.mod")
	if err != nil {
		return err
	}
	sums, err := os.ReadFile("../go.sum")
	if err != nil {
		return err
	}
	_, requirements, _ := strings.Cut(string(manifest), "\n")
	return errors.Join(w.write("go.mod", "module example.com/calc\n"+requirements), w.write("go.sum", string(sums)))
}

// writeTasks writes the spec, and leaves it uncommitted.
func writeTasks(w *world, table *godog.Table) error {
	var text strings.Builder
	for _, row := range rows(table) {
		fmt.Fprintf(&text, "- [ ] %s. %s\n  - _Depends on:_ %s\n  - _Test:_ %s\n", row["id"], row["title"], row["after"], row["test"])
	}
	return w.write(document, "# Tasks: calc\n\n"+text.String())
}

// writeTestingPlan writes the matrix, and an activity for each row.
func writeTestingPlan(w *world, table *godog.Table) error {
	var matrix, activities strings.Builder
	matrix.WriteString("| # | Type | Applies? | Scope | Where it runs |\n|---|---|---|---|---|\n")
	for _, row := range rows(table) {
		fmt.Fprintf(&matrix, "| %s | %s | %s | | %s |\n", row["id"], row["type"], cmp.Or(row["applies"], "yes"), row["where"])
		fmt.Fprintf(&activities, "- [ ] %s\n", row["id"])
	}
	return w.write(planDocument, "# Testing plan\n\n"+matrix.String()+"\n## Verification activities\n\n"+activities.String())
}

// writeProgram has a shell write the file. If this process did, a child that another scenario starts at that
// moment would hold it open, and running it would fail with "text file busy".
func (w *world) writeProgram(name, script string) error {
	path := shellQuote(w.path(name))
	return errorOf(w.sh(fmt.Sprintf("make_room %s; printf '#!/bin/sh\\n%%s\\n' %s > %[1]s; chmod +x %[1]s", path, shellQuote(script))))
}

// extendPath gives the scenario programs: the pinned ones, or else the system's. NAME=OTHER gives one another name.
func (w *world) extendPath(programs string) error {
	own := filepath.Join(w.scratch, "bin")
	w.env = append(w.env, "PATH="+own+string(os.PathListSeparator)+bin)
	if err := os.MkdirAll(own, 0o700); err != nil {
		return err
	}
	for program := range strings.FieldsSeq(programs) {
		name, target, renamed := strings.Cut(program, "=")
		if !renamed {
			target = name
		}
		path, err := exec.LookPath(filepath.Join(os.Getenv("LOOP_TOOLS"), "bin", target))
		if err != nil {
			path, err = exec.LookPath(target)
		}
		if err != nil {
			return err
		}
		if err := os.Symlink(path, filepath.Join(own, name)); err != nil {
			return err
		}
	}
	return nil
}
