package plugin_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/runner/tool"
)

var agreeing = plugin.Host{Root: "/repo", Spec: "calc", Consent: func(string) error { return nil }}

// entry returns one whose program is a line of shell.
func entry(name, more, script string) string {
	run, _ := json.Marshal([]string{"sh", "-c", script})
	return fmt.Sprintf(`{"name": %q, %s "run": %s}`, name, more, run)
}

func withCommands(t *testing.T, entries ...string) (p config.Plugins, dir string) {
	t.Helper()
	p, folder := load(t, "house/plugin.json", acme, "house/commands.json", `{"commands": [`+strings.Join(entries, ",")+`]}`)
	want(t, len(p.Skipped), 0)
	return p, filepath.Join(folder, "house")
}

// say gives a command to a blocked task, and returns its action and reply, or its error.
func say(t *testing.T, h plugin.Host, p config.Plugins, title, text string) string {
	t.Helper()
	r := h.Add(secrets.With(t.Context(), []string{"OURS"}), command.NewRegistry(), p.Commands)
	name, args, _ := r.Parse(text)
	var run state.Run
	run.Apply(state.Record{Event: state.Planned{Tasks: []state.Node{{ID: "3", Title: title, Kind: "code"}}}})
	run.Apply(state.Record{Event: state.TaskBlocked{Of: state.Of{Task: "3"}, Reason: "private"}})
	result, err := r.Do(command.Call{Name: name, Args: args, Sender: "owner", Task: run.Task("3"), Run: &run})
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Trim(fmt.Sprintf("%s|%s|%s", result.Action, result.Reply, result.SubTask), "|")
}

func TestHowAProgramAnswers(t *testing.T) {
	for script, outcome := range map[string]string{
		``: "/note is done",
		`echo "$LOOP_COMMAND $LOOP_ARGS $LOOP_TASK $LOOP_ROOT ${PWD##*/}"`: "note $(id) `id` 3 /repo house",
		`echo '{"reply": "again", "action": "retry"}'`:                     "retry|again",
		`echo '{"sub_task": "More"}'`:                                      "/note is done|More",
		`echo '{"sub_task": "More", "action": "complete"}'`:                "error: task 3 cannot both end and wait for a new sub-task",
		`echo '{"refuse": true}'`:                                          `its answer cannot be read: "refuse" must be a string`,
		`echo '{"action": "land"}'`:                                        `error: unknown action "land"`,
		`echo '{"model": "huge"}'`:                                         "has no models to choose from",
		`echo '{"refuse": "not today"}'`:                                   "error: the plugin house refuses: not today",
		`echo '{"refuze": "not today"}'`:                                   `error: the plugin house: its answer cannot be read: json: unknown field "refuze"`,
		`echo '{} {"refuse": "no"}'`:                                       "there is more after the object",
		`echo '{"pass": true}'`:                                            "error: it was passed on, and nothing else answers it",
		`echo '{"action": "skip"}'; echo oh >&2; exit 4`:                   "error: the plugin house: oh (exit status 4)",
		`head -c 70000 /dev/zero`:                                          "its answer has more than 64 KB",
	} {
		p, _ := withCommands(t, entry("note", "", script))
		wantIn(t, say(t, agreeing, p, "", "/note $(id) `id`"), outcome)
	}
	p, _ := withCommands(t, entry("slow", `"timeout_seconds": 0.1,`, "sleep 600"), `{"name": "gone", "run": ["./gone"]}`)
	wantIn(t, say(t, agreeing, p, "", "/slow"), "error: the plugin house: timed out after 100ms; check its entry in ")
	wantIn(t, say(t, agreeing, p, "", "/gone"), "no such file or directory; check its entry in ")
}

func TestAProgramSeesOnlyItsOwnCommandWithoutSecrets(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "GITHUB_TOKEN", "DATABASE_URL", "CARGO_REGISTRY_TOKEN"} {
		t.Setenv(name, "hush-0123456789-"+name)
	}
	t.Setenv("HTTPS_PROXY", "http://owner:hush@127.0.0.1:9")
	t.Setenv("OURS", "listed-0123456789")
	p, dir := withCommands(t, entry("note", "", "cat >> seen; env > env"), entry("skip", `"before": true,`, "cat >> guarded"))
	for _, text := range []string{"/status", "/cancel", "/note use " + os.Getenv("GITHUB_TOKEN")} {
		say(t, agreeing, p, "Add listed-0123456789", text)
	}
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		return string(text)
	}
	want(t, read("seen"), `{"version":1,"command":"note","args":"use [redacted]","sender":"owner","spec":"calc",`+
		`"task":{"id":"3","title":"Add [redacted]","kind":"code","state":"blocked","phase":"","proof":"","model":"","effort":""}}`+"\n")
	want(t, read("guarded"), "")
	wantIn(t, read("env"), "PATH=")
	want(t, strings.Contains(read("env"), "hush"), false)
}

