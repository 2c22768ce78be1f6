package state

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestEachUsedAttemptIsKeptWithItsRefusal(t *testing.T) {
	no := func(reason string) Refusal { return Refusal{Reason: reason} }
	describe := func(r *Run) string {
		var tried []string
		for _, a := range workOf(r).Tried {
			tried = append(tried, fmt.Sprint(a.Number, " ", a.Phase, " ", a.Reason))
		}
		return strings.Join(tried, ", ")
	}
	replay(t, begun(), describe, []line{
		{WorkRefused{Of: one, Refusal: no("a")}, "1 red a"},
		{WorkRefused{Of: one, Refusal: no("free"), Blameless: true}, "1 red a"},
		{RedSeen{Of: one, Red: Red{Commit: "red"}}, "1 red a"},
		{LandingRefused{Of: one, Refusal: no("b")}, "1 red a, 2 green b"},
		{LandingRefused{Of: one, Refusal: no("free"), Blameless: true}, "1 red a, 2 green b"},
		{WorkReviewed{Of: one, Refusal: no("c"), InRed: true}, "1 red a, 2 green b, 3 fix c"},
		{TaskRetried{Of: one}, ""},
		{ExceptionsDecided{Of: one, Refusal: no("d")}, "1 red d"},
		{TaskReset{Of: one}, ""},
	})
}

func TestWhatWasTriedIsBounded(t *testing.T) {
	r := begun()
	for n := range maxTried + 1 {
		apply(r, WorkRefused{Of: one, Refusal: Refusal{Reason: strconv.Itoa(n) + strings.Repeat("é", 5000), Detail: strings.Repeat("é", 5000)}})
	}
	tried := workOf(r).Tried
	same(t, "how many are kept, and the first of them", fmt.Sprint(len(tried), tried[0].Number), fmt.Sprint(maxTried, 2))
	same(t, "its reason", tried[0].Reason, "1"+strings.Repeat("é", maxTriedReasonRunes-1)+"…")
	same(t, "its detail", tried[0].Detail, strings.Repeat("é", maxTriedDetailRunes)+"…")
}

func TestAFreshTurnEndsTheConversationEvenIfItIsCutOff(t *testing.T) {
	old := Conversation{ID: "old", Total: Usage{InputTokens: 9}}
	describe := func(r *Run) string {
		w := workOf(r)
		return fmt.Sprintf("%q tokens=%d fresh=%t", w.Conversation.ID, w.Conversation.Total.InputTokens, w.HasBegunAfresh())
	}
	replay(t, apply(begun(), TurnEnded{Of: one, Conversation: old}, WorkRefused{Of: one}), describe, []line{
		{TurnStarted{Of: one}, `"old" tokens=9 fresh=false`},
		{TurnStarted{Of: one, Fresh: true}, `"" tokens=0 fresh=true`},
		{TurnEnded{Of: one, Conversation: Conversation{ID: "new"}}, `"new" tokens=0 fresh=true`},
		{TaskRetried{Of: one}, `"new" tokens=0 fresh=false`},
		{WorkRefused{Of: one}, `"new" tokens=0 fresh=false`},
		{TurnStarted{Of: one, Fresh: true}, `"" tokens=0 fresh=true`},
		{WorkRefused{Of: one}, `"" tokens=0 fresh=false`},
	})
}
