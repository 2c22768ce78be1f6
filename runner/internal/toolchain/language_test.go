package toolchain

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// quill is a made-up language. Nothing but this value and the line in TestMain tells the package of it.
var quill = language{
	sources:       ".quill",
	manifests:     "quill.yaml",
	roots:         "quill.yaml",
	tests:         "*.check.quill",
	inlineTests:   regexp.MustCompile(`(?m)^check `),
	settings:      []settingsFile{{"**/quill.yaml", linesMatching(`(?m)^skip:.*`)}},
	dependencies:  "inkwell/",
	generated:     generated{built: "blots"},
	commands:      commands{programs: "quill", publishing: "quill ship"},
	testCalls:     []string{testSubcommand("quill")},
	needs:         "quill:quill.yaml",
	installs:      installs{plain: "quill fetch"},
	caches:        []cache{{folders: "$QUILL_HOME/cache"}},
	defaultPlaces: func(p places) { p["QUILL_HOME"] = p.expand("$HOME/.quill") },
	isolation:     isolation{env: func(w Worktree, _ func(string) string) []string { return []string{"QUILL_ROOT=" + w.Dir} }},
	detect: func(f folder) part {
		if !f.has("quill.yaml") {
			return part{}
		}
		return part{
			setup:      []Step{{Command: "quill fetch"}},
			commands:   map[purpose]string{forTests: "quill test", forLint: "quill lint"},
			formatters: []Formatter{{Command: "quill fmt"}},
		}
	},
}

func TestMain(m *testing.M) {
	languages = append(languages, &quill)
	m.Run()
}

func TestANewLanguageNeedsOnlyItsOwnValue(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	tree := treeOf(t, files{"app/quill.yaml": "", "ci.sh": "cd app && quill test"})
	p, errDetect := Detect(tree, Given{})
	missing, errMissing := Missing(tree, "quill test")
	reached, errReach := Reach([]string{"sh ci.sh"}, tree)
	if err := errors.Join(errDetect, errMissing, errReach); err != nil || len(p.Setup) != 1 {
		t.Fatalf("%+v, %v", p, err)
	}
	builtFolder, _ := LayoutOf([]string{"blots/a"}).FolderOf("blots/a")
	for _, c := range [][2]any{
		{p.Setup[0].Command, "cd app && quill fetch"},
		{p.Suite.Texts(), "[cd app && quill test]"},
		{p.Checks.Texts(), "[cd app && quill lint]"},
		{p.FormatCommands(), "[cd app && quill fmt]"},
		{missing, "quill.yaml"},
		{builtFolder, "blots"},
		{fmt.Sprint(SplitInlineTests("a.quill", []byte("let a\ncheck test"))), "let a\ncheck test\n"},
		{SettingsOf("app/quill.yaml")(nil, []byte("name: a\nskip: slow")), "[skip: slow]"},
	} {
		if fmt.Sprint(c[0]) != c[1] {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
	for what, isKnown := range map[string]bool{
		"source":       IsSource("a.quill"),
		"test file":    IsTestFile("a.check.quill"),
		"manifest":     IsManifest("app/quill.yaml"),
		"dependencies": IsDependencyFolder("inkwell"),
		"install":      IsInstall(p.Setup[0].Command),
		"program":      slices.Contains(Programs(), "quill"),
		"publishing":   slices.Contains(Publishing(), "quill ship"),
		"test script":  reached.ScriptOf("ci.sh") != nil,
		"cache":        slices.Contains(Libraries(), filepath.Join(home, ".quill", "cache")),
		"variable":     slices.Contains(Env(Worktree{Dir: home}), "QUILL_ROOT="+home),
	} {
		if !isKnown {
			t.Errorf("its %s is not known", what)
		}
	}
}
