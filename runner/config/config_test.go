package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestLaterFilesGoOverEarlierOnes(t *testing.T) {
	got := Default()
	for _, src := range []string{
		userTemplate,
		"jobs: 2\nattempts: 5\nagents:\n  mine: {command: [old]}\n  other: {acp: [gemini, --acp]}\ntest: {setup: &s npm ci, suite: *s}\n",
		"\ufeff" + `{"agent": "mine", "jobs": 8, "review": ["self"], "agents": {"mine": {"command": ["sleep", 1]}}}`,
		"agents:\r\n  local: {provider: openai-chat, base_url: \"http://127.0.0.1:1/v1\", model: m}\r\n  claude: {model: opus}\r\n" +
			"continuations: off\r\ntest:\r\n  suite: [true, go test ./...]\r\ntimeouts: {turn: 1h}\r\nattempts:\r\n",
	} {
		if err := got.read("loop.yaml", []byte(src)); err != nil {
			t.Fatal(err)
		}
	}
	want := Config{
		Agent: "mine", Jobs: 8, Attempts: 5, Continuations: -1, Review: []string{"self"}, ReviewRounds: 2, Mutants: 8,
		Agents: map[string]Agent{
			"mine": {Command: []string{"sleep", "1"}}, "other": {ACP: []string{"gemini", "--acp"}}, "claude": {Model: "opus"},
			"local": {Provider: "openai-chat", BaseURL: "http://127.0.0.1:1/v1", Model: "m"},
		},
		Test:     Test{Suite: []string{"true", "go test ./..."}, Setup: []string{"npm ci"}},
		Timeouts: Timeouts{Turn: time.Hour, Test: 15 * time.Minute}, Budget: Default().Budget,
	}
	if !reflect.DeepEqual(got, want) || got.Validate() != nil {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for src, want := range map[string]string{
		"agent: a\njob: 2":                      `f:2: job: unknown key; did you mean "jobs"?`,
		"jobs: 0\nattempts: x":                  "f:1: jobs: expected a whole number of at least 1\nf:2: attempts: expected a whole",
		"setup: npm ci":                         `f:1: setup: unknown key; it belongs under "test"`,
		"test:\n  command: x":                   "f:2: test.command: unknown key; use checks, files, format, jobs, keys, memory, reports, setup, setup_inputs, suite or suite_every",
		"test: go test":                         "f:1: test: expected keys with values",
		"test: {files: ['[']}":                  "is not a glob",
		"review: [selfie]":                      `"selfie" is not known; use self, critic or security`,
		"review: [self, self]":                  "self is there twice",
		"review: [{agent: codex}]":              `"" is not known`,
		"gates: [{before: 3}]":                  "f:1: gates.before: unknown key",
		"timeouts: {turn: 30}":                  "f:1: timeouts.turn: expected a length of time",
		"agents:\n  a: {model: m}":              "f:2: agents.a: needs exactly one of",
		"agents:\n  a: {command: sh a.sh}":      "f:2: agents.a.command: expected a program and its arguments",
		"budget: {run: {cost: lots}}":           "f:1: budget.run.cost: expected US dollars",
		"agents: {claude: {allow: [docker *]}}": `f:1: agents.claude.allow: "docker *" is not how one command begins`,
		"agents: {claude: {allow: a && b}}":     "is not how one command begins",
		"agents: {claude: {allow: Bash(ls)}}":   "is not how one command begins",
		"agents: {claude: {allow: [A=1 x]}}":    "is not how one command begins",
		"agents: {claude: {allow: ['']}}":       "is not how one command begins",
		"agents: {mine: {allow: [docker]}}":     "f:1: agents.mine: needs exactly one of",
		"attempts: []":                          "f:1: attempts: expected a number, or a model",
		"test: {keys: sk-secret}":               "f:1: test.keys: expected the names of variables",
		"jobs: 1\njobs: 2":                      "f:2: this is not valid YAML",
		"- a":                                   "f:1: expected keys with values",
	} {
		c := Default()
		if err := c.read("f", []byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", src, err, want)
		}
	}
}

func TestReviewsAndGates(t *testing.T) {
	for src, want := range map[string]string{
		"review: [self, critic: codex]":                            "[self critic] map[critic:codex] []",
		"review:\n  - {phase: critic, agent: codex}\n  - security": "[critic security] map[critic:codex] []",
		"review:\n  self:\n  critic: {agent: codex}":               "[self critic] map[critic:codex] []",
		"gates: [1.10, Layer A, {after: [2, 3]}]":                  "[] map[] [1.10 Layer A 2, 3]",
		"gates: {calc: [end], other: 3}":                           "[] map[] [end]",
		"gates: each":                                              "[] map[] [each]",
	} {
		c := Default()
		must(t, c.read("f", []byte(src)))
		if got := fmt.Sprint(c.Review, c.Reviewers, c.GatesOf("calc")); got != want {
			t.Errorf("%q: got %s", src, got)
		}
	}
}

func TestAnEntryThatOnlyAllowsAddsToTheEarlierOne(t *testing.T) {
	c := Default()
	must(t, c.read("user", []byte("agents: {mine: {acp: [mine], allow: jq}, claude: {model: opus, allow: jq}}")))
	must(t, c.read("repository", []byte(`agents: {mine: {allow: [docker compose, "cat '/a *'"]}, claude: {effort: low, allow: psql}}`)))
	want := map[string]Agent{
		"mine":   {ACP: []string{"mine"}, Allow: []string{"jq", "docker compose", "cat '/a *'"}},
		"claude": {Effort: "low", Allow: []string{"psql"}},
	}
	if !reflect.DeepEqual(c.Agents, want) {
		t.Errorf("got %+v", c.Agents)
	}
}

func TestAnEntryThatOnlyNamesSecretsAddsToTheEarlierOne(t *testing.T) {
	c := Default()
	must(t, c.read("user", []byte("agents: {claude: {model: opus, secrets: [NPM_TOKEN]}}")))
	must(t, c.read("repository", []byte("agents: {claude: {secrets: [DATABASE_URL]}}")))
	want := Agent{Model: "opus", Secrets: []string{"NPM_TOKEN", "DATABASE_URL"}}
	if !reflect.DeepEqual(c.Agents["claude"], want) {
		t.Errorf("got %+v", c.Agents)
	}
}

func TestAnUnknownAgentIsRefused(t *testing.T) {
	c := Default()
	c.Agent = "cladue"
	if err := c.Validate(); err == nil || !strings.Contains(err.Error(), `did you mean "claude"?`) {
		t.Errorf("got %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUserFileIsPrivateAndKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config", "loop", "config.yaml")
	must(t, EnsureUserFile(path))
	for name, want := range map[string]os.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %o", name, info, err, want)
		}
	}
	must(t, os.WriteFile(path, []byte("jobs: 9"), 0o600))
	must(t, EnsureUserFile(path))
	if c, err := Load(path); err != nil || c.Jobs != 9 {
		t.Errorf("after a second call: %+v, %v", c, err)
	}
}

