package schedule

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/state"
)

// Whatever fails, conflicts, is limited or is killed, and in whatever order: the limits hold, and every task lands once.
func TestEveryRunKeepsItsLimitsAndEnds(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		var transcript strings.Builder
		s := newSimulation(t, &transcript)
		tasks := []string{"1"}
		for id := 2; id <= 8; id++ {
			tasks = append(tasks, []string{fmt.Sprint(id), fmt.Sprintf("%d:%d", id, 1+random.IntN(id-1))}[random.IntN(2)])
		}
		if seed%3 == 0 {
			for id := 1; id <= 8; id++ {
				s.play(fmt.Sprintf("document - [ ] %d. Extend `part%d.go`", id, random.IntN(5)))
			}
		} else {
			s.play("tasks " + strings.Join(tasks, " "))
		}
		s.play(fmt.Sprintf("settings {jobs: %d, budget: {run: {cost: 30}}}", 1+random.IntN(4)))
		s.play("start")
		for moves := 0; !s.scheduler.IsIdle(); moves++ {
			move := s.randomMove(random)
			fmt.Fprintln(&transcript, ">", move)
			s.play(move)
			if fault := s.brokenInvariant(); fault != "" || moves > 2000 {
				t.Fatalf("seed %d: %s\n%s", seed, cmp.Or(fault, "it does not end"), &transcript)
			}
		}
		for _, task := range s.state.Tasks {
			if landings := strings.Count(transcript.String(), "TaskLanded "+task.ID+"\n"); landings != 1 {
				t.Fatalf("seed %d: task %s landed %d times\n%s", seed, task.ID, landings, &transcript)
			}
		}
	}
}

// randomMove returns a command that something under way could cause.
func (s *simulation) randomMove(random *rand.Rand) string {
	moves := []string{"wait 20s"}
	if random.IntN(10) == 0 {
		moves = append(moves, "start")
	}
	for _, j := range s.scheduler.jobs.in(attempting) {
		t := s.state.Task(j.task)
		switch {
		case t.Role == state.RolePlanning:
			moves = append(moves, "answers planning 1: 2: 3:1 4: 5:2,3 6: 7:6 8:")
		case j.inTurn && len(t.Work.Footing.Lacks) > 0 && random.IntN(4) == 0:
			moves = append(moves, "needs "+j.task+" 2", "ends "+j.task+" blocked stuck")
		case j.inTurn:
			moves = append(moves, "end-turn "+j.task, "end-turn "+j.task, "limited "+j.task+" 10s")
		case s.scheduler.Steering(j.task).Hold:
			moves = append(moves, "ends "+j.task+" yielded")
		case t.Work.Step == state.StepReview:
			moves = append(moves, "turn "+j.task+" review", "reviewed "+j.task)
		case t.Work.IsEarly():
			moves = append(moves, "turn "+j.task, "green "+j.task)
		default:
			moves = append(moves, "turn "+j.task, "ready "+j.task, "examined "+j.task)
		}
	}
	for _, j := range s.scheduler.jobs.in(previewing) {
		moves = append(moves, "previewed "+j.task, "previewed "+j.task+" clear")
	}
	switch underWay := s.scheduler.jobs.in(landing); len(underWay) {
	case 0:
	case 1:
		moves = append(moves, "passes "+underWay[0].task, "passes "+underWay[0].task, "conflicts "+underWay[0].task)
	default:
		moves = append(moves, "train "+strings.Join(s.landing, ","), "train "+s.landing[0]+" "+s.landing[1], "train none "+s.landing[0])
	}
	return moves[random.IntN(len(moves))]
}

func (s *simulation) brokenInvariant() string {
	jobs := s.scheduler.jobs
	if len(jobs) > s.scheduler.Config.Jobs || len(jobs) != countRunning(s.state) {
		return "the jobs are too many, or are not the running tasks"
	}
	promised := 0.0
	for _, j := range jobs {
		t := s.state.Task(j.task)
		for _, id := range s.scheduler.footings().ahead(t) {
			p := s.state.Task(id)
			if !slices.Contains(t.Work.Footing.EarlyTasks(), id) && !s.scheduler.Steering(j.task).Hold {
				return "task " + j.task + " started too early"
			}
			isUnsure := p.Work.Step == state.StepTurn || len(s.scheduler.footings().ahead(p)) > 0
			if isUnsure && !s.scheduler.Steering(j.task).Hold {
				return "task " + j.task + " may take a turn on work that was sent back, or two levels deep"
			}
		}
		if j.stage != attempting && t.Work.IsEarly() {
			return "task " + j.task + " is to land on work that may not"
		}
		if j.stage == landing && !slices.Contains(s.landing, j.task) {
			return "two landings are under way"
		}
		if j.inTurn {
			promised += j.promised
		}
	}
	if promised > s.scheduler.Config.Budget.Run.Cost+minCost {
		return "more is promised than the budget has"
	}
	return ""
}

func countRunning(run *state.Run) int {
	return len(slices.DeleteFunc(slices.Clone(run.Nodes), func(t *state.Task) bool { return t.Status != state.Running }))
}
