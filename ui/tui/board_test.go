package tui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

var update = flag.Bool("update", false, "rewrite the snapshots")

const hostile = "[red::b]x[-] [\"a\"]\x1b[2J\x1b]0;t\a"

var start = time.Date(2026, 1, 1, 23, 0, 0, 0, time.UTC)

// aNight is a run with a task in every state, an event every 20 seconds.
func aNight() []state.Record {
	of := func(id string) state.Of { return state.Of{Task: id} }
	node := func(id, group, title string, deps ...string) state.Node {
		return state.Node{ID: id, Group: group, Title: title, Kind: "code", DependsOn: deps}
	}
	begin := func(id string) []state.Event {
		return []state.Event{state.TaskStarted{Of: of(id), Base: "base", Phase: state.PhaseRed, Step: state.StepTurn}, state.TurnStarted{Of: of(id)}}
	}
	green := func(id string) []state.Event {
		return []state.Event{state.TurnEnded{Of: of(id), Usage: state.Usage{InputTokens: 41_000, OutputTokens: 900, CostUSD: 0.31}}, state.RedSeen{Of: of(id)}, state.TurnStarted{Of: of(id)}}
	}
	events := slices.Concat(
		[]state.Event{state.Planned{Spec: "shop", Branch: "loop/shop", Tasks: []state.Node{
			node("1", "Money", "Prices"), node("2", "Money", "日本語の税金の計算と、とても長い題名が端末の幅を超える場合"), node("3", "Money", "Coupons "+hostile, "1"),
			node("4", "Pages", "Basket", "1"), node("5", "Pages", "Check-out", "2", "4"), node("6", "Pages", "Receipts", "3", "5"),
			node("7", "Pages", "Old page"), node("10", "Pages", "Verification", "1", "6", "7"),
		}}, state.RunStarted{Jobs: 3, Attempts: 3}},
		begin("1"), begin("2"), green("1"), green("2"),
		[]state.Event{state.TurnEnded{Of: of("1")}, state.TaskLanded{Of: of("1"), Commit: "0123456789", Proof: state.RedGreen}},
		begin("3"), begin("4"), green("4"),
		[]state.Event{
			state.TaskWaiting{Of: of("3"), Awaiting: state.AwaitingAnswer, Reason: "Do coupons stack? " + hostile},
			state.TaskBlocked{Of: of("2"), Reason: "TestTax fails (after 3 attempts)"},
			state.InputHandled{Of: of("7"), Sender: "me", Text: "/skip", Reply: "task 7 is skipped"},
			state.TaskDropped{Of: of("7"), Status: state.Skipped, By: "me"},
		})
	records := make([]state.Record, len(events))
	for i, e := range events {
		records[i] = state.Record{Time: start.Add(time.Duration(i) * 20 * time.Second), Event: e}
	}
	return records
}

// A sitting is a person at a board.
type sitting struct {
	*board
	screen tcell.SimulationScreen
	sent   []string
	quits  int
}

func sit(tb testing.TB, width, height int, records []state.Record) *sitting {
	tb.Helper()
	s := &sitting{screen: tcell.NewSimulationScreen("UTF-8")}
	if err := s.screen.Init(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(s.screen.Fini)
	s.screen.SetSize(width, height)
	spec := &specs.Spec{Tasks: []specs.Task{{ID: "2", Text: "2. Tax\n  - _Test:_ `go test ./tax/`"}}}
	s.board = newBoard(Options{Spec: spec, Commands: command.NewRegistry().Commands()}, func() time.Time { return start.Add(9 * time.Minute) })
	s.post = func(task, text string) { s.sent = append(s.sent, task+" "+text) }
	s.quit = func() { s.quits++ }
	s.SetRect(0, 0, width, height)
	s.update(records, true)
	return s
}

// press takes keys by name, and types any other word.
func (s *sitting) press(keys string) {
	for word := range strings.FieldsSeq(keys) {
		named := false
		for key, name := range tcell.KeyNames {
			if name == word && !named {
				s.handleKey(tcell.NewEventKey(key, 0, tcell.ModNone))
				named = true
			}
		}
		for _, r := range map[bool]string{false: strings.ReplaceAll(word, "_", " ")}[named] {
			s.handleKey(tcell.NewEventKey(tcell.KeyRune, r, tcell.ModNone))
		}
	}
}

func (s *sitting) look() string {
	s.screen.Clear()
	s.Draw(s.screen)
	width, height := s.screen.Size()
	var rows []string
	for y := range height {
		var row strings.Builder
		for x := 0; x < width; {
			text, _, columns := s.screen.Get(x, y)
			row.WriteString(text)
			x += columns
		}
		rows = append(rows, strings.TrimRight(row.String(), " "))
	}
	return strings.Join(rows, "\n") + "\n"
}

func TestSnapshots(t *testing.T) {
	const log = "\n── judging the work\n$ go test ./tax/\n--- FAIL: TestTax\n\tgot " + hostile + "\nrefused: TestTax fails\n"
	const patch = "diff --git a/tax.go b/tax.go\n@@ -1 +1 @@\n-old\n+new " + hostile + "\n"
	for _, size := range [][2]int{{80, 24}, {160, 48}} {
		var got strings.Builder
		for _, keys := range []string{"", "2 n", "3", "Tab Enter", "Left", "?", "/ bask", "f", "m /mo", ": s", "G x", "n m"} {
			s := sit(t, size[0], size[1], aNight())
			s.press(keys)
			s.fetched, s.output = s.source(), outputLines(map[bool]string{false: log, true: patch}[s.tab == diffTab], s.tab)
			fmt.Fprintf(&got, "keys: %s\n%s\n", keys, s.look())
		}
		matchSnapshot(t, fmt.Sprintf("%dx%d.txt", size[0], size[1]), got.String())
	}
}

func matchSnapshot(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); got != string(want) {
		t.Errorf("%s differs; if this is right, run with -update:\n%s", path, got)
	}
}

