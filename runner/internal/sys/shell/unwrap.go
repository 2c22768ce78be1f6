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
	i := 1
	for ; i < len(args) && (strings.HasPrefix(args[i], "-") || name == "env" && strings.Contains(args[i], "=")); i++ {
		if slices.Contains(valued, args[i]) {
			i++
		}
	}
	if name == "timeout" {
		i++ // the duration
	}
	if i >= len(args) {
		return 0
	}
	return i + Unwrap(args[i:])
}
