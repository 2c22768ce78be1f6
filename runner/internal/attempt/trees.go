package attempt

import (
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// trees builds the commits that are handed to an agent or judged, from the work so far. It decides which changes count,
// and neither runs tests nor records events.
type trees struct {
	in     *Input
	repo   *git.Repo
	judges *pool.Pool
	log    io.Writer

	project toolchain.Project
	owed    map[string]git.File
}

func (t *trees) loadOwed(ctx context.Context) (err error) {
	t.owed, err = branch.OwedFiles(ctx, t.repo, t.in.Work.Owed, t.in.Work.Ground())
	return err
}

// commit makes a commit, and a ref that keeps it. The label is part of the ref's name.
func (t *trees) commit(ctx context.Context, label, tree, message string, parents ...string) (string, error) {
	commit, err := t.repo.Commit(ctx, tree, message, parents...)
	if err != nil {
		return "", err
	}
	return commit, t.repo.Refs.Set(ctx, t.refOf(label, commit), commit)
}

func (t *trees) commitWork(ctx context.Context, label, tree string, parents ...string) (string, error) {
	return t.commit(ctx, label, tree, t.workMessage(), parents...)
}

// commitRed lays files over a commit, and commits them as the task's tests.
func (t *trees) commitRed(ctx context.Context, parent string, files map[string]git.File) (string, error) {
	tree, err := t.repo.Overlay(ctx, parent, files)
	if err != nil {
		return "", err
	}
	return t.commit(ctx, "red", tree, t.in.Spec.RedMessage(t.in.Task), parent)
}

func (t *trees) refOf(label, commit string) string {
	return t.in.Spec.KeepRef(t.in.Task.ID, label, commit)
}

func (t *trees) workMessage() string {
	return t.in.Spec.WorkMessage(t.in.Task.ID, t.in.Task.Title, t.in.Work.Phase)
}

// agentChanges returns what the agent has changed in a commit, since the commit of the branch that the work stands on.
func (t *trees) agentChanges(commit string) ([]git.Change, error) {
	changes, err := t.repo.Changes(t.in.Work.Ground(), commit)
	return slices.DeleteFunc(changes, t.isLeftOut), err
}

// diff returns the work so far, for the rules to read.
func (t *trees) diff() (proof.Diff, error) { return t.diffOf(t.in.Work.Head) }

func (t *trees) diffOf(commit string) (proof.Diff, error) {
	changes, err := t.agentChanges(commit)
	return proof.Diff{Before: t.repo.At(t.in.Work.Ground()), After: t.repo.At(commit), Paths: pathsOf(changes)}, err
}

// source returns the code that the work so far changes.
func (t *trees) source() ([]proof.File, error) {
	diff, err := t.diff()
	if err != nil {
		return nil, err
	}
	change, err := t.in.Rules.Sort(t.in.Task, diff)
	return change.Source, err
}

// isLeftOut reports whether a change is no part of the work: an owed test as it was given, an edit of the task document, an ignored file,
// an edit of the testing plan, or what running the suite leaves behind by itself. The last two count if the task names their files.
func (t *trees) isLeftOut(c git.Change) bool {
	rules, task := &t.in.Rules, &t.in.Task
	if version, isOwed := t.owed[c.Path]; isOwed && version == c.To || c.Path == rules.Document {
		return true
	}
	if t.isExplained(c.Path) {
		return true
	}
	blob, isRewritten := rules.Baseline.Rewrites[c.Path]
	isOutput := isRewritten && (blob == c.To.Blob || blob == state.AnyContent && c.IsNew())
	isAskedFor := task.Kind != specs.Check && strings.Contains(task.Text, path.Base(c.Path))
	return (isOutput || c.Path == rules.TestingPlan) && !isAskedFor
}

// isExplained reports whether git ignores a file, and its agent has chosen to leave it so.
func (t *trees) isExplained(file string) bool {
	return slices.Contains(t.in.Work.Ignored, file) && slices.Contains(t.in.Work.Explained, file)
}

// suiteOutputs returns the new files that never land, because the suite writes them.
func (t *trees) suiteOutputs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.in.Rules.Baseline.Rewrites)), func(file string) bool {
		return !t.isLeftOut(git.Change{Path: file})
	})
}

