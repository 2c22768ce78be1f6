// Package fs is the pack of tools that read and change the files of a worktree.
//
// No path leaves the workspace's folder or enters .git, whatever links lie on its way. The
// package knows no task and no model, and asks git only which files are ignored.
package fs

import (
	"context"

	"github.com/loop/loop/runner/packs/internal/confine"
	"github.com/loop/loop/runner/tool"
)

// Pack returns the tools read, list and search under the capability fs/reading, and write,
// edit, delete and move under fs/writing. Its changes to one worktree happen one at a time.
func Pack() tool.Pack {
	locks := new(confine.Locks)
	return tool.Pack{
		ID:          "fs",
		Vendor:      tool.Loop,
		Description: "Read, search and change the worktree's files",
		Tools: []tool.Tool{
			define(locks, tool.Reads, "fs/read", "Read a text file, or a range of its lines.", tree.read),
			define(locks, tool.Reads, "fs/list", "List the files in a folder.", tree.list),
			define(locks, tool.Reads, "fs/search", "Find lines that match a regular expression. Skips ignored and binary files.", tree.search),
			define(locks, tool.Writes, "fs/write", "Create a file or replace all of it. Makes its folders.", tree.write),
			define(locks, tool.Writes, "fs/edit", "Replace exact text in a file. The text must occur once, unless all is true.", tree.edit),
			define(locks, tool.Writes, "fs/delete", "Delete a file or a folder.", tree.delete),
			define(locks, tool.Writes, "fs/move", "Move or rename a file or a folder. Never overwrites.", tree.move),
		},
	}
}

// A tree is the worktree, for the length of one call.
type tree struct{ *confine.Root }

// define makes a tool that holds its worktree's lock, so that no other call changes a path between its check and its use.
func define[A any](
	locks *confine.Locks, effect tool.Effect, id, description string, run func(tree, context.Context, A) (string, error),
) tool.Tool {
	t := tool.Tool{ID: id, Description: description, Effect: effect, Capability: "fs/writing"}
	if effect == tool.Reads {
		t.Capability = "fs/reading"
	}
	return tool.Typed(t, func(ctx context.Context, c tool.Call, arguments A) (string, error) {
		root, err := confine.Open(c.Workspace.Dir)
		if err != nil {
			return "", err
		}
		defer root.Close()
		lock := locks.Of(root)
		if effect == tool.Reads {
			lock.RLock()
			defer lock.RUnlock()
		} else {
			lock.Lock()
			defer lock.Unlock()
		}
		if err := ctx.Err(); err != nil {
			return "", err
		}
		return run(tree{root}, ctx, arguments)
	})
}
