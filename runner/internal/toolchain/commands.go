package toolchain

import "strings"

// commands are what can be run in a language's projects. All but programs are lists of how calls begin, with commas between them.
type commands struct {
	programs   string // that work on a project, without a version in their names
	launchers  string // a program and its arguments follow
	scripts    string // the name of a script or a target follows, or after "..." any number of them; "*" is any word
	publishing string // they publish a package; "..." is any words
	local      string // they publish nothing, though they look as if they did
	scriptless string // a program, and the options with which it runs no script file
	valued     string // a program, and the options whose value names no script, such as a folder
	profiles   string // not calls but files, from the home folder, that a shell reads to find the toolchain
}

var programs = gather(func(l *language) string { return l.commands.programs })

// Programs returns the programs of all known toolchains. A name has no version: "python" stands for "python3.12" too.
func Programs() []string { return programs() }

// Launchers returns how the calls begin that go on with another program and its arguments, such as "npx".
func Launchers() []string { return calls(func(c commands) string { return c.launchers }) }

// ScriptRunners returns how the calls begin that go on with the name of a script or a target, such as "npm run".
// One that ends in "..." takes any number of names, and "*" stands for any word.
func ScriptRunners() []string { return calls(func(c commands) string { return c.scripts }) }

// Publishing returns how the calls begin that publish a package, such as "npm publish". "..." stands for any words.
func Publishing() []string { return calls(func(c commands) string { return c.publishing }) }

// Local returns how the calls begin that only look as if they published, such as "npm publish --dry-run".
func Local() []string { return calls(func(c commands) string { return c.local }) }

// ScriptlessOptions returns the options with which a program runs no script file, such as "-l" for "php".
func ScriptlessOptions(program string) string {
	return optionsOf(program, func(c commands) string { return c.scriptless })
}

// ValuedOptions returns the options of a program whose value names no script or target, such as "-C" for "make".
func ValuedOptions(program string) string {
	return optionsOf(program, func(c commands) string { return c.valued })
}

// Profiles returns the files, from the home folder, that a shell reads to find a toolchain, such as ".cargo/env".
func Profiles() []string { return calls(func(c commands) string { return c.profiles }) }

// optionsOf returns a program's options in a list, with spaces between them.
func optionsOf(program string, list func(commands) string) string {
	for _, call := range calls(list) {
		if options, found := strings.CutPrefix(call, program+" "); found {
			return options
		}
	}
	return ""
}

func calls(list func(commands) string) []string {
	var all []string
	for _, l := range languages {
		for call := range strings.SplitSeq(list(l.commands), ",") {
			call = strings.TrimSpace(call)
			if call != "" {
				all = append(all, call)
			}
		}
	}
	return all
}
