package config

import (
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
