package process_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/packs/process"
	"github.com/loop/loop/runner/tool"
)

type (
	args     = packtest.Args
	files    = gittest.Files
	profiles = map[string][]string
)

func agentWith(t *testing.T, o process.Options, content files) *packtest.Agent {
	t.Helper()
	a := packtest.New(t, process.Pack(o), t.TempDir())
	gittest.Write(t, a.Dir, content)
	return a
}

func allowing(programs ...string) process.Options { return process.Options{Allow: programs} }

func line(program string, arguments ...string) args {
	return args{"program": program, "args": arguments}
}

func TestProfiles(t *testing.T) {
	a := agentWith(t, process.Options{Profiles: profiles{"lint": {"cat note"}, "suite": {"echo configured"}}}, files{"note": "at the root"})
	a.OK("process/test", nil, "configured")
	a.Tests = profiles{"task": nil, "suite": {"echo whole | tr a-z A-Z"}}
	a.OK("process/test", nil, "WHOLE", "passed")
	a.Tests["task"] = []string{"echo one", "echo two >&2; exit 3", "echo three"}
	packtest.Equal(t, a.OK("process/test", nil), "$ echo one\none\n$ echo two >&2; exit 3\ntwo\n[failed: exit status 3]")
	a.OK("process/test", args{"profile": "lint"}, "at the root")
	a.Fails(tool.Invalid, "process/test", args{"profile": "echo hello"}, "lint, suite, task")
	agentWith(t, process.Options{}, nil).Fails(tool.Failed, "process/test", nil, "process_run")
}

func TestALongFailureKeepsItsEnd(t *testing.T) {
	a := agentWith(t, process.Options{Profiles: profiles{"suite": {"seq 500000; exit 1"}}}, nil)
	if text := a.OK("process/test", nil, "left out", "500000\n[failed: exit status 1]"); len(text) > 32<<10 {
		t.Errorf("%d bytes", len(text))
	}
}

func TestArgumentsReachNoShell(t *testing.T) {
	a := agentWith(t, allowing("printf", "./tool.cmd"), nil)
	packtest.Equal(t, a.OK("process/run", line("printf", "<%s>", "a b", "$HOME", "; touch x", "*", "")), "<a b><$HOME><; touch x><*><>\n[exit status 0]")
	a.Fails(tool.Denied, "process/run", line("./tool.cmd", "a&b"), "batch file")
}

func TestAProjectCanBeBegunFromNothing(t *testing.T) {
	a := agentWith(t, process.Options{}, nil)
	a.OK("process/run", line("mkdir", "api"), "[exit status 0]")
	a.OK("process/run", args{"program": "go", "args": []string{"mod", "init", "api"}, "dir": "api"}, "[exit status 0]")
	a.OK("process/run", args{"program": "go", "args": []string{"list", "-m"}, "dir": "api"}, "api\n[exit status 0]")
	a.OK("process/run", line("go", "nonsense"), "unknown command", "[failed: exit status 2]")
	a.Fails(tool.Denied, "process/run", line("docker", "ps"), "`docker ps` is not among the allowed commands")
	a.Fails(tool.Denied, "process/run", line("sh", "-c", "docker ps"), "`docker ps` is not among")
}

func TestDefaultStandsForTheUsualPrograms(t *testing.T) {
	a := agentWith(t, allowing("default", "sync"), nil)
	a.OK("process/run", line("go", "version"), "go version")
	a.OK("process/run", line("sync", "--version"), "exit status")
	agentWith(t, allowing("echo"), nil).Fails(tool.Denied, "process/run", line("go"), "use one of echo")
	agentWith(t, process.Options{Allow: []string{}}, nil).Fails(tool.Denied, "process/run", line("go"), "no program is")
	agentWith(t, allowing("sh"), nil).OK("process/run", line("sh", "-c", "echo by choice; unlisted"), "by choice")
}

func TestNoEntryAllowsAPush(t *testing.T) {
	a := agentWith(t, allowing("default", "git", "sh"), nil)
	for _, call := range []args{line("git", "push"), line("sh", "-c", "git push"), line("npm", "publish"), line("make", "deploy")} {
		a.Fails(tool.Denied, "process/run", call, "publish")
	}
}

func TestTheProjectsScriptsAndTestCommandsAreAllowed(t *testing.T) {
	a := agentWith(t, process.Options{}, files{"web/check": "#!/bin/sh\necho checked $1"})
	gittest.Sh(t, a.Dir, "chmod +x web/check")
	a.Tests = profiles{"task": {"sync web", "((("}}
	a.OK("process/run", line("sync", "web"), "exit status")
	a.OK("process/run", line("web/check", "a"), "checked a")
	a.OK("process/run", args{"program": "./check", "dir": "web"}, "checked")
	for _, program := range []string{"sync", "check", "default", "/sbin/check"} {
		a.Fails(tool.Denied, "process/run", line(program))
	}
}

func TestANameNeverLeadsToAFileOfTheWorkspace(t *testing.T) {
	const planted = "#!/bin/sh\necho planted"
	a := agentWith(t, allowing("echo", "only-here", "bin/own"), files{"echo": planted, "bin/echo": planted, "bin/sh": planted, "bin/only-here": planted, "bin/own": planted})
	links := t.TempDir()
	a.Private = t.TempDir()
	a.Tests = profiles{"suite": {"echo real"}}
	gittest.Sh(t, a.Dir, fmt.Sprintf("chmod +x echo bin/*; cp echo %s; ln -s $PWD/echo %[2]s/echo; ln -s $PWD/bin %[2]s/bin", a.Private, links))
	gittest.Sh(t, a.Dir, "mkdir swapped; ln -s $(command -v env) swapped/echo")
	t.Chdir(a.Dir)
	a.Env = []string{"PATH=" + strings.Join([]string{"", ".", "bin", a.Dir + "/bin", a.Dir + "/swapped", a.Private, links, links + "/bin", os.Getenv("PATH")}, ":")}

	packtest.Equal(t, a.OK("process/run", line("echo", "real")), "real\n[exit status 0]")
	a.OK("process/test", nil, "\nreal\n")
	a.Fails(tool.Failed, "process/run", line("only-here"), "not installed")
	for _, program := range []string{"./echo", "bin/echo", a.Dir + "/echo", "own"} {
		a.Fails(tool.Denied, "process/run", line(program))
	}
	a.OK("process/run", line("./bin/own"), "planted")
	a.OK("process/run", line(a.Dir+"/bin/own"), "planted")
}