func TestKeysSteer(t *testing.T) {
	for keys, want := range map[string]string{
		"r": "2 /retry", "j s y": "3 /skip", "s n": "", "x y": "2 /cancel", "c y": "2 /complete", "t y": "2 /take",
		"p": "2 /pause", "P": "2 /pause all", "a Docs Enter": "2 /sub-task Docs", ": mo Tab big Enter": "2 /model big",
		"n m no_they_do Ctrl-W dont Left ' Enter": "3 no they don't", "m q Esc": "", "m Enter": "",
		"/ basket Enter r": "4 /retry", "/ nothing Enter r m x": "", "f f r": "4 /retry",
	} {
		s := sit(t, 80, 24, aNight())
		s.press(keys)
		if strings.Join(s.sent, ", ") != want || s.quits > 0 {
			t.Errorf("%s: sent %q, want %q", keys, s.sent, want)
		}
	}
}

func TestOnlyAnOwnRunAsksBeforeQuitting(t *testing.T) {
	for _, c := range []struct {
		owned bool
		keys  string
		quits int
	}{{false, "q", 1}, {false, "Ctrl-C", 1}, {true, "q", 0}, {true, "q Enter y", 0}, {true, "Ctrl-C y", 1}, {true, "Ctrl-C Ctrl-C", 1}} {
		s := sit(t, 80, 24, aNight())
		s.ownsRun = c.owned
		s.press(c.keys)
		if s.quits != c.quits {
			t.Errorf("%+v: quit %d times", c, s.quits)
		}
	}
}

func TestWhenItsRunEndsTheDashboardStaysOnlyForSomeoneWhoUsesIt(t *testing.T) {
	for keys, stays := range map[string]bool{"": false, "Down": true, "q": false, "Ctrl-C": false, "q n": true, "m hello": true} {
		s := sit(t, 80, 24, aNight())
		s.ownsRun = true
		s.press(keys)
		if s.isInUse() != stays {
			t.Errorf("after %q, it stays: %v", keys, !stays)
		}
	}
}

func TestMouseAndPaste(t *testing.T) {
	s := sit(t, 80, 24, aNight())
	click := func(text string) {
		rows := strings.Split(s.look(), "\n")
		y := slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, text) })
		before, _, _ := strings.Cut(rows[y], text)
		s.MouseHandler()(tview.MouseLeftClick, tcell.NewEventMouse(len([]rune(before)), y, tcell.Button1, 0), nil)
	}
	click("Basket")
	click("Green")
	click("Graph")
	s.PasteHandler()("sy", nil)
	if s.task().ID != "4" || s.tab != greenTab || s.view != graphView || len(s.sent) > 0 {
		t.Errorf("task %s, tab %d, view %d, sent %q", s.task().ID, s.tab, s.view, s.sent)
	}
}

func TestColoursAreTheTerminalsOwnOrNone(t *testing.T) {
	for _, colour := range []bool{true, false} {
		s := sit(t, 80, 24, aNight())
		seen := false
		s.colour = colour
		s.look()
		for i := range 80 * 24 {
			_, style, _ := s.screen.Get(i%80, i/80)
			foreground, background, _ := style.Decompose()
			seen = seen || foreground != tcell.ColorDefault
			if background != tcell.ColorDefault || foreground.IsRGB() {
				t.Fatalf("cell %d has a colour that no theme controls", i)
			}
		}
		if seen != colour {
			t.Errorf("with colour %t, it shows %t", colour, seen)
		}
	}
}

