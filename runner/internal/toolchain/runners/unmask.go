package runners

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
)

// Unmasked returns a command as it is run: without whatever would hide a failure of its tests.
func Unmasked(command string) string { return shell.Unmask(command, roleOf) }

var (
	housekeepingPrograms = strings.Fields(`: true false exit return break continue echo printf cd set export unset trap wait sleep date
		rm rmdir mkdir cp mv touch chmod kill pkill killall open xdg-open`)
	// queryPrograms may fail as an answer, as when grep finds nothing.
	queryPrograms = strings.Fields(`grep egrep rg ls find stat wc diff cmp test [ which command git curl`)
	// With "check", one of the installers asks whether the dependencies are installed.
	installers = strings.Fields(`bundle pip pip3`)

	tearsDown = regexp.MustCompile(`^(?:down|stop|rm|kill|clean|teardown)$|[:_-](?:down|stop|clean|teardown)\b`)
	namesTest = regexp.MustCompile(`(?:^|[^a-z])(?:tests?|specs?|check|verify)(?:$|[^a-z])|^(?:[cp]y?|php|unit|r)(?:test|spec|unit)$`)
)

func roleOf(args []string) shell.Role {
	_, isRunner := asInvocation(callOf(args), "")
	args = args[shell.Unwrap(args):]
	program := path.Base(args[0])
	scripts, bare := scriptsOf(args)
	takesArguments := len(scripts) > 0 && !bare && !strings.HasPrefix(scripts[0], "-")
	switch {
	case isRunner:
		return shell.Test
	case slices.Contains(housekeepingPrograms, program), slices.ContainsFunc(args, tearsDown.MatchString) && !slices.ContainsFunc(args, isTestWord):
		return shell.Housekeeping
	case slices.Contains(queryPrograms, program), slices.Contains(installers, program) && slices.Index(args, "check") == 1:
		return shell.Subject
	case len(scripts) > 0 && namesTest.MatchString(scripts[0]), namesTest.MatchString(program):
		return shell.Test
	case len(scripts) == 0 && len(args) > 1 && isTestWord(args[1]):
		return shell.Test
	case takesArguments && !slices.ContainsFunc(args, isTestWord):
		return shell.Subject
	}
	return shell.Unknown
}

func callOf(args []string) shell.Call {
	var call shell.Call
	for _, arg := range args {
		call.Words = append(call.Words, shell.Word{Text: arg})
	}
	return call
}

func isTestWord(arg string) bool {
	return slices.Contains([]string{"test", "tests", "check", "verify", "spec"}, arg)
}
