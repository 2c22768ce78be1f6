package git

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// FindTexts returns those of some texts, each of one line, that are in a file of a commit. They are not shown in git's arguments.
func (r *Repo) FindTexts(ctx context.Context, commit string, texts []string) ([]string, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	grep := call{dir: r.Root, stdin: strings.Join(texts, "\n") + "\n", env: []string{"LC_ALL=C"}}
	out, err := grep.run(ctx, "grep", "-ohaF", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-f", "-", commit, "--")
	if err != nil && !isExitOne(err) {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !strings.Contains(out, text) }), nil
}

// FilesContaining returns the text files of a commit that have a text in them: of those that the patterns match, or with none, of all.
func (r *Repo) FilesContaining(ctx context.Context, commit, text string, patterns ...string) ([]string, error) {
	out, err := r.git(ctx, append([]string{"grep", "-lzIF", "--no-color", "--no-recurse-submodules", "-e", text, commit, "--"}, patterns...)...)
	if isExitOne(err) {
		return nil, nil
	}
	files := splitNul(out)
	for i, file := range files {
		files[i] = strings.TrimPrefix(file, commit+":")
	}
	return files, err
}

// A Match is some text of a file.
type Match struct{ File, Text string }

// Grep returns every match of an extended regular expression in the text files of a commit, and in the targets of its links.
func (r *Repo) Grep(ctx context.Context, commit string, pattern string) ([]Match, error) {
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	out, err := r.git(ctx, "grep", "-ozIE", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-e", pattern, commit, "--")
	if err != nil && !isExitOne(err) {
		return nil, err
	}
	var mentions []Match
	for line := range strings.SplitSeq(out, "\n") {
		if file, text, found := strings.Cut(line, "\x00"); found {
			mentions = append(mentions, Match{strings.TrimPrefix(file, commit+":"), text})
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
			mentions = append(mentions, Match{path, text})
		}
	}
	return mentions, nil
}
