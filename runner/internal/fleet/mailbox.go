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

// The refs of a posting are PREFIX/RUN/POSTING/SIDE, where SIDE is the one that writes.
// A side's two local refs are at the last message that it sent, and at the last that it received.
const (
	remoteRefs = "refs/loop-mail/"
	localRefs  = "refs/loop-mail-seen/"

	sentRef     = "wrote"
	receivedRef = "heard"
)

// A message is a commit with one file.
const (
	messageFile    = "letter" // Every version must find it, to be able to say that the versions differ.
	messageSubject = "A message between a run and its worker"
)

// A mailbox sends and receives one side's messages of a posting. The messages of each side are a chain of commits, so a ref
// only ever moves forward, and a reader who was away misses none. One goroutine may send while another receives.
type mailbox struct {
	repo           *git.Repo
	remote         git.Remote
	run, posting   string
	side, peer     Side
	retryFor       time.Duration // A transfer that fails is repeated for this long.
	sent, received position

	key     privateKey
	peerKey []byte // Once it is set, outgoing messages are encrypted.
}

// A position is a message's place in its chain.
type position struct {
	hash string
	n    int
}

func newMailbox(repo *git.Repo, remote git.Remote, run, posting string, side Side, key privateKey) *mailbox {
	m := &mailbox{repo: repo, remote: remote, run: run, posting: posting, side: side, peer: WorkerSide, retryFor: time.Second, key: key}
	if side == WorkerSide {
		m.peer = CoordinatorSide
	}
	return m
}

func (m *mailbox) remotePrefix() string { return remoteRefs + m.run + "/" + m.posting + "/" }

func (m *mailbox) remoteRef(writer Side) string { return m.remotePrefix() + string(writer) }

func (m *mailbox) localRef(which string) string {
	return localRefs + m.run + "/" + m.posting + "/" + string(m.side) + "-" + which
}

// resume goes on from where an earlier process left off.
func (m *mailbox) resume(ctx context.Context) (err error) {
	m.sent, err = m.positionOf(ctx, sentRef)
	if err != nil {
		return err
	}
	m.received, err = m.positionOf(ctx, receivedRef)
	return err
}

func (m *mailbox) positionOf(ctx context.Context, which string) (position, error) {
	hash, err := m.repo.Resolve(ctx, m.localRef(which))
	if err != nil || hash == "" {
		return position{}, err
	}
	msg, err := m.readEnvelope(hash)
	return position{hash, msg.N}, err
}

// send returns the hash of a message once the remote has it, along with the commits that it carries.
func (m *mailbox) send(ctx context.Context, msg message, carried ...string) (string, error) {
	msg = secrets.Masked(secrets.MaskOf(ctx), msg)
	msg.N = m.sent.n + 1
	msg.Prev = m.sent.hash
	content, err := m.encode(msg)
	if err != nil {
		return "", err
	}
	parents := carried
	if msg.Prev != "" {
		parents = slices.Concat([]string{msg.Prev}, carried)
	}
	hash, err := m.repo.CommitFile(ctx, messageFile, content, messageSubject, parents...)
	if err != nil {
		return "", err
	}
	if err := m.repo.Refs.Set(ctx, m.localRef(sentRef), hash); err != nil {
		return "", err
	}
	m.sent = position{hash, msg.N}
	if err := m.retry(ctx, func() error { return m.remote.Send(ctx, hash, m.remoteRef(m.side), carried...) }); err != nil {
		return "", fmt.Errorf("cannot push to %s: %w", m.remote.Name, err)
	}
	return hash, nil
}

func (m *mailbox) encode(msg message) ([]byte, error) {
	if m.peerKey == nil {
		return json.Marshal(msg)
	}
	encrypted, err := encrypt(msg, m.peerKey)
	if err != nil {
		return nil, err
	}
	return json.Marshal(message{N: msg.N, Prev: msg.Prev, Encrypted: encrypted})
}

// receive returns a message. It also returns, oldest first, the messages up to that one which it has not returned as fresh before.
func (m *mailbox) receive(ctx context.Context, hash string) (msg message, fresh []message, err error) {
	if !git.IsHash(hash) {
		return msg, nil, fmt.Errorf("%.80q is not a message", hash)
	}
	msg, err = m.read(hash)
	if err == nil && msg.N <= m.received.n {
		return msg, nil, nil
	}
	if err := m.retry(ctx, func() error { return m.remote.Receive(ctx, hash, m.remoteRef(m.peer)) }); err != nil {
		return msg, nil, fmt.Errorf("cannot fetch from %s: %w", m.remote.Name, err)
	}
	msg, err = m.read(hash)
	if err != nil {
		return msg, nil, err
	}
	fresh = []message{msg}
	for oldest := msg; oldest.N > m.received.n+1; {
		previous, err := m.read(oldest.Prev)
		if err != nil || previous.N != oldest.N-1 {
			return msg, nil, errors.Join(fmt.Errorf("message %d has none before it", oldest.N), err)
		}
		fresh = append(fresh, previous)
		oldest = previous
	}
	slices.Reverse(fresh)
	m.received = position{hash, msg.N}
	return msg, fresh, m.repo.Refs.Set(ctx, m.localRef(receivedRef), hash)
}

// errUnreadable says that a message has arrived, and is not as this version would write it.
var errUnreadable = errors.New("a message cannot be read")

// read returns a message that the repository has already, decrypted if need be.
func (m *mailbox) read(hash string) (message, error) {
	envelope, err := m.readEnvelope(hash)
	if err != nil || envelope.Encrypted == nil {
		return envelope, err
	}
	return m.key.decrypt(envelope.Encrypted)
}

// readEnvelope returns a message without decrypting it.
func (m *mailbox) readEnvelope(hash string) (msg message, err error) {
	content, err := m.repo.Read(hash, messageFile)
	if err != nil {
		return msg, err
	}
	if err := json.Unmarshal(content, &msg); err != nil {
		return msg, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return msg, nil
}

// retry repeats a transfer that fails at least once, and then until retryFor has passed.
func (m *mailbox) retry(ctx context.Context, transfer func() error) error {
	start := awake.Now()
	pause := 100 * time.Millisecond
	for tries := 1; ; tries++ {
		err := transfer()
		if err == nil {
			return nil
		}
		timedOut := tries > 1 && awake.Since(start) >= m.retryFor
		if timedOut || sleep(ctx, pause) != nil {
			return err
		}
		pause = min(2*pause, 5*time.Second)
	}
}

// peerIsGone reports whether the other side is known to have removed its messages.
func (m *mailbox) peerIsGone(ctx context.Context) bool {
	refs, err := m.remote.Refs(ctx, m.remotePrefix())
	return err == nil && !slices.Contains(refs, m.remoteRef(m.peer))
}

// discard removes this side's local refs, and the remote refs of the given sides. It outlasts ctx, but not by long.
func (m *mailbox) discard(ctx context.Context, writers ...Side) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ShutdownGrace)
	defer cancel()
	var refs []string
	for _, side := range writers {
		refs = append(refs, m.remoteRef(side))
	}
	errLocal := m.repo.Refs.Delete(ctx, []string{m.localRef(sentRef), m.localRef(receivedRef)})
	errRemote := m.remote.Delete(ctx, refs...)
	return errors.Join(errLocal, errRemote)
}
