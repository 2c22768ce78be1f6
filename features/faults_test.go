package features

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// faultSteps harm a run, or what it has stored.
func faultSteps(v vocabulary, w *world) {
	v.step(`a run that meets {text} at any write ends as a sound one does`, func(fault string) error {
		return faultMatrix{world: w, fault: fault, jobs: 1}.run()
	})
	v.step(`a run that is killed after any write to the journal, and loses its cache, ends as a sound one does`, func() error {
		return faultMatrix{world: w, fault: "after", writes: "journal ", losesCache: true, jobs: 1}.run()
	})
	v.step(`a run of {n} jobs that is killed after any write ends as a sound one does`, func(jobs int) error {
		return faultMatrix{world: w, fault: "after", jobs: jobs}.run()
	})
	v.step(`a git that was killed long ago has left its locks`, func() error { return leaveLocks(w) })
	v.step(`the journal is damaged`, func() error { return w.write(journalFile, agentScript[:3000]) })
	v.step(`the journal has the format {n}`, func(format int) error {
		const userVersion = 63 // This byte of SQLite's header is the last of "user_version".
		journal := []byte(w.read(journalFile))
		journal[userVersion] = byte(format)
		return w.write(journalFile, string(journal))
	})
	v.step(`the built-in agent's transcript is (damaged|whole)`, func(state string) error {
		if state == "whole" {
			return nil
		}
		return rewriteCached(w, "transcript.jsonl", func(text string) string { return text + "damage\n" })
	})
	v.step(`the goal in the worktree is rewritten as done`, func() error {
		return rewriteCached(w, "GOAL.md", func(string) string { return "---\nstatus: done\n---\nSomething else.\n" })
	})
	v.step(`the first release began that run`, func() error { return asFirstReleased(w) })
}

func leaveLocks(w *world) error {
	worktrees, err := findNamed(w, "../cache", "agent-1.loop")
	if err != nil || len(worktrees) != 1 {
		return errors.Join(err, fmt.Errorf("the agent's worktrees are %q", worktrees))
	}
	longAgo := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, lock := range []string{w.path(".git/refs/heads/loop/calc.lock"), w.path(".git/refs/loop/calc/1/x.lock"), worktrees[0] + "/index.lock"} {
		if err := os.WriteFile(lock, nil, 0o600); err != nil {
			return err
		}
		if err := os.Chtimes(lock, longAgo, longAgo); err != nil {
			return err
		}
	}
	return nil
}

// rewriteCached changes the one file of a name in loop's cache folder.
func rewriteCached(w *world, name string, change func(text string) string) error {
	paths, err := findNamed(w, "../cache", name)
	if err != nil || len(paths) != 1 {
		return errors.Join(err, fmt.Errorf("the files of that name are %q", paths))
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		return err
	}
	return os.WriteFile(paths[0], []byte(change(string(text))), 0o600)
}

// A faultMatrix lists the writes of a sound run. For each it then has a run of its own fail there,
// kills the next run at one of its first writes, and lets a third finish.
type faultMatrix struct {
	*world
	fault      string // This is the first word of LOOP_FAULT.
	writes     string // Only writes whose name begins so are tried.
	jobs       int
	losesCache bool // The worktrees are deleted after the first run.
}

// An ending is what must be the same however a run got there.
type ending struct {
	outcome string
	turns   int
}

const showOutcome = `git log --first-parent --format='%(trailers:key=Loop-Task,key=Loop-Proof)' loop/calc
	git ls-tree -r --name-only loop/calc; git show loop/calc:` + document + `
	git fsck --no-dangling 2>&1; git status --short`

func (m faultMatrix) run() error {
	sound, err := m.twin()
	if err != nil {
		return err
	}
	if _, err := sound.sh(`LOOP_WRITES="$SCRATCH/writes" ` + m.command()); err != nil {
		return err
	}
	writes := lines(sound.read("../writes"))
	if !slices.Contains(writes, "git update-ref") || !slices.Contains(writes, "journal state.TaskLanded") {
		return fmt.Errorf("the writes are %q", writes)
	}
	outcome, err := outcomeOf(sound)
	if err != nil {
		return err
	}
	want := ending{outcome, len(workTurns(sound))}

	var matrix errgroup.Group
	matrix.SetLimit(2)
	for i, write := range writes {
		if !strings.HasPrefix(write, m.writes) {
			continue
		}
		first := fmt.Sprint(m.fault, " ", i+1)
		second := fmt.Sprint([]string{"before ", "after "}[i%2], 1+i/2%12)
		matrix.Go(func() error {
			if err := m.survives(want, first, second); err != nil {
				return fmt.Errorf("%s of %d (%s): %w", first, len(writes), write, err)
			}
			return nil
		})
	}
	return matrix.Wait()
}

func (m faultMatrix) command() string { return fmt.Sprint("loop run --yes -j", m.jobs) }

// workTurns returns the turns that were not reviews, task by task.
func workTurns(w *world) []string {
	return slices.DeleteFunc(turnsByTask(w), func(turn string) bool { return strings.HasSuffix(turn, ":review") })
}

// twin returns a world of its own with the same project and scripts.
func (m faultMatrix) twin() (*world, error) {
	t := &world{}
	if err := t.begin(m.scratch); err != nil {
		return nil, err
	}
	t.env = append(t.env, "ORIGINAL="+m.scratch)
	return t, errorOf(t.sh(`exec cp -R "$ORIGINAL/project" "$ORIGINAL/script" "$ORIGINAL/config" ..`))
}

func outcomeOf(w *world) (string, error) {
	if err := (repository{w}).hasOneWorktree(); err != nil {
		return "", err
	}
	if err := none(findNamed(w, "../cache", ".git")); err != nil {
		return "", err
	}
	if err := none(gitLocks(w)); err != nil {
		return "", err
	}
	outcome, err := w.sh(showOutcome)
	return words(outcome), err
}

// survives has a twin meet two faults, each a value of LOOP_FAULT.
func (m faultMatrix) survives(want ending, first, second string) error {
	w, err := m.twin()
	if err != nil {
		return err
	}
	between := ":"
	if m.losesCache {
		between = `rm -rf "$XDG_CACHE_HOME"`
	}
	said, err := w.sh(fmt.Sprintf(`if LOOP_FAULT='%s' %[4]s 2>&1; then echo 'the fault went unnoticed'; fi
		%[2]s
		LOOP_FAULT='%s' %[4]s 2>&1 || true
		exec %[4]s 2>&1`, first, between, second, m.command()))
	if err != nil {
		return err
	}
	if got, err := outcomeOf(w); err != nil || got != want.outcome {
		return errors.Join(err, fmt.Errorf("it ends with\n%s\nand not\n%s\nafter\n%s", got, want.outcome, said))
	}
	if m.losesCache {
		return nil
	}
	// A turn is taken again only if its end was never written. Its files are then kept, and lost only with their folder.
	events, err := eventStream(w, nil)
	if err != nil {
		return err
	}
	kept, err := w.sh(`for file in $(git ls-tree --name-only loop/calc | grep ^turns); do git show "loop/calc:$file"; done`)
	if err != nil {
		return err
	}
	finished := 0
	for _, event := range lines(events) {
		if strings.Contains(event, `"kind":"turn-ended"`) && !strings.Contains(event, `"aside":"review"`) {
			finished++
		}
	}
	if finished != want.turns || !slices.Equal(strings.Fields(kept), workTurns(w)) {
		return fmt.Errorf("of the turns %s, %d finished, and the branch has %s, after\n%s", turns(w), finished, words(kept), said)
	}
	return nil
}
