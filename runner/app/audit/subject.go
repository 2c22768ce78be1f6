package audit

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A subject is the history that is audited: a tip, and all that it reaches.
type subject struct {
	repo     *git.Repo
	runName  string
	name     history.Spec
	ref, tip string

	document   string       // The path of the task document is "" for the work of "loop do".
	tasksAtTip []specs.Task // The document at the tip has these tasks.

	commits []git.Commit // The oldest comes first.
	byID    map[string]git.Commit
	claims  []*claim     // These are the spec's landings, in the same order.
	foreign []*claim     // These are the landings of other specs.
	debts   []state.Debt // These are open at the tip.
}

func openSubject(ctx context.Context, spec *specs.Spec) (*subject, error) {
	repo, err := git.Open(ctx, store.Checkout(spec.Path))
	if err != nil {
		return nil, err
	}
	shallow, err := repo.History.IsShallow(ctx)
	if err != nil {
		return nil, err
	}
	if shallow {
		return nil, errors.New(`this clone is shallow, and the proofs are in its history; ` +
			`run "git fetch --unshallow", or in GitHub Actions set "fetch-depth: 0"`)
	}
	s := &subject{repo: repo, runName: store.RunName(repo, spec)}
	s.name = history.SpecNamed(s.runName)
	s.ref, s.tip, err = findTip(ctx, repo, s.name)
	if err != nil {
		return nil, err
	}
	if err := s.readDocument(spec); err != nil {
		return nil, err
	}
	if err := s.readHistory(); err != nil {
		return nil, err
	}
	return s, nil
}

// findTip prefers the spec's branch, then a fetched copy of it that HEAD has not merged, and then HEAD.
func findTip(ctx context.Context, repo *git.Repo, name history.Spec) (ref, tip string, err error) {
	b := branch.Branch{Repo: repo, Name: name}
	own, errOwn := b.Tips(ctx)
	fetched, errFetched := b.FetchedTips(ctx)
	if err := errors.Join(errOwn, errFetched); err != nil {
		return "", "", err
	}
	switch {
	case own.Branch != "":
		return name.Branch(), own.Branch, nil
	case own.Head == "":
		return "", "", errors.New("the repository has no commits")
	case fetched.IsMerged():
		return "HEAD", own.Head, nil
	}
	return "origin/" + name.Branch(), fetched.Branch, nil
}

func (s *subject) readDocument(spec *specs.Spec) error {
	if spec.Path == "" || store.IsAdHoc(spec.Path) {
		return nil
	}
	var err error
	s.document, err = s.repo.Path(spec.Path)
	if err != nil {
		return err
	}
	src, err := s.repo.Read(s.tip, s.document)
	if err != nil {
		return err
	}
	s.tasksAtTip = spec.Options.Parse(spec.Path, src).Tasks
	return nil
}

func (s *subject) readHistory() error {
	var err error
	s.commits, err = s.repo.History.Ancestors(s.tip)
	if err != nil {
		return err
	}
	s.byID = map[string]git.Commit{}
	for _, commit := range s.commits {
		s.byID[commit.ID] = commit
		spec := history.SpecOf(commit.Message)
		l, isLanding := spec.Landing(commit.Message)
		if !isLanding {
			continue
		}
		c := &claim{commit: commit, landing: l, evidence: l.Evidence(), verdict: Holds}
		if spec != s.name {
			c.landing.Task = string(spec) + " " + l.Task
			s.foreign = append(s.foreign, c)
			continue
		}
		c.owed = branch.OwedPaths(s.debts)
		s.claims = append(s.claims, c)
		s.debts = state.Settle(s.debts, l.Debts(), c.evidence.Paid)
	}
	return nil
}

// claimsAfter returns the spec's landings that follow one.
func (s *subject) claimsAfter(c *claim) []*claim { return s.claims[slices.Index(s.claims, c)+1:] }

// reaches reports whether a commit is in the history of another.
func (s *subject) reaches(from, id string) bool {
	seen := map[string]bool{}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == id {
			return true
		}
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, s.byID[queue[0]].Parents...)
		}
	}
	return false
}

// changes returns what differs between two commits, apart from the spec's documents and evidence.
func (s *subject) changes(from, to string) ([]git.Change, error) {
	changes, err := s.repo.Changes(from, to)
	if s.document == "" {
		return changes, err
	}
	folders := []string{path.Dir(s.document), path.Join(path.Dir(s.document), "evidence")}
	return slices.DeleteFunc(changes, func(c git.Change) bool {
		isDocument := path.Ext(c.Path) == ".md" || strings.HasSuffix(c.Path, specs.OrderSuffix)
		return c.Path == s.document || isDocument && slices.Contains(folders, path.Dir(c.Path))
	}), err
}

// entries returns one for each landing, and one for each tick that has no landing.
func (s *subject) entries() []Entry {
	var entries []Entry
	landed := map[string]bool{}
	for _, c := range s.claims {
		entries = append(entries, c.entry())
		if !c.landing.Rework {
			landed[c.landing.Task] = true
		}
	}
	for _, t := range s.tasksAtTip {
		if t.Done && !landed[t.ID] {
			notes := []string{"its box is ticked, and history has no landing"}
			entries = append(entries, Entry{ID: t.ID, Title: t.Title, Verdict: Unproven, Notes: notes})
		}
	}
	return entries
}

// otherCommits returns the commits, from the spec's first on, that are neither a landing
// nor behind one, and that change more than the spec's documents.
func (s *subject) otherCommits(ctx context.Context) ([]Commit, error) {
	first := slices.IndexFunc(s.commits, func(c git.Commit) bool { return s.name.Trailers(c.Message) != nil })
	if first < 0 {
		return nil, nil
	}
	reached := map[string]bool{s.tip: true} // The tip reaches these without going behind a landing.
	var others []Commit
	for _, c := range slices.Backward(s.commits[first:]) {
		if !reached[c.ID] || len(c.Parents) == 0 {
			continue
		}
		spec := history.SpecOf(c.Message)
		if _, isLanding := spec.Landing(c.Message); isLanding {
			reached[c.Parents[0]] = true
			continue
		}
		for _, parent := range c.Parents {
			reached[parent] = true
		}
		if spec != s.name && history.KindOf(c.Message) == history.KindSpec {
			continue
		}
		changes, err := s.ownChanges(ctx, c)
		if err != nil {
			return nil, err
		}
		if len(changes) > 0 {
			line, _, _ := strings.Cut(c.Message, "\n")
			others = append(others, Commit{ID: c.ID, Subject: line})
		}
	}
	slices.Reverse(others)
	return others, nil
}

// ownChanges returns what a commit changes. For a merge, that is what it has beyond what git would make of its parents.
func (s *subject) ownChanges(ctx context.Context, c git.Commit) ([]git.Change, error) {
	before := c.Parents[0]
	if len(c.Parents) == 2 {
		// The merge fails if the parents have no history in common.
		if merged, _, err := s.repo.Merge(ctx, c.Parents[0], c.Parents[1]); err == nil {
			before = merged
		}
	}
	return s.changes(before, c.ID)
}
