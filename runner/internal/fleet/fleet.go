// Package fleet has an attempt's turns taken on another machine.
//
// A [Dispatcher] is the run's end, and a [Hand] the worker's. The worker runs the attempt, and each of its callbacks
// becomes a call to the run. The server between them holds only notes, which are numbers and hashes; what has
// text in it is a letter, which is a commit on a git remote. The package knows no server, journal or plan.
package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/git"
)

// protocol changes when notes or letters come to mean something else. Two of them share no queue.
const protocol = 1

// Queue returns where the workers of a repository are found: those with a label, or with none, all.
func Queue(ctx context.Context, repo *git.Repo, label string) (string, error) {
	if label != "" && !isName(label) {
		return "", fmt.Errorf("%q cannot be a label; use up to %d letters, digits, dots, dashes and underscores", label, longestName)
	}
	lineage, err := repo.History.RootCommit(ctx)
	return strings.TrimSuffix(fmt.Sprintf("loop-%d-%.12s-%s", protocol, lineage, label), "-"), err
}

const longestName = 64

func inName(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("._-", r)
}

func isName(text string) bool {
	return text != "" && len(text) <= longestName && !strings.ContainsFunc(text, func(r rune) bool { return !inName(r) })
}

// asName makes a name of whatever a machine calls itself.
func asName(text string) string {
	name := strings.Map(func(r rune) rune {
		if inName(r) {
			return r
		}
		return -1
	}, text)
	if name == "" {
		return "unnamed"
	}
	return name[:min(len(name), longestName)]
}

// idOf tells a folder of this machine from any other, and from those of other machines.
func idOf(folder string) string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(host+"\x00"+folder)))
}

// Name returns that of the worker in a clone. It is the same at every start.
func Name(repo *git.Repo) string {
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	return fmt.Sprintf("%.40s-%.6s", asName(host), idOf(repo.Common))
}

// Remote returns the git remote of a name that letters go through, once it has answered; with none, origin or the only one.
func Remote(ctx context.Context, repo *git.Repo, name string) (git.Remote, error) {
	m, err := repo.Remote(ctx, name)
	if err != nil && ctx.Err() == nil {
		return m, errors.New(strings.TrimSpace("there is no git remote "+name) + ` for commits to travel through; add one that the run and every worker ` +
			`can push to, with "git remote add origin ADDRESS", or name one with --remote`)
	} else if err != nil {
		return m, err
	}
	if _, err := m.Refs(ctx, remoteRefs); err != nil {
		return m, fmt.Errorf("the remote %s cannot be reached: %w; git must be able to push to it without asking", m.Name, err)
	}
	return m, nil
}

// paceOf returns how often pulses are given and read.
func paceOf(patience time.Duration) time.Duration { return min(time.Second, patience/8) }

// LastWords is how long a side that has been stopped goes on, so that the turn at hand is handed in.
const LastWords = 30 * time.Second

// lingering returns a context that ends some time after ctx does.
func lingering(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	later, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		select {
		case <-ctx.Done():
			_ = sleep(later, LastWords)
			cancel(context.Canceled)
		case <-later.Done():
		}
	}()
	return later, cancel
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// persist makes a call until the server answers it, and tells seen of each outcome.
func persist(ctx context.Context, seen func(error), call func() error) error {
	for {
		err := call()
		seen(err)
		if !errors.Is(err, ErrUnreachable) {
			return err
		}
		if err := sleep(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}
