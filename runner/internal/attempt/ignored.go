package attempt

import (
	"context"
	"path"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
)

const maxIgnored = 20

// ignoredWork returns those of the files that a turn wrote where git ignores them which look like work: code, a test or
// a document that no tool has made, a file that the code names, and any that the agent has added by force.
func (s saver) ignoredWork(ctx context.Context, work git.Work) ([]string, error) {
	a := s.a
	written, err := pool.WrittenIgnored(ctx, a.Repo, a.Work.Unsaved, work.Tree)
	if err != nil || len(written)+len(work.Forced) == 0 {
		return nil, err
	}
	changes, err := a.Repo.Changes(a.Work.Ground(), work.Tree)
	if err != nil {
		return nil, err
	}
	diff := proof.Diff{After: a.Repo.At(work.Tree), Paths: pathsOf(changes)}
	files := slices.Clone(work.Forced)
	for _, file := range written {
		if a.Rules.Baseline.Rewrites[file] != "" || slices.Contains(files, file) || len(files) >= maxIgnored {
			continue
		}
		isNamed, err := diff.CodeMentions(file)
		if err != nil {
			return nil, err
		}
		if isNamed && path.Base(file)[0] != '.' || toolchain.IsWrittenByHand(file) {
			files = append(files, file)
		}
	}
	return secrets.Masked(secrets.MaskOf(ctx), files[:min(len(files), maxIgnored)]), nil
}
