package git

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// A Commit is one of a history.
type Commit struct {
	ID, Message string
	Parents     []string
}

// IsShallow reports whether the repository lacks the start of its history.
func (h History) IsShallow(ctx context.Context) (bool, error) {
	answer, err := h.repo.git(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}

// Ancestors returns a commit and all its ancestors, each after its parents, and those of a first parent first.
func (h History) Ancestors(tip string) (history []Commit, err error) {
	err = h.repo.objects.read(func(store *store) error {
		read, done := map[string]Commit{}, map[string]bool{}
		history = nil
		for stack := []string{tip}; len(stack) > 0; {
			id := stack[len(stack)-1]
			c, known := read[id]
			if known {
				stack = stack[:len(stack)-1]
				if !done[id] {
					history = append(history, c)
					done[id] = true
				}
				continue
			}
			commit, err := object.GetCommit(store, plumbing.NewHash(id))
			if err != nil {
				return err
			}
			c = Commit{ID: id, Message: commit.Message}
			for _, parent := range commit.ParentHashes {
				c.Parents = append(c.Parents, parent.String())
			}
			read[id] = c
			for _, parent := range slices.Backward(c.Parents) {
				stack = append(stack, parent)
			}
		}
		return nil
	})
	return history, err
}
