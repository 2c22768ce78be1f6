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

// A remoteRecord is the content of [remoteFile]. It has the run's id, which must outlast a move of the checkout or a new host name.
type remoteRecord struct{ remote, run string }

// readRemoteRecord returns no remote, and a new id, if the file does not exist.
func readRemoteRecord(folder string) remoteRecord {
	content, _ := os.ReadFile(filepath.Join(folder, remoteFile))
	remote, run, _ := strings.Cut(string(content), "\n")
	if !isName(run) {
		run = folderID(folder)
	}
	return remoteRecord{remote, run}
}

func (r remoteRecord) write(folder string) error {
	return os.WriteFile(filepath.Join(folder, remoteFile), []byte(r.remote+"\n"+r.run), 0o600)
}

// A Sweep removes the refs that a run's postings have left. A worker that waits for the run takes that as its dismissal.
type Sweep struct {
	Repo   *git.Repo
	Folder string   // This is the folder of the run's journal, whose lock the caller must hold.
	Keep   []string // The refs of these postings stay.
	DryRun bool
}

// Do returns how many refs of the remote it has removed. It reaches no remote unless the run has used one since it was last swept clean.
func (s Sweep) Do(ctx context.Context) (int, error) {
	used := readRemoteRecord(s.Folder)
	if used.remote == "" {
		return 0, nil
	}
	if err := s.sweepLocal(ctx, localRefs+used.run+"/"); err != nil {
		return 0, err
	}
	prefix := remoteRefs + used.run + "/"
	removed, err := s.sweepRemote(ctx, used.remote, prefix)
	if err != nil {
		return 0, fmt.Errorf(`the refs under %s could not be removed from %s (%w); the next run tries again, as does "loop clean"`,
			prefix, used.remote, err)
	}
	if len(s.Keep) > 0 || s.DryRun {
		return removed, nil
	}
	return removed, os.Remove(filepath.Join(s.Folder, remoteFile))
}

func (s Sweep) sweepLocal(ctx context.Context, prefix string) error {
	refs, err := s.Repo.Refs.List(ctx, prefix)
	if err != nil || s.DryRun {
		return err
	}
	errLocks := s.Repo.Refs.RemoveStaleLocks(prefix+"none", prefix)
	errDelete := s.Repo.Refs.Delete(ctx, s.withoutKept(refs))
	return errors.Join(errLocks, errDelete)
}

func (s Sweep) sweepRemote(ctx context.Context, name, prefix string) (int, error) {
	remote, err := s.Repo.Remote(ctx, name)
	if err != nil {
		return 0, ctx.Err() // Unless the sweep was interrupted, the user has removed the remote.
	}
	refs, err := remote.Refs(ctx, prefix)
	if err != nil {
		return 0, err
	}
	refs = s.withoutKept(refs)
	if s.DryRun {
		return len(refs), nil
	}
	return len(refs), remote.Delete(ctx, refs...)
}

func (s Sweep) withoutKept(refs []string) []string {
	return slices.DeleteFunc(refs, func(ref string) bool {
		posting := strings.Split(ref, "/")[3]
		return slices.Contains(s.Keep, posting)
	})
}

// OpenPostings returns the postings of a run on which a worker may still have a turn to hand in.
func OpenPostings(run *state.Run) (ids []string) {
	for _, t := range run.Nodes {
		if t.Posting.Open() {
			ids = append(ids, t.Posting.ID)
		}
	}
	return ids
}
