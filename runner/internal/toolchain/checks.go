package toolchain

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// addChecks leaves out a check that a make target runs already, or that the workspace above stands for.
func (p *Project) addChecks(f folder, l *language, found part, inWorkspace bool) {
	for _, purpose := range slices.Sorted(maps.Keys(found.commands)) {
		text := found.commands[purpose]
		if text == "" || purpose == forTests {
			continue
		}
		check := Command{Text: f.command(text), Installed: found.installed, dir: f.dir, purpose: purpose, language: l, name: l.checkName(text)}
		if found.reach != nil {
			check.runs = wordsRunBy(found.reach(check.name))
		}
		covered := slices.ContainsFunc(p.Checks.reaching(f.dir), func(c Command) bool {
			workspaceHasIt := inWorkspace && c.language == l && c.purpose == purpose
			return workspaceHasIt || c.language.precedence == taskRunner && c.calls(check)
		})
		if !covered {
			p.Checks = append(p.Checks, check)
		}
	}
}

// checkName returns the script, target or tool that a detected command runs.
func (l *language) checkName(command string) string {
	for word := range strings.FieldsSeq(command) {
		if word[0] != '-' && !slices.Contains(strings.Fields(l.launchWords), word) {
			return word
		}
	}
	return command
}

// wordsRunBy returns the words of scripts or targets, which are given as by reachedBy. A path counts by its last part.
func wordsRunBy(reached []string) []string {
	var words []string
	for _, line := range reached {
		_, text, _ := strings.Cut(line, ": ")
		for _, w := range word.FindAllString(text, -1) {
			words = append(words, path.Base(w))
		}
	}
	return words
}

// calls reports whether a check's script or target runs another check.
func (c Command) calls(other Command) bool { return slices.Contains(c.runs, other.name) }

// isReplacedBy reports whether a command of a later project does the work of one of this project. It may have another package
// manager, be a script that calls the earlier one, or be new in a folder above. One that ran beside it all along does other work.
func (p Project) isReplacedBy(earlier, later Command) bool {
	isAlike := later.purpose == earlier.purpose && later.language == earlier.language && later.name == earlier.name
	ranBeside := later.dir != earlier.dir && slices.Contains(p.commands().Texts(), later.Text)
	replacesIt := isAlike && !ranBeside
	return within(later.dir, earlier.dir) && (replacesIt || later.calls(earlier))
}

func (p Project) commands() Commands { return slices.Concat(p.Suite, p.Checks) }

// Dropped returns the commands of the suite and the checks whose work no command of a later project does.
func (p Project) Dropped(later Project) []string {
	var dropped []string
	for _, c := range p.commands() {
		if !slices.ContainsFunc(later.commands(), func(now Command) bool { return p.isReplacedBy(c, now) }) {
			dropped = append(dropped, c.Text)
		}
	}
	return dropped
}

// Predecessors returns the project's detected checks whose work a later check does.
func (p Project) Predecessors(later Command) []string {
	var texts []string
	for _, c := range p.Checks {
		if c.language != nil && p.isReplacedBy(c, later) {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

// unfitForCheck matches what a script or a target may not do if it is to run as a check: reach beyond the machine,
// or never end. A word counts as a program, a subcommand or the name of a script that is run, and not as part of a path.
var unfitForCheck = regexp.MustCompile(`(?:^|[\s;&|(@:])(?:deploy|publish|push|upload|docker|podman|sudo|nodemon)(?:$|[\s;&|):_-])` +
	`|(?:[:;&|@]|\b(?:sh|bash|node|tsx|python3?))\s*\S*(?:deploy|publish|push|upload)[\w-]*\.\w+\b|--watch\b|\s-w\s*$`)

// scriptNames has the usual names of the package scripts and make targets for each purpose. The first that a project has counts.
var scriptNames = [...]string{
	forFormat: "format:check fmt:check check:format prettier:check format-check fmt-check check-format check-fmt lint:format",
	forLint:   "lint:check lint:ci lint",
	forTypes:  "typecheck type-check check-types check:types types:check lint:types ts:check tsc vet mypy",
	forBuild:  "build",
}

// checksAmong returns the name of the script for each purpose. Reach returns all that a script runs, or nothing if there is no such script.
func checksAmong(reach func(name string) []string) map[purpose]string {
	found := map[purpose]string{}
	for p, names := range scriptNames {
		for name := range strings.FieldsSeq(names) {
			runs := reach(name)
			if len(runs) > 0 && !slices.ContainsFunc(runs, unfitForCheck.MatchString) {
				found[purpose(p)] = name
				break
			}
		}
	}
	return found
}

var onlyChecksFormat = regexp.MustCompile(`\s(?:--check|--list-different|--diff|--dry-run)\b`)

// isFormatScript reports whether a script that is named for formatting does rewrite files. Runs has all that it runs.
func isFormatScript(runs []string) bool {
	return len(runs) > 0 && !slices.ContainsFunc(runs, unfitForCheck.MatchString) && !slices.ContainsFunc(runs, onlyChecksFormat.MatchString)
}
