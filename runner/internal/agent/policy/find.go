package policy

import (
	"slices"
	"strings"
)

// judgeFind judges the folders that find searches, and the commands that it runs.
func judgeFind(j *judge, args []string) {
	_, rest := cutOptions(args[1:], "")
	for _, folder := range rest {
		if isOption(folder) || folder == "(" || folder == "!" {
			break
		}
		j.read(args, folder)
		if slices.Contains(args, "-delete") {
			j.remove(folder)
		}
	}
	for i, arg := range args {
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, arg) {
			continue
		}
		var inner []string
		for _, word := range args[i+1:] {
			if word == ";" || word == `\;` || word == "+" {
				break
			}
			inner = append(inner, strings.ReplaceAll(word, "{}", unknown))
		}
		j.call(inner)
	}
}
