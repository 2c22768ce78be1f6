package leak

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// A leak is a secret in a place where it must not be.
type leak struct {
	secrets.Match
	place string // It is masked, since a file's name may be the secret.
}

// Leaks are the secrets that one search has found, with their places.
type Leaks []leak

const maxShown = 5

// String names the places and the secrets, and shows no value.
func (leaks Leaks) String() string {
	var phrases []string
	for _, l := range leaks {
		phrase := fmt.Sprintf("%s has the value of %s", l.place, l.Secret)
		if len(phrases) < maxShown && !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return strings.Join(phrases, "; ")
}

// Refusal returns what the author of the work is told, or nil if there is no leak.
func (leaks Leaks) Refusal() *state.Refusal {
	if len(leaks) == 0 {
		return nil
	}
	return &state.Refusal{
		Reason: "a secret never lands, and " + leaks.String(),
		Detail: "Nobody can approve that. Have the code read the value from the environment when it runs, " +
			"use a made-up value, or remove the file. " +
			"Where the worktree shows a word that begins with __loop_secret_, loop has taken the value out; replace that word too. " +
			"If the value is not a secret, say so: once the user has committed it in any file, it no longer counts as one.",
	}
}

// InChanges finds the secrets, and their placeholders, in the names and contents that changes leave. What base has already is not a leak.
func InChanges(ctx context.Context, repo *git.Repo, base string, changes []git.Change) (Leaks, error) {
	leaks, err := search(ctx, repo, secrets.MaskOf(ctx).WithPlaceholders(), changes)
	if err != nil {
		return nil, err
	}
	return leaks.notIn(ctx, repo, base)
}

// InFiles finds the secrets in files that are in no commit yet.
func InFiles(ctx context.Context, files map[string][]byte) Leaks {
	mask := secrets.MaskOf(ctx)
	var leaks Leaks
	for name, content := range files {
		leaks = append(leaks, inText(mask, "a file", name+"\n"+string(content))...)
	}
	return leaks
}

// Since finds the secrets in any commit that tip reaches and base does not, even one that a later commit undoes.
// It passes over the commits of the user's checkout.
func Since(ctx context.Context, repo *git.Repo, base, tip string) (Leaks, error) {
	if secrets.MaskOf(ctx).IsEmpty() {
		return nil, nil
	}
	commits, err := repo.History.Beyond(ctx, tip, base, "HEAD")
	if err != nil {
		return nil, err
	}
	leaks, err := InCommits(ctx, repo, commits)
	if err != nil {
		return nil, err
	}
	return leaks.notIn(ctx, repo, base)
}

// InCommits finds the secrets in the messages of commits, and in the files that each changes.
func InCommits(ctx context.Context, repo *git.Repo, commits []git.Entry) (Leaks, error) {
	mask := secrets.MaskOf(ctx)
	if mask.IsEmpty() {
		return nil, nil
	}
	var leaks Leaks
	var changes []git.Change
	for _, c := range commits {
		changed, err := repo.ChangesOf(c.Commit)
		if err != nil {
			return nil, err
		}
		changes = append(changes, changed...)
		leaks = append(leaks, inText(mask, fmt.Sprintf("the message of commit %.10s", c.Commit), c.Message)...)
	}
	inChanges, err := search(ctx, repo, mask, changes)
	return append(inChanges, leaks...), err
}

func inText(mask secrets.Mask, place, text string) Leaks {
	matches, _ := mask.Find(strings.NewReader(text)) // Reading a string cannot fail.
	return leaksAt(place, matches)
}

func leaksAt(place string, matches []secrets.Match) Leaks {
	var leaks Leaks
	for _, m := range matches {
		leaks = append(leaks, leak{m, place})
	}
	return leaks
}

func search(ctx context.Context, repo *git.Repo, mask secrets.Mask, changes []git.Change) (Leaks, error) {
	if mask.IsEmpty() {
		return nil, nil
	}
	inBlob, err := searchBlobs(ctx, repo, mask, changes)
	if err != nil {
		return nil, err
	}
	var leaks Leaks
	for _, c := range changes {
		name := mask.Named(c.Path)
		if c.IsNew() {
			leaks = append(leaks, inText(mask, "the name of "+name, c.Path)...)
		}
		leaks = append(leaks, leaksAt(name, inBlob[c.To.Blob])...)
	}
	return leaks, nil
}

func searchBlobs(ctx context.Context, repo *git.Repo, mask secrets.Mask, changes []git.Change) (map[string][]secrets.Match, error) {
	var blobs []string
	for _, c := range changes {
		if c.To.Blob != "" && !c.To.IsSubmodule() {
			blobs = append(blobs, c.To.Blob)
		}
	}
	slices.Sort(blobs)
	found := map[string][]secrets.Match{}
	err := repo.StreamBlobs(ctx, slices.Compact(blobs), func(blob string, content io.Reader) (err error) {
		found[blob], err = mask.Find(content)
		return err
	})
	return found, err
}

// notIn leaves out what a commit has already. A task's base may have more than the user's commit.
func (leaks Leaks) notIn(ctx context.Context, repo *git.Repo, base string) (Leaks, error) {
	var texts []string
	for _, l := range leaks {
		if !strings.Contains(l.Text, "\n") && !slices.Contains(texts, l.Text) {
			texts = append(texts, l.Text)
		}
	}
	public, err := repo.FindTexts(ctx, base, texts)
	return slices.DeleteFunc(leaks, func(l leak) bool { return slices.Contains(public, l.Text) }), err
}
