package strength

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/state"
)

// mutant returns a candidate whose text is its fate.
func mutant(line int, fate proof.Fate) state.Mutant {
	return state.Mutant{File: "a.go", Line: line, Text: string(fate)}
}

// onEachLine returns a candidate for each fate, from line 1 on.
func onEachLine(fates ...proof.Fate) []state.Mutant {
	var candidates []state.Mutant
	for i, fate := range fates {
		candidates = append(candidates, mutant(i+1, fate))
	}
	return candidates
}

// taking returns tests that take a time, and that seem to kill a mutant if they are cut short.
func taking(d time.Duration) tryFunc {
	return func(ctx context.Context, m state.Mutant) (proof.Fate, error) {
		select {
		case <-time.After(d):
			return proof.Fate(m.Text), nil
		case <-ctx.Done():
			return proof.Killed, nil
		}
	}
}

func TestSample(t *testing.T) {
	const killed, survived, void = proof.Killed, proof.Survived, proof.Void
	tests := []struct {
		name       string
		candidates []state.Mutant
		wanted     int
		each       time.Duration
		score      string
		lines      []int
		took       time.Duration
	}{
		{
			name:       "it stops at the number that is wanted",
			candidates: onEachLine(killed, survived, killed),
			wanted:     2, each: time.Second,
			score: "1/2", lines: []int{1, 2}, took: 2 * time.Second,
		},
		{
			name:       "a line is tried until one of its mutants builds",
			candidates: []state.Mutant{mutant(7, void), mutant(7, survived), mutant(7, killed), mutant(3, killed)},
			wanted:     8, each: time.Second,
			score: "1/2", lines: []int{3, 7}, took: 3 * time.Second,
		},
		{
			name:       "it gives up after twice the number",
			candidates: onEachLine(void, void, void, survived, killed),
			wanted:     2, each: time.Second,
			score: "0/1", lines: []int{4}, took: 4 * time.Second,
		},
		{
			name:       "the rest have thirty seconds after the first kill, and one that is cut short does not count",
			candidates: onEachLine(survived, killed, killed, survived, survived, survived),
			wanted:     8, each: 12 * time.Second,
			score: "2/4", lines: []int{1, 2, 3, 4}, took: (24 + 30) * time.Second,
		},
		{
			name:       "slow tests are not called weak for want of time",
			candidates: onEachLine(survived, survived, killed),
			wanted:     8, each: time.Minute,
			score: "1/3", lines: []int{1, 2, 3}, took: 3 * time.Minute,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				mutants, err := sample(t.Context(), tt.candidates, tt.wanted, taking(tt.each), io.Discard)
				if err != nil {
					t.Fatal(err)
				}
				var lines []int
				for _, m := range mutants {
					lines = append(lines, m.Line)
				}
				score := state.Strength{Mutants: mutants}.Score()
				if score != tt.score || !slices.Equal(lines, tt.lines) {
					t.Errorf("got %s on lines %v, want %s on %v", score, lines, tt.score, tt.lines)
				}
				if took := time.Since(start); took != tt.took {
					t.Errorf("it took %s by the test's clock, want %s", took, tt.took)
				}
			})
		})
	}
}

func TestAnInterruptedSampleIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := sample(ctx, onEachLine(proof.Survived), 8, taking(time.Hour), io.Discard)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the interruption", err)
	}
}