func TestUserFileRefusals(t *testing.T) {
	root := t.TempDir()
	elsewhere := t.TempDir()
	must(t, os.Symlink(elsewhere, filepath.Join(root, "linked")))
	must(t, os.Symlink(filepath.Join(elsewhere, "target"), filepath.Join(root, "link.yaml")))
	for _, c := range []struct {
		path string
		user int
		want string
	}{
		{"linked/config.yaml", os.Geteuid(), "symbolic link"},
		{"link.yaml", os.Geteuid(), "symbolic link"},
		{"config.yaml", os.Geteuid() + 1, "another user"},
	} {
		if err := ensureUserFile(filepath.Join(root, c.path), c.user); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.path, err, c.want)
		}
	}
	if entries, _ := os.ReadDir(elsewhere); len(entries) > 0 {
		t.Errorf("wrote through a link: %v", entries)
	}
}

func TestAFileAsItIsSavedGivesTheSameSettings(t *testing.T) {
	for _, text := range []string{
		"Jobs: 2\r\nTEST:\r\n  Suite: [a, b]", "\ufeff\n# Title\n---\njobs:\u00a02\ntest:\n\tsuite:\n\t\t- a\n\t\t- b",
		"jobs：2\ntest：\n  suite：［a，b］", "jobs: 2\ntest:\n  suite:\n    * a\n    * b", "jobs: 2\ntest:\n  suite:\n    • a\n    • b",
	} {
		path := filepath.Join(t.TempDir(), "loop.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if c, err := Load(path); err != nil || c.Jobs != 2 || strings.Join(c.Test.Suite, ",") != "a,b" {
			t.Errorf("%q gives %d jobs and the suite %q (%v)", text, c.Jobs, c.Test.Suite, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("agent: a\nagents:\n  a: &a {command: [b]}\n  b: *a\ntest: {suite: [x]}\ngates: [1]")
	f.Add("jobs: " + strings.Repeat("[", 100))
	path := filepath.Join(f.TempDir(), "loop.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Errorf("the error does not say where: %v", err)
		}
	})
}

func TestCapsAndStepsAsPeopleWriteThem(t *testing.T) {
	c := Default()
	err := c.read("f", []byte("budget: {task: {cost: $0.50, tokens: 1.5M, time: off}}\nattempts: [default, opus, {agent: codex, effort: high}]"))
	if steps := []Step{{}, {Model: "opus"}, {Agent: Codex, Effort: "high"}}; err != nil || c.Attempts != 3 || !reflect.DeepEqual(c.Steps, steps) {
		t.Errorf("got %+v, %v", c.Steps, err)
	}
	if want := (Budget{Task: Caps{Cost: 0.5, Tokens: 1_500_000}, Run: Default().Budget.Run}); c.Budget != want {
		t.Errorf("got %+v", c.Budget)
	}
}

func TestHowTasksAreScrutinized(t *testing.T) {
	for src, want := range map[string]Config{
		"":                                 {Mutants: 8},
		"mutants: 3\ntask_review: codex":   {Mutants: 3, TaskReview: TaskReview{Step: Step{Agent: "codex"}}},
		"mutants: off\ntask_review: false": {TaskReview: TaskReview{Off: true}},
		"mutants: 0\ntask_review: {model: haiku, effort: low}": {TaskReview: TaskReview{Step: Step{Model: "haiku", Effort: "low"}}},
	} {
		got := Default()
		if err := got.read("f", []byte(src)); err != nil || got.Mutants != want.Mutants || got.TaskReview != want.TaskReview {
			t.Errorf("%q: got %d and %+v, %v", src, got.Mutants, got.TaskReview, err)
		}
	}
}
