package proof

import (
	"testing"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

func TestWhatKillsAMutant(t *testing.T) {
	named := func(a, b results.Outcome, faults ...results.Fault) results.Reports {
		return results.Reports{{Command: "test", Runner: "go", Tests: []results.Test{{ID: "a", Outcome: a}, {ID: "b", Outcome: b}}, Faults: faults}}
	}
	exited := func(output string) results.Reports {
		return results.Reports{{Command: "test", Output: output, Faults: []results.Fault{{Kind: results.Exited, ID: "$ test"}}}}
	}
	const pass, fail = results.Passed, results.Failed
	passing, quiet := named(pass, pass), results.Reports{{Command: "test"}}
	for name, c := range map[string]struct {
		before, after results.Reports
		flaky         []string
		want          Fate
	}{
		"all passes":                 {passing, passing, nil, Survived},
		"a test fails":               {passing, named(pass, fail), nil, Killed},
		"it failed before":           {named(pass, fail), named(pass, fail), nil, Survived},
		"it is known to be flaky":    {passing, named(pass, fail), []string{"b"}, Survived},
		"it hangs":                   {passing, named(pass, pass, results.Fault{Kind: results.TimedOut, ID: "$ test"}), nil, Killed},
		"it does not build":          {passing, named(pass, pass, results.Fault{Kind: results.Unbuilt, ID: "m"}), nil, Void},
		"a command fails":            {quiet, exited("want 2"), nil, Killed},
		"a command's compiler fails": {quiet, exited("./a.go:3:2: undefined: x"), nil, Void},
		"a parser's test fails":      {quiet, exited("got: syntax error near x\nSyntaxError: bad JSON"), nil, Killed},
		"the shell cannot read it":   {quiet, exited("t.sh: 3: ./a.sh: Syntax error: end of file"), nil, Void},
		"Python cannot read it":      {quiet, exited("    if (\n       ^\nSyntaxError: never closed"), nil, Void},
		"set-up fails":               {passing, nil, nil, Void},
	} {
		if got := FateOf(c.before, c.after, c.flaky); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhenTestsAreWeak(t *testing.T) {
	survivor, killed := state.Mutant{File: "a.py", Line: 1, Text: "pass"}, state.Mutant{File: "a.py", Line: 2, Killed: true}
	extended := linesOf(t, nil, files{"a.py": "def a():\n    pass\n"})
	for name, c := range map[string]struct {
		w       Written
		mutants []state.Mutant
		isWeak  bool
	}{
		"none is killed":                    {extended, []state.Mutant{survivor}, true},
		"one is killed":                     {extended, []state.Mutant{survivor, killed}, false},
		"the added lines do nothing":        {extended, nil, true},
		"the fix takes lines away":          {linesOf(t, files{"a.py": "a()\nb()\n"}, files{"a.py": "a()\n"}), nil, false},
		"names are only passed on":          {linesOf(t, nil, files{"a.py": "# Kept.\nfrom b import (\n    c,\n)\n", "a.ts": "export { c } from './b'\n"}), nil, false},
		"a name is exported":                {linesOf(t, nil, files{"a.js": "exports.two = two;\n"}), nil, false},
		"a literal gains an entry":          {linesOf(t, files{"a.js": "a = {\n}\n"}, files{"a.js": "a = {\n  email: f(u.email),\n}\n"}), nil, false},
		"that entry is an empty function":   {linesOf(t, files{"a.js": "a = {\n}\n"}, files{"a.js": "a = {\n  send(to) {},\n}\n"}), nil, true},
		"a comment satisfies the test":      {linesOf(t, nil, files{"a.py": "# Retries go here.\n"}), nil, true},
		"a new table is empty":              {linesOf(t, nil, files{"a.py": "ROUTES = []\n"}), nil, true},
		"the language has no mutants":       {linesOf(t, nil, files{"a.hs": "a = 1\n"}), nil, false},
		"the fix is in a file with no code": {linesOf(t, nil, files{"a.json": "[1]\n"}), nil, false},
	} {
		if got := c.w.WeakTests(state.Strength{Mutants: c.mutants}); (len(got) > 0) != c.isWeak {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestALineThatOnlyMovesIsMutatedLast(t *testing.T) {
	const old = "def a(n):\n    if n:\n        return n\n"
	got := linesOf(t, files{"old.py": old}, files{"old.py": "", "new.py": old + "def b(k):\n    return k\n"}).Mutants()
	if len(got) != 3 || got[0].String() != "new.py:5: return None" {
		t.Errorf("got %v", got)
	}
}
