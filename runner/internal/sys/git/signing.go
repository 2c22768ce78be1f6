package git

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/awake"
)

// signing is what commit.gpgSign says, read on first need. "git commit-tree" does not read it.
type signing struct {
	mu        sync.Mutex
	known, on bool
}

func (r *Repo) signs(ctx context.Context) (bool, error) {
	s := &r.signing
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.known {
		value, err := r.git(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
		if err != nil {
			return false, err
		}
		s.known, s.on = true, value == "true"
	}
	return s.on, nil
}

// signerLimit bounds a signer that waits for a passphrase, which nobody is there to give.
const signerLimit = time.Minute

func (r *Repo) commitSigned(ctx context.Context, message string, args []string) (string, error) {
	signer, cancel := awake.WithTimeout(ctx, signerLimit, errors.New("the signer does not answer"))
	defer cancel()
	commit, err := call{dir: r.Root, stdin: message}.run(signer, append(args, "--gpg-sign")...)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf(`cannot make a signed commit: %w; unlock the key in its agent, or stop signing here with "git config commit.gpgSign false"`, err)
	}
	return commit, err
}

// CheckSigning reports whether commits are to be signed, and what would keep them from that.
func (r *Repo) CheckSigning(ctx context.Context) (signs bool, err error) {
	signs, err = r.signs(ctx)
	if signs {
		_, err = r.Commit(ctx, "HEAD^{tree}", "Try the signer\n")
	}
	return signs, err
}
