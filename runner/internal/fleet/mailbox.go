package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// The refs of a posting are PREFIX/RUN/POSTING/SIDE, for the side that writes.
const (
	remoteRefs = "refs/loop-mail/"
	localRefs  = "refs/loop-mail-seen/" // the last letter that a side wrote, and the last that it read
)

// A mailbox is one side's end of a posting's letters. Those of each side are a chain of commits, so
// a ref only ever moves forward, and a reader who was away misses none. One goroutine may send while another reads.
type mailbox struct {
	repo         *git.Repo
	remote       git.Remote
	run, id      string
	side, other  Side
	patience     time.Duration // with a remote that fails
	wrote, heard mark

	own  key    // opens what is sealed
	peer []byte // if it is set, letters are sealed with it
}

// A mark is a place in a chain.
type mark struct {
	hash string
	n    int
}

func newMailbox(repo *git.Repo, remote git.Remote, run, id string, side Side, own key) *mailbox {
	m := &mailbox{own: own, repo: repo, remote: remote, run: run, id: id, side: side, other: Worker, patience: time.Second}
	if side == Worker {
		m.other = Coordinator
	}
	return m
}

func (m *mailbox) ref(writer Side) string {
	return remoteRefs + m.run + "/" + m.id + "/" + string(writer)
}

func (m *mailbox) localRef(what string) string {
	return localRefs + m.run + "/" + m.id + "/" + string(m.side) + "-" + what
}

// recall goes on where an earlier process left off.
func (m *mailbox) recall(ctx context.Context) error {
	for what, at := range map[string]*mark{"wrote": &m.wrote, "heard": &m.heard} {
		hash, err := m.repo.Resolve(ctx, m.localRef(what))
		if err == nil && hash != "" {
			var l letter
			l, err = m.envelope(hash)
			*at = mark{hash, l.N}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// send returns the hash of a letter once the remote has it, with the commits that it carries.
func (m *mailbox) send(ctx context.Context, l letter, carried ...string) (string, error) {
	l = secrets.Masked(secrets.MaskOf(ctx), l)
	l.N, l.Prev = m.wrote.n+1, m.wrote.hash
	var errSeal error
	if m.peer != nil {
		outer := letter{N: l.N, Prev: l.Prev}
		outer.Sealed, errSeal = seal(l, m.peer)
		l = outer
	}
	content, err := json.Marshal(l)
	err = errors.Join(errSeal, err)
	if err != nil {
		return "", err
	}
	parents := carried
	if l.Prev != "" {
		parents = slices.Concat([]string{l.Prev}, carried)
	}
	hash, err := m.repo.Wrap(ctx, content, parents...)
	if err == nil {
		err = m.repo.Refs.Set(ctx, m.localRef("wrote"), hash)
	}
	if err != nil {
		return "", err
	}
	m.wrote = mark{hash, l.N}
	if err := m.insist(ctx, func() error { return m.remote.Send(ctx, hash, m.ref(m.side), carried...) }); err != nil {
		return "", fmt.Errorf("cannot push to %s: %w", m.remote.Name, err)
	}
	return hash, nil
}

// read returns a letter, and all up to it that no read has returned as fresh before, oldest first.
func (m *mailbox) read(ctx context.Context, hash string) (l letter, fresh []letter, err error) {
	if !git.IsHash(hash) {
		return l, nil, fmt.Errorf("%.80q is no letter", hash)
	}
	l, err = m.open(hash)
	if err == nil && l.N <= m.heard.n {
		return l, nil, nil
	}
	if err := m.insist(ctx, func() error { return m.remote.Receive(ctx, hash, m.ref(m.other)) }); err != nil {
		return l, nil, fmt.Errorf("cannot fetch from %s: %w", m.remote.Name, err)
	}
	l, err = m.open(hash)
	if err != nil {
		return l, nil, err
	}
	for fresh = []letter{l}; fresh[len(fresh)-1].N > m.heard.n+1; {
		after := fresh[len(fresh)-1]
		before, err := m.open(after.Prev)
		if err != nil || before.N != after.N-1 {
			return l, nil, errors.Join(fmt.Errorf("letter %d has none before it", after.N), err)
		}
		fresh = append(fresh, before)
	}
	slices.Reverse(fresh)
	m.heard = mark{hash, l.N}
	return l, fresh, m.repo.Refs.Set(ctx, m.localRef("heard"), hash)
}

// errUnreadable says that a letter has arrived, and is not as this version would write it.
var errUnreadable = errors.New("a letter cannot be read")

func (m *mailbox) open(hash string) (letter, error) {
	outer, err := m.envelope(hash)
	if err != nil || outer.Sealed == nil {
		return outer, err
	}
	var inner letter
	err = m.own.open(outer.Sealed, &inner)
	return inner, err
}

// envelope returns a letter as anyone can read it.
func (m *mailbox) envelope(hash string) (l letter, err error) {
	content, err := m.repo.Unwrap(hash)
	if err != nil {
		return l, err
	}
	if err := json.Unmarshal(content, &l); err != nil {
		return l, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return l, nil
}

// insist repeats a transfer at least once, and for as long as the mailbox has patience.
func (m *mailbox) insist(ctx context.Context, transfer func() error) error {
	for begun, pause := awake.Now(), 100*time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		again := pause == 100*time.Millisecond
		if err := transfer(); err == nil || !again && awake.Since(begun) >= m.patience || sleep(ctx, pause) != nil {
			return err
		}
	}
}

// withdrawn reports whether the other side is known to have cleared its letters away.
func (m *mailbox) withdrawn(ctx context.Context) bool {
	refs, err := m.remote.Refs(ctx, remoteRefs+m.run+"/"+m.id+"/")
	return err == nil && !slices.Contains(refs, m.ref(m.other))
}

// discard removes the side's local refs, and the remote's refs of some writers. It outlasts ctx, but not by long.
func (m *mailbox) discard(ctx context.Context, writers ...Side) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), LastWords)
	defer cancel()
	var refs []string
	for _, side := range writers {
		refs = append(refs, m.ref(side))
	}
	return errors.Join(m.repo.Refs.Delete(ctx, []string{m.localRef("wrote"), m.localRef("heard")}), m.remote.Delete(ctx, refs...))
}
