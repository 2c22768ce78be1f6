package runners

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// tapResults picks the Test Anything Protocol out of a command's output.
type tapResults struct {
	root   string
	points []tapPoint
	// announced is set by a version or a plan. Without one, "ok" is just a word.
	announced bool
	hasPlan   bool
	// planned and counted are the numbers of points at the top level, over all streams.
	planned, counted int
	// bailed is the line by which a stream gave up.
	bailed string
	// comments has the comments since the last point.
	comments printed.Excerpt
	// yamlEnd is the line that will close the open block of YAML.
	yamlEnd    string
	afterPoint bool
}

// A tapPoint is an "ok" or "not ok". Its subtests come before it, further indented.
type tapPoint struct {
	indent int
	// titles has the titles of the groups around it, and then its own.
	titles           []string
	outcome          results.Outcome
	comments         string
	isGroup          bool
	hasFailedSubtest bool
}

var (
	tapLine      = regexp.MustCompile(`^( *)(not )?ok(?: (\d+))?(?: -)?(?: ([^\t]*))?$`)
	tapDirective = regexp.MustCompile(`(?i)(?:^|\s)#\s*(?:(skip|todo)|time=|in \d+ ?ms).*| in \d+ms$`)
	tapPlan      = regexp.MustCompile(`^1\.\.(\d+)\s*(?:#.*)?$`)
	tapEscapes   = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

func (t *tapResults) line(line string) {
	afterPoint := t.afterPoint
	t.afterPoint = false
	switch text := strings.TrimSpace(line); {
	case t.yamlEnd != "" && (text == "" || line[0] == ' '):
		if line == t.yamlEnd {
			t.yamlEnd = ""
		} else if text == "type: 'suite'" {
			t.points[len(t.points)-1].isGroup = true
		}
	case text == "---" && afterPoint:
		t.yamlEnd = strings.Replace(line, "---", "...", 1)
	case strings.HasPrefix(line, "TAP version "):
		t.announced = true
	case strings.HasPrefix(text, "Bail out!"):
		t.bailed = text
	case strings.HasPrefix(text, "#"):
		fmt.Fprintln(&t.comments, strings.TrimPrefix(text, "#"))
	case strings.HasPrefix(line, "1.."):
		if m := tapPlan.FindStringSubmatch(line); m != nil {
			n, _ := strconv.Atoi(m[1])
			t.announced = true
			t.hasPlan = true
			t.planned += n
		}
	case strings.HasPrefix(text, "ok"), strings.HasPrefix(text, "not ok"):
		if m := tapLine.FindStringSubmatch(line); m != nil {
			t.point(len(m[1]), m[2] != "", m[3], m[4])
		}
	}
}

func (t *tapResults) point(indent int, failed bool, number, text string) {
	p := tapPoint{indent: indent, outcome: results.Passed}
	if m := tapDirective.FindStringSubmatch(text); m != nil && m[1] != "" {
		p.outcome = results.Skipped
	} else if failed {
		p.outcome = results.Failed
		p.comments = t.comments.String()
	}
	title := cmp.Or(strings.TrimSpace(tapEscapes.Replace(tapDirective.ReplaceAllString(text, ""))), "test "+number)
	p.titles = []string{strings.ReplaceAll(title, t.root+"/", "")}
	for i := len(t.points) - 1; i >= 0 && t.points[i].indent > indent; i-- {
		t.points[i].titles = slices.Insert(t.points[i].titles, 0, p.titles[0])
		p.hasFailedSubtest = p.hasFailedSubtest || t.points[i].outcome == results.Failed
	}
	if indent == 0 {
		t.counted++
	}
	t.points = append(t.points, p)
	t.comments = printed.Excerpt{}
	t.afterPoint = true
	t.yamlEnd = ""
}

func (t *tapResults) read(command report) report {
	r := newReport(command.Command)
	if !t.announced {
		return r
	}
	r.Runner = "TAP"
	for _, p := range t.points {
		title := p.titles[len(p.titles)-1]
		if p.isGroup && (p.outcome == results.Passed || p.hasFailedSubtest) { // Its subtests say all there is to say.
			continue
		}
		id := "tap::" + strings.Join(p.titles, titleSeparator)
		test := results.Test{ID: id, Name: title, Outcome: p.outcome, Title: title, Declaration: byMention{}}
		if isFile := r.readWholeFile(t.root, test, p.comments); !isFile {
			r.Tests = append(r.Tests, test)
		}
	}
	r.Tests = numberDuplicates(r.Tests)
	fault := results.Fault{Kind: results.Exited, ID: r.ID()}
	switch {
	case t.bailed != "":
		fault.Summary = t.bailed
	case !t.hasPlan:
		fault.Summary = fmt.Sprintf("`%s` stops before it says how many tests it has", r.Command)
	case t.planned != t.counted:
		fault.Summary = fmt.Sprintf("`%s` plans %d tests, and reports %d", r.Command, t.planned, t.counted)
	case r.isEmpty():
		fault = r.noTestsFault()
	default:
		return r
	}
	r.addFaults(fault)
	return r
}
