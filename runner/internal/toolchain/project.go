package toolchain

import (
	"path"
	"slices"

	"github.com/loop/loop/runner/config"
)

// A Project is how a repository is set up, tested, checked and formatted at one commit.
type Project struct {
	Setup      []Step
	Suite      Commands
	Checks     Commands
	Formatters []Formatter
}

// Given is what the settings say of a project. What is nil is detected, and so is a Suite that is empty.
type Given struct {
	Setup  []string `json:"setup"`
	Suite  []string `json:"suite"`
	Checks []string `json:"checks"`
	Format []string `json:"format"`
}

// GivenIn returns what the settings give.
func GivenIn(t config.Test) Given {
	return Given{Setup: t.Setup, Suite: t.Suite, Checks: t.Checks, Format: t.Format}
}

// DetectedCommands stands for all that can be detected, where a person is asked to agree to commands.
const DetectedCommands = "the usual set-up, test, check and format commands of the project, as tasks create or change it"

// SuiteDetectionHelp tells an agent what it takes for a suite to be detected.
const SuiteDetectionHelp = "One is found, at the root or up to two folders below it, by a go.mod, a Cargo.toml, a pom.xml or a Gradle build, " +
	`a "test" script in package.json, pytest among a Python project's dependencies, tests for unittest, ` +
	`Django's manage.py, or else a "test" target in a Makefile.`

// LeavesAny reports whether any part is left to be detected.
func (g Given) LeavesAny() bool {
	if len(g.Suite) == 0 {
		return true
	}
	return g.Setup == nil || g.Checks == nil || g.Format == nil
}

// A Step is a command of set-up.
type Step struct {
	Command string
	// Locked is set if the step installs just what a lock file names.
	Locked bool

	makesVenv bool
}

// A Command tests or checks a project.
type Command struct {
	Text string
	// Installed says that the project's own dependencies provide its programs, so that a missing one is the project's fault.
	Installed bool

	// These are zero for a command that the settings give.
	dir      string
	purpose  purpose
	language *language
	// name is that of a check's script, target or tool.
	name string
	// runs has the words of the scripts or targets that the command reaches.
	runs []string
}

// Commands are run in order.
type Commands []Command

// Texts returns the commands as a shell takes them.
func (cs Commands) Texts() []string {
	var texts []string
	for _, c := range cs {
		texts = append(texts, c.Text)
	}
	return texts
}

// A purpose is what a command is for. Checks run in this order, since a build leaves files that the others would read.
type purpose int

const (
	forTests purpose = iota + 1
	forFormat
	forLint
	forTypes
	forBuild
)

// A part is what one language finds in one folder. Its commands are as they are typed there.
type part struct {
	setup      []Step
	commands   map[purpose]string
	formatters []Formatter
	// reach returns all that a script or a target runs. It is nil if the language has neither.
	reach func(script string) []string
	// installed is set if the project's own dependencies provide the programs of its commands.
	installed bool
	// workspace is set if the part covers the packages of its language below it.
	workspace bool
	// hasSeparateTests says that it has tests which a command of its language in a folder above would not run, unless that is a workspace.
	hasSeparateTests bool
}

// Detect returns the project in a tree: at its root, and up to two folders below.
func Detect(tree Tree, given Given) (Project, error) {
	s := newScan(tree)
	var p Project
	p.add(s.root(), nil)
	slices.SortStableFunc(p.Checks, func(a, b Command) int { return int(a.purpose - b.purpose) })
	for _, l := range languages {
		p.Formatters = append(p.Formatters, l.formatters...)
	}
	p.override(given)
	return p, s.err
}

// Suite returns the commands that test the project in a folder, unless some are given.
func Suite(root string, given []string) []string {
	p, _ := Detect(OnDisk(root), Given{Suite: given}) // A folder's tree has no errors.
	return p.Suite.Texts()
}