func TestAnySizeAndAnyKeyIsSafe(t *testing.T) {
	for _, records := range [][]state.Record{nil, aNight()} {
		for size := range 40 {
			s := sit(t, 1+size*size%170, 1+size%11, records)
			for _, binding := range bindings() {
				for key := range strings.FieldsSeq(binding.keys) {
					s.press(key)
					if rows := strings.Count(s.look(), "\n"); rows != 1+size%11 {
						t.Fatalf("%d rows", rows)
					}
					s.prompt, s.showsHelp = nil, false
				}
			}
		}
	}
}

func tenThousand() []state.Record {
	var plan state.Planned
	records := []state.Record{{}, {Time: start, Event: state.RunStarted{Jobs: 8}}}
	for i := range 10_000 {
		node := state.Node{ID: fmt.Sprint(i), Title: "Add a part", Group: fmt.Sprint("Layer ", i/100)}
		if i > 3 {
			node.DependsOn = []string{fmt.Sprint(i - 1), fmt.Sprint(i / 2), fmt.Sprint(i / 3)}
		}
		plan.Tasks = append(plan.Tasks, node)
		if i < 5000 {
			of := state.Of{Task: node.ID}
			records = append(records, state.Record{Time: start, Event: state.TaskStarted{Of: of}}, state.Record{Time: start.Add(time.Minute), Event: state.TaskLanded{Of: of}})
		}
	}
	records[0].Event = plan
	return records
}

func BenchmarkKey(b *testing.B) {
	for name, keys := range map[string]string{"tasks": "1 j", "graph": "2 j", "timeline": "3 j", "search": "/ 9 Esc"} {
		b.Run(name, func(b *testing.B) {
			s := sit(b, 160, 48, tenThousand())
			for b.Loop() {
				s.press(keys)
				s.Draw(s.screen)
			}
		})
	}
}

func BenchmarkFlood(b *testing.B) {
	s := sit(b, 160, 48, aNight())
	s.press("Tab")
	log := strings.Repeat(strings.Repeat("word ", 400)+"\n", 32)
	for b.Loop() {
		s.fetched = s.source()
		s.output = outputLines(log, activityTab)
		s.Draw(s.screen)
	}
}

func TestCheckpointsAndGatesStandWhereTheyFall(t *testing.T) {
	node := func(id string, role state.Role, title string, deps ...string) state.Node {
		kind := map[state.Role]string{"": "code", state.RoleGate: "manual"}[role]
		return state.Node{ID: id, Role: role, Title: title, Kind: kind, DependsOn: deps, Ticked: role == state.RoleEach || role == state.RoleProse}
	}
	var records []state.Record
	for _, e := range []state.Event{
		state.Planned{Spec: "shop", Branch: "loop/shop", Tasks: []state.Node{
			node("cp1", state.RoleEach, "After each task: lint"), node("1", "", "Prices"), node("cp2", state.RoleCheckpoint, "After task 1: `make check`", "1"),
			node("gate1", state.RoleGate, "Approve task 1", "1", "cp2"), node("2", "", "Basket", "1", "gate1"),
			node("cp3", state.RoleProse, "After task 2: look "+hostile, "2"), node("verify", state.RoleVerification, "Run the testing plan", "2"),
		}},
		state.TaskLanded{Of: state.Of{Task: "1"}, Proof: state.RedGreen},
		state.TaskLanded{Of: state.Of{Task: "cp2"}, Proof: state.Checked},
		state.TaskWaiting{Of: state.Of{Task: "gate1"}, Awaiting: state.AwaitingApproval, Reason: "it is for a person"},
	} {
		records = append(records, state.Record{Time: start, Event: e})
	}
	s := sit(t, 80, 24, records)
	got := s.look()
	s.press("2")
	matchSnapshot(t, "checkpoints.txt", got+s.look())
	s.press("R too_small Enter A Enter")
	if !slices.Equal(s.sent, []string{"gate1 /reject too small", "gate1 /approve "}) {
		t.Errorf("sent %q", s.sent)
	}
}

