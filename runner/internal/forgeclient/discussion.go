package forgeclient

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/forge"
)

// A Discussion is an issue, with the comments of its author and of the people whom a [Client] trusts.
type Discussion struct {
	forge.Issue
	Comments []forge.Comment
	Others   int // This counts the comments that are left out.
}

// ReadIssue reads the issue at the address of its page.
// A forge that no settings name is asked without a token, and if nothing tells its kind, in each adapter's way.
func ReadIssue(ctx context.Context, a forge.Access, address string) (Discussion, error) {
	at, number, err := parseIssue(address)
	if err != nil {
		return Discussion{}, err
	}
	s := settingsFor(a.Settings, at.URL)
	name := ""
	kinds := []string{config.Gitea, config.GitHub}
	if at.URL == siteOf(a.Own.URL) && at.URL != siteOf(a.Settings.URL) { // The repository is on another forge.
		s = settingsFor(a.Own, at.URL)
	}
	named := s.Kind != "" && slices.Contains([]string{publicGitHub, siteOf(a.Settings.URL), siteOf(a.Own.URL)}, at.URL)
	if named {
		name = tokenVariable(s)
		kinds = []string{s.Kind}
	} else if kind := kindOf(at.URL); kind != "" {
		kinds = []string{kind}
	}
	for _, kind := range kinds {
		at.Kind = kind
		c, errConnect := connect(a, at, name)
		if errConnect != nil {
			return Discussion{}, errConnect
		}
		issue, errIssue := c.Issue(ctx, number)
		if errIssue == nil {
			return c.discussion(ctx, issue)
		}
		err = cmp.Or(err, errIssue)
	}
	remedy := `give "kind" and "url" under "forge" in your own settings`
	if named {
		remedy = "put one in " + strings.Join(s.Tokens(), " or ")
	}
	tokenMayHelp := slices.Contains([]forge.Code{forge.NotFound, forge.Denied, forge.RateLimited}, forge.CodeOf(err))
	if name == "" && tokenMayHelp {
		err = fmt.Errorf("%w\nNo token was sent. If it needs one, %s", err, remedy)
	}
	return Discussion{}, err
}

func (c *Client) discussion(ctx context.Context, issue forge.Issue) (Discussion, error) {
	d := Discussion{Issue: issue}
	all, err := c.Comments(ctx, issue.Number)
	for _, comment := range all {
		trusted := comment.Author != "" && comment.Author == issue.Author
		if !trusted && c.Variable != "" { // Without a token, no forge says who can write.
			var errAccess error
			trusted, errAccess = c.Trusts(ctx, comment.Author)
			if errAccess != nil && forge.CodeOf(errAccess) != forge.Denied {
				return d, errAccess
			}
		}
		if trusted {
			d.Comments = append(d.Comments, comment)
		} else {
			d.Others++
		}
	}
	return d, err
}
