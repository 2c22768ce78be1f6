package specs

import (
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
)

// kiro is the dialect of Kiro and cc-sdd.
var kiro = &dialect{
	name:    "kiro",
	aliases: []string{"cc-sdd"},
	detect:  detectKiro,
	read:    readKiro,
	companions: []companion{
		{"requirements.md", asRequirements},
		{"bugfix.md", asRequirements},
		{"design.md", asContextDesign},
		{testingDocument, asTestingPlan},
	},
	specFolders: []string{".kiro/specs"},
}

func detectKiro(d *document) evidence {
	c := d.stats()
	switch {
	case c.hasKiroMarks:
		return byMarks
	case c.unnumbered():
		return noEvidence
	case d.inFolder(".kiro"), c.hasGroups:
		return byLayout
	case c.hasKiroHints && (c.dotted > 0 || c.fields > 0):
		return byLayout
	}
	return noEvidence
}

// readKiro reads tasks that run in order, unless (P) frees one from the peers before it, or a block of waves gives another order.
func readKiro(r *reader) {
	ls := listBoxes(r, boxWithID)
	top := ls.nest()
	ls.addTasks(nil)
	if waves := ls.waves(); len(waves) > 0 {
		ls.linkWaves(waves)
	} else {
		ls.linkPeers(top, nil)
	}
	ls.linkStated()
	r.normalizeEdges()
}

// linkPeers orders the items of one group behind some tasks, and returns those that it ends in.
func (ls *listReader) linkPeers(peers []*item, after []int) []int {
	f := frontierAt(after)
	for i, it := range peers {
		// A parallel item that names its dependencies waits for no others.
		named := it.parallel && len(it.dependencies()) > 0
		// Under headings, only the ids say which items are in one group.
		sameGroup := i > 0 && parentID(it.id) == parentID(peers[i-1].id)
		before := f.next(named || it.parallel && sameGroup)
		if named {
			before = nil
			if len(f.last) == 0 {
				f.last = slices.Clone(f.before)
			}
		}
		if len(it.children) > 0 {
			f.last = append(f.last, ls.linkPeers(it.children, before)...)
			continue
		}
		ls.link([]int{it.task}, before, FromOrder, it.Line)
		f.last = append(f.last, it.task)
	}
	return f.last
}

// A wave is tasks that may run at once.
type wave struct {
	tasks []int
	line  int
}

// waves reads the waves of all JSON blocks as one sequence.
func (ls *listReader) waves() (waves []wave) {
	lines := ls.doc.LineByLine()
	for i, l := range lines {
		if !l.Opens {
			continue
		}
		end := i + 1
		for end < len(lines) && lines[end].Kind == markdown.Fence && !lines[end].Opens {
			end++
		}
		if text := ls.doc.Lines(l.N+1, max(l.N, end-1)); strings.Contains(text, `"waves"`) {
			waves = append(waves, ls.readWaves(text, l.N)...)
		}
	}
	return waves
}

func (ls *listReader) readWaves(text string, above int) (waves []wave) {
	block, parseErr := data.YAML(text) // YAML also accepts JSON with comments and trailing commas.
	if parseErr != nil {
		ls.spec.report(Warning, "ignored-dependency",
			above+parseErr.Line, "the waves are ignored, because %s; mend the block", parseErr.Message)
	}
	for _, v := range block.Get("waves").Each() {
		w := wave{line: above + v.Line}
		members := v
		if v.Kind == data.Map {
			members = v.Get("tasks")
		}
		for _, member := range members.Each() {
			id := readHead(member.String() + member.Get("id").String()).id
			if it := ls.byID[id]; it != nil {
				w.tasks = append(w.tasks, it.leaves()...)
			} else {
				ls.spec.report(Warning, "unknown-id", above+member.Line,
					"a wave names task %q, which does not exist and is ignored; correct the id or remove it", member)
			}
		}
		if len(w.tasks) > 0 {
			waves = append(waves, w)
		}
	}
	return waves
}

// linkWaves has each wave wait for the one before. A task that is in none, as checkpoints tend to be,
// waits for all above it, and is waited for by those below it in the next wave.
func (ls *listReader) linkWaves(waves []wave) {
	number := make([]int, len(ls.spec.Tasks)) // Waves count from 1, and 0 means that a task is in none.
	var before []int
	for i := range waves {
		w := &waves[i]
		w.tasks = slices.DeleteFunc(w.tasks, func(task int) bool {
			again := number[task] > 0
			if !again {
				number[task] = i + 1
			}
			return again
		})
		ls.link(w.tasks, before, FromWaves, w.line)
		if len(w.tasks) > 0 {
			before = w.tasks
		}
	}
	var above []int
	latest := 0
	for task, t := range ls.spec.Tasks {
		latest = max(latest, number[task])
		if number[task] > 0 {
			above = append(above, task)
			continue
		}
		ls.link([]int{task}, above, FromOrder, t.Line)
		above = []int{task}
		if latest < len(waves) {
			ls.link(waves[latest].tasks, above, FromOrder, t.Line)
		}
	}
}
