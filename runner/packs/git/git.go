// Package git is the pack of tools that read a repository, and change it in a few typed ways.
//
// Each change names the head that it expects, and is a [tool.Conflict] if that is elsewhere. None moves
// a branch that is checked out, a loop/* branch or a ref under refs/loop/, or touches another worktree.
//
// The package knows no task and no forge.
package git

import (
	"context"
	"time"

	"github.com/loop/loop/runner/packs/internal/confine"
	"github.com/loop/loop/runner/tool"
)

// slowTimeout is the time limit of the tools that transfer or check out a whole tree.
const slowTimeout = 5 * time.Minute

// Pack returns the tools status, diff, show and log under the capability git/read, and
// branch, worktree, apply, commit, fetch and push, each of which is its own capability.
func Pack() tool.Pack {
	locks := new(confine.Locks)
	reading := func(id, description string) tool.Tool {
		return tool.Tool{ID: id, Description: description, Effect: tool.Reads, Capability: "git/read"}
	}
	return tool.Pack{
		ID:          "git",
		Vendor:      tool.Loop,
		Description: "Read the repository's history, and change it in typed ways",
		Tools: []tool.Tool{
			define(locks, statusTool, reading("git/status", "Show the head commit and which files have changed.")),
			define(locks, diffTool, reading("git/diff", "Show your uncommitted changes, or the changes between two commits.")),
			define(locks, showTool, reading("git/show", "Show a commit, or a file as it is in a commit.")),
			define(locks, logTool, reading("git/log", "List commits, newest first.")),
			define(locks, applyTool, tool.Tool{
				ID: "git/apply", Effect: tool.Writes,
				Description: "Apply a unified diff to the files, wholly or not at all. It does not commit.",
			}),
			define(locks, commitTool, tool.Tool{
				ID: "git/commit", Effect: tool.Writes, Timeout: slowTimeout,
				Description: "Commit your changes, new files included. It moves no branch.",
			}),
			define(locks, branchTool, tool.Tool{
				ID: "git/branch", Effect: tool.Writes,
				Description: "Create or move a branch, without checking it out.",
			}),
			define(locks, worktreeTool, tool.Tool{
				ID: "git/worktree", Effect: tool.Writes, Timeout: slowTimeout,
				Description: "Check a commit out into a new folder.",
			}),
			define(locks, fetchTool, tool.Tool{
				ID: "git/fetch", Effect: tool.Writes, Timeout: slowTimeout, Untrusted: true,
				Description: "Fetch one branch of a remote into REMOTE/BRANCH.",
			}),
			define(locks, pushTool, tool.Tool{
				ID: "git/push", Effect: tool.External, Timeout: slowTimeout, Untrusted: true,
				Description: "Set one branch of a remote to a commit, if that branch is where you expect.",
			}),
		},
	}
}

// define completes a tool. Tools that change something take turns in a worktree, whose index and FETCH_HEAD they share.
func define[A any](locks *confine.Locks, run func(context.Context, checkout, A) (string, error), t tool.Tool) tool.Tool {
	return tool.Typed(t, func(ctx context.Context, call tool.Call, arguments A) (string, error) {
		root, err := confine.Open(call.Workspace.Dir)
		if err != nil {
			return "", err
		}
		defer root.Close()
		if t.Effect != tool.Reads {
			lock := locks.Of(root)
			lock.Lock()
			defer lock.Unlock()
		}
		c, err := open(ctx, root, call.Workspace, t.Effect)
		if err != nil {
			return "", err
		}
		return run(ctx, c, arguments)
	})
}