func TestTheHighestPriorityAnswers(t *testing.T) {
	passUnless := func(word string) string {
		return `[ "$LOOP_ARGS" = "${LOOP_ARGS#*` + word + `}" ] && echo '{"pass": true}' || echo ` + word
	}
	p, _ := withCommands(t, entry("status", `"priority": 1,`, passUnless("low")), entry("status", `"priority": 9,`, passUnless("high")))
	for text, reply := range map[string]string{"/status low high": "high", "/status low": "low", "/status": "task 3 is blocked; private"} {
		want(t, say(t, agreeing, p, "", text), reply)
	}
}

func TestAGuardCanOnlyRefuse(t *testing.T) {
	for script, outcome := range map[string]string{
		`true`:                        "skip|task 3 was blocked, and is skipped",
		`echo '{"pass": true}'`:       "skip|task 3 was blocked, and is skipped",
		`echo '{"action": "cancel"}'`: "before a command it may print only",
		`echo looking; echo '{"refuse": "never"}'`: "before a command it may print only",
		`echo '{"refuse": "never"}'`:               "error: the plugin house refuses: never",
		`echo never; exit 1`:                       "error: the plugin house: never (exit status 1)",
		`echo '{'`:                                 "error: the plugin house: its answer cannot be read",
	} {
		p, _ := withCommands(t, entry("skip", `"before": true,`, script))
		wantIn(t, say(t, agreeing, p, "", "/skip"), outcome)
	}
}

func TestAGuardCoversItsCommandsEffect(t *testing.T) {
	for answer, asked := range map[string]string{
		`{"action": "skip"}`: "skip ", `{"action": "restart"}`: "retry fresh", `{"action": "pause-all"}`: "pause all", `{"sub_task": "More"}`: "sub-task More", `{"model": ""}`: "model default",
	} {
		name, _, _ := strings.Cut(asked, " ")
		p, _ := withCommands(t, entry("other", "", "echo '"+answer+"'"), entry(name, `"before": true,`, `echo "{\"refuse\": \"$LOOP_COMMAND $LOOP_ARGS\"}"`))
		want(t, say(t, agreeing, p, "", "/other"), "error: the plugin house refuses: "+asked)
	}
}

func TestAnOverrideHasItsOwnHint(t *testing.T) {
	p, _ := withCommands(t, entry("status", `"priority": 2, "summary": "ours",`, ""), entry("status", `"priority": 1, "summary": "theirs",`, ""))
	base := command.NewRegistry()
	want(t, agreeing.Add(t.Context(), base, p.Commands).Commands()[0].Summary, "ours")
	want(t, base.Commands()[0].Summary, "say where the task stands")
}

func TestNoProgramRunsWithoutConsent(t *testing.T) {
	p, dir := withCommands(t, entry("note", "", "touch ran"), entry("skip", `"before": true,`, "touch ran"))
	refusing := plugin.Host{Root: filepath.Dir(dir), Consent: errors.New}
	want(t, say(t, refusing, p, "", "/note"), `error: the plugin house: sh -c 'touch ran'  # answers /note, in "house"`)
	want(t, say(t, refusing, p, "", "/skip"), `error: the plugin house: sh -c 'touch ran'  # may refuse /skip, in "house"`)
	wantIn(t, say(t, plugin.Host{}, p, "", "/note"), "nobody has agreed")
	_, err := os.Stat(filepath.Join(dir, "ran"))
	want(t, errors.Is(err, os.ErrNotExist), true)
}

func TestTheExampleWorksWhereverItIsCopied(t *testing.T) {
	folder := t.TempDir()
	want(t, os.CopyFS(folder, os.DirFS("../../../docs/examples")), nil)
	p := plugin.Load(nil, folder)
	want(t, names(p)+strings.Join(p.Skipped, ""), "acme/glossary /document /skip")
	want(t, say(t, agreeing, p, "Add it", "/document"), "the docs are due too|Document task 3 in the README")
	want(t, say(t, agreeing, p, `Mend the "big" security hole`, "/skip"), "error: the plugin house refuses: a task about security is never skipped")
	wantIn(t, say(t, agreeing, p, "Add it", "/skip"), "is skipped")

	var r tool.Registry
	defer r.Close()
	want(t, r.Load(mcp.As(tool.Pack{ID: "glossary", Vendor: "acme"}, mcp.Server{Command: p.Packs[0].Server.Command, Dir: p.Packs[0].Dir, Sparing: true})), nil)
	set, err := r.Grant(t.Context(), tool.Grants{"glossary"})
	want(t, err, nil)
	define, _ := set.Find("glossary_define")
	want(t, define.Vendor, "acme")
	wantIn(t, set.Call(t.Context(), "glossary/define", tool.Call{Arguments: json.RawMessage(`{"word": "Ledger"}`)}).Text, "only ever appended to")
}
