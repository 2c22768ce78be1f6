package draft

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/tool"
)

// isURL tells a URL from a sentence that begins with one.
func isURL(arg string) bool { return strings.Contains(arg, "://") && len(strings.Fields(arg)) == 1 }

// fromIssue makes an issue the source, wrapped as untrusted text in the way that a tool's output is.
func (d *drafting) fromIssue(ctx context.Context, address string, remarks []string) error {
	access, err := d.Options.Forge(d.repo.Root)
	if err != nil {
		return err
	}
	issue, err := forgeclient.ReadIssue(ctx, access, strings.TrimSpace(address))
	if err != nil {
		return err
	}
	d.say("Read issue %d, %q. Comments taken: %d.", issue.Number, issue.Title, len(issue.Comments))
	if issue.Others > 0 {
		d.say("Comments left out, since they are not by its author or by anyone known to have write access: %d.", issue.Others)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\n%s", issue.Title, forgeclient.Unmarked(issue.Body))
	for _, c := range issue.Comments {
		fmt.Fprintf(&text, "\n\n## Comment by %s\n\n%s", c.Author, forgeclient.Unmarked(c.Body))
	}
	name := fmt.Sprint("issue-", issue.Number)
	enveloped := tool.Result{Text: strings.ReplaceAll(text.String(), "\x00", ""), Untrusted: name}.String()
	d.idea = strings.TrimSpace(strings.Join(remarks, " "))
	d.source = source{name: name + ".md", text: []byte(enveloped), fromForge: true}
	return d.useName(d.repo, d.Options.Name, cmp.Or(nameFrom(issue.Title), name))
}
