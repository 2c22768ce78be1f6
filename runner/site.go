package runner

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/history"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A site is where a spec's run keeps things in its repository.
type site struct {
	spec      *specs.Spec
	repo      *git.Repo
	name      history.Spec
	document  string   // the task document's path in the repository; "" for an ad-hoc task
	documents []string // that, and its companions
	folder    string   // of the journal and the logs
}

func locate(ctx context.Context, spec *specs.Spec) (site, error) {
	repo, err := git.Open(ctx, checkoutOf(spec))
	if err != nil {
		return site{}, err
	}
	if owner := Owner(repo.Root); owner != "" { // its commit holds unjudged work, and must not pass for the user's
		return site{}, fmt.Errorf("%s is a task's worktree; use the spec in %s", repo.Root, owner)
	}
	s := site{spec: spec, repo: repo, name: history.SpecNamed(spec.Name)}
	if s.folder = filepath.Join(runsIn(repo), string(s.name)); isAdHoc(spec.Path) {
		return s, nil
	}
	if s.document, err = repo.Path(spec.Path); err != nil {
		return site{}, err
	}
	s.documents = []string{s.document}
	for _, companion := range spec.Companions {
		if path, err := repo.Path(companion); err == nil { // one that links to elsewhere is only quoted in prompts
			s.documents = append(s.documents, path)
		}
	}
	return s, nil
}

func runsIn(repo *git.Repo) string { return filepath.Join(repo.Common, "loop", "runs") }

// adopt adds the sub-tasks of a state to the spec, unless the user's document has them by now, or lacks their parents.
func (s *site) adopt(st *state.Run) {
	for _, sub := range st.SubTasks {
		if grown, err := s.spec.WithSubTask(sub.Parent, sub.ID, sub.Title); err == nil {
			s.spec = grown
		}
	}
}

func (s site) logPath(task string) string {
	return filepath.Join(s.folder, "logs", task+".log")
}

// tips is where the branch and the user's checkout stand.
type tips struct {
	branch string // "" if there is none yet
	head   string
	start  string // where work goes on from: the branch, unless the user's commit has all of it
}

func (s site) tips(ctx context.Context) (t tips, err error) {
	if t.head, err = s.repo.Resolve(ctx, "HEAD"); err != nil {
		return t, err
	}
	if t.branch, err = s.repo.Resolve(ctx, s.name.Ref()); err != nil || t.branch == "" {
		t.start = t.head
		return t, err
	}
	if t.start = t.branch; t.head == "" {
		return t, nil
	}
	merged, err := s.repo.Contains(ctx, t.head, t.branch)
	if merged {
		t.start = t.head
	}
	return t, err
}

func tasksByID(spec *specs.Spec) map[string]specs.Task {
	tasks := make(map[string]specs.Task, len(spec.Tasks))
	for _, t := range spec.Tasks {
		tasks[t.ID] = t
	}
	return tasks
}
