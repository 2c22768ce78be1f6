package forgeclient

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loop/loop/runner/forge"
)

func checkTitle(title string) error {
	if strings.TrimSpace(title) == "" || utf8.RuneCountInString(title) > maxTitleChars || strings.ContainsAny(title, "\r\n") {
		return errorf(forge.Invalid, "a title is one line of 1 to %d characters", maxTitleChars)
	}
	return nil
}

func checkTitleAndBody(title, body string) error {
	if err := checkTitle(title); err != nil {
		return err
	}
	return checkBody(body, false)
}

func checkBody(body string, needed bool) error {
	if needed && strings.TrimSpace(body) == "" {
		return errorf(forge.Invalid, "the text is empty")
	}
	if len(body) > MaxBody {
		return errorf(forge.Invalid, "the text has %d bytes; shorten it to %d", len(body), MaxBody)
	}
	return nil
}

func checkReview(r forge.NewReview) error {
	if slices.ContainsFunc(r.Notes, func(n forge.Note) bool { return n.Path == "" || n.Line < 1 }) {
		return errorf(forge.Invalid, "a note needs a path, and a line from 1")
	}
	if !slices.Contains([]forge.Verdict{forge.Approve, forge.RequestChanges, forge.Remark}, r.Verdict) {
		return errorf(forge.Invalid, "a verdict is %s, %s or %s", forge.Approve, forge.RequestChanges, forge.Remark)
	}
	if err := checkCommit(r.Commit); err != nil {
		return err
	}
	if err := checkBody(r.Body, r.Verdict != forge.Approve && len(r.Notes) == 0); err != nil {
		return err
	}
	for _, n := range r.Notes {
		if err := checkBody(n.Body, true); err != nil {
			return err
		}
	}
	return nil
}

func checkCommit(id string) error {
	if !IsCommitID(id) {
		return errorf(forge.Invalid, "%.80q is not a commit; give all 40 digits of its id", id)
	}
	return nil
}

func checkOpenAt(p forge.Pull, head string) error {
	if p.State != forge.Open {
		return errorf(forge.Conflict, "pull request %d is %s", p.Number, p.State)
	}
	if p.Commit != head {
		return errorf(forge.Conflict, "pull request %d is at %s, and not at %s; read what has changed first", p.Number, p.Commit, head)
	}
	return nil
}

var commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// IsCommitID reports whether a text is the whole id of a commit.
func IsCommitID(text string) bool { return commitID.MatchString(text) }

func checkEdit(e forge.Edit) error {
	validState := e.State == "" || e.State == forge.Open || e.State == forge.Closed
	if e == (forge.Edit{}) || !validState {
		return errorf(forge.Invalid, "an edit needs a title, a body, or the state %s or %s", forge.Open, forge.Closed)
	}
	if e.Title != "" {
		if err := checkTitle(e.Title); err != nil {
			return err
		}
	}
	if e.Body != nil {
		return checkBody(*e.Body, false)
	}
	return nil
}
