package goal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var readable = map[string]Goal{
	" \n":                               {},
	"Add it.\n\n---\nstatus: done\n":    {Status: Active, Objective: "Add it.\n\n---\nstatus: done"},
	"---\n---\nAdd it.":                 {Status: Active, Objective: "Add it."},
	"---\nstatus:\n---\nAdd it.":        {Status: Active, Objective: "Add it."},
	"---\nstatus: done\n---":            {Status: Done},
	"---\nreason: 404\n---\n":           {Status: Active, Reason: "404"},
	"\n--- \nStatus: DONE # now\n---\t": {Status: Done},
	"\ufeff---\r\nstatus: blocked\r\nreason: |\r\n  no\r\n  key\r\n---\r\nAdd it.\r\n": {Blocked, "no\nkey", "Add it."},
	"\xff\xfeH\x00i\x00": {Status: Active, Objective: "Hi"},
}

var unreadable = map[string]string{
	"---\nstatus: done\n":          "not closed",
	"---":                          "not closed",
	"---\nstatus: finished\n---\n": "use active, done or blocked",
	"---\nstate: done\n---\n":      `the key "state"`,
	"---\nstatus: done\nstatus: active\n---\n": "already defined",
	"---\nstatus: done\nStatus: active\n---\n": "status twice",
	"---\nreason: no: key\n---\n":              "quote a reason",
	"---\n- done\n---\n":                       "in YAML",
	strings.Repeat("x", maxFileBytes+1):        "larger than 64 KB",
}

func TestParse(t *testing.T) {
	for src, want := range readable {
		if got, err := Parse([]byte(src)); got != want || err != nil {
			t.Errorf("%q gave %+v, %v", src, got, err)
		}
	}
	for src, want := range unreadable {
		if _, err := Parse([]byte(src)); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q gave %v", src, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for src := range readable {
		f.Add(src, "it's \"a\": \n---\n#")
	}
	for src := range unreadable {
		f.Add(src[:min(len(src), 100)], "")
	}
	f.Fuzz(func(t *testing.T, src, reason string) {
		g, err := Parse([]byte(src))
		if err != nil || g == (Goal{}) || len(src) > maxFileBytes/8 {
			return
		}
		g.Reason = strings.ToValidUTF8(reason, "")
		again, err := Parse([]byte(g.String()))
		g.Reason = strings.TrimSpace(oneLine(g.Reason))
		if again != g || err != nil {
			t.Fatalf("%+v was read back as %+v, %v", g, again, err)
		}
	})
}

func goalFile(t *testing.T, text string) file {
	t.Helper()
	f := file{path: filepath.Join(t.TempDir(), FileName)}
	if text != "" {
		write(t, f, text)
	}
	return f
}

func write(t *testing.T, f file, text string) {
	t.Helper()
	if err := os.WriteFile(f.path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestSettle(t *testing.T) {
	for _, c := range []struct {
		text          string
		limit         Cap
		continuations int
		want          Status
		again         bool
	}{
		{"", DefaultCap, 0, "", false},
		{"Add it.", DefaultCap, 31, Active, true},
		{"Add it.", DefaultCap, 32, Blocked, false},
		{"Add it.", 0, 0, Blocked, false},
		{"Add it.", Off, 0, Active, false},
		{"---\nstatus: done\n---\n", 0, 0, Done, false},
		{"---\nstatus: blocked\n---\n", DefaultCap, 0, Blocked, false},
	} {
		dir := filepath.Dir(goalFile(t, c.text).path)
		g, again, err := c.limit.Settle(dir, c.continuations)
		if stored, _ := Read(dir); g.Status != c.want || again != c.again || err != nil || stored != g {
			t.Errorf("%+v gave %+v, %v, %v, and left %+v", c, g, again, err, stored)
		}
	}
}

func TestTheCapLeavesAFileThatChangedMeanwhile(t *testing.T) {
	for edit, want := range map[string]Status{"---\nstatus: done\n---\n": Done, "Add more.": Blocked} {
		f := goalFile(t, "Add it.")
		f.beforeRename = func() { write(t, f, edit) }
		g, again, err := Cap(0).settle(f, 0)
		if left, _ := f.content(); g.Status != want || again || err != nil || string(left) != edit {
			t.Errorf("%q gave %+v, %v, %v, and left %q", edit, g, again, err, left)
		}
	}
}

func TestALinkIsNoGoal(t *testing.T) {
	f := goalFile(t, "")
	if err := os.Symlink(goalFile(t, "A secret.").path, f.path); err != nil {
		t.Skip(err)
	}
	if g, _, err := f.read(); !errors.Is(err, ErrMalformed) {
		t.Errorf("it gave %+v, %v", g, err)
	}
}

func Example() {
	dir, _ := os.MkdirTemp("", "private")
	defer os.RemoveAll(dir)

	_ = Begin(dir, "Add Double.")
	for continuations, again := 0, true; again; continuations++ {
		var g Goal
		g, again, _ = Cap(1).Settle(dir, continuations) // after each of the agent's turns
		fmt.Print(g)
	}
	// Output:
	// ---
	// status: active
	// ---
	// Add Double.
	// ---
	// status: blocked
	// reason: 'the goal is still active at the cap on continuations (1)'
	// ---
	// Add Double.
}
