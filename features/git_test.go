package features

import (
	"fmt"
	"slices"
	"strings"
)

const branch = "loop/calc"

// commitPattern matches the ways to name a commit. "The last commit" is the branch's tip by itself, "the red commit" is
// the tip's, and "the work commit" is its second parent.
const commitPattern = "the branch(?: `[^`]*`)?|the last commit|the red commit|the work commit|the landing of (?:task )?[\\w.-]+|`[^`]*`"

// resolve returns git's name for a commit.
func resolve(w *world, commit string) (string, error) {
	if task, ok := strings.CutPrefix(commit, "the landing of "); ok {
		trailer := "^Loop-(Task|Checkpoint): " + strings.TrimPrefix(task, "task ") + "$"
		return firstLine(w, "log", "-1", "--first-parent", "--format=%H", "-E", "--grep="+trailer, branch)
	}
	switch commit {
	case "the branch", "the last commit":
		return branch, nil
	case "the work commit":
		return branch + "^2", nil
	case "the red commit":
		return firstLine(w, "log", "-1", "--format=%(trailers:key=Loop-Red,valueonly)", branch)
	}
	return splitTexts(commit)[0], nil
}

// firstLine runs a git command that must print something.
func firstLine(w *world, args ...string) (string, error) {
	all, err := gitLines(w, args...)
	if err != nil {
		return "", err
	}
	if len(all) == 0 {
		return "", fmt.Errorf("git %q finds nothing", args)
	}
	return all[0], nil
}

func gitLines(w *world, args ...string) ([]string, error) {
	out, err := w.git(args...)
	return lines(out), err
}

func showCommit(w *world, commit, format string) (string, error) {
	revision, err := resolve(w, commit)
	if err != nil {
		return "", err
	}
	return w.git("log", "-1", format, revision)
}

func fileOnCommit(w *world, args []string) (string, error) {
	revision, err := resolve(w, args[1])
	if err != nil {
		return "", err
	}
	return w.git("show", revision+":"+pathOf(args[0]))
}

func filesOnCommit(w *world, args []string) ([]string, error) {
	revision, err := resolve(w, args[0])
	if err != nil {
		return nil, err
	}
	return gitLines(w, "ls-tree", "-r", "--name-only", revision, "./"+args[1])
}

// partsOnCommit returns the files that are named by a number.
func partsOnCommit(w *world, args []string) ([]string, error) {
	files, err := filesOnCommit(w, []string{args[0], ""})
	return slices.DeleteFunc(files, func(name string) bool { return strings.Trim(name, "0123456789") != "" }), err
}

func filesThatSay(w *world, args []string) ([]string, error) {
	revision, err := resolve(w, args[0])
	if err != nil {
		return nil, err
	}
	// git grep exits with 1 if it finds nothing.
	out, err := w.sh(fmt.Sprintf("git grep -lF -e %s %s || [ $? = 1 ]", shellQuote(args[1]), revision))
	return lines(strings.ReplaceAll(out, revision+":", "")), err
}

// filesChangedBy compares a branch with main, and any other commit with its first parent.
func filesChangedBy(w *world, args []string) ([]string, error) {
	revision, err := resolve(w, args[0])
	if err != nil {
		return nil, err
	}
	base := revision + "^"
	if strings.HasPrefix(args[0], "the branch") {
		base = "main"
	}
	return gitLines(w, "diff", "--name-only", base, revision)
}

// filesInHistory returns every file that any of some commits touches.
func filesInHistory(w *world, commits ...string) ([]string, error) {
	files, err := gitLines(w, append([]string{"log", "--format=", "--name-only", "-m"}, commits...)...)
	return sortedSet(files), err
}

// subjectsOn returns the subjects of the first-parent line, oldest first.
func subjectsOn(w *world, args []string) ([]string, error) { return logOf(w, args[0], "%s") }

// trailersOn returns a trailer's values on the first-parent line, oldest first.
func trailersOn(w *world, args []string) ([]string, error) {
	return logOf(w, args[1], "%(trailers:key="+args[0]+",valueonly)")
}

func logOf(w *world, commit, format string) ([]string, error) {
	revision, err := resolve(w, commit)
	if err != nil {
		return nil, err
	}
	return gitLines(w, "log", "--first-parent", "--reverse", "--format="+format, revision)
}

func branchesIn(w *world, repository string) ([]string, error) {
	return gitLines(w, "-C", repository, "branch", "--format=%(refname:short)")
}

func tasksWithSavedWork(w *world, _ []string) ([]string, error) {
	refs, err := gitLines(w, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/loop")
	for i, ref := range refs {
		refs[i], _, _ = strings.Cut(ref, "/")
	}
	return sortedSet(refs), err
}
