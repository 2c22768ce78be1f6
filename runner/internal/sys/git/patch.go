package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/internal/sys/proc"
)

// A file with more changed lines than this is probably generated, as a lock file is.
const largeChangeLines = 1000

// Diff returns a patch from one commit to another, without one file and cut off at a size.
// Very large changes come last, so that they do not push the others out.
func (r *Repo) Diff(ctx context.Context, from, to, without string, maxBytes int) (string, error) {
	var all []string
	if without != "" {
		all = pathspecs("exclude,literal", without)
	}
	whole, err := patchOf(ctx, r, from, to, maxBytes, patchSection{[]string{"--stat=68", "--patch"}, all})
	if err != nil {
		return "", err
	}
	if len(whole) < maxBytes && strings.Count(whole, "\n") <= largeChangeLines {
		return whole, nil
	}
	large, err := r.largeChanges(ctx, from, to, all)
	if err != nil || len(large) == 0 {
		return whole, err
	}
	return patchOf(ctx, r, from, to, maxBytes,
		patchSection{[]string{"--stat=68"}, all},
		patchSection{[]string{"--patch"}, slices.Concat(all, pathspecs("exclude,literal", large...))},
		patchSection{[]string{"--patch"}, pathspecs("literal", large...)},
	)
}

// A patchSection is what one call of "git diff-tree" prints.
type patchSection struct{ options, paths []string }

func patchOf(ctx context.Context, r *Repo, from, to string, maxBytes int, sections ...patchSection) (string, error) {
	out := &limitedBuffer{room: maxBytes}
	for _, s := range sections {
		args := slices.Concat([]string{"git", "diff-tree", "--find-renames"}, s.options, []string{from, to, "--"}, s.paths)
		if _, err := proc.Run(ctx, proc.Command{Args: args, Dir: r.Root, Stdout: out, Limit: commandTimeout}); err != nil {
			return "", err
		}
	}
	if out.room == 0 {
		out.text.WriteString("\n[… the rest is left out]")
	}
	return out.text.String(), nil
}

// largeChanges returns the files in which very many lines were added or removed.
func (r *Repo) largeChanges(ctx context.Context, from, to string, paths []string) ([]string, error) {
	out, err := r.git(ctx, append([]string{"diff-tree", "-r", "-z", "--numstat", "--no-renames", from, to, "--"}, paths...)...)
	var large []string
	for _, record := range splitNul(out) {
		columns := strings.SplitN(record, "\t", 3)
		added, _ := strconv.Atoi(columns[0]) // A binary file has "-", and its patch is one line.
		removed, _ := strconv.Atoi(columns[1])
		if added+removed > largeChangeLines {
			large = append(large, columns[2])
		}
	}
	return large, err
}

func pathspecs(magic string, paths ...string) []string {
	var specs []string
	for _, path := range paths {
		specs = append(specs, ":("+magic+")"+path)
	}
	return specs
}

// A limitedBuffer keeps the start of what is written to it.
type limitedBuffer struct {
	text strings.Builder
	room int
}

func (c *limitedBuffer) Write(p []byte) (int, error) {
	n, _ := c.text.Write(p[:min(len(p), c.room)])
	c.room -= n
	return len(p), nil
}
