package verify

import (
	"fmt"
	"testing"
)

func TestEARS(t *testing.T) {
	for text, want := range map[string]string{
		"WHEN a name is empty THEN the system SHALL NOT save it.":            "[] [a name is empty] [the system shall not save it]",
		"IF it is full AND it is shut THEN it SHALL wait, if it can":         "[] [it is full it is shut] [it shall wait, if it can]",
		"WHILE the mode is **manual** the control plane SHALL make no call.": "[the mode is manual] [] [the control plane shall make no call]",
		"WHERE logs are on, WHEN it stops THEN the log SHALL say so":         "[logs are on] [it stops] [the log shall say so]",
		"When the file is gone, the reader shall say when it went.":          "[] [the file is gone] [the reader shall say when it went]",
		"The README SHALL show how.\nScenario: x":                            "[] [] [The README shall show how. Scenario: x]",
	} {
		given, when, then := splitRequirement(text)
		if got := fmt.Sprint(given, when, then); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}
