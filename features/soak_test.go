//go:build soak

package features

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// soakAgent builds its part. One in eight also adds to one file, and so conflicts with others; every 25th meets a rate limit.
// Every 7th first leaves scrap, for which its review sends it back.
const soakAgent = `
if [ "$LOOP_PHASE" = review ]; then
	if [ -e "scrap-$LOOP_TASK" ]; then verdict '"It leaves scrap"'; else verdict; fi
	exit
fi
if [ "$LOOP_PHASE" = green ] && [ $((LOOP_TASK % 7)) = 0 ]; then
	case $prompt in
	*'It leaves scrap'*) rm -f "scrap-$LOOP_TASK" ;;
	*) if once "scrap-$LOOP_TASK"; then create "scrap-$LOOP_TASK"; fi ;;
	esac
fi
if [ "$LOOP_PHASE" = green ] && [ $((LOOP_TASK % 25)) = 0 ] && once "$LOOP_TASK"; then refused rate-limit 1; fi
if [ "$LOOP_PHASE" = green ] && [ $((LOOP_TASK / 4 % 8)) = 0 ] && ! grep -qx "$LOOP_TASK" shared; then echo "$LOOP_TASK" >>shared; fi
if [ "$LOOP_PHASE" = fix ]; then keep_both shared; fi
if [ $((LOOP_TASK % 50)) = 1 ]; then escape 'sleep 3600'; fi
part; spend 1000 0.01
`

// soakNeeds returns a task's prerequisites. Of every hundred tasks, 60 keep all jobs busy.
// The rest wait for those and are two chains, which leaves jobs free for early starts.
func soakNeeds(id int, random *rand.Rand) string {
	const wide = 60
	switch place := id % 100; {
	case id <= 16:
		return "none"
	case place < wide:
		return strconv.Itoa(id - 8 - random.IntN(8))
	case place < wide+2:
		var ids []string
		for other := max(1, id-place); other < id-place+wide; other++ {
			ids = append(ids, strconv.Itoa(other))
		}
		return strings.Join(ids, ", ")
	}
	return strconv.Itoa(id - 2)
}

// TestSoak kills a run at random until half of its tasks have landed, and watches its memory for the other half.
// SOAK_TASKS is how many there are.
func TestSoak(t *testing.T) {
	tasks, _ := strconv.Atoi(cmp.Or(os.Getenv("SOAK_TASKS"), "500"))
	begun := time.Now()
	w := &world{}
	random := rand.New(rand.NewPCG(1, 1))
	must := func(text string, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return words(text)
	}
	must("", w.begin(t.TempDir()))
	must("", w.parts(tasks))
	must("", w.write("../script/every", soakAgent))
	for task := 7; task <= tasks; task += 7 { // Only a task with a script for it has its review scripted.
		must("", w.write(fmt.Sprintf("../script/%d-review", task), ""))
	}
	w.env = append(w.env, "GOGC=100") // Memory is to be as a user would see it.
	id := 0
	must("", w.write(document, regexp.MustCompile("none").ReplaceAllStringFunc(w.read(document), func(string) string {
		id++
		return soakNeeds(id, random)
	})))
	landed := func() []string {
		return strings.Fields(must(w.sh(`git log --format='%(trailers:key=Loop-Task,valueonly)' loop/calc 2>/dev/null || true`)))
	}

	kills := 0
	for ; len(landed()) < tasks/2; kills++ {
		p, err := w.start("exec loop run --yes")
		must("", err)
		time.AfterFunc(time.Duration(50+random.IntN(4000))*time.Millisecond, p.cancel)
		_ = p.wait()
		if p.ProcessState.Exited() {
			t.Fatalf("it ended by itself: %s", p)
		}
	}
	var memory []int
	for len(landed()) < tasks { // The world's patience may end a start.
		p, err := w.start("exec loop run --yes")
		must("", err)
		memory = append(memory, residentUntilEnd(p)...)
		if p.ProcessState.Exited() && !p.ProcessState.Success() {
			t.Fatal(p)
		}
	}

	if ids := slices.Sorted(slices.Values(landed())); len(ids) != tasks || len(slices.Compact(ids)) != tasks {
		t.Errorf("these landed: %v", landed())
	}
	shared := must(w.sh(`git show loop/calc:shared | sort -n`))
	var adders []string
	for task := 1; task <= tasks; task++ {
		if task/4%8 == 0 {
			adders = append(adders, strconv.Itoa(task))
		}
	}
	if shared != strings.Join(adders, " ") {
		t.Errorf("the file that many added to has %s", shared)
	}
	if left := must(w.sh(`git fsck --no-dangling 2>&1; loop audit --quick >/dev/null; git worktree list | sed 1d; git ls-tree --name-only loop/calc | sed -n /scrap/p`)); left != "" {
		t.Errorf("left over: %s", left)
	}
	if left := processesOf(w); len(left) > 0 {
		t.Errorf("these processes are left over: %v", left)
	}
	quarter := len(memory) / 4
	early := slices.Max(memory[quarter : 2*quarter])
	late := slices.Max(memory[3*quarter:])
	if late > early*5/4 {
		t.Errorf("memory grew from %d MB to %d MB", early, late)
	}
	events := must(w.sh(`loop watch --format json 2>/dev/null`))
	earlyStarts := strings.Count(events, `"early":["`)
	movesOffRefusedWork := strings.Count(events, `"anew":true`)
	if earlyStarts == 0 || movesOffRefusedWork == 0 {
		t.Errorf("there were %d early starts, and %d moves off work that was sent back", earlyStarts, movesOffRefusedWork)
	}
	t.Logf("%d early starts, and %d moves off work that was sent back", earlyStarts, movesOffRefusedWork)
	t.Logf("%d tasks in %s, with %d kills, %d conflicts and %d pauses; at most %d MB in the second quarter of the last start, and %d MB in its last",
		tasks, time.Since(begun).Round(time.Second), kills,
		strings.Count(events, `"conflicts":[`), strings.Count(events, `"agent-paused"`), early, late)
}

var resident = regexp.MustCompile(`VmRSS:\s*(\d+)`)

// residentUntilEnd returns a process's megabytes, once a second.
func residentUntilEnd(p *process) (samples []int) {
	ended := make(chan error)
	go func() { ended <- p.wait() }()
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ended:
			return samples
		case <-tick:
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		if m := resident.FindSubmatch(status); m != nil {
			kilobytes, _ := strconv.Atoi(string(m[1]))
			samples = append(samples, kilobytes>>10)
		}
	}
}

func processesOf(w *world) (found []string) {
	all, _ := filepath.Glob("/proc/*/environ")
	for _, path := range all {
		if environment, _ := os.ReadFile(path); strings.Contains(string(environment), "SCRATCH="+w.scratch+"\x00") {
			found = append(found, filepath.Dir(path))
		}
	}
	return found
}
