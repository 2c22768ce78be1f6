package pull

import "testing"

func TestClosingKeywordsAreFound(t *testing.T) {
	for text, want := range map[string]string{
		"Task 1: Add Double, fixes #1":                      "fixes #1",
		"Closed: team/calc#22.":                             "Closed: team/calc#22",
		"resolve GH-3":                                      "resolve GH-3",
		"FIX https://git.example.com/team/calc/issues/4 ok": "FIX https://git.example.com/team/calc/issues/4",
		"Fix for task 1: See #1":                            "",
		"It prefixes #1":                                    "",
	} {
		if got := closingKeyword.FindString(text); got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
