package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/state"
)

const spec history.Spec = "calc"

func namesOf(id string) []string {
	files := TaskFiles("cache")
	return []string{
		files.Private(id), files.Memory(id), files.DiskMark(id), files.Sealed(id),
		files.Aside(id, state.PhaseReview), files.Aside(id, state.PhaseHidden),
		TaskLog(id).Path("run"), PhaseLog(id, state.PhaseRed).Path("run"), PhaseLog(id, state.PhaseGreen).Path("run"),
		spec.TaskKeepPrefix(id),
	}
}

func TestNoTwoIDsShareAName(t *testing.T) {
	owners := map[string]string{
		LogName("baseline").Path("run"): "the run", LogName("rebuild").Path("run"): "the run",
		spec.KeepPrefix() + "unknown/": "the run", spec.KeepPrefix() + "_unsent/": "a worker",
	}
	// The file system of macOS ignores case, and takes a Hangul syllable for its letters.
	fold := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "\uac00", "\u1100\u1161") }
	for _, id := range []string{
		"cache", "cache.memory", "cache.disk", "cache.review", "cache.hidden", "cache.red", "cache.green", "cache.log", "cache.log.1",
		"Cache", "CACHE", "Cache.memory", "cache.Memory", "cache.memory.memory", "T1", "t1", "T1a", "T1A", "T1.memory",
		"baseline", "rebuild", "Rebuild", "unknown", "_unsent", "\uac00", "\u1100\u1161", history.TaskKey("Cache"),
	} {
		for _, name := range namesOf(id) {
			if other, taken := owners[fold(name)]; taken {
				t.Errorf("%s shares %s with %s", id, name, other)
			}
			owners[fold(name)] = id
		}
		if got := TaskOfLog(filepath.Base(PhaseLog(id, state.PhaseRed).Path("run")) + ".1"); got != id {
			t.Errorf("a log of %s is taken for one of %s", id, got)
		}
		if got, isTask := spec.OwnerOfKeepRef(spec.KeepRef(id, "turn", "abc")); got != id || !isTask {
			t.Errorf("a ref of %s is taken for one of %s", id, got)
		}
	}
}

func TestUsualIDsKeepTheirReleasedNames(t *testing.T) {
	for _, id := range []string{"1", "1.2", "2.a", "T001", "T-3b", "user-guide", "cp1"} {
		want := "cache/tasks/ID cache/tasks/ID.memory cache/tasks/ID.disk cache/sealed/ID cache/tasks/ID.review cache/tasks/ID.hidden " +
			"run/logs/ID.log run/logs/ID.red.log run/logs/ID.green.log refs/loop/calc/ID/"
		if got := filepath.ToSlash(strings.Join(namesOf(id), " ")); got != strings.ReplaceAll(want, "ID", id) {
			t.Errorf("%s has %s", id, got)
		}
	}
}

func TestASpecDoesNotShareTheFolderOfTakenWorktrees(t *testing.T) {
	taken := TakenFolder(SpecFolder("cache", "calc"))
	for _, name := range []history.Spec{"calc.taken", "calc.Taken"} {
		folder := SpecFolder("cache", name)
		if strings.EqualFold(folder, taken) || IsTakenFolder(folder) {
			t.Errorf("%s has %s", name, folder)
		}
		if SpecOfFolder(filepath.Base(folder)) != name || SpecOfFolder(filepath.Base(TakenFolder(folder))) != name {
			t.Errorf("%s is not known as the folder of %s", folder, name)
		}
	}
}

func TestWhatAReleasedRunStoredIsFound(t *testing.T) {
	for _, name := range []history.Spec{"calc", "calc.taken"} {
		cache, run := t.TempDir(), t.TempDir()
		gittest.Write(t, filepath.Join(cache, string(name)), gittest.Files{
			"tasks/Setup/goal": "Setup", "tasks/Setup.memory/0a/chat": "Setup", "tasks/Setup.disk": "Setup", "sealed/Setup": "Setup",
			"tasks/cache/goal": "cache", "tasks/cache.memory/0a/chat": "cache", "tasks/cache.disk": "cache",
			"tasks/cache.memory/goal": "cache.memory", "tasks/cache.memory.memory/0a/chat": "cache.memory", "sealed/cache.memory": "cache.memory",
		})
		gittest.Write(t, run, gittest.Files{"logs/Setup.log": "Setup", "logs/Setup.log.1": "Setup", "logs/Setup.red.log": "Setup"})
		holds := func(want string, paths ...string) {
			t.Helper()
			for _, path := range paths {
				if got, err := os.ReadFile(path); string(got) != want {
					t.Errorf("%s holds %q, not %q (%v)", path, got, want, err)
				}
			}
		}
		holds("Setup", TaskLog("Setup").Find(run), PhaseLog("Setup", state.PhaseRed).Find(run))

		files := TaskFiles(SpecFolder(cache, name))
		for range 2 {
			if err := files.Migrate(run, []string{"cache.memory", "cache", "cache.disk", "Setup", "setup"}); err != nil {
				t.Fatal(err)
			}
			for _, id := range []string{"Setup", "cache", "cache.memory"} {
				holds(id, filepath.Join(files.Private(id), "goal"), filepath.Join(files.Memory(id), "0a", "chat"))
			}
			holds("cache", files.DiskMark("cache"))
			holds("cache.memory", files.Sealed("cache.memory"))
			log := TaskLog("Setup").Path(run)
			holds("Setup", files.DiskMark("Setup"), files.Sealed("Setup"), log, log+".1", PhaseLog("Setup", state.PhaseRed).Path(run))
			holds("", filepath.Join(files.Private("setup"), "goal"), filepath.Join(files.Memory("cache"), "goal"))
		}
	}
}
