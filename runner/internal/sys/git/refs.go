package git

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Resolve returns the commit that a name stands for, or "" if there is none.
func (r *Repo) Resolve(ctx context.Context, name string) (string, error) {
	commit, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if saysNo(err) {
		return "", nil
	}
	return commit, err
}

// Set points a ref at a commit.
func (r Refs) Set(ctx context.Context, ref, commit string) error {
	_, err := r.repo.git(ctx, "update-ref", ref, commit)
	return err
}

// Swap moves a ref only if it is still at old. An empty old means that it must not exist.
func (r Refs) Swap(ctx context.Context, ref, commit, old, why string) error {
	_, err := r.repo.git(ctx, "update-ref", "-m", why, ref, commit, old)
	return err
}

// List returns the names of the refs under any of the prefixes, each of which ends in a slash.
func (r Refs) List(ctx context.Context, prefixes ...string) ([]string, error) {
	out, err := r.repo.git(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, prefixes...)...)
	return strings.Fields(out), err
}

// Delete deletes all of them or none.
func (r Refs) Delete(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	_, err := call{dir: r.repo.Root, stdin: "delete " + strings.Join(refs, "\ndelete ") + "\n"}.run(ctx, "update-ref", "--stdin")
	return err
}

// Contains reports whether ancestor is in the history of commit, or is commit.
func (h History) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	if known, err := h.repo.Resolve(ctx, ancestor); known == "" {
		return false, err
	}
	_, err := h.repo.git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	if saysNo(err) {
		return false, nil
	}
	return err == nil, err
}

// CheckedOutAt returns the worktree that has a branch's ref checked out, or "".
func (r Refs) CheckedOutAt(ctx context.Context, ref string) (string, error) {
	return r.repo.git(ctx, "for-each-ref", "--format=%(worktreepath)", ref)
}

// An Entry is a commit and its message.
type Entry struct {
	Commit, Message string
}

// Merges returns the merges in a commit's history whose message contains text, newest first.
func (h History) Merges(ctx context.Context, commit, text string) ([]Entry, error) {
	return h.log(ctx, "--merges", "--date-order", "--fixed-strings", "--grep="+text, commit)
}

// MergeBase returns the last commit that two have in common, or the first of them if their histories never meet.
func (h History) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := h.repo.git(ctx, "merge-base", a, b)
	if saysNo(err) {
		return a, nil
	}
	return strings.TrimSpace(out), err
}

// Between returns the commits that to has and from has not, newest first.
func (h History) Between(ctx context.Context, from, to string) ([]Entry, error) {
	return h.log(ctx, from+".."+to)
}

// Uncommitted returns the files of the user's checkout that differ from its commit: of the given ones, or with none, of all.
func (c Checkout) Uncommitted(ctx context.Context, among ...string) ([]string, error) {
	args := []string{"--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--"}
	out, err := c.repo.git(ctx, append(args, among...)...)
	paths := fields(out)
	for i, entry := range paths {
		paths[i] = entry[len("XY "):]
	}
	return paths, err
}

// Files returns the files of the user's checkout that git tracks, or would.
func (c Checkout) Files(ctx context.Context) ([]string, error) {
	out, err := c.repo.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	return slices.Sorted(slices.Values(fields(out))), err
}

// Holding returns the text files of a commit that have a text in them: of those that the patterns match, or with none, of all.
func (r *Repo) Holding(ctx context.Context, commit, text string, patterns ...string) ([]string, error) {
	out, err := r.git(ctx, append([]string{"grep", "-lzIF", "--no-color", "--no-recurse-submodules", "-e", text, commit, "--"}, patterns...)...)
	if saysNo(err) {
		return nil, nil
	}
	files := fields(out)
	for i, file := range files {
		files[i] = strings.TrimPrefix(file, commit+":")
	}
	return files, err
}

// A Mention is some text of a file.
type Mention struct{ File, Text string }

// Mentions returns every match of an extended regular expression in the text files of a commit, and in the targets of its links.
func (r *Repo) Mentions(ctx context.Context, commit string, pattern string) ([]Mention, error) {
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	out, err := r.git(ctx, "grep", "-ozIE", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-e", pattern, commit, "--")
	if err != nil && !saysNo(err) {
		return nil, err
	}
	var mentions []Mention
	for line := range strings.SplitSeq(out, "\n") {
		if file, text, found := strings.Cut(line, "\x00"); found {
			mentions = append(mentions, Mention{strings.TrimPrefix(file, commit+":"), text})
		}
	}
	links, err := r.objects.entries(commit, filemode.Symlink)
	if err != nil {
		return nil, err
	}
	for path, link := range links {
		target, err := r.Content(link)
		if err != nil {
			return nil, err
		}
		for _, text := range matcher.FindAllString(string(target), -1) {
			mentions = append(mentions, Mention{path, text})
		}
	}
	return mentions, nil
}

func (h History) log(ctx context.Context, args ...string) ([]Entry, error) {
	out, err := h.repo.git(ctx, append([]string{"rev-list", "--no-commit-header", "--format=%H %B%x00"}, args...)...)
	var entries []Entry
	for _, record := range fields(out) {
		if commit, message, ok := strings.Cut(strings.TrimSpace(record), " "); ok {
			entries = append(entries, Entry{commit, message})
		}
	}
	return entries, err
}
