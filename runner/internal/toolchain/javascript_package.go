package toolchain

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"
)

// A nodePackage is a package.json.
type nodePackage struct {
	Scripts, Dependencies, DevDependencies map[string]string
	OptionalDependencies, PeerDependencies map[string]string
	PackageManager                         string
	Workspaces, ESLintConfig               json.RawMessage
	Jest, Mocha, Config                    json.RawMessage
}

// isStub matches the test script that npm or a starter writes, which only says that there are no tests.
var isStub = regexp.MustCompile(`no test specified|^echo (?:"[^"]*"|'[^']*'|[^&|;]*) *(?:&&|;) *exit 1$`)

// parsePackage leaves out a test script that is a stub.
func parsePackage(src string) (nodePackage, error) {
	var p nodePackage
	err := json.Unmarshal([]byte(strings.TrimPrefix(src, "\ufeff")), &p)
	if isStub.MatchString(p.Scripts["test"]) {
		delete(p.Scripts, "test")
	}
	return p, err
}

func (p nodePackage) dependsOn(name string) bool {
	return p.Dependencies[name] != "" || p.DevDependencies[name] != ""
}

// reach returns all that a script runs, or nothing if there is no such script.
func (p nodePackage) reach(script string) []string {
	if p.Scripts[script] == "" {
		return nil
	}
	return reachedBy([]string{script}, p.Scripts, withPreAndPost)
}

// withPreAndPost returns the scripts that npm runs when it is asked for one.
func withPreAndPost(script string) []string { return []string{script, "pre" + script, "post" + script} }

// lacksScript can tell only of "npm test" and "npm run NAME", and their like.
func lacksScript(f folder, args []string) string {
	script := ""
	switch {
	case len(args) > 1 && args[1] == "test" && args[0] != "bun":
		script = "test"
	case len(args) > 2 && args[1] == "run" && !strings.HasPrefix(args[2], "-"):
		script = args[2]
	}
	if script == "" {
		return ""
	}
	pkg, err := parsePackage(f.read(packageJSON))
	if err != nil || pkg.Workspaces != nil || pkg.Scripts[script] != "" {
		return ""
	}
	return "the script " + script
}

var replacedRunner = regexp.MustCompile(`^(?:file|link|npm|git\S*):`)

// packageSettings reads a package.json for the scripts that the commands run, and for the settings and the source of its test runner.
func packageSettings(commands []string, src []byte) []string {
	manifest, err := parsePackage(string(src))
	if err != nil {
		return wholeFile(commands, src)
	}
	lines := reachedBy(append([]string{"test"}, commands...), manifest.Scripts, withPreAndPost)
	for _, settings := range []json.RawMessage{manifest.Jest, manifest.Mocha, manifest.Config} {
		var value any // Decoding and encoding it again evens out its layout.
		if json.Unmarshal(settings, &value) == nil && value != nil {
			text, _ := json.Marshal(value)
			lines = append(lines, string(text))
		}
	}
	for _, runner := range []string{"jest", "mocha", "vitest"} {
		if source := manifest.Dependencies[runner] + manifest.DevDependencies[runner]; replacedRunner.MatchString(source) {
			lines = append(lines, runner+" from "+source)
		}
	}
	return lines
}

var packageCall = regexp.MustCompile(`\b(?:npm|pnpm|yarn|bun) `)

func (w walk) followPackage(dirs []string, line string) bool {
	if !packageCall.MatchString(line) {
		return false
	}
	runs := false
	for _, dir := range dirs {
		manifest := path.Join(dir, packageJSON)
		if !w.root.isFile(manifest) {
			continue
		}
		for _, script := range packageSettings([]string{line}, []byte(w.root.read(manifest))) {
			scriptRuns := w.once(manifest+" "+script, func() bool { return w.follow(dir, script) })
			runs = runs || scriptRuns
		}
	}
	return runs
}
