package plugin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/config"
)

const acme = `{"vendor": "acme"}`

// load writes files, by path and content in turns, into a folder of plugins, and reads that.
func load(t *testing.T, files ...string) (p config.Plugins, folder string) {
	t.Helper()
	folder = t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		want(t, os.MkdirAll(filepath.Dir(path), 0o700), nil)
		want(t, os.WriteFile(path, []byte(files[i+1]), 0o700), nil)
	}
	return plugin.Load([]string{"fs"}, folder, filepath.Join(folder, "missing")), folder
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func wantIn(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}

func names(p config.Plugins) string {
	var all []string
	for _, pack := range p.Packs {
		all = append(all, pack.Vendor+"/"+pack.ID)
	}
	for _, c := range p.Commands {
		all = append(all, "/"+c.Name)
	}
	return strings.Join(all, " ")
}

func wantSkipped(t *testing.T, p config.Plugins, parts ...string) {
	t.Helper()
	if len(p.Skipped) != 1 {
		t.Fatalf("the warnings are %q, and not one with %q", p.Skipped, parts)
	}
	for _, part := range parts {
		wantIn(t, filepath.ToSlash(p.Skipped[0]), part)
	}
}

func TestABadOrRepeatedCommandIsSkipped(t *testing.T) {
	for entry, why := range map[string]string{
		`7`:                                        "commands: type: 7 has type",
		`{"name": "Bad Name", "run": ["x"]}`:       `name: pattern: "Bad Name" does not match`,
		`{"name": null, "run": ["x"]}`:             `name: type: null has type "null", want "string"`,
		`{"name": "x"}`:                            `missing properties: ["run"]; see commands.schema.json`,
		`{"name": "x", "run": "x"}`:                "run: type",
		`{"name": "x", "run": [""]}`:               "run: minLength",
		`{"name": "x", "run": ["x"], "points": 1}`: `"points"`,
		`{"name": "x", "run": ["x"], "timeout_seconds": 31}`: "timeout_seconds: maximum",
		`{"name": "one", "run": ["x"]}`:                      "has a /one with the same priority",
		`{"name": "skip", "run": ["x"]}`:                     "/skip is built in; to override it, give this a priority above 0",
		`{"name": "skpi", "run": ["x"], "before": true}`:     "there is no /skpi to come before",
		`{"name": "two", "run": ["y"], "before": true}`:      "this plugin comes before /two already",
	} {
		p, _ := load(t, "a/plugin.json", acme, "a/commands.json", `{"commands": [
			{"name": "one", "run": ["x"]}, {"name": "two", "run": ["x"], "before": true},
			`+entry+`,
			{"name": "two", "run": ["x"], "priority": 2.0}]}`)
		wantSkipped(t, p, "a/commands.json:3: this command is skipped: ", why)
		want(t, names(p), "/one /two /two")
	}
}

func TestABadOrRepeatedPackIsSkipped(t *testing.T) {
	for entry, why := range map[string]string{
		`{"id": "a_b", "command": ["x"]}`: "id: pattern",
		`{"id": "x"}`:                     "exactly one of command and url",
		`{"id": "x", "url": "file:///x"}`: "url: pattern",
		`{"id": "x", "command": ["x"], "url": "https://example.com"}`: "exactly one of command and url",
		`{"id": "x", "command": ["x"], "headers": {"A": "B"}}`:        "headers with a url",
		`{"id": "x", "command": ["x"], "keys": ["A=b"]}`:              "keys: pattern",
		`{"id": "fs", "command": ["x"]}`:                              "the id fs is loop's own",
		`{"id": "adhoc", "command": ["x"]}`:                           "the id adhoc is loop's own",
		`{"id": "kit", "command": ["x"]}`:                             "has a pack kit already",
	} {
		p, _ := load(t, "a/plugin.json", `{"vendor": "first", "packs": [{"id": "kit", "command": ["x"], "keys": ["KIT_SECRET"]}]}`,
			"b/plugin.json", "{\"vendor\": \"acme\", \"packs\": [\n"+entry+`, {"id": "far", "url": "https://example.com/mcp", "headers": {"Authorization": "FAR"}}]}`)
		wantSkipped(t, p, "b/plugin.json:2: this pack is skipped: ", why)
		want(t, names(p), "first/kit acme/far")
		want(t, fmt.Sprint(config.Config{Plugins: p}.Keys()), "[KIT_SECRET FAR]")
	}
}

func TestABadFileLeavesTheOtherPlugins(t *testing.T) {
	const commands = `{"commands": [{"name": "x", "run": ["x"]}]}`
	for why, files := range map[string][]string{
		"a/plugin.json: this plugin is skipped: there is no such file":  {"a/commands.json", commands},
		"a/plugin.json:2: this plugin is skipped: it is not valid JSON": {"a/plugin.json", "{\n,}", "a/commands.json", commands},
		"a/plugin.json:1: this plugin is skipped: it is not valid JSON": {"a/plugin.json", ""},
		`missing properties: ["vendor"]`:                                {"a/plugin.json", "{}"},
		"the vendor loop is for the packs that loop comes with":         {"a/plugin.json", `{"vendor": "loop"}`},
		"packs: type": {"a/plugin.json", `{"vendor": "acme", "packs": {}}`},
		"it is not a plain file of at most 256 KB":                            {"a/plugin.json", acme + strings.Repeat(" ", 1<<20)},
		"a/commands.json: its commands are skipped: it must be a JSON object": {"a/plugin.json", acme, "a/commands.json", "[]"},
		"a plugin has a folder of its own":                                    {"plugin.json", acme},
	} {
		p, _ := load(t, append(files, "README.md", "", ".git/x", "", "b/plugin.json", acme, "b/commands.json", `{"commands": [{"name": "b", "run": ["x"]}]}`)...)
		wantSkipped(t, p, why)
		want(t, names(p), "/b")
	}
}

func TestAFileIsReadAsEditorsSaveIt(t *testing.T) {
	const text = "{\r\n\"vendor\": \"acme\", \"packs\": [{\"id\": \"kit\", \"command\": [\"x\"]}]}\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + text, wide} {
		p, _ := load(t, "a/plugin.json", saved)
		want(t, names(p), "acme/kit")
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(`{"commands": [{"name": "x", "run": ["x"]}, 1, 1], "commands": [[], {}]}`)
	f.Add(`{"vendor": "a", "packs": [{"id": "x", "url": "http://x"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		p, folder := load(t, "a/plugin.json", text, "b/plugin.json", acme, "b/commands.json", text)
		for _, warning := range p.Skipped {
			wantIn(t, warning, folder)
		}
	})
}
