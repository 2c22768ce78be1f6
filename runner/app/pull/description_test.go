package pull

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/loop/loop/runner/internal/forgeclient"
)

func saying(section string) Text { return Text{Body: func(int) string { return section }} }

func TestWhatPeopleWriteStaysWhereverTheyPutIt(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		body, _ := describe(ctx, "", saying("Old one\n\nOld two\n"))
		lines := strings.Split(body, "\n")
		at := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
		lines[at] = rapid.SampledFrom([]string{"Mine\n" + lines[at], lines[at] + "\nMine", lines[at] + " Mine", "Mine " + lines[at], "Mine"}).Draw(t, "edit")
		once, _ := describe(ctx, strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")), saying("New"))
		twice, _ := describe(ctx, once, saying("New"))
		if strings.Count(once, "Mine") != 1 || strings.Count(once, "New") != 1 || twice != once {
			t.Fatalf("it became:\n%s\nand then:\n%s", once, twice)
		}
	})
}

func TestLoopsOwnPartIsReplaced(t *testing.T) {
	body, _ := describe(t.Context(), "Above", saying("Old"))
	body, _ = describe(t.Context(), body+"\nBelow", saying("New"))
	if want := "Above\n\n" + sectionStart + "\n\nNew\n\n" + endMarker("New") + "\n\nBelow"; body != want {
		t.Errorf("got:\n%s", body)
	}
}

func TestItTakesOnlyTheRoomThatPeopleLeave(t *testing.T) {
	filling := Text{Body: func(room int) string { return strings.Repeat("x", max(room, 1000)) }}
	for theirs, want := range map[int]bool{0: true, 60_000: true, forgeclient.MaxBody - 500: false} {
		if body, fits := describe(t.Context(), strings.Repeat("y", theirs), filling); fits != want || strings.Count(body, "y") != theirs {
			t.Errorf("beside %d bytes it has %d, and fits is %t", theirs, len(body), fits)
		}
	}
}
