package history

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/specs"
)

// Commits that belong to no task are kept under these names, in the place of a task's key.
const (
	UnknownOwner = "unknown" // A worktree held the commit's files, and no journal says for which task.
	UnsentOwner  = "_unsent" // A worker could not hand the turn in.
)

// RebuildName names the log and the worktree of a build from nothing. Unlike the baseline's, a task may have it as its id.
const RebuildName = "rebuild"

// runNames are those under which a run keeps logs and refs of its own.
var runNames = []string{specs.BaselineID, RebuildName, UnknownOwner, UnsentOwner}

var (
	// plainID allows one spelling of each id: lower-case ASCII, but with a capital T before a number, as in T001.
	plainID     = regexp.MustCompile(`^(?:T-?\d|[a-z\d_])[a-z\d_.-]*$`)
	lowerTNum   = regexp.MustCompile(`^t-?\d`)
	extensionID = regexp.MustCompile(`\.[a-z]{2,}$`)
)

// TaskKey returns the name that stands for a task in refs and paths. No two ids have the same key, even on a file system
// that ignores case or Unicode normalization, and no key is another key followed by an extension such as ".memory".
//
// Most ids are their own key. Any other gets a plus sign and a hash.
func TaskKey(id string) string {
	hasPlainSpelling := plainID.MatchString(id) && !lowerTNum.MatchString(id)
	if hasPlainSpelling && !extensionID.MatchString(id) && !slices.Contains(runNames, id) {
		return id
	}
	return fmt.Sprintf("%s+%.4x", id, sha256.Sum256([]byte(id)))
}

// TaskOfKey returns the id that a key stands for. It also accepts a bare id, which the first release used as the key.
func TaskOfKey(key string) string {
	if i := strings.LastIndexByte(key, '+'); i >= 0 {
		return key[:i]
	}
	return key
}

// TaskKeepPrefix returns the prefix of the refs that keep a task's commits.
func (s Spec) TaskKeepPrefix(task string) string { return s.KeepPrefix() + TaskKey(task) + "/" }

// TaskKeepPrefixes returns the prefixes under which a task may have refs: the present one, and that of the first release.
func (s Spec) TaskKeepPrefixes(task string) []string {
	return []string{s.TaskKeepPrefix(task), s.KeepPrefix() + task + "/"}
}

// UnownedKeepRef returns the ref that keeps a commit of [UnknownOwner] or [UnsentOwner] from being collected.
func (s Spec) UnownedKeepRef(owner, what, commit string) string {
	return fmt.Sprintf("%s%s/%s-%.12s", s.KeepPrefix(), owner, what, commit)
}

// OwnerOfKeepRef returns the owner of a ref that keeps a commit, and whether that owner is a task.
func (s Spec) OwnerOfKeepRef(ref string) (owner string, isTask bool) {
	key, _, _ := strings.Cut(strings.TrimPrefix(ref, s.KeepPrefix()), "/")
	return TaskOfKey(key), key != UnknownOwner && key != UnsentOwner
}
