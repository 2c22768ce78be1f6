package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// remoteFile is beside a journal for as long as a remote may have refs of its run.
const remoteFile = "remote"

// A trail is what that file has: the remote, and the run's id, which must outlast a move of the checkout or a new host name.
type trail struct{ remote, run string }

// trailIn returns no remote, and a new id, where there is no such file.
func trailIn(folder string) trail {
	content, _ := os.ReadFile(filepath.Join(folder, remoteFile))
	remote, run, _ := strings.Cut(string(content), "\n")
	if !isName(run) {
		run = idOf(folder)
	}
	return trail{remote, run}
}

// A Sweep removes the refs that a run's postings have left. A worker that waits for the run takes that as its dismissal.
type Sweep struct {
	Repo   *git.Repo
	Folder string   // of the run's journal, whose lock the caller holds
	Keep   []string // postings
	DryRun bool
}

// Do returns how many refs of the remote it has removed. It reaches no remote unless the run has used one since it was last swept clean.
func (s Sweep) Do(ctx context.Context) (int, error) {
	used := trailIn(s.Folder)
	name := used.remote
	if name == "" {
		return 0, nil
	}
	over := func(refs []string) []string {
		return slices.DeleteFunc(refs, func(ref string) bool { return slices.Contains(s.Keep, strings.Split(ref, "/")[3]) })
	}
	run := used.run + "/"
	local, err := s.Repo.Refs.List(ctx, localRefs+run)
	if err == nil && !s.DryRun {
		err = errors.Join(s.Repo.Refs.RemoveStaleLocks(localRefs+run+"none", localRefs+run), s.Repo.Refs.Delete(ctx, over(local)))
	}
	if err != nil {
		return 0, err
	}
	var refs []string
	remote, err := s.Repo.Remote(ctx, name)
	if err != nil && ctx.Err() == nil { // the user has removed it
		err = nil
	} else if refs, err = remote.Refs(ctx, remoteRefs+run); err == nil {
		refs = over(refs)
		if !s.DryRun {
			err = remote.Delete(ctx, refs...)
		}
	}
	if err != nil {
		return 0, fmt.Errorf(`the refs under %s%s could not be removed from %s (%w); the next run tries again, as does "loop clean"`, remoteRefs, run, name, err)
	}
	if len(s.Keep) == 0 && !s.DryRun {
		err = os.Remove(filepath.Join(s.Folder, remoteFile))
	}
	return len(refs), err
}

// Open returns the postings of a run on which a worker may still have a turn to hand in.
func Open(run *state.Run) (ids []string) {
	for _, t := range run.Nodes {
		if t.Posting.Open() {
			ids = append(ids, t.Posting.ID)
		}
	}
	return ids
}
