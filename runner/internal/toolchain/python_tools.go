package toolchain

import (
	"regexp"
	"slices"
	"strings"
)

// addPythonTools goes by the tools that a project has settings for.
func (p *part) addPythonTools(f folder, manifest tomlTable, run string) {
	configured := func(tool string, files ...string) bool {
		return f.has(files...) || manifest.has("tool", tool) || strings.Contains(f.read("setup.cfg", "tox.ini"), "["+tool+"]")
	}
	formatWith := func(command string) {
		p.formatters = append(p.formatters, Formatter{Command: run + command + " " + filesMark, files: "*.py *.pyi"})
	}
	usesRuff := configured("ruff", "{,.}ruff.toml") || f.ciMentions("ruff")
	switch {
	case usesRuff:
		p.commands[forLint] = run + "ruff check ."
	case configured("flake8", ".flake8"):
		p.commands[forLint] = run + "flake8 --extend-exclude=" + venv
	}
	if configured("isort", ".isort.cfg") {
		formatWith("isort --filter-files")
	}
	switch {
	case configured("black") || f.ciMentions("psf/black") || f.ciMentions("black --check"):
		formatWith("black --quiet")
		p.commands[forFormat] = run + "black --check ."
	case usesRuff:
		formatWith("ruff format --force-exclude")
		if manifest.has("tool", "ruff", "format") || f.ciMentions("ruff format") || f.ciMentions("ruff-format") {
			p.commands[forFormat] = run + "ruff format --check ."
		}
	}
	switch {
	case configured("mypy", "{,.}mypy.ini"):
		p.commands[forTypes] = run + mypyCommand(f, manifest)
	case configured("pyright", "pyrightconfig.json"):
		p.commands[forTypes] = run + "pyright"
	}
}

var mypyNamesFiles = regexp.MustCompile(`(?m)^\[mypy\]\s*\n(?:[^\[\n].*\n|\n)*?(?:files|packages|modules)\s*=`)

func mypyCommand(f folder, manifest tomlTable) string {
	isSet := func(name string) bool { return manifest.has("tool", "mypy", name) }
	switch {
	case slices.ContainsFunc([]string{"files", "packages", "modules"}, isSet):
		return "mypy"
	case mypyNamesFiles.MatchString(f.read("setup.cfg", "mypy.ini", ".mypy.ini")):
		return "mypy"
	case f.sub("src").hasBelow("*.py"):
		return "mypy src"
	}
	return "mypy ."
}
