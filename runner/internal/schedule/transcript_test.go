package schedule

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/loop/loop/runner/state"
)

var update = flag.Bool("update", false, "rewrite the output in the transcripts")

// TestTranscripts plays the files in testdata. In a file, "== TITLE" begins a case, "> COMMAND"
// gives one of the commands below, and the indented lines after it are what the scheduler answers.
//
// Scenario: The scheduler orders, permits, queues and resumes as its transcripts say
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { playFile(t, file) })
	}
}

func playFile(t *testing.T, file string) {
	t.Helper()
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	var s *simulation
	for line := range strings.Lines(string(want)) {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		got.WriteString(line)
		if strings.HasPrefix(line, "== ") {
			s = newSimulation(t, &got)
		}
		if text, isCommand := strings.CutPrefix(line, "> "); isCommand {
			s.play(strings.TrimSpace(text))
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := gocmp.Diff(strings.Split(string(want), "\n"), strings.Split(got.String(), "\n")); diff != "" {
		t.Errorf("the transcript differs (-want +got); if that is right, run with -update:\n%s", diff)
	}
}

// play does one command, and then lets the scheduler decide all that follows from it.
func (s *simulation) play(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	id, text, _ := strings.Cut(rest, " ")
	if s.setUp(verb, rest) {
		return
	}
	switch verb {
	case "start": // start [--only=ID,ID] [--batch] [--skip-optional] [--eager] [--workers]; after a kill, if a run is live
		s.start(strings.Fields(rest))
	case "wait": // wait DURATION
		s.wait(s.duration(rest))
	case "send": // send TASK TEXT
		s.send(id, text)
	case "interrupt":
		s.step(Interrupted{})
		s.stopped = true
	case "status":
		s.printStatus()
	default:
		s.playAttempt(verb, id, text)
	}
	s.advance()
}

// setUp does the commands that come before a start.
func (s *simulation) setUp(verb, rest string) bool {
	switch verb {
	case "tasks": // tasks 1 2:1 3:1,2
		for task := range strings.FieldsSeq(rest) {
			id, needs, _ := strings.Cut(task, ":")
			s.document += fmt.Sprintf("- [ ] %s. Add part %[1]s\n  - _Depends on:_ %s\n", id, cmp.Or(needs, "none"))
		}
	case "list": // list N: so many tasks, whose order is only implied
		count, err := strconv.Atoi(rest)
		s.check(err)
		for range count {
			s.document += fmt.Sprintf("- [ ] %d. Add `part%[1]d.go`\n", strings.Count(s.document, "- [ ]")+1)
		}
	case "document": // document TEXT, where | stands for a line break
		s.document += strings.ReplaceAll(rest, "|", "\n") + "\n"
	case "format": // format DIALECT
		s.dialect = rest
	case "settings": // settings YAML
		s.settings = rest
	case "ad-hoc":
		s.adHoc = true
	case "stop-before-moving": // The run is killed when it has journalled its next intent to land.
		s.killAtMove = true
	default:
		return false
	}
	return true
}

// playAttempt does the commands that stand for an attempt or a landing.
func (s *simulation) playAttempt(verb, id, text string) {
	of := state.Of{Task: id}
	switch verb {
	case "turn": // turn TASK [ASIDE]: it asks for a permit, and begins a turn or gives up
		s.turn(id, state.Phase(text))
	case "spend": // spend TASK TOKENS DOLLARS: so far, in the turn at hand
		var usage state.Usage
		_, err := fmt.Sscan(text, &usage.InputTokens, &usage.CostUSD)
		s.check(err)
		s.report(state.TurnMetered{Of: of, Usage: usage})
	case "overdrawn?":
		s.print("%t", s.scheduler.IsOverdrawn(id, s.now))
	case "told?":
		steering := s.scheduler.Steering(id)
		s.print("hold %t, unread %q, %d earlier; %s", steering.Hold, steering.Unread, len(steering.Earlier), s.describeTask(id))
	case "end-turn": // end-turn TASK [FILE...]: the files that it touched
		read := len(s.state.Task(id).Unread)
		s.report(state.TurnEnded{Of: of, Read: read}, state.TurnSaved{Of: of, Commit: s.newCommit(), Touched: strings.Fields(text)})
	case "idle-turn": // idle-turn TASK: the turn ends, and has changed nothing
		s.report(state.TurnEnded{Of: of}, state.TurnSaved{Of: of})
	case "answers": // answers planning 1: 2: 3:1,2; or any other text
		s.report(state.TurnEnded{Of: of, Aside: state.PhasePlan, Reply: &state.Reply{Text: answerOf(text)}})
		s.step(AttemptEnded{Task: id, Outcome: Answered})
	case "half-answers": // The same, from a turn that then times out.
		s.report(state.TurnEnded{Of: of, Aside: state.PhasePlan, Reply: &state.Reply{Text: answerOf(text), Fault: "it timed out"}})
		s.step(AttemptEnded{Task: id, Outcome: Answered})
	case "needs": // needs TASK ID,ID
		s.report(state.TurnEnded{Of: of, Plea: &state.Plea{Needs: strings.Split(text, ",")}}, state.TurnSaved{Of: of, Commit: s.newCommit()})
		s.step(AttemptEnded{Task: id, Outcome: NeedsTasks})
	case "green": // green TASK: its attempt goes on
		s.report(state.GreenSeen{Of: of, Green: state.Green{Commit: s.newCommit(), Proof: state.RedGreen}})
	case "refuse-work":
		s.report(state.WorkRefused{Of: of, Refusal: state.Refusal{Reason: "its tests fail"}})
	case "raise-exception":
		s.report(state.ExceptionsRaised{Of: of, Exceptions: []state.Exception{{Kind: state.ExceptJunk}}})
	case "posted": // posted TASK TURN: a worker has the attempt
		turn, err := strconv.Atoi(text)
		s.check(err)
		s.report(state.AttemptPosted{Of: of, Posting: state.Posting{ID: "p", Agent: "theirs", Turn: turn}})
	case "verified":
		s.report(state.PlanVerified{Of: of, Verification: state.Verification{By: id, Time: s.now}})
	case "ready": // ready TASK [PROOF]
		s.report(state.GreenSeen{Of: of, Green: state.Green{Proof: cmp.Or(state.Proof(text), state.RedGreen)}})
		s.step(AttemptEnded{Task: id, Outcome: Ready})
	case "examined": // examined TASK: it is ready, and worth a review
		green := state.Green{Commit: "green-" + s.now.String(), Proof: state.RedGreen}
		s.report(state.GreenSeen{Of: of, Green: green}, state.WorkExamined{Of: of, Examination: state.Examination{Commit: green.Commit, Reviewable: true}})
		s.step(AttemptEnded{Task: id, Outcome: Ready})
	case "previewed": // previewed TASK [clear]
		s.step(Previewed{Task: id, IsClear: text == "clear"})
	case "reviewed":
		s.report(state.WorkReviewed{Of: of, Review: state.Review{Commit: s.state.Task(id).Work.Green.Commit, By: "codex"}})
		s.step(AttemptEnded{Task: id, Outcome: Ready})
	case "ends": // ends TASK OUTCOME [REASON]
		outcome, reason, _ := strings.Cut(text, " ")
		s.step(AttemptEnded{Task: id, Outcome: Outcome(outcome), Reason: reason, Findings: []state.Finding{{Title: reason}}})
	case "error": // error TASK TEXT
		s.step(JobFailed{Task: id, Err: errors.New(text)})
	case "limited": // limited TASK [DURATION]
		in := AgentUnavailable{Task: id, Cause: "rate limit", Detail: "not now"}
		if text != "" {
			in.Until = s.now.Add(s.duration(text))
		}
		s.report(state.TurnEnded{Of: of, Error: in.Cause}, state.TurnSaved{Of: of, Commit: "saved"})
		s.step(in)
	case "logged-out":
		s.step(AgentUnavailable{Task: id, NeedsLogin: true, Detail: "the login has expired"})
	case "passes": // passes TASK [owing]
		landed := s.landingOf(id)
		if text == "owing" {
			landed.Owes = []state.Debt{{Tasks: []string{id}, File: "later_test.go"}}
		}
		s.step(LandingTried{Task: id, Verdict: landed})
	case "reworked":
		s.step(LandingTried{Task: id, Verdict: state.ReworkLanded{Of: of, Commit: "rework"}})
	case "conflicts":
		s.step(LandingTried{Task: id, Verdict: state.LandingRefused{Of: of, Refusal: state.Refusal{Reason: "it conflicts"}}})
	case "train": // train TASK,TASK [ALONE,ALONE]: those that pass, or "none"
		in := TrainTried{Tasks: s.landing, Alone: strings.Split(text, ",")}
		for task := range strings.SplitSeq(id, ",") {
			if task != "none" {
				in.Landed = append(in.Landed, s.landingOf(task))
			}
		}
		s.step(in)
	default:
		s.t.Fatalf("unknown command %q", verb)
	}
}

func (s *simulation) newCommit() string {
	s.commits++
	return fmt.Sprint("commit", s.commits)
}

func answerOf(text string) string {
	if !strings.Contains(text, ":") || strings.HasPrefix(text, "{") {
		return text
	}
	var entries []string
	for entry := range strings.FieldsSeq(text) {
		id, needs, _ := strings.Cut(entry, ":")
		entries = append(entries, fmt.Sprintf(`{"id": %s, "needs": [%s]}`, id, needs))
	}
	return `{"tasks": [` + strings.Join(entries, ", ") + `]}`
}
