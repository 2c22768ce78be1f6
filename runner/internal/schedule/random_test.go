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
		s.play("tasks " + strings.Join(tasks, " "))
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
		switch {
		case j.inTurn:
			moves = append(moves, "end-turn "+j.task, "end-turn "+j.task, "limited "+j.task+" 10s")
		case s.state.Task(j.task).Work.Step == state.StepReview:
			moves = append(moves, "turn "+j.task+" review", "reviewed "+j.task)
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
	if len(jobs) > s.scheduler.Config.Jobs || len(jobs) != s.state.Count(state.Running) {
		return "the jobs are too many, or are not the running tasks"
	}
	promised := 0.0
	for _, j := range jobs {
		if len(s.state.Unmet(s.state.Task(j.task))) > 0 {
			return "task " + j.task + " started too early"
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
