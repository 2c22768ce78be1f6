package policy

import (
	"slices"
	"strings"
)

// judgeTar judges the archive, and the files that go into it or the folder that they come out into.
func judgeTar(j *judge, args []string) {
	words := slices.Clone(args[1:])
	if len(words) > 0 && !isOption(words[0]) { // The first options need no dash.
		words[0] = "-" + words[0]
	}
	archives := valuesOf(words, "--file")
	for i, word := range words {
		if hasLetter([]string{word}, "f") && i+1 < len(words) {
			archives = append(archives, words[i+1])
		}
	}
	creates := hasLetter(words, "cru") || hasAny(words, "--create --append --update --delete")
	extracts := hasLetter(words, "x") || hasAny(words, "--extract --get")
	prints := hasLetter(words, "O") || hasAny(words, "--to-stdout")
	for _, archive := range archives {
		if creates {
			j.write(archive)
		} else {
			j.read(args, archive)
		}
	}
	if creates {
		for _, file := range operands(withoutValues(words, "--exclude")) {
			j.read(args, file)
		}
	}
	if extracts && !prints {
		judgeUnpacking(j, valuesOf(words, "-C --directory"))
	}
}

func judgeUnzip(j *judge, args []string) {
	if files := operands(withoutValues(args[1:], "-d -P")); len(files) > 0 {
		j.read(args, files[0])
	}
	onlyLists := hasLetter(args, "clptvzZ")
	if !onlyLists {
		judgeUnpacking(j, valuesOf(args, "-d"))
	}
}

// judgeUnpacking judges the folders that a call names for its files, or else the one that it runs in.
func judgeUnpacking(j *judge, folders []string) {
	if len(folders) == 0 {
		folders = []string{"."}
	}
	for _, folder := range folders {
		j.write(folder)
	}
}

// judgeRsync judges a copy, which must stay on this machine.
func judgeRsync(j *judge, args []string) {
	files := operands(withoutValues(args[1:], notFiles["rsync"]))
	for _, file := range files {
		start, _, _ := strings.Cut(file, "/")
		if strings.Contains(start, ":") || file == unknown {
			j.verdict.deny(Denial{What: display(args), Reason: Remote, Allow: "rsync"})
		}
	}
	use := copies
	if hasAny(args, "--remove-source-files") {
		use = moves
	}
	j.fileCommand(use, args)
	deletes := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--del") })
	if deletes && len(files) > 0 {
		j.remove(files[len(files)-1])
	}
}
