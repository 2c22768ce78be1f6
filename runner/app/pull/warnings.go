package pull

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
)

// closingKeyword finds the words by which a commit closes an issue, as forges have them by default.
var closingKeyword = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:(?:[\w.-]+/[\w.-]+)?[#!]|GH-|https?://\S+/(?:issues|pulls?)/)\d+`)

// Warnings returns the warnings that publishing would give, or its refusal of the commits.
// It contacts nobody, and so goes by the base as it was last fetched, or else by HEAD.
func (p Proposal) Warnings(ctx context.Context, settings config.Config) ([]string, error) {
	bases := []string{cmp.Or(settings.Forge.Base, "HEAD"), "HEAD"}
	if remote, err := p.repo.Remote(ctx, settings.Forge.Remote); err == nil {
		bases = slices.Insert(bases, 0, remote.Name+"/"+bases[0], remote.Name+"/main", remote.Name+"/master")
	}
	for _, base := range bases {
		tip, err := p.repo.Resolve(ctx, base)
		if err != nil {
			return nil, err
		}
		if tip == "" {
			continue
		}
		commits, err := p.repo.History.Between(ctx, tip, p.Commit)
		if err != nil {
			return nil, err
		}
		warnings := append(p.warnings(commits, base), p.rebaseWarnings(commits)...)
		return warnings, p.checkCommits(commits)
	}
	return nil, nil
}

// warnings returns what a person may not expect of the commits that a base lacks.
func (p Proposal) warnings(commits []git.Entry, base string) (warnings []string) {
	var others int
	var phrases []string
	for _, c := range commits {
		if history.SpecOf(c.Message) == "" {
			others++
		} else {
			phrases = append(phrases, closingKeyword.FindAllString(c.Message, -1)...)
		}
	}
	if others > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has commits that loop did not make, and that %s lacks: %d.", p.Run.Branch, base, others))
	}
	slices.Sort(phrases)
	for _, phrase := range slices.Compact(phrases) {
		warnings = append(warnings, fmt.Sprintf("A commit of loop's says %q, so merging it can close that issue.", phrase))
	}
	return warnings
}
