package specs

import (
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
)

// readKiro reads Kiro's and cc-sdd's lists: in order, unless (P) frees a task from the peers before it, or a block of waves gives another.
func readKiro(s *Spec, d *document) {
	ls := listBoxes(s, d, boxWithID)
	top := ls.nest()
	ls.fill(nil)
	if waves := ls.waves(); len(waves) > 0 {
		s.linkWaves(waves)
	} else {
		s.linkPeers(top, nil)
	}
	ls.linkStated()
	s.settle()
}

// linkPeers orders the items of one group behind some tasks, and returns those that it ends in.
func (s *Spec) linkPeers(peers []*item, after []int) []int {
	f := frontierAt(after)
	for i, it := range peers {
		// Under headings, the ids alone say what a group is. One that names its dependencies needs no other.
		named := it.parallel && len(it.dependencies()) > 0
		before := f.next(it.parallel && (named || i > 0 && parentID(it.id) == parentID(peers[i-1].id)))
		if named {
			before = nil
			if len(f.last) == 0 {
				f.last = slices.Clone(f.before)
			}
		}
		if len(it.children) > 0 {
			f.last = append(f.last, s.linkPeers(it.children, before)...)
			continue
		}
		s.link([]int{it.task}, before, FromOrder, it.Line)
		f.last = append(f.last, it.task)
	}
	return f.last
}

// A wave is tasks that may run at once.
type wave struct {
	tasks []int
	line  int
}

// waves reads the JSON blocks that have any, as one sequence.
func (ls *lister) waves() (waves []wave) {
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

func (ls *lister) readWaves(text string, above int) (waves []wave) {
	block, fault := data.YAML(text) // which takes JSON with comments and last commas too
	if fault != nil {
		ls.spec.report(Warning, "ignored-dependency", above+fault.Line, "the waves are ignored, because %s; mend the block", fault.Message)
	}
	for _, v := range block.Get("waves").Each() {
		w, members := wave{line: above + v.Line}, v
		if v.Kind == data.Map {
			members = v.Get("tasks")
		}
		for _, member := range members.Each() {
			id := readHead(member.String() + member.Get("id").String()).id
			if it := ls.byID[id]; it != nil {
				w.tasks = append(w.tasks, it.leaves()...)
			} else {
				ls.spec.report(Warning, "unknown-id", above+member.Line, "a wave names task %q, which does not exist and is ignored; correct the id or remove it", member)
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
func (s *Spec) linkWaves(waves []wave) {
	number := make([]int, len(s.Tasks)) // from 1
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
		s.link(w.tasks, before, FromWaves, w.line)
		if len(w.tasks) > 0 {
			before = w.tasks
		}
	}
	var above []int
	latest := 0
	for task, t := range s.Tasks {
		latest = max(latest, number[task])
		if number[task] > 0 {
			above = append(above, task)
			continue
		}
		s.link([]int{task}, above, FromOrder, t.Line)
		above = []int{task}
		if latest < len(waves) {
			s.link(waves[latest].tasks, above, FromOrder, t.Line)
		}
	}
}