// add takes in the projects of a folder and of those below it. Workspaces has the languages for which a folder above is one.
func (p *Project) add(f folder, workspaces []*language) {
	parts := map[*language]part{}
	for _, l := range languages {
		if l.detect != nil {
			parts[l] = l.detect(f)
		}
	}
	p.addSuite(f, parts, workspaces)
	for _, l := range withPrecedence(taskRunner) { // Its checks come first, since they may run those of the languages.
		p.addChecks(f, l, parts[l], false)
	}
	below := slices.Clone(workspaces)
	for _, l := range languages {
		found := parts[l]
		inWorkspace := slices.Contains(workspaces, l)
		if l.precedence != taskRunner {
			p.addChecks(f, l, found, inWorkspace)
		}
		p.addFormatters(f, l, found, inWorkspace)
		if !inWorkspace {
			p.addSetup(f, found)
		}
		if found.workspace {
			below = append(below, l)
		}
	}
	for _, sub := range f.projectFolders() {
		p.add(sub, below)
	}
}

// addSuite adds a command for each language whose tests no command above reaches, in the order of their [precedence].
func (p *Project) addSuite(f folder, parts map[*language]part, workspaces []*language) {
	above := p.Suite.reaching(f.dir)
	if above.hasTaskRunner() {
		return
	}
	add := func(l *language) {
		found := parts[l]
		isApart := found.hasSeparateTests && !slices.Contains(workspaces, l) && !above.enters(f.dir)
		if found.commands[forTests] == "" || above.hasLanguage(l) && !isApart {
			return
		}
		command := Command{Text: f.command(found.commands[forTests]), dir: f.dir, purpose: forTests, language: l}
		if found.reach != nil {
			command.runs = wordsRunBy(found.reach("test"))
		}
		p.Suite = append(p.Suite, command)
	}
	for _, l := range withPrecedence(alwaysTests) {
		add(l)
	}
	for _, l := range withPrecedence(taskRunner) {
		if len(p.Suite.reaching(f.dir)) == 0 {
			add(l)
		}
	}
	for _, l := range withPrecedence(yieldsToTaskRunner) {
		if !p.Suite.reaching(f.dir).hasTaskRunner() {
			add(l)
		}
	}
}

func withPrecedence(p precedence) []*language {
	return slices.DeleteFunc(slices.Clone(languages), func(l *language) bool { return l.precedence != p })
}

// addFormatters leaves out those that the workspace above stands for.
func (p *Project) addFormatters(f folder, l *language, found part, inWorkspace bool) {
	isAbove := func(other Formatter) bool { return other.language == l && within(other.dir, f.dir) }
	if inWorkspace && slices.ContainsFunc(p.Formatters, isAbove) {
		return
	}
	for _, formatter := range found.formatters {
		formatter.Command = f.command(formatter.Command)
		formatter.dir = f.dir
		formatter.language = l
		p.Formatters = append(p.Formatters, formatter)
	}
}

func (p *Project) addSetup(f folder, found part) {
	for _, step := range found.setup {
		step.Command = f.command(step.Command)
		p.Setup = append(p.Setup, step)
	}
}

func (p *Project) override(given Given) {
	commands := func(texts []string) Commands {
		var all Commands
		for _, text := range texts {
			all = append(all, Command{Text: text, Installed: true})
		}
		return all
	}
	if len(given.Suite) > 0 {
		p.Suite = commands(given.Suite)
	}
	if given.Checks != nil {
		p.Checks = commands(given.Checks)
	}
	if given.Setup != nil {
		p.Setup = nil
	}
	for _, text := range given.Setup {
		p.Setup = append(p.Setup, Step{Command: text})
	}
	if given.Format != nil {
		p.Formatters = nil
	}
	for _, text := range given.Format {
		p.Formatters = append(p.Formatters, Formatter{Command: text, dir: "."})
	}
}

// reaching returns the detected commands that run in a folder, or above it.
func (cs Commands) reaching(dir string) Commands {
	return slices.DeleteFunc(slices.Clone(cs), func(c Command) bool { return !within(c.dir, dir) })
}

// enters reports whether the scripts of any of the commands name a folder, as in "npm --prefix web test".
func (cs Commands) enters(dir string) bool {
	return slices.ContainsFunc(cs, func(c Command) bool { return slices.Contains(c.runs, path.Base(dir)) })
}

func (cs Commands) hasLanguage(l *language) bool {
	return slices.ContainsFunc(cs, func(c Command) bool { return c.language == l })
}

func (cs Commands) hasTaskRunner() bool {
	return slices.ContainsFunc(cs, func(c Command) bool { return c.language.precedence == taskRunner })
}
