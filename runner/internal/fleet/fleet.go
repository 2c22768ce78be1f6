// Package fleet has an attempt's turns taken on another machine.
//
// A [Dispatcher] is the run's end, and a [Worker] is the other. A posting is the time that one worker spends on
// one attempt. The worker runs the attempt, and each of the attempt's callbacks becomes a call to the run.
//
// The two ends talk over two channels. A [Server] carries signals and heartbeats, which hold only ids, hashes and
// numbers. Anything with text in it is a message, which is a commit on a git remote.
//
// The package must not know which server is used, nor the run's plan or how its journal is stored.
package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
)

// Queue returns the queue of a repository's workers that have a label, or of all of them if the label is empty.
// Every version of loop uses the same queue, so that two which do not match meet and can say so.
func Queue(ctx context.Context, repo *git.Repo, label string) (string, error) {
	if label != "" && !isName(label) {
		return "", fmt.Errorf("%q cannot be a label; use up to %d letters, digits, dots, dashes and underscores", label, maxNameLength)
	}
	root, err := repo.History.RootCommit(ctx)
	return strings.TrimSuffix(fmt.Sprintf("loop-1-%.12s-%s", root, label), "-"), err
}

const maxNameLength = 64

var notInName = regexp.MustCompile(`[^A-Za-z0-9._-]`)

func isName(text string) bool {
	return text != "" && len(text) <= maxNameLength && !notInName.MatchString(text)
}

// sanitizeName makes a valid name of whatever a machine calls itself.
func sanitizeName(text string) string {
	name := notInName.ReplaceAllString(text, "")
	if name == "" {
		return "unnamed"
	}
	return name[:min(len(name), maxNameLength)]
}

// folderID tells a folder of this machine from any other, and from those of other machines.
func folderID(folder string) string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(host+"\x00"+folder)))
}

// WorkerName returns the name of the worker in a clone. It is the same at every start.
func WorkerName(repo *git.Repo) string {
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	return fmt.Sprintf("%.40s-%.6s", sanitizeName(host), folderID(repo.Common))
}

// Remote returns the git remote that messages go through, once it has answered. An empty name means origin, or the only remote.
func Remote(ctx context.Context, repo *git.Repo, name string) (git.Remote, error) {
	remote, err := repo.Remote(ctx, name)
	if err != nil && ctx.Err() == nil {
		return remote, errors.New(strings.TrimSpace("there is no git remote "+name) +
			` for commits to travel through; add one that the run and every worker ` +
			`can push to, with "git remote add origin ADDRESS", or name one with --remote`)
	}
	if err != nil {
		return remote, err
	}
	if _, err := remote.Refs(ctx, remoteRefs); err != nil {
		return remote, fmt.Errorf("the remote %s cannot be reached: %w; git must be able to push to it without asking", remote.Name, err)
	}
	return remote, nil
}
