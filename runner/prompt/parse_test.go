package prompt_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/loop/loop/runner/prompt"
)

const sample = `---
uses:
  - fs
  - acme/web
---
A remark.

## red

One line.

` + fence + `lua
tools.offer('fs')
` + fence + `

### More

~~~~lua example
## not a section
` + fence + `lua
~~~~

## critic

Doubt it.
`

func TestASectionKeepsTheDefaultForWhatItLacks(t *testing.T) {
	f := parse(t, sample)
	usual := prompt.File{}
	want(t, f.Instruction("red"), "One line.\n\n\n### More\n\n~~~~lua example\n## not a section\n"+fence+"lua\n~~~~")
	want(t, f.Instruction("review", "critic"), usual.Instruction("review")+"\n\nDoubt it.")
	want(t, parse(t, "## fix\n<!-- not\nthis --> <!-- nor this --> That.").Instruction("fix"), "That.")
	written := parse(t, prompt.DefaultText())
	for phase := range strings.FieldsSeq("red green fix review self critic security hidden draft") {
		if text := written.Sections[phase].Prose; text == "" || text != usual.Instruction(phase) {
			t.Errorf("the default for %s is %q", phase, text)
		}
	}
}

func TestAFileIsReadAsEditorsSaveIt(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, saved := range []string{
		"\ufeff" + sample, wide, strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, " ", "\u00a0"), strings.TrimSpace(sample),
		strings.NewReplacer("## red", "## RED: ##", "## critic", "##**Critic**", "lua\ntools", " Lua \ntools", "uses:", "Uses：", "  - ", "\t* ").Replace(sample),
	} {
		if got, plain := parse(t, saved), parse(t, sample); !reflect.DeepEqual(got, plain) {
			t.Errorf("%q gives\n%#v\nand not\n%#v", saved, got, plain)
		}
	}
	want(t, parse(t, "\n# Ours\n\n"+sample).Uses[1], prompt.Use{Vendor: "acme", Pack: "web", Line: 7})
}

func TestEveryFaultHasItsLine(t *testing.T) {
	for text, part := range map[string]string{
		"## gren":                          `p.md:1: there is no phase "gren"; did you mean green?`,
		"## red\n## Our style":             `p.md:2: there is no phase "our style"; use red, green`,
		"## red\n\n## red":                 "p.md:3: red has a section already, at line 1",
		"# red":                            `p.md:1: a section's heading has two signs; write "## red"`,
		"### red":                          "p.md:1: a section's heading has two signs",
		"Use tabs.":                        "p.md:1: it has no section",
		"## red\n```lua\n## green":         "p.md:2: this block never ends",
		"## red\n\n```lua\n\nx = = 1\n```": `p.md:5: syntax error near "="`,
		"## red\n```lua\nif x then\n```\n```lua\nend\n```": "p.md:3: syntax error at the end of the Lua block",
		"## fix\n```lua\n\nbreak\n```":                     "p.md:4: no loop to break",
		"## red\n```lua\nx = 'a\n```":                      "p.md:3: unterminated string",
		"## red\n<!-- a -->b\n<!--":                        "p.md:3: this comment never ends",
		"```lua\nreturn\n```\n## red\n```lua\ndo end\n```": "p.md:6: syntax error",
		"---\nuses: [fs]\n## red":                          "p.md:1: the front matter never ends",
		"---\n\nuse: [fs]\n---":                            `p.md:3: unknown key "use"`,
		"---\nuses: [fs\n---":                              "p.md:2: this is not valid YAML",
		"---\nuses: fs, web\n---":                          "p.md:2: uses: write a list of packs",
		"---\nuses:\n- fs\n- [web]\n---":                   "p.md:4: uses: write a list of packs",
		"---\n- fs\n---":                                   "p.md:2: the front matter is to list packs",
		"---\nuses: [adhoc]\n---":                          "p.md:2: uses: the pack id adhoc is reserved",
		"---\nuses: [acme/adhoc]\n---":                     "p.md:2: uses: the pack id adhoc is reserved",
		"uses: [fs]\n## red":                               `p.md:1: "uses:" belongs at the top`,
		"#\x00#\x00":                                       "p.md: it has NUL bytes",
		strings.Repeat("x", 1<<20):                         "p.md: it is larger than 256 KB",
	} {
		_, err := prompt.Parse("p.md", []byte(text))
		wantError(t, err, part)
	}
	_, err := prompt.Parse("p.md", []byte("## a\n## b\n## red\n```lua\n)\n```"))
	want(t, strings.Count(err.Error(), "p.md:"), 3)
}

func TestUsesAreChecked(t *testing.T) {
	check := func(uses string) error {
		return parse(t, "---\nuses: "+uses+"\n---\n").CheckUses(packs, func(pack string) bool { return pack != "secret" })
	}
	for _, uses := range []string{"", "[]", "fs", "[web, acme/web, loop/fs]"} {
		want(t, check(uses), nil)
	}
	wantError(t, check("[fs, nope]"), `p.md:2: uses: there is no pack "nope"`)
	wantError(t, check("[loop/web]"), "p.md:2: uses: the pack web is by acme, and not by loop")
	wantError(t, check("[secret]"), `p.md:2: uses: the pack secret is not granted; add it to the settings, as in "grants: [default, secret]"`)
}

func TestLoad(t *testing.T) {
	root := t.TempDir()
	if f, err := prompt.Load(root); err != nil || f.Name != "" {
		t.Errorf("without a file there is %v, %v", f, err)
	}
	want(t, os.MkdirAll(filepath.Join(root, prompt.FileName), 0o700), nil)
	_, err := prompt.Load(root)
	wantError(t, err, ".loop/prompts.md cannot be read")
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(prompt.DefaultText())
	f.Add("---\nuses: &a [*a]\n? x\n---\n```lua\ngoto a\n::b::\n```")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := prompt.Parse("p.md", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "p.md:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
