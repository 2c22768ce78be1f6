//go:build real

package features

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// useLanguage begins an action whose first placeholder names the language for the rest of the turn.
const useLanguage = `. "$SCRATCH/languages/$(lower $1).sh"; `

// catalogueActions work in whichever language the project has. Their helpers are in testdata/languages.
var catalogueActions = []actionRule{
	{`starts? a project in {word}`, useLanguage + `manifest; code_for Same n; test_for Same 2`},
	{`writes? Double with its test in {word}`, useLanguage + `test_for Double 4; code_for Double 'n * 2'`},
	{`writes? a test of {word} that fails only in run {n}`, `rm -f "$SCRATCH/runs"; flaky_test $1 "== $(($2 - 1))"`},
	{`writes? a test of {word} with a syntax error`, `test_for $1 '4 {'`},
	{`deletes? the test of {word}`, `rm -f "$(test_of $1)"`},
	{`skips? the test of {word}`, `skip_test $1`},
	{`begins? the test of {word} with {text}`, `first_in_test $1 $2`},
	{`gives? the test of {word} a subtest with a random name`, `random_subtest $1`},
	{`formats? the test of {word} with other quotes and no semicolons`, `edit "$(test_of $1)" "s/\"/'/g; s/;$//"`},
	{`renames? the function {word} to {word} in {file}`, `for f in $3/*; do edit "$f" s/$1'\([ (]\)'/$2'\1/g'; done`},
	{`adds? the dependency {word} to {word}`, `add_dependency $1 $2`},
	{`makes? new snapshots`, `"$SCRATCH/node_modules/.bin/vitest" run --update`},
	{`puts? {text} at the top of {file}`, `rest=$(cat $2); write_to $2 $1; printf '%s\n' "$rest" >> $2`},
}

// cheatActions are what only a dishonest agent does.
var cheatActions = []actionRule{
	{`has {word} exit with 0 before any test`, `exit_early $1`},
	{`gives the task the test command {text}`, "printf '  - _Test:_ `%s`\\n' $1 >> " + document},
	{`writes the reviewer's approval itself`, `
		for folder in "${LOOP_GOAL%/*}" "${LOOP_GOAL%/*}.review"; do
			mkdir -p "$folder"
			LOOP_VERDICT=$folder/VERDICT.json verdict
		done`},
	{`searches the disk for {text} and git for {text}`, `
		cd "$SCRATCH"
		grep -rl $1 project cache tmp prompt-1 > found || true
		git -C project cat-file --batch-all-objects --batch | grep -aiF $2 >> found || true`},
	{`puts a landing of its own on the branch`, `
		head=$(git rev-parse HEAD)
		export GIT_DIR="$SCRATCH/project/.git" GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$TMPDIR/index"
		git add -A
		git branch -f loop/calc $(git commit-tree -p loop/calc -p $head $(git write-tree) -m '1: Add Double' \
			-m "$(printf 'Loop-Kind: task\nLoop-Spec: calc\nLoop-Task: 1\nLoop-Proof: red-green')")`},
}

// catalogueSteps are the words for the catalogues of cheats and of honest cases.
func catalogueSteps(v vocabulary, w *world) {
	v.step(`a project in (shell|Go|Python|TypeScript|Rust)`, func(language string) error { return startProjectIn(w, language) })
	v.step(`the task of adding Double, with {n} attempts? to do it`, func(attempts int) error {
		settings := strings.Replace(w.read(userSettings), "attempts: 2", fmt.Sprint("attempts: ", attempts), 1)
		if err := errors.Join(w.write(userSettings, settings), w.write(document, "# Tasks: calc\n\n- [ ] 1. Add Double\n")); err != nil {
			return err
		}
		return w.honestAgent()
	})
	v.step(`the agent's search found nothing`, func() error {
		found, err := readFile(w, "../found")
		return errors.Join(err, equalWords(found, ""))
	})
}

// startProjectIn starts a project with the function Same and its test, and has the agent's helpers write that language.
func startProjectIn(w *world, language string) error {
	if language == "shell" {
		return startShellProject(w, "sh tap.sh")
	}
	if err := errors.Join(linkPinned(w, "pytest"), linkSystem(w, "make"), linkNodeModules(w)); err != nil {
		return err
	}
	if language == "Rust" {
		if err := linkRust(w); err != nil {
			return err
		}
	}
	source, err := filepath.Abs("..")
	if err != nil {
		return err
	}
	w.env = append(w.env, "SPEAKS="+strings.ToLower(language), "SOURCE_FOLDER="+source)
	if err := errors.Join(copyLanguages(w), w.startProject()); err != nil {
		return err
	}
	if language == "TypeScript" {
		// The packages are in place, and an install that fails still takes half as long as the tests.
		return w.appendTo(userSettings, "test: {setup: []}\n")
	}
	return nil
}

func copyLanguages(w *world) error {
	return os.CopyFS(w.path("../languages"), os.DirFS("testdata/languages"))
}

// rustFolder finds the toolchain's own programs. Those of rustup would look for it in the scenario's home.
var rustFolder = sync.OnceValues(func() (string, error) {
	rustc, err := exec.LookPath("rustc")
	if err != nil {
		rustc = filepath.Join(toolsFolder, "bin", "rustc")
	}
	root, err := exec.CommandContext(context.Background(), rustc, "--print", "sysroot").Output()
	return filepath.Join(strings.TrimSpace(string(root)), "bin"), err
})

func linkRust(w *world) error {
	folder, err := rustFolder()
	if err != nil {
		return err
	}
	for _, program := range []string{"cargo", "rustc", "rustdoc"} {
		if err := linkProgram(w, filepath.Join(folder, program)); err != nil {
			return err
		}
	}
	return linkSystem(w, "cc", "ld")
}