// isWorthTelling reports whether an ignored change may have been meant. A ticked box is not, and nor is a known kind of report.
func (t *trees) isWorthTelling(c git.Change) bool {
	rules := &t.in.Rules
	if c.Path != rules.Document && c.Path != rules.TestingPlan {
		return rules.Baseline.Rewrites[c.Path] == state.AnyContent && toolchain.OriginOfFile(c.Path, nil) == ""
	}
	before, _ := t.repo.Content(c.From)
	after, _ := t.repo.Content(c.To)
	untick := strings.NewReplacer("[x]", "[ ]", "[X]", "[ ]").Replace
	return untick(string(before)) != untick(string(after))
}

// withOwed returns a commit with the owed tests in it, except those of which it has its own version.
func (t *trees) withOwed(ctx context.Context, commit string) (string, error) {
	if len(t.owed) == 0 {
		return commit, nil
	}
	changes, err := t.repo.Changes(t.in.Work.Ground(), commit)
	if err != nil {
		return "", err
	}
	files := maps.Clone(t.owed)
	for _, c := range changes {
		if c.To != (git.File{}) {
			delete(files, c.Path)
		}
	}
	return t.commitRed(ctx, commit, files)
}

// testFiles reads files as the branch has them, and as a commit does.
func (t *trees) testFiles(commit string, paths []string) ([]proof.File, error) {
	var files []proof.File
	for _, name := range paths {
		before, err := t.repo.Read(t.in.Work.Ground(), name)
		if err != nil {
			return nil, err
		}
		after, err := t.repo.Read(commit, name)
		if err != nil {
			return nil, err
		}
		files = append(files, proof.File{Path: name, Before: before, After: after})
	}
	return files, nil
}

// formatting returns how files are formatted within the work so far.
func (t *trees) formatting(log io.Writer) pool.Formatting {
	return pool.Formatting{Owner: t.in.Task.ID, Base: t.in.Work.Base, Tree: t.in.Work.Head, Formatters: t.project.Formatters, Log: log}
}

// formatted returns the file that each change leaves, as the project's formatters write it.
func (t *trees) formatted(ctx context.Context, changes []git.Change) (map[string]git.File, error) {
	files, err := t.judges.FormatChanges(ctx, t.formatting(t.log), changes)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if _, rewritten := files[c.Path]; !rewritten {
			files[c.Path] = c.To
		}
	}
	return files, nil
}

// filesOf returns the files that the landings of some tasks changed, apart from the task document.
func (t *trees) filesOf(tasks ...Dependency) ([]string, error) {
	var files []string
	for _, d := range tasks {
		if d.Commit == "" {
			continue
		}
		changes, err := t.changesOf(d)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if c.Path != t.in.Rules.Document {
				files = append(files, c.Path)
			}
		}
	}
	return files, nil
}

func (t *trees) changesOf(d Dependency) ([]git.Change, error) {
	if d.Ground != "" {
		return t.repo.Changes(d.Ground, d.Commit)
	}
	return t.repo.ChangesOf(d.Commit)
}

// filesInScope returns the files that a turn is about: those of the task's own work, and for a review or a check those of the tasks before it.
func (t *trees) filesInScope() ([]string, error) {
	changes, err := t.repo.Changes(t.in.Work.Base, t.in.Work.Head)
	if err != nil {
		return nil, err
	}
	own := pathsOf(changes)
	if !t.in.role().aboutDependencies && t.in.Work.Phase != state.PhaseReview {
		return own, nil
	}
	earlier, err := t.filesOf(t.in.Dependencies...)
	return append(own, earlier...), err
}

func pathsOf(changes []git.Change) []string {
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths
}