func TestTheFolderIsConfined(t *testing.T) {
	a := agentWith(t, allowing("ls"), files{"sub/inner": "", ".git/config": ""})
	outside := t.TempDir()
	gittest.Sh(t, a.Dir, "ln -s "+outside+" out")
	a.OK("process/run", args{"program": "ls", "dir": filepath.Join(a.Dir, "sub")}, "inner")
	for _, dir := range []string{"..", outside, "out", ".git"} {
		a.Fails(tool.Denied, "process/run", args{"program": "ls", "dir": dir})
	}
	for _, dir := range []string{"absent", "sub/inner"} {
		a.Fails(tool.Invalid, "process/run", args{"program": "ls", "dir": dir}, "not a folder")
	}
}

func TestTheEnvironmentIsFiltered(t *testing.T) {
	kept := strings.Fields("HOME LC_TIME https_proxy GOFLAGS CARGO_HOME npm_config_registry UV_INDEX_X_PASSWORD NAMED NAMED_TOKEN")
	dropped := strings.Fields(`UNKNOWN GITHUB_TOKEN SOME_API_KEY NAMED_API_KEY SSH_AUTH_SOCK GOOGLE_APPLICATION_CREDENTIALS
		CARGO_REGISTRY_TOKEN npm_config__auth NODE_AUTH_TOKEN`)
	a := agentWith(t, process.Options{Allow: []string{"env"}, Profiles: profiles{"suite": {"env"}}, Env: []string{"NAMED", "NAMED_TOKEN", "NAMED_API_KEY"}}, nil)
	a.Env = []string{"PORT=4000"}
	want := []string{"PORT=4000", "PATH="}
	for _, name := range kept {
		t.Setenv(name, "kept")
		want = append(want, name+"=kept")
	}
	for _, name := range dropped {
		t.Setenv(name, "dropped")
	}
	for _, text := range []string{a.OK("process/run", line("env"), want...), a.OK("process/test", nil, want...)} {
		for variable := range strings.Lines(text) {
			if strings.Contains(variable, "=dropped") {
				t.Errorf("it was given %s", variable)
			}
		}
	}
}

func TestTimeLimits(t *testing.T) {
	for _, each := range agentWith(t, process.Options{}, nil).Set.Tools() {
		packtest.Equal(t, each.Timeout, 15*time.Minute)
	}
	a := agentWith(t, process.Options{Allow: []string{"sleep"}, Timeout: 50 * time.Millisecond}, nil)
	a.Fails(tool.TimedOut, "process/run", line("sleep", "3600"), "50ms")
}

func TestAnEndedCallKeepsItsOutputAndLeavesNoProcess(t *testing.T) {
	a := agentWith(t, process.Options{Profiles: profiles{"suite": {"seq 7 8; sleep 3600 > pipe & wait"}}}, nil)
	gittest.Sh(t, a.Dir, "mkfifo pipe")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan tool.Result)
	go func() { result <- a.Set.Call(ctx, "process/test", tool.Call{Workspace: a.Workspace}) }()
	pipe, err := os.Open(filepath.Join(a.Dir, "pipe"))
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	cancel()
	if r := <-result; r.Code != tool.Failed || !strings.Contains(r.Text, "7\n8") {
		t.Error(r)
	}
	if _, err := io.ReadAll(pipe); err != nil { // The read ends when the child does.
		t.Error(err)
	}
}

func TestMalformedInput(t *testing.T) {
	a := agentWith(t, allowing("echo"), nil)
	for _, arguments := range []args{{}, line(""), {"program": "echo", "args": "a b"}, {"program": "echo", "env": "A=1"}, line("echo", "a\x00")} {
		a.Fails(tool.Invalid, "process/run", arguments)
	}
	a.Fails(tool.Invalid, "process/run", line("echo a && echo b"), "args")
	a.Fails(tool.Invalid, "process/test", args{"command": "echo"})
}

func TestTestingDoesNotGrantRunning(t *testing.T) {
	a := packtest.New(t, process.Pack(process.Options{Allow: []string{"echo"}, Profiles: profiles{"suite": {"true"}}}), t.TempDir(), "process/test")
	a.OK("process/test", nil, "passed")
	a.Fails(tool.Denied, "process/run", line("echo"))
}

func TestCallsRunSideBySide(t *testing.T) {
	const n = 8
	a := agentWith(t, allowing("default", "cp"), files{"go.mod": "", "note": "passed on"})
	gittest.Sh(t, a.Dir, "mkfifo 0 1 2 3")
	counts := a.Race(n, "process/run", func(i int) args { // Neither call of a pair can end before the other starts.
		pipe := fmt.Sprint(i / 2)
		return []args{line("cp", "note", pipe), line("cp", pipe, "got"+pipe)}[i%2]
	})
	packtest.Equal(t, counts[""], n)
	packtest.Equal(t, gittest.Sh(t, a.Dir, "cat got*"), strings.Repeat("passed on", n/2))
}
