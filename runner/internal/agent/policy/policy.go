// Package policy says what an agent may run and touch in a turn.
//
// It reads a command without running it. That keeps an agent to its task, but is not a security boundary: a program that is allowed
// runs whatever code the agent wrote, and only the sandbox limits what that changes. So where only the shell can tell
// which file is meant, the command is allowed.
//
// It knows no agent program, and of languages only what package toolchain tells it.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// A Policy is the permissions of one turn. Only Dir is required.
type Policy struct {
	Dir      string   // the workspace
	Checkout string   // the user's checkout, which stays closed even where it lies in a temporary folder
	Writable []string // the other folders that the agent may write to
	Readable []string // the folders that it may only read, beside libraries
	Env      []string // the turn's variables, as NAME=value
	Task     string   // the task's text, which may name well-known commands
	Commands []string // prefixes of the calls that test and check the task, as shell text
	Allow    []string // prefixes of the calls that the settings add, as shell text
}

// A Reason is why something is denied. It completes a sentence that begins with "it".
type Reason string

// The reasons.
const (
	Publishes     Reason = "would push, publish or deploy"
	NamedSo       Reason = "is named as if it pushed, published or deployed"
	Unlisted      Reason = "is not among the allowed commands"
	Unreadable    Reason = "does not show which program it runs"
	Remote        Reason = "calls a host other than localhost"
	ReadsOutside  Reason = "reads outside the workspace and the libraries"
	WritesOutside Reason = "writes outside the workspace"
	WritesGit     Reason = "changes git's own files without git"
)

// A Denial is the part of a request that is not allowed. Allow and Folder are empty if no setting would allow it.
type Denial struct {
	What   string // a call, or a path
	Reason Reason
	Allow  string // the entry of [Policy.Allow] that would allow it
	Folder string // the entry of [Policy.Writable] that would allow a write
}

func (d *Denial) String() string { return fmt.Sprintf("`%s` %s", d.What, d.Reason) }

// Firm reports whether a denial holds even against a permission in an agent program's own settings.
func (d *Denial) Firm() bool { return d.Reason == Publishes || d.Reason == NamedSo }

// Script judges shell text that starts in dir, which may be given from the workspace. It returns nil if all of it is allowed.
func (p Policy) Script(dir, text string) *Denial {
	j := p.newJudge(dir)
	j.script(text)
	return j.verdict.denial
}

// ScriptInAnyFolder is like Script, where the folder in which the text starts is not known. No relative path is denied.
func (p Policy) ScriptInAnyFolder(text string) *Denial { return p.Script(unknown, text) }

// Call is like Script, for a program and its arguments that no shell reads.
func (p Policy) Call(dir string, args []string) *Denial {
	j := p.newJudge(dir)
	j.call(args)
	return j.verdict.denial
}

// Read judges a tool that reads a file or searches a folder. It may do what cat may.
func (p Policy) Read(path string) *Denial { return p.Call("", []string{"cat", expandHome(path)}) }

// Write judges a tool that writes, moves or deletes a file. It may do what tee may.
func (p Policy) Write(path string) *Denial {
	j := p.newJudge("")
	j.output(expandHome(path))
	return j.verdict.denial
}

// CheckAllow returns an error for an entry of [Policy.Allow] that could never take effect.
func CheckAllow(entry string) error {
	d := Policy{Dir: unknown, Allow: []string{entry}}.Script("", entry)
	if d != nil && d.Reason == Publishes {
		return fmt.Errorf("`%s` %s, which no agent may; remove it, and run it yourself once the work has landed", entry, Publishes)
	}
	return nil
}

// Statement tells an agent its permissions.
func (p Policy) Statement() string {
	return "You may run the usual toolchains and package managers, the project's scripts, make targets, tests and checks, " +
		"ordinary file and text commands, and local git. You may listen on localhost and call it, and read the sources of libraries. " +
		"Stop a process that you started with `kill PID`, never by its name or its port. " +
		p.Additions() + limitsStatement
}

// StatementOfOnly tells an agent its permissions where a list of programs takes the place of the usual commands.
func StatementOfOnly(programs []string) string {
	if len(programs) == 0 {
		return "You may run the project's tests, and no other program. " + limitsStatement
	}
	return "You may run the project's tests, and no other program but `" + strings.Join(programs, "`, `") + "`. " + limitsStatement
}

const limitsStatement = "Write only within your workspace and $TMPDIR, and install nothing outside them. Never push, publish or deploy. " +
	"A denial comes from a fixed rule and not from a person, so go on without what was denied."

// Additions is the sentence of the statement on what the task and the settings add, with a space after it, or "".
func (p Policy) Additions() string {
	more := slices.Concat(commandsNamedIn(p.Task), p.Allow)
	if len(more) == 0 {
		return ""
	}
	return "You may also run `" + strings.Join(more, "`, `") + "`. "
}

// display returns a call as a person reads it.
func display(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.ContainsAny(arg, " \t\n'\";&|<>") {
			words[i] = shell.Quote(arg)
		}
	}
	return strings.Join(words, " ")
}
