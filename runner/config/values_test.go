package config

import (
	"slices"
	"strings"
	"testing"
)

func TestMemoryAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]int64{
		"4GB": 4 << 30, "512MiB": 512 << 20, "1.5 gb": 3 << 29, "2g": 2 << 30, `"8Gi"`: 8 << 30, "off": -1, "OFF": -1, "false": -1, "~": 0,
	} {
		c := Default()
		must(t, c.read("f", []byte("test:\n  memory: "+text)))
		if c.Test.Memory != want {
			t.Errorf("%s is %d bytes, want %d", text, c.Test.Memory, want)
		}
	}
	for _, text := range []string{"4", "4096", "0GB", "-1GB", "1,5GB", "GB", "4 GBs", "50%", "NaN GB", "1e30GB", "on", "[4GB]"} {
		c := Default()
		err := c.read("f", []byte("test:\n  memory: "+text))
		if err == nil || !strings.HasPrefix(err.Error(), "f:2: test.memory: expected an amount of memory") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestEverySwitchTakesEverySpelling(t *testing.T) {
	const switches = "hidden_tests: X\nsandbox: X\nworktrees: {hooks: X}\n"
	for _, word := range []string{"false", "FALSE", "False", "No", "OFF", `"off"`} {
		c := Default()
		c.HiddenTests = true
		must(t, c.read("f", []byte(strings.ReplaceAll(switches+"continuations: X\nbudget: {run: {cost: X, time: X}}", "X", word))))
		if c.HiddenTests || !c.Sandbox.Off || !c.Worktrees.SkipHooks {
			t.Errorf("%s leaves a switch on: %+v", word, c)
		}
		if c.Continuations != -1 || c.Budget.Run.Cost != 0 || c.Budget.Run.Time != 0 {
			t.Errorf("%s leaves a limit on: %+v", word, c)
		}
	}
	for _, word := range []string{"true", "TRUE", "True", "yes", "On"} {
		c := Default()
		must(t, c.read("f", []byte(strings.ReplaceAll(switches, "X", word))))
		if !c.HiddenTests || c.Sandbox.Off || c.Worktrees.SkipHooks {
			t.Errorf("%s turns a switch off: %+v", word, c)
		}
	}
}

func TestOffIsNoCommand(t *testing.T) {
	c := Default()
	must(t, c.read("f", []byte("notify: x\nreview: self\ngates: end")))
	must(t, c.read("f", []byte("notify: OFF\nreview: No\ngates: false\ntest: {setup: FALSE, checks: off, format: 'false', suite: false}")))
	if c.Notify != "" || len(c.Review)+len(c.Gates) > 0 {
		t.Errorf("got %+v", c)
	}
	for _, none := range [][]string{c.Test.Setup, c.Test.Checks} {
		if none == nil || len(none) > 0 {
			t.Errorf("got %#v", none)
		}
	}
	if got := slices.Concat(c.Test.Format, c.Test.Suite); !slices.Equal(got, []string{"false", "false"}) {
		t.Errorf("the programs are %q", got)
	}
}

func TestNullLeavesASettingAsItIs(t *testing.T) {
	for _, null := range []string{"null", "Null", "NULL", "~", ""} {
		c := Default()
		must(t, c.read("f", []byte(strings.ReplaceAll("jobs: X\nnotify: X\ntest:\n  setup: X\n", "X", null))))
		if c.Jobs != 4 || c.Notify != "" || c.Test.Setup != nil {
			t.Errorf("%q gives %+v", null, c)
		}
	}
}

func TestTabsKeepACommandAsItIsWritten(t *testing.T) {
	for src, want := range map[string]string{
		"test:\n  suite: go\ttest ./...\t# all\njobs: 2":                  "go\ttest ./...",
		"test:\n  suite:\t[go\ttest,\tb]":                                 "go\ttest|b",
		"test:\n  suite:\n  -\tgo\ttest\n    ./...\n  - b\t\n":            "go\ttest ./...|b",
		"test:\n  setup: a\n\tsuite: b":                                   "b",
		"test:\n\tsuite: |\n\t\tcat <<-E\n\t\t\tx\n\n\t\t* y\n\tsetup: a": "cat <<-E\n\tx\n\n* y",
		"test:\n  suite: |\n    echo:\n    * y\n":                         "echo:\n* y",
		"test:\n\tsuite:\n\t\t* |\n\t\t\t+ a\n\t\t* b":                    "+ a|b",
	} {
		c := Default()
		err := c.read("f", []byte(src))
		if got := strings.Join(c.Test.Suite, "|"); err != nil || got != want {
			t.Errorf("%q gives %q, %v", src, got, err)
		}
	}
}

func TestATabOfUnknownWidthIsNamed(t *testing.T) {
	for _, src := range []string{"test:\n    setup: a\n\tsuite: b", "agents:\n  claude:\n\tmodel: opus"} {
		c := Default()
		if err := c.read("f", []byte(src)); err == nil || !strings.HasPrefix(err.Error(), "f:3: this line is indented with a tab") {
			t.Errorf("%q gives %v", src, err)
		}
	}
}

func TestAFileThatIsNoSettingsGetsAShortAnswer(t *testing.T) {
	for src, want := range map[string]string{
		strings.Repeat("\n", maxBytes+1):                    "f: it is larger than 64 KB; settings need far less",
		"j\x00o\x00b\x00s\x00:\x00 \x002\x00":               "f: it has NUL bytes, as UTF-16 without a byte-order mark does; save it as UTF-8",
		"review: [" + strings.Repeat("{a: [b]},", 50) + "]": "more faults",
	} {
		c := Default()
		if err := c.read("f", []byte(src)); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v", err)
		}
	}
}
