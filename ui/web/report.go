package web

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/outlook"
)

// maxReportOutput is how much of logs and diffs a report has. The tasks that need a person come first.
const maxReportOutput = 16 << 20

// A report is all that the page would ask a server for.
type report struct {
	Run     update   `json:"run"`
	Details []detail `json:"details"`
	Matrix  matrix   `json:"matrix"`
}

// Report writes the page as one file that needs no server and cannot steer.
// It is meant to be shared, so its text is redacted as evidence is.
func Report(ctx context.Context, w io.Writer, spec *specs.Spec) error {
	f, err := outlook.OpenFeed(ctx, outlook.FeedSource{Spec: spec})
	if err != nil {
		return err
	}
	defer f.Close()
	r := report{Matrix: matrixOf(ctx, f)}
	var watcher *runner.Watcher
	f.Read(func(v outlook.View) {
		watcher = v.Watcher
		r.Run.Summary = summaryOf(v, time.Now())
		r.Run.Order, r.Run.Nodes = difference(nil, nodesOf(v))
		room := maxReportOutput
		for _, t := range slices.Concat(v.NeedingYou, slices.DeleteFunc(slices.Clone(v.Run.Nodes), v.NeedsYou)) {
			d := detailOf(v, t, false)
			for _, tab := range outputTabs {
				if room > 0 {
					room -= d.fetch(ctx, watcher, tab)
				}
			}
			d.Disabled = nil
			r.Details = append(r.Details, d)
		}
	})
	r, err = redacted(r, watcher.Redact)
	if err != nil {
		return err
	}
	// Marshal escapes "<", so nothing in the data can end its element.
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	csp := policy(hashSource(script()), hashSource(styles()))
	head := fmt.Sprintf(`<meta http-equiv="Content-Security-Policy" content="%s"><style>%s</style>`, csp, styles())
	body := fmt.Sprintf(`%s<script type="application/json" id="report">%s</script><script>%s</script>`, plainTable(r.Run), data, script())
	_, err = io.WriteString(w, document(html.EscapeString(r.Run.Summary.Spec)+" · loop", head, body))
	return err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// redacted goes through JSON, so that no text that is added to a report can be forgotten here.
func redacted(r report, redact func(string) string) (clean report, err error) {
	seen := map[string]string{}
	var walk func(any) any
	walk = func(value any) any {
		switch v := value.(type) {
		case string:
			if _, known := seen[v]; !known {
				seen[v] = redact(v)
			}
			return seen[v]
		case []any:
			for i := range v {
				v[i] = walk(v[i])
			}
		case map[string]any:
			for key := range v {
				v[key] = walk(v[key])
			}
		}
		return value
	}
	var tree any
	if err := convertJSON(r, &tree); err != nil {
		return report{}, err
	}
	err = convertJSON(walk(tree), &clean)
	return clean, err
}

// convertJSON copies a value into one of another type, by way of JSON.
func convertJSON(from, to any) error {
	content, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, to)
}

// plainTable is what shows where scripts are forbidden, as in some CI systems' viewers. The script removes it.
func plainTable(run update) string {
	var b strings.Builder
	row := func(tag string, cells ...string) {
		b.WriteString("<tr>")
		for _, cell := range cells {
			fmt.Fprintf(&b, "<%s>%s</%[1]s>", tag, html.EscapeString(cell))
		}
		b.WriteString("</tr>\n")
	}
	s := run.Summary
	fmt.Fprintf(&b, `<main id="plain"><h1>%s</h1><p>%s: %d of %d tasks have ended. With JavaScript, this file shows more.</p><table>`,
		html.EscapeString(s.Spec), html.EscapeString(s.Condition.Text), s.Done, s.Tasks)
	row("th", "Task", "Title", "State", "Detail")
	for _, n := range run.Nodes {
		row("td", n.ID, n.Title, n.Standing.Text, strings.TrimSuffix(n.Remark.Text+": "+n.Needs, ": "))
	}
	return b.String() + "</table></main>"
}
