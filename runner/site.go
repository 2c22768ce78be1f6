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
	document  string   // the task document's path in the repository
	documents []string // that, and its companions
	folder    string   // of the journal and the logs
}

func locate(ctx context.Context, spec *specs.Spec) (site, error) {
	repo, err := git.Open(ctx, filepath.Dir(spec.Path))
	if err != nil {
		return site{}, err
	}
	s := site{spec: spec, repo: repo, name: history.SpecNamed(spec.Name)}
	s.folder = filepath.Join(repo.Common, "loop", "runs", string(s.name))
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

// reconcile returns the events that bring a state in line with the user's
// document and with git. On what has landed, git is right and the journal is not.
func (s site) reconcile(ctx context.Context, st *state.Run, at tips) ([]state.Event, error) {
	landings, err := s.landings(ctx, at)
	if err != nil {
		return nil, err
	}
	plan := state.Planned{Spec: s.spec.Name, Document: s.document, Branch: s.name.Branch()}
	var resets, found []state.Event
	for _, t := range s.spec.Tasks {
		node := state.Node{ID: t.ID, Title: t.Title, Group: t.Group, Kind: string(t.Kind), DependsOn: t.DependsOn(), Ticked: t.Done, Hash: history.Hash(t)}
		plan.Tasks = append(plan.Tasks, node)

		known, of, reason := st.Task(t.ID), state.Of{Task: t.ID}, ""
		switch landing, landed := landings[t.ID]; {
		case landed && (known == nil || known.Commit != landing.Commit):
			found = append(found, landing)
		case landed, known == nil, known.Work.Phase == "" && known.Status != state.Landed:
		case known.Status == state.Landed:
			reason = "its landing is no longer on " + s.name.Branch()
		case known.Hash != node.Hash:
			reason = "its text has changed"
		default:
			if rooted, err := s.repo.Contains(ctx, at.start, known.Work.Base); err != nil {
				return nil, err
			} else if !rooted {
				reason = "the commit that it began on is no longer on " + s.name.Branch()
			}
		}
		if reason != "" {
			resets = append(resets, state.TaskReset{Of: of, Reason: reason})
		}
	}
	uncommitted, err := s.repo.Uncommitted(ctx, s.documents...)
	seen := state.CheckoutSeen{Checkout: state.Checkout{Merged: at.start == at.head, Uncommitted: uncommitted}}
	// Resets go before the plan, or a kill in between would hide that a text changed.
	return append(append(resets, plan, seen), found...), err
}

// landings reads the spec's task commits from history.
func (s site) landings(ctx context.Context, at tips) (map[string]state.TaskLanded, error) {
	found := map[string]state.TaskLanded{}
	if at.start == "" {
		return found, nil
	}
	merges, err := s.repo.Merges(ctx, at.start, s.name.Marker())
	if err != nil {
		return nil, fmt.Errorf("cannot read the history of %s: %w", s.name.Branch(), err)
	}
	tasks := tasksByID(s.spec)
	for _, merge := range merges {
		l, ours := s.name.Landing(merge.Message)
		t, planned := tasks[l.Task]
		if _, newer := found[l.Task]; !ours || !planned || newer {
			continue
		}
		// Where the user's own history has the landing, and yet the box is open and
		// the text is another, the id has been given to a new task.
		if !t.Done && l.Hash != history.Hash(t) {
			if old, err := s.repo.Contains(ctx, at.head, merge.Commit); err != nil {
				return nil, err
			} else if old {
				continue
			}
		}
		found[l.Task] = state.TaskLanded{Of: state.Of{Task: l.Task}, Commit: merge.Commit, Proof: l.Proof, ByExitStatus: l.ByExitStatus, Recovered: true}
	}
	return found, nil
}

func tasksByID(spec *specs.Spec) map[string]specs.Task {
	tasks := make(map[string]specs.Task, len(spec.Tasks))
	for _, t := range spec.Tasks {
		tasks[t.ID] = t
	}
	return tasks
}
