package purpose

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	testWords  = strings.Fields("test tests spec specs e2e unittest pytest jest vitest")
	checkWords = strings.Fields("lint check checks typecheck vet tsc mypy pyright clippy build compile validate verify")
	// The qualifiers may stand before "test" or "check". After any other word, as in "invite:test", that may name an environment.
	qualifiers = strings.Fields(`run all ci unit integration functional acceptance smoke regression contract browser component
		api ui web app frontend backend server client cli go py python js ts rust
		doc docs type types format fmt style debug connected android quick fast`)
	// A name with one of the actions anywhere in it is not that of a test.
	actions = strings.Fields(`deploy redeploy publish unpublish push release upload send
		reset drop wipe purge truncate recreate destroy delete remove clean cleanup
		seed migrate prepare setup teardown init create install up down start stop serve dev watch update fix record generate`)
)

var (
	nameWord     = regexp.MustCompile(`e2e|[A-Z]?[a-z]+|[A-Z]+`)
	testFileName = regexp.MustCompile(`^test[_-].+\.\w+$|[._-](?:test|spec)\.\w+$`)
)

// wordsIn returns the words of a name in lower case, whether marks or capitals separate them.
func wordsIn(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(name, -1), " ")))
}

// ofName returns the purpose of a target or a script, as in "test:unit" and "docs:build".
func ofName(name string) Purpose {
	words := wordsIn(name)
	if hasOneOf(words, actions...) {
		return Unknown
	}
	if len(words) > 1 && words[0] == "run" && words[len(words)-1] == "tests" {
		return Tests
	}
	for _, word := range words {
		switch {
		case slices.Contains(testWords, word):
			return Tests
		case slices.Contains(checkWords, word):
			return Checks
		case !slices.Contains(qualifiers, word):
			return Unknown
		}
	}
	return Unknown
}

func ofScript(file string) Purpose {
	name := stem(file)
	switch {
	case isTestFile(file) && (isInTestFolder(file) || path.Ext(file) != ".sh"):
		return Tests
	case hasOneOf(wordsIn(name), actions...):
		return Unknown
	case isTestFile(file), isInTestFolder(file):
		return Tests
	}
	return ofName(name)
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func isTestFile(file string) bool { return testFileName.MatchString(path.Base(file)) }

// isInTestFolder goes by the nearest folders only, since those above the checkout say nothing.
func isInTestFolder(file string) bool {
	folders := strings.Split(path.Dir(file), "/")
	if path.IsAbs(file) {
		folders = folders[len(folders)-1:]
	}
	first := slices.IndexFunc(folders, func(folder string) bool { return isOneOf(folder, "test", "tests", "spec", "__tests__", "e2e") })
	return first >= 0 && !hasOneOf(folders[:first], "deploy", "env", "envs", "environments", "infra", "terraform")
}
