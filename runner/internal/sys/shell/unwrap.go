package shell

import (
	"path"
	"slices"
	"strings"
)

// wrappers are the programs that run their arguments, each with its options that take a value.
var wrappers = map[string][]string{
	"timeout": {"-k", "-s", "--kill-after", "--signal"},
	"env":     {"-u", "--unset"},
	"nice":    {"-n"},
	"exec":    nil,
}

// Unwrap returns which of a call's words names the program that does the work, as "go" in "timeout 60 go test".
func Unwrap(args []string) int {
	name := path.Base(args[0])
	valued, wraps := wrappers[name]
	if !wraps {
		return 0
	}
	isOption := func(arg string) bool {
		return strings.HasPrefix(arg, "-") || name == "env" && strings.Contains(arg, "=")
	}
	i := 1
	for ; i < len(args) && isOption(args[i]); i++ {
		if slices.Contains(valued, args[i]) {
			i++
		}
	}
	if name == "timeout" {
		i++ // The duration follows the options.
	}
	if i >= len(args) {
		return 0
	}
	return i + Unwrap(args[i:])
}
