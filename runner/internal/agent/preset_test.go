package agent

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/internal/sys/proc"
)

func TestEveryListedPresetHasItsFile(t *testing.T) {
	registered := slices.Sorted(maps.Keys(presets))
	if listed := slices.Sorted(slices.Values(config.Presets)); !slices.Equal(listed, registered) {
		t.Errorf("config.Presets has %q, and the files register %q", listed, registered)
	}
	for name, p := range presets {
		if p.title == "" || p.command == "" || p.speaksACP() != (p.loginStatusArgs == nil) {
			t.Errorf("%s lacks a title or a command, or has only one of drive and loginStatusArgs", name)
		}
	}
}

// addAcme does what a new program's file and its line in config.Presets would do.
func addAcme(t *testing.T) {
	t.Helper()
	listed := config.Presets
	t.Cleanup(func() {
		config.Presets = listed
		delete(presets, "acme")
	})
	config.Presets = append(slices.Clip(listed), "acme")
	register(preset{
		name:         "acme",
		title:        "Acme Coder",
		command:      "acme-cli serve",
		ownVariables: []string{"ACME_"},
		account:      loginOrKey("acme-cli login", "ACME_API_KEY"),
		ruleFiles:    []standing.Format{{Glob: "ACME.md", Parse: standing.ParseMarkdown}},
		prepare: func(c *proc.Command, _ program, _ Turn) error {
			c.Args = append(c.Args, "--ask")
			return nil
		},
	})
}

func TestANewAgentTakesOneFileAndOneLine(t *testing.T) {
	addAcme(t)
	home := machine(t, "ACME_API_KEY=secret-key-1", "ACME_SESSION_TOKEN=secret-key-2")
	file := filepath.Join(home, config.FileName)
	write(t, file, "agent: acme\nagents: {acme: {keys: [ACME_API_KEY]}}")
	settings, err := config.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	if err := settings.Validate(); err != nil {
		t.Fatal(err)
	}
	if _, _, err := Choose(config.Default(), home, &Toolbox{}); err == nil || !strings.Contains(err.Error(), "or Acme Coder") {
		t.Errorf("it is not among the programs to install: %v", err)
	}

	write(t, filepath.Join(home, "bin", "acme-cli"), "#!/bin/sh\n"+speech+`echo "$*" > started; begin; expect session/prompt
		ask '{"toolCallId":"1","kind":"execute","title":"git push"}' no; refuse '{"code":401,"message":"Who?"}'; hear`)
	if got := Detect(); got != "acme" {
		t.Errorf("detected %q", got)
	}
	if got := Describe(settings, "acme").Billing; got != "bills ACME_API_KEY" {
		t.Errorf("it %s", got)
	}
	if got := Secrets(settings, "acme", home); !slices.Equal(got, []string{"ACME_SESSION_TOKEN=… for the login of acme"}) {
		t.Errorf("it is given %q", got)
	}
	if !standing.IsRuleFile("web/ACME.md") {
		t.Error("its rule file is not known")
	}

	a, _, err := Choose(settings, home, &Toolbox{})
	if err != nil {
		t.Fatal(err)
	}
	turn := newTurn(t)
	result, err := a.Take(t.Context(), turn)
	if got := fileOf(t, turn, "started"); got != "serve --ask\n" {
		t.Errorf("it was started with %q", got)
	}
	if len(result.Denials) != 1 || !strings.HasSuffix(unavailable(err).Remedy, "run `acme-cli login`") {
		t.Errorf("%+v, %#v", result, err)
	}
}
