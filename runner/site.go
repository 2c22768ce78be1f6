package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A site is where a spec's run keeps things in its repository.
type site struct {
	spec        *specs.Spec
	plan        schedule.Plan // once it is laid out
	repo        *git.Repo
	runName     string // as people write it; name has it in the form that refs and folders take
	name        history.Spec
	document    string   // the task document's path in the repository; "" for an ad-hoc task
	documents   []string // that, and its companions
	testingPlan string   // the path of the one among them, if any
	ignored     []string // those of them that git ignores, and that therefore no commit may have
	// noPapers says that evidence stays off the branch, because git ignores it or the documents that it would quote.
	noPapers  bool
	readsAnew bool   // the spec's options are this run's, and not to be taken from the last
	folder    string // of the journal and the logs
}

func locate(ctx context.Context, spec *specs.Spec) (site, error) {
	repo, err := git.Open(ctx, store.Checkout(spec.Path))
	if err != nil {
		return site{}, err
	}
	if owner := Owner(repo.Root); owner != "" { // its commit holds unjudged work, and must not pass for the user's
		return site{}, fmt.Errorf("%s is a task's worktree; use the spec in %s", repo.Root, owner)
	}
	runName := store.RunName(repo, spec)
	s := site{spec: spec, repo: repo, runName: runName, name: history.SpecNamed(runName)}
	s.folder = filepath.Join(store.Runs(repo), string(s.name))
	if store.IsAdHoc(spec.Path) {
		return s, nil
	}
	s.document, err = repo.Path(spec.Path)
	if err != nil {
		return site{}, err
	}
	s.documents = []string{s.document}
	for _, companion := range spec.Companions {
		if path, err := repo.Path(companion); err == nil { // one that links to elsewhere is only quoted in prompts
			s.documents = append(s.documents, path)
			if spec.Testing != nil && companion == spec.Testing.Path {
				s.testingPlan = path
			}
		}
	}
	err = s.findIgnored(ctx)
	return s, err
}

// adopt reads the spec as the last run did, and adds the findings and sub-tasks of a state,
// unless the user's document has them by now, or lacks their parents.
func (s *site) adopt(st *state.Run) {
	o := s.spec.Options
	if s.spec.Detected {
		o.Dialect = cmp.Or(st.Reading.Dialect, o.Dialect)
	}
	if !s.readsAnew {
		o.Eager = st.Reading.Eager
	}
	if again := s.spec.Reread(o); !again.Has(specs.Error) {
		s.spec = again
	}
	for _, f := range st.Findings {
		if grown, err := s.spec.WithFinding(specs.Finding(f)); err == nil {
			s.spec = grown
		}
	}
	for _, sub := range st.SubTasks {
		if grown, err := s.spec.WithSubTask(sub.Parent, sub.ID, sub.Title); err == nil {
			s.spec = grown
		}
	}
}

// layOut makes the plan, and returns the event that says so. An ad-hoc task has a person at hand, and so no gate and no review.
func (s *site) layOut(gates, reviews []string, st *state.Run) (e state.Planned, err error) {
	if s.document == "" {
		gates, reviews = nil, nil
	}
	s.plan, err = schedule.NewPlan(s.spec, gates, reviews, len(st.Debts) > 0)
	e = state.Planned{Spec: s.runName, Document: s.document, Branch: s.name.Branch(), Gates: gates, Reviews: reviews}
	e.Reading.Eager = s.spec.Options.Eager
	if !s.spec.Detected {
		e.Reading.Dialect = s.spec.Dialect
	}
	for _, n := range s.plan.Nodes {
		n.Open = s.document == "" && n.Role == "" && n.Parent == "" && n.Task.Finding == ""
		if n.Open {
			s.freeFindings(n.ID, st)
		}
		e.Tasks = append(e.Tasks, n.Node)
	}
	return e, err
}

// freeFindings lets findings start once an open task's work has landed, since that task ends only when a person says so.
// A state that does not know the task has its findings from history, and so they followed a landing.
func (s *site) freeFindings(open string, st *state.Run) {
	if t := st.Task(open); t != nil && t.Commit == "" {
		return
	}
	for _, n := range s.plan.Nodes {
		if s.isFinding(n) {
			n.DependsOn = slices.DeleteFunc(n.DependsOn, func(id string) bool { return id == open })
		}
	}
}

// isFinding holds of the sub-task of one too.
func (s *site) isFinding(n *schedule.Node) bool {
	return n != nil && (n.Task.Finding != "" || s.isFinding(s.plan.Node(n.Parent)))
}

// tips is where the branch and the user's checkout stand.
type tips struct {
	branch string // "" if there is none yet
	head   string
	start  string // where work goes on from: the branch, unless the user's commit has all of it

	merges map[string][]git.Entry // the spec's, in the history of start and of head
}

func (s site) tips(ctx context.Context) (tips, error) {
	t, err := s.commits(ctx)
	if err != nil {
		return t, err
	}
	t.merges = map[string][]git.Entry{}
	for _, tip := range slices.Compact([]string{t.start, t.head}) {
		if tip == "" {
			continue
		}
		t.merges[tip], err = s.repo.History.Merges(ctx, tip, s.name.Marker())
		if err != nil {
			return t, fmt.Errorf("cannot read the history of %s: %w", s.name.Branch(), err)
		}
	}
	return t, nil
}

func (s site) commits(ctx context.Context) (t tips, err error) {
	t.head, err = s.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return t, err
	}
	t.branch, err = s.repo.Resolve(ctx, s.name.Ref())
	if err != nil || t.branch == "" {
		t.start = t.head
		return t, err
	}
	t.start = t.branch
	if t.head == "" {
		return t, nil
	}
	merged, err := s.repo.History.Contains(ctx, t.head, t.branch)
	if merged {
		t.start = t.head
	}
	return t, err
}