func TestAPausedAgentNeedsNobody(t *testing.T) {
	screen := sit(t, 100, 24, []state.Record{
		{Event: state.Planned{Tasks: []state.Node{{ID: "1", Title: "A"}}}},
		{Event: state.RunStarted{}},
		{Event: state.TaskWaiting{Of: state.Of{Task: "1"}, Awaiting: state.AwaitingAgent, Reason: "claude is paused"}},
	}).look()
	if !strings.Contains(screen, "waiting for its agent") || strings.Contains(screen, "Needs you") {
		t.Error(screen)
	}
}

func TestADoubtAndAScoreShowInTheirRows(t *testing.T) {
	of := state.Of{Task: "1"}
	found := state.Examination{Doubts: []state.Exception{{Kind: state.ExceptWeakTests}}}
	strength := state.Strength{Mutants: []state.Mutant{{Killed: true}, {}}}
	screen := sit(t, 100, 24, []state.Record{
		{Event: state.Planned{Tasks: []state.Node{{ID: "1", Title: "A"}, {ID: "2", Title: "B"}}}},
		{Event: state.RunStarted{}},
		{Event: state.TaskStarted{Of: of, Phase: state.PhaseGreen, Step: state.StepTurn}},
		{Event: state.WorkExamined{Of: of, Examination: found, Lesson: state.Refusal{Code: state.RefusedDoubted, Reason: "a stub"}}},
		{Event: state.TaskLanded{Of: state.Of{Task: "2"}, Proof: state.RedGreen, Strength: strength}},
	}).look()
	for _, want := range []string{"doubted: weak-tests", "Sent back: a stub", "not reviewed red-green 1/2"} {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is not in:\n%s", want, screen)
		}
	}
}

func TestAGoalShowsWithItsCount(t *testing.T) {
	of := state.Of{Task: "1"}
	screen := sit(t, 100, 24, []state.Record{
		{Event: state.Planned{Tasks: []state.Node{{ID: "1", Title: "A"}}}},
		{Event: state.RunStarted{}},
		{Event: state.TaskStarted{Of: of, Phase: state.PhaseGreen, Step: state.StepTurn}},
		{Event: state.TurnStarted{Of: of, Goal: state.Goal{Status: state.GoalActive, Objective: "Port the parser.", Continuation: 3, Cap: 32}}},
	}).look()
	for _, want := range []string{"goal 3 of 32", "Goal active · continuation 3 of 32", "Port the parser."} {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is not in:\n%s", want, screen)
		}
	}
}

func TestADenialShowsWithTheLineThatAllowsIt(t *testing.T) {
	of := state.Of{Task: "1"}
	denial := state.Denial{What: "docker ps", Why: "is not among the allowed commands", Setting: "agents: {claude: {allow: [docker]}}"}
	screen := sit(t, 140, 24, []state.Record{
		{Event: state.Planned{Tasks: []state.Node{{ID: "1", Title: "A"}}}},
		{Event: state.RunStarted{}},
		{Event: state.TaskStarted{Of: of, Phase: state.PhaseGreen, Step: state.StepTurn}},
		{Event: state.TurnStarted{Of: of}},
		{Event: state.TurnEnded{Of: of, Denials: []state.Denial{denial}}},
	}).look()
	for _, want := range []string{"`docker ps` is not among the allowed commands", denial.Setting} {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is not in:\n%s", want, screen)
		}
	}
}

func TestNotesShowAsAnAgentsWords(t *testing.T) {
	screen := sit(t, 140, 24, []state.Record{
		{Event: state.Planned{Tasks: []state.Node{{ID: "1", Title: "A"}}}},
		{Event: state.RunStarted{}},
		{Event: state.TurnEnded{Of: state.Of{Task: "1"}, Notes: []string{"No arrays.", "Use [red]sum\x1b[2J."}}},
	}).look()
	for _, want := range []string{"Its agent's notes, unchecked", "No arrays.", "Use [red]sum\ufffd[2J."} {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is not in:\n%s", want, screen)
		}
	}
}

func TestAWrongGuessShowsInTheDetail(t *testing.T) {
	deferral := state.Deferral{Cause: state.DeferredByAgent, Needs: []string{"2"}, Reason: "no [red]store"}
	screen := sit(t, 200, 24, []state.Record{
		{Event: state.Planned{Tasks: []state.Node{{ID: "1", Title: "A"}, {ID: "2", Title: "B"}}}},
		{Event: state.RunStarted{}},
		{Event: state.TaskDeferred{Of: state.Of{Task: "1"}, Deferral: deferral}},
	}).look()
	for _, want := range []string{"Began too soon", "its agent says that it needs 2: no [red]store"} {
		if !strings.Contains(screen, want) {
			t.Errorf("%q is not in:\n%s", want, screen)
		}
	}
}
