package specs

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/loop/loop/specs/internal/markdown"
)

// A Finding is a fault that a review saw. Its text is an agent's.
type Finding struct {
	ID            string // This is the id of the task that mends it.
	Review        string // This is the review phase that found it.
	Title, Detail string
}

// AddFinding returns the task document src with a finding as its last task. Nothing in the finding
// becomes a field, a command or an edge. If the id is taken, src comes back as it is.
func AddFinding(src []byte, f Finding) []byte { return Options{}.AddFinding(src, f) }

// AddFinding is [AddFinding] with options.
func (o Options) AddFinding(src []byte, f Finding) []byte { return o.add(src, f.addition()) }

func (f Finding) addition() addition {
	t := addition{id: f.ID, title: markdown.OneLine(f.Title), field: "_Finding of:_ " + f.Review, detail: strings.TrimSpace(f.Detail)}
	fields := fieldsIn(&markdown.Block{Text: f.ID + ". " + t.title}, 0)
	if len(fields) > 0 || len(t.title) > maxTitleBytes || !plainTitle.MatchString(t.title) {
		t.title = "Mend a finding of the " + f.Review + " review"
		t.detail = strings.TrimSpace(f.Title + "\n\n" + t.detail)
	}
	return t
}

const maxTitleBytes = 200

var plainTitle = regexp.MustCompile("^[\\pL\\pN`\"'/.-](?:[^<]|<[^!])*$")

// WithFinding returns the spec as it is after [AddFinding].
func (s *Spec) WithFinding(f Finding) (*Spec, error) {
	grown := s.withAddition(f.addition())
	if len(grown.Tasks) != len(s.Tasks)+1 || grown.Tasks[len(s.Tasks)].Finding != f.Review || grown.Has(Error) {
		return nil, fmt.Errorf("the finding %q cannot be added to %s", f.Title, s.Path)
	}
	grown.trace(s.companions)
	return grown, nil
}

// A Comment is what a person said at a gate.
type Comment struct {
	By      string
	Verdict string // An example is "approved task 3".
	Time    time.Time
	Text    string
}

var markupSign = regexp.MustCompile("[\\\\`*_<>\\[\\]&]")

// AddComment returns a document with a comment quoted under "Review comments", unless it is there.
func AddComment(src []byte, c Comment) []byte {
	return Options{Dialect: OwnDialect}.AddComment(src, c)
}

// AddComment is [AddComment] with options.
func (o Options) AddComment(src []byte, c Comment) []byte {
	if !o.canAmend(src) {
		return src
	}
	by := markupSign.ReplaceAllString(markdown.OneLine(c.By), `\$0`)
	lines := []string{fmt.Sprintf("- **%s** %s, %s UTC", by, markdown.OneLine(c.Verdict), c.Time.UTC().Format(time.DateTime))}
	if text := strings.TrimSpace(c.Text); text != "" {
		for _, line := range markdown.Lines([]byte(text)) {
			lines = append(lines, strings.TrimRight("  > "+strings.ReplaceAll(line, "<", `\<`), " "))
		}
	}
	if strings.Contains(strings.Join(markdown.Lines(src), "\n")+"\n", strings.Join(lines, "\n")+"\n") {
		return src
	}
	return markdown.Append(src, titled(commentSection), "Review comments", lines)
}

var (
	commentLine = regexp.MustCompile(`^- \*\*(.+)\*\* ((?:approved|rejected) .+), (\d{4}-\S+ \S+) UTC$`)
	escapedSign = regexp.MustCompile(`\\(.)`)
)

// Amendments returns what [AddFinding] and [AddComment] have put into a task document.
func Amendments(src []byte) (findings []Finding, comments []Comment) {
	for _, t := range (Options{Dialect: OwnDialect}).Parse(taskDocument, src).Tasks {
		if t.Finding == "" {
			continue
		}
		first, _, _ := strings.Cut(t.Text, "\n")
		f := Finding{ID: t.ID, Review: t.Finding, Title: strings.TrimPrefix(first, t.ID+". ")}
		for b := range markdown.Walk(markdown.Parse([]byte("- " + t.Text)).Blocks) {
			if b.Kind == markdown.Fence {
				f.Detail = b.Text
			}
		}
		findings = append(findings, f)
	}
	lines := markdown.Lines(src)
	for i, line := range lines {
		m := commentLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		var quoted []string
		for ; i+1 < len(lines) && strings.HasPrefix(lines[i+1], "  >"); i++ {
			quoted = append(quoted, strings.ReplaceAll(strings.TrimPrefix(lines[i+1][len("  >"):], " "), `\<`, "<"))
		}
		at, _ := time.Parse(time.DateTime, m[3])
		comments = append(comments, Comment{escapedSign.ReplaceAllString(m[1], "$1"), m[2], at, strings.Join(quoted, "\n")})
	}
	return findings, comments
}
