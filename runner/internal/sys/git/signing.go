package git

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/awake"
)

// A signer signs commits if commit.gpgSign says so, since "git commit-tree" does not read that setting.
type signer struct {
	root string

	mu        sync.Mutex
	known, on bool
}

// isOn reads the setting on first need.
func (s *signer) isOn(ctx context.Context) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.known {
		value, err := call{dir: s.root}.run(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
		if err != nil {
			return false, err
		}
		s.on = value == "true"
		s.known = true
	}
	return s.on, nil
}

// signerTimeout bounds a signer that waits for a passphrase, which nobody is there to give.
const signerTimeout = time.Minute

func (s *signer) commit(ctx context.Context, message string, args []string) (string, error) {
	limited, cancel := awake.WithTimeout(ctx, signerTimeout, errors.New("the signer does not answer"))
	defer cancel()
	commit, err := call{dir: s.root, stdin: message}.run(limited, append(args, "--gpg-sign")...)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf(`cannot make a signed commit: %w; unlock the key in its agent, `+
			`or stop signing here with "git config commit.gpgSign false"`, err)
	}
	return commit, err
}

// CheckSigning reports whether commits are to be signed, and what would keep them from that.
func (r *Repo) CheckSigning(ctx context.Context) (signs bool, err error) {
	signs, err = r.signer.isOn(ctx)
	if signs {
		_, err = r.Commit(ctx, "HEAD^{tree}", "Try the signer\n")
	}
	return signs, err
}
