package lines

import (
	"fmt"
	"testing"
)

func TestALineIsSplitIntoCodeStringsAndComment(t *testing.T) {
	for _, c := range [][4]string{ // a file, its source, and the code and the comment of its last line
		{"a.go", "package a\n\tvar a = \"//é\" // b", `var a = """"""     `, "// b"},
		{"a.py", "'''\n# a\n'''\r\nb = 1  # c\r\n", "b = 1     ", "# c"},
		{"a.js", "\ufeff/* a\n b */ c()", "     c()", "b */"},
		{"tool", "#!/bin/sh\necho '#' # a\n", `echo """    `, "# a"},
	} {
		all := Read(c[0], "", c[1]).Lines
		if last := all[len(all)-1]; last.Code != c[2] || last.Comment != c[3] {
			t.Errorf("%s: got %q and %q", c[0], last.Code, last.Comment)
		}
	}
}

func TestALineThatIsOnlyIndentedIsNotAdded(t *testing.T) {
	f := Read("a.py", "a()\nb()\nc()\n", "a()\r\nif x:\r\n    b()\r\n\r\nd()\r\n")
	var added []int
	for _, l := range f.Added() {
		added = append(added, l.Number)
	}
	if got := fmt.Sprint(added, len(f.Removed), f.Lines[2].Parent.Number); got != "[2 5] 1 2" {
		t.Errorf("got %s", got)
	}
}

func TestReplacingKeepsIndentationAndEnding(t *testing.T) {
	if got, fits := Replace("a\r\n\tb\r\n", 2, "c"); got != "a\r\n\tc\r\n" || !fits {
		t.Errorf("got %q", got)
	}
	if _, fits := Replace("a", 2, "c"); fits {
		t.Error("a line that is not there was replaced")
	}
}
