package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestSandboxReplacesWhatAnEarlierFileSaid(t *testing.T) {
	for src, want := range map[string]Sandbox{
		"jobs: 1":               {Off: true, Write: []string{"/earlier"}},
		"sandbox: on":           {},
		"sandbox: true":         {},
		"sandbox: off":          {Off: true},
		"sandbox: False":        {Off: true},
		"sandbox: {write: []}":  {},
		"sandbox: {write: out}": {Write: []string{"out"}},
		`sandbox: {write: [~/.a, "~", /b c, ../d]}`: {Write: []string{"~/.a", "~", "/b c", "../d"}},
	} {
		c := Config{Sandbox: Sandbox{Off: true, Write: []string{"/earlier"}}}
		if err := c.read("f", []byte(src)); err != nil || !reflect.DeepEqual(c.Sandbox, want) {
			t.Errorf("%q: got %+v, %v; want %+v", src, c.Sandbox, err, want)
		}
	}
}

func TestSandboxFaults(t *testing.T) {
	for src, want := range map[string]string{
		"sandbox: strict":                  "f:1: sandbox: expected on, off, or",
		"sandbox: [/a]":                    "f:1: sandbox: expected on, off, or",
		"sandbox: {writes: [/a]}":          `did you mean "write"?`,
		"sandbox: {read: [/a]}":            "f:1: sandbox.read: unknown key; use write",
		"sandbox: {write: [~]}":            `put "~" in quotes`,
		`sandbox: {write: [""]}`:           "is not a path",
		`sandbox: {write: ["a\nb"]}`:       "is not a path",
		"sandbox: {write: [[a]]}":          "expected text",
		"sandbox: {write: [~ann/a]}":       "only your own home folder",
		"sandbox:\n  write:\n  - $HOME/a":  `f:3: sandbox.write: "$HOME/a": variables are not expanded`,
		"sandbox: {write: [/var/data/**]}": "globs are not expanded",
	} {
		c := Default()
		if err := c.read("f", []byte(src)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q:\n got %v\nwant %s", src, err, want)
		}
	}
}
