package toolchain

import "strings"

// commands are what can be run in a language's projects. All but programs are lists with commas between their entries.
type commands struct {
	// programs has the names, without a version, of the programs that work on a project.
	programs string
	// launchers has how the calls begin that go on with a program and its arguments.
	launchers string
	// scripts has how the calls begin that go on with the name of a script or a target. See [ScriptRunners].
	scripts string
	// publishing has how the calls begin that publish a package. "..." stands for any words.
	publishing string
	// local has how the calls begin that publish nothing, though they look as if they did.
	local string
	// scriptless has programs, each with the options with which it runs no script file.
	scriptless string
	// valued has programs, each with the options whose value names no script, such as a folder.
	valued string
	// profiles has the files, from the home folder, that a shell reads to find the toolchain.
	profiles string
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

// LocalOnlyCalls returns how the calls begin that only look as if they published, such as "npm publish --dry-run".
func LocalOnlyCalls() []string { return calls(func(c commands) string { return c.local }) }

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
		all = append(all, splitCalls(list(l.commands))...)
	}
	return all
}

// splitCalls returns the entries of a list that has commas between them.
func splitCalls(list string) []string {
	var all []string
	for call := range strings.SplitSeq(list, ",") {
		call = strings.TrimSpace(call)
		if call != "" {
			all = append(all, call)
		}
	}
	return all
}
