package specs

import "github.com/loop/loop/specs/internal/markdown"

// readOpenSpec reads a change's tasks, which run in order. Where they have no ids, they are numbered by position.
func readOpenSpec(s *Spec, d *document) {
	read := boxWithID
	if d.counted().unnumbered() {
		read = func(l markdown.Line) (boxHead, bool) { return boxHead{title: l.Text}, true }
	}
	ls := listBoxes(s, d, read)
	ls.nest()
	ls.fill(nil)
	s.linkInOrder()
	ls.linkStated()
	s.settle()
}
