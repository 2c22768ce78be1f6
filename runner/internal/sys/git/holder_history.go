package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// A holderHistory tells the commits that a holder has made from those that it has only moved to.
type holderHistory struct {
	holder
	given   string
	log     []headMove
	objects *objectDB       // This is the holder's object store.
	own     map[string]bool // These commits are known to be the holder's.
	fetched []string
}

// ownName names the saved set of the holder's commits that were copied to the user's store. They would pass for the user's there.
const ownName = "own-commits"

func (h holder) history(given string, log []headMove) *holderHistory {
	l := &holderHistory{holder: h, given: given, log: log, objects: &objectDB{folder: h.gitDir}, own: map[string]bool{}}
	if h.linked {
		l.objects = h.w.objects
	}
	h.w.LoadState(ownName, &l.own)
	for _, move := range log {
		if move.madeHere {
			l.own[move.to] = true
		}
	}
	for _, line := range readLines(filepath.Join(h.gitDir, "FETCH_HEAD")) {
		id, _, _ := strings.Cut(line, "\t")
		l.fetched = append(l.fetched, id)
	}
	return l
}

// An ancestry is how a commit comes from the user's history.
type ancestry struct {
	own   []string // These commits are the holder's, newest first.
	bases []string // The holder's commits were made on these. There are none if the history does not say.
}

// ancestryOf follows a commit through the holder's own. An amended commit follows the one that it replaces, whose files it began with.
func (l *holderHistory) ancestryOf(tip string) (d ancestry) {
	seen := map[string]bool{}
	for queue := []string{tip}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		users := l.w.objects.commit(id)
		commit := users
		if commit == nil {
			commit = l.objects.commit(id)
		}
		switch {
		case commit == nil: // The history is damaged, and says nothing.
		case id == l.given, !l.own[id] && (users != nil || slices.Contains(l.fetched, id)):
			d.bases = append(d.bases, id)
		case l.amended(id) != "":
			d.own = append(d.own, id)
			queue = append(queue, l.amended(id))
		default:
			d.own = append(d.own, id)
			queue = append(queue, l.sources(commit)...)
		}
	}
	return d
}

// sources returns the commits from whose files the holder made one of its own. Besides its
// parents, those are the commit that an orphan branch was started at, and one that was squashed.
func (l *holderHistory) sources(commit *object.Commit) (ids []string) {
	for _, parent := range commit.ParentHashes {
		ids = append(ids, parent.String())
	}
	made := l.lastMove(func(m headMove) bool { return m.madeHere && m.to == commit.Hash.String() })
	if len(ids) == 0 && made != nil && made.from != "" {
		ids = append(ids, made.from)
	}
	picked := made != nil && made.action == "cherry-pick" // Its message tells of someone else's merge.
	if squashed := squashedIn(commit.Message); squashed != "" && !picked {
		ids = append(ids, squashed)
	}
	return ids
}

// amended returns the commit that one was made from with "git commit --amend", or "".
func (l *holderHistory) amended(id string) string {
	for _, move := range l.log {
		if move.to == id && move.from != id && move.action == "commit (amend)" {
			return move.from
		}
	}
	return ""
}

// isOnGiven reports whether a commit is the given one, or has only the holder's own on top of that. It is also true of one whose origin is unknown.
func (l *holderHistory) isOnGiven(id string) bool {
	return !slices.ContainsFunc(l.ancestryOf(id).bases, func(base string) bool { return base != l.given })
}

// lastMove returns the latest move of HEAD that passes a test, or nil.
func (l *holderHistory) lastMove(test func(headMove) bool) *headMove {
	for _, move := range slices.Backward(l.log) {
		if test(move) {
			return &move
		}
	}
	return nil
}

// fetch copies commits of the holder's to the user's store, where they can be merged. No ref there points at them.
func (l *holderHistory) fetch(ctx context.Context, commits ...string) error {
	var missing []string
	for _, id := range commits {
		if id == "" || l.w.objects.commit(id) != nil {
			continue
		}
		missing = append(missing, id)
		for _, own := range l.ancestryOf(id).own {
			l.own[own] = true
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if err := l.w.SaveState(ownName, l.own); err != nil {
		return err
	}
	wanted := l.w.call(strings.Join(missing, "\n") + "\n^" + l.given + "\n")
	pack, err := wanted.with(borrowing(l.gitDir)).raw(ctx, "pack-objects", "--revs", "--stdout", "--quiet")
	if err != nil {
		return err
	}
	_, err = l.w.call(pack).run(ctx, "unpack-objects", "-q")
	return err
}
