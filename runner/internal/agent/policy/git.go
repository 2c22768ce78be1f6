package policy

import (
	"slices"
	"strings"
)

// localGit has the commands of git that reach no other repository.
const localGit = `add am annotate apply archive bisect blame branch cat-file check-attr check-ignore checkout checkout-index cherry cherry-pick
	clean commit commit-tree config count-objects describe diff diff-files diff-index diff-tree for-each-ref format-patch fsck gc grep
	hash-object help init lfs log ls-files ls-tree merge merge-base merge-file merge-tree mv name-rev notes range-diff read-tree rebase reflog
	remote reset restore rev-list rev-parse revert rm shortlog show show-branch show-ref sparse-checkout stash status submodule switch
	symbolic-ref tag update-index update-ref var version whatchanged worktree write-tree`

// readingGit has the commands of git that change nothing.
const readingGit = `annotate blame cat-file check-attr check-ignore cherry count-objects describe diff diff-files diff-index diff-tree for-each-ref grep
	help log ls-files ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog show show-branch show-ref status var version whatchanged`

// gitLocations are the variables that aim git at another repository.
var gitLocations = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}

func judgeGit(j *judge, args []string) {
	options, rest := cutOptions(args[1:], "-C -c --git-dir --work-tree --namespace")
	judgeGitOptions(j, args, options)
	if len(rest) == 0 {
		return
	}
	command, rest := rest[0], rest[1:]
	switch {
	case among(command, "push send-pack http-push send-email"), among(command, "lfs subtree svn") && hasAny(rest, "push dcommit"):
		j.verdict.deny(Denial{What: display(args), Reason: Publishes})
	case strings.Contains(command, unknown):
		j.verdict.deny(Denial{What: display(args), Reason: Unreadable})
	case !among(command, localGit):
		j.verdict.deny(Denial{What: display(args), Reason: Unlisted, Allow: display([]string{"git", command})})
	case command == "config" && hasAny(rest, "--global --system") && changesConfig(rest):
		j.verdict.deny(Denial{What: display(args), Reason: WritesOutside})
	case command == "bisect" && len(rest) > 0 && rest[0] == "run":
		j.call(rest[1:])
	case command == "submodule" && slices.Contains(rest, "foreach"):
		_, inner := cutOptions(rest[slices.Index(rest, "foreach")+1:], "")
		j.script(strings.Join(inner, " "))
	case command == "rebase":
		for _, script := range valuesOf(rest, "-x --exec") {
			j.script(script)
		}
	}
	for _, place := range append(valuesOf(options, "--git-dir --work-tree"), ".") {
		if among(command, readingGit) {
			j.read(args, place)
		} else {
			j.writeWithGit(place)
		}
	}
}

// judgeGitOptions judges the options that come before git's command.
func judgeGitOptions(j *judge, args, options []string) {
	for _, dir := range valuesOf(options, "-C") {
		j.scope.dir = j.scope.locate(dir)
	}
	for _, setting := range valuesOf(options, "-c") {
		if strings.HasPrefix(setting, "alias.") && strings.Contains(setting, "push") {
			j.verdict.deny(Denial{What: display(args), Reason: Publishes})
		}
	}
}

func changesConfig(words []string) bool {
	reads := hasAny(words, "get list -l --list --get --get-all --get-regexp")
	return !reads && (len(operands(words)) > 1 || hasAny(words, "--unset --unset-all --remove-section -e --edit"))
}
