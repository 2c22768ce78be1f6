// Package history is the format of what loop leaves in git: the names of its
// refs, and the messages and trailers of its commits. All of it is released, and
// must stay readable.
//
// It must not know git, files or processes: the scheduler imports it.
package history

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/loop/loop/specs"
)

// A Spec is a spec's name, in the form that is safe in refs and paths.
type Spec string

var unsafeInRef = regexp.MustCompile(`(?:[^\pL\pM\pN_.+-]|\.{2,})+|\.lock$`)

// SpecNamed returns name with a dash for whatever git would refuse.
func SpecNamed(name string) Spec {
	if safe := strings.Trim(unsafeInRef.ReplaceAllString(name, "-"), ".-"); safe != "" {
		return Spec(safe)
	}
	return "spec"
}

// Branch returns the name of the branch on which the spec's tasks land.
func (s Spec) Branch() string { return "loop/" + string(s) }

// Ref returns the full name of the spec's branch.
func (s Spec) Ref() string { return "refs/heads/" + s.Branch() }

// KeepRef returns the ref that keeps a commit of a task from being collected.
func (s Spec) KeepRef(task, what, commit string) string {
	return fmt.Sprintf("%s%s-%.12s", s.TaskKeepPrefix(task), what, commit)
}

// KeepPrefix returns the prefix of the refs that keep the spec's commits. A task's key follows it.
func (s Spec) KeepPrefix() string { return KeepRoot + string(s) + "/" }

// KeepRoot is the prefix of the refs that keep the commits of any spec.
const KeepRoot = "refs/loop/"

// Hash identifies a task's text, however its lines are wrapped.
func Hash(t specs.Task) string { return hashOf(t.Text) }

// RequiredHash identifies the text of the requirements that a task cites. It is "" if there are none.
func RequiredHash(t specs.Task) string {
	if len(t.Required) == 0 {
		return ""
	}
	var all strings.Builder
	for _, e := range t.Required {
		all.WriteString(e.Text + "\n")
	}
	return hashOf(all.String())
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(text), " ")))
	return hex.EncodeToString(sum[:8])
}
