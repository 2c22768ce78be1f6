package toolchain

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	makeCall      = regexp.MustCompile(`(?:^|[\s;&|(@+-])(?:g?make|\$[({]MAKE[)}])((?:[ \t][^;&|\n]*)?)(?:$|[;&|\n])`)
	makeInclude   = regexp.MustCompile(`^\s*(?:-|s)?include\s+([^#]*)`)
	makeReference = regexp.MustCompile(`\$[({]([\w.-]+)[)}]`)
	// makeFolder stands for the folder that make runs in, and makeOwnFolder for that of the file which is being read.
	makeFolder    = regexp.MustCompile(`\$[({](?:CURDIR|PWD|shell pwd|shell git rev-parse --show-toplevel)[)}]`)
	makeOwnFolder = regexp.MustCompile(`^.*\bMAKEFILE_LIST\b.*\)`)
	makeFunction  = regexp.MustCompile(`\$[({](?:wildcard|abspath|realpath|sort|strip) ([^(){}]*)[)}]`)
	makeUnknown   = regexp.MustCompile(`\$[({][^(){}]*[)}]|\$\$?\w+`)
)

// These bound the expansion of variables that refer to each other.
const (
	maxExpansion      = 1 << 16
	maxExpansionDepth = 8
)

// A makeRun is one call of make, with all the files that it reads.
type makeRun struct {
	makefile
	// folder is where make runs.
	folder folder
	files  []string
}

// followMake takes in the calls of make in a line, and reports whether any runs tests.
func (w walk) followMake(dir, line string) bool {
	runs := false
	for _, at := range makeCall.FindAllStringIndex(line, -1) {
		arguments := makeCall.FindStringSubmatch(line[at[0]:at[1]])[1]
		call := parseMakeCall(foldersOf(dir, line[:at[0]])[0], arguments)
		for _, dir := range w.root.matching(call.dir) {
			key := strings.Join(slices.Concat([]string{"make", dir, call.file}, call.goals), " ")
			callRuns := w.once(key, func() bool { return w.followGoals(dir, call) })
			runs = runs || callRuns
		}
	}
	return runs
}

type makeArguments struct {
	dir, file string
	goals     []string
}

// shortMakeOptions takes out quotes, and gives the options that name a folder or a file their short form.
var shortMakeOptions = strings.NewReplacer(
	`"`, "", "'", "",
	"--directory=", "-C ", "--directory ", "-C ",
	"--file=", "-f ", "--file ", "-f ", "--makefile=", "-f ",
)

func parseMakeCall(dir, text string) makeArguments {
	call := makeArguments{dir: dir}
	text = shortMakeOptions.Replace(text)
	words := strings.Fields(strings.TrimRight(makeUnknown.ReplaceAllString(text, "*"), ") "))
	for i := 0; i < len(words); i++ {
		option := words[i][:min(2, len(words[i]))]
		value := words[i][min(2, len(words[i])):]
		takesValue := option == "-C" || option == "-f"
		if takesValue && value == "" && i+1 < len(words) {
			i++
			value = words[i]
		}
		switch {
		case option == "-C":
			call.dir = path.Join(call.dir, value)
		case option == "-f":
			call.file = value
		case option[0] != '-' && !strings.Contains(words[i], "=") && strings.Trim(words[i], "0123456789*") != "":
			call.goals = append(call.goals, words[i])
		}
	}
	return call
}

// matching returns the folders that a call of make may run in. A star in it stands for a variable, as in a loop over folders.
func (f folder) matching(dir string) []string {
	switch {
	case !filepath.IsLocal(dir):
		return nil
	case !strings.Contains(dir, "*"):
		return []string{dir}
	}
	return slices.DeleteFunc(f.find(dir), func(found string) bool { return !f.sub(found).has(makefileNames) })
}

func (w walk) followGoals(dir string, call makeArguments) bool {
	run := makeRun{makefile: newMakefile(), folder: w.root.sub(dir)}
	// Make reads the first of these that is there.
	usual := slices.DeleteFunc([]string{"GNUmakefile", "makefile", "Makefile"}, func(name string) bool { return !run.folder.has(name) })
	entry := call.file
	if entry == "" && len(usual) > 0 {
		entry = usual[0]
	}
	run.include(entry)
	goals := call.goals
	if len(goals) == 0 {
		goals = strings.Fields(cmp.Or(run.values[".DEFAULT_GOAL"], run.firstTarget()))
	}
	for _, name := range run.targets {
		if strings.Contains(name, "$") { // A variable gives the names of these targets.
			for target := range strings.FieldsSeq(run.expand(name)) {
				run.parts[target] += " " + name
			}
		}
	}
	names := run.reach(slices.Concat(goals, run.global))
	for i, file := range run.files {
		if w.makefiles[file] == nil {
			w.makefiles[file] = &makeUse{names: map[string]bool{}}
		}
		w.sources[file] = w.root.read(file)
		use := w.makefiles[file]
		shadows := i == 0 && call.file == "" && len(usual) > 1
		use.shadows = use.shadows || shadows
		maps.Copy(use.names, names)
	}
	runs := false
	for _, name := range slices.Sorted(maps.Keys(names)) {
		for _, line := range run.recipes[name] {
			line = strings.ReplaceAll(line, "$@", name)
			lineRuns := w.follow(dir, run.expand(line))
			runs = runs || lineRuns
		}
	}
	return runs
}

// include reads the files that match a pattern, and those that they include.
func (r *makeRun) include(pattern string) {
	pattern = path.Join(r.folder.dir, pattern)
	if !filepath.IsLocal(pattern) {
		return
	}
	root := r.folder.root()
	for _, file := range root.find(pattern) {
		if slices.Contains(r.files, file) || !root.isFile(file) {
			continue
		}
		r.files = append(r.files, file)
		m := parseMakefile([]byte(root.read(file)))
		own, _ := filepath.Rel(r.folder.dir, path.Dir(file))
		for name, value := range m.values {
			m.values[name] = makeOwnFolder.ReplaceAllString(value, filepath.ToSlash(own)+"/")
		}
		r.add(m)
		for _, line := range m.global {
			if included := makeInclude.FindStringSubmatch(line); included != nil {
				names := r.expand(makeOwnFolder.ReplaceAllString(included[1], filepath.ToSlash(own)+"/"))
				for name := range strings.FieldsSeq(makeUnknown.ReplaceAllString(names, "*")) {
					r.include(name)
				}
			}
		}
	}
}

func (r *makeRun) add(m makefile) {
	r.targets = append(r.targets, m.targets...)
	r.global = append(r.global, m.global...)
	for name, text := range m.parts {
		r.parts[name] += text
	}
	for name, value := range m.values {
		r.values[name] = strings.TrimSpace(r.values[name] + " " + value)
	}
	for name, lines := range m.recipes {
		r.recipes[name] = append(r.recipes[name], lines...)
	}
}

// expand puts in the values of variables. One that is set several times has all its values, since any may hold.
func (r *makeRun) expand(text string) string {
	for range maxExpansionDepth {
		room := maxExpansion
		expanded := makeReference.ReplaceAllStringFunc(makeFolder.ReplaceAllString(text, "."), func(reference string) string {
			value, known := r.values[reference[2:len(reference)-1]]
			room -= len(value)
			if !known || room < 0 {
				return reference
			}
			return value
		})
		expanded = makeFunction.ReplaceAllString(expanded, "$1")
		if expanded == text {
			break
		}
		text = expanded
	}
	return text
}
