package branch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Log has the merges of a spec, in the history that work goes on from and in the user's own.
type Log struct {
	Tips
	name   history.Spec
	merges map[string][]git.Entry // the merges behind each tip, newest first
}

// Log reads the refs and their history.
func (b Branch) Log(ctx context.Context) (Log, error) {
	tips, err := b.Tips(ctx)
	if err != nil {
		return Log{}, err
	}
	return b.logOf(ctx, tips)
}

// LogInAnyClone is like [Branch.Log], but reads origin's copy of the branch where there is no other.
func (b Branch) LogInAnyClone(ctx context.Context) (Log, error) {
	tips, err := b.Tips(ctx)
	if err == nil && tips.Branch == "" {
		tips, err = b.FetchedTips(ctx)
	}
	if err != nil {
		return Log{}, err
	}
	return b.logOf(ctx, tips)
}

func (b Branch) logOf(ctx context.Context, tips Tips) (Log, error) {
	log := Log{Tips: tips, name: b.Name, merges: map[string][]git.Entry{}}
	for _, tip := range slices.Compact([]string{tips.Start, tips.Head}) {
		if tip == "" {
			continue
		}
		merges, err := b.Repo.History.Merges(ctx, tip, b.Name.Marker())
		if err != nil {
			return Log{}, fmt.Errorf("cannot read the history of %s: %w", b.Name.Branch(), err)
		}
		log.merges[tip] = merges
	}
	return log, nil
}

// A Landing is a commit with which a node has landed. The zero Landing is none.
type Landing struct {
	history.Landing
	Commit string
	Merged bool // the user's own history has the landing
	Age    int  // how many landings came after it
}

// Landings is what history has of each node.
type Landings struct {
	// Latest has the landing that settles each node.
	Latest map[string]Landing
	// LatestWork has each node's latest landing that is more than a person's word.
	LatestWork map[string]Landing
	// All has the newest first.
	All []Landing
}

// Landings returns those of the log, without the stray commits that something else put on the branch.
func (log Log) Landings(strays []string) Landings {
	found := Landings{Latest: map[string]Landing{}, LatestWork: map[string]Landing{}}
	for age, merge := range log.merges[log.Start] {
		parsed, isOurs := log.name.Landing(merge.Message)
		if isOurs && !slices.Contains(strays, merge.Commit) {
			found.add(Landing{Landing: parsed, Commit: merge.Commit, Merged: log.IsMerged(), Age: age})
		}
	}
	if log.IsMerged() {
		return found
	}
	for _, merge := range log.merges[log.Head] {
		parsed, _ := log.name.Landing(merge.Message)
		if latest := found.Latest[parsed.Task]; latest.Commit == merge.Commit {
			latest.Merged = true
			found.Latest[parsed.Task] = latest
		}
	}
	return found
}

// add takes a landing that is older than all so far.
func (ls *Landings) add(l Landing) {
	ls.All = append(ls.All, l)
	if _, seen := ls.LatestWork[l.Task]; !seen && l.Proof != state.Attested {
		ls.LatestWork[l.Task] = l
	}
	if !ls.Has(l.Task) && !l.Rework {
		ls.Latest[l.Task] = l
	}
}

// Has reports whether some landing settles a node with that id.
func (ls Landings) Has(id string) bool { return ls.Latest[id].Commit != "" }

// Debts returns the tests that the landings leave owed. Those of a task that no longer counts as landed are void.
func (ls Landings) Debts(hasLanded func(task string) bool) []state.Debt {
	var debts []state.Debt
	for _, l := range slices.Backward(ls.All) {
		var owes []state.Debt
		if ls.Latest[l.Task].Commit == l.Commit && hasLanded(l.Task) {
			owes = l.Debts()
		}
		debts = state.Settle(debts, owes, l.Trailers["Paid"])
	}
	return debts
}

// HoldsFor reports whether the landing is that of the task which has its id now.
func (l Landing) HoldsFor(t specs.Task) bool {
	switch {
	case l.Commit == "":
		return false
	case t.Done:
		return true
	case l.Merged && t.Boxed: // The tick came with the merge, so the user has taken it back.
		return false
	}
	return l.HasTitleOf(t) || isEditOf(secrets.BeforePlaceholder(l.Title), t.Title)
}

// isEditOf reports whether a title is an earlier one that has been edited. With another title, an id has gone to a new task.
func isEditOf(earlier, title string) bool {
	earlier = strings.ToLower(earlier)
	title = strings.ToLower(title)
	isPrefix := strings.HasPrefix(title, earlier) || strings.HasPrefix(earlier, title)
	if isPrefix && earlier != "" && title != "" {
		return true
	}
	const maxCompared = 2000 // The distance takes quadratic time.
	return len(earlier)+len(title) < maxCompared && 4*levenshtein.ComputeDistance(earlier, title) <= utf8.RuneCountInString(earlier)
}

// Staleness says what has changed of a task since the landing, or returns "".
func (l Landing) Staleness(t specs.Task) string {
	if l.Hash != history.Hash(t) {
		return "its text has changed"
	}
	if required := l.Trailers.First("Required-Hash"); required != "" && required != history.RequiredHash(t) {
		return "a requirement that it cites has changed"
	}
	return ""
}
