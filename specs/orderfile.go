package specs

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/data"
)

// An orderFile is the document beside a task document that has placements, for people to edit. The zero orderFile is none.
type orderFile struct {
	path       string
	text       string
	isBlock    bool // Each entry begins on a line of its own.
	placements []Placement
	faults     []Diagnostic
}

// OrderSuffix ends the name of an order file, in place of its task document's extension.
const OrderSuffix = ".order.yaml"

// OrderFile returns the path that the spec's order file has, or would have.
func (s *Spec) OrderFile() string {
	if path := s.companions.order.path; path != "" {
		return path
	}
	return strings.TrimSuffix(s.Path, filepath.Ext(s.Path)) + OrderSuffix
}

func (pl placer) orderFileName() string { return filepath.Base(pl.OrderFile()) }

var orderKeys = []string{"needs", "why", "kind", "files", "sections", "seen"}

func asOrder(c *companions, f companionFile) {
	o := &c.order
	o.path = f.path
	o.text = f.text
	root, parseErr := data.YAML(f.text)
	switch {
	case parseErr != nil:
		o.refuse(parseErr.Line, parseErr.Message+"; correct it, or delete the file")
	case root == nil || root.Kind == data.Null:
	case root.Kind != data.Map:
		o.refuse(root.Line, `this is not an order; give each task's id, and under it "needs"`)
	default:
		o.isBlock = !root.Flow
		for _, entry := range root.Items {
			o.readEntry(entry)
		}
	}
}

func (o *orderFile) refuse(line int, message string) {
	o.faults = append(o.faults, Diagnostic{Error, "order", o.path, line, message})
}

func (o *orderFile) readEntry(entry *data.Value) {
	id, line := entry.Key.String(), entry.Key.Line
	if entry.Kind != data.Map {
		o.refuse(line, "task "+id+` has no "needs"; write "needs: []" under it if it waits for nothing`)
		return
	}
	for _, field := range entry.Items {
		if key := field.Key.String(); !slices.Contains(orderKeys, strings.ToLower(key)) {
			o.refuse(field.Key.Line, "task "+id+` has the unknown key "`+key+`"; use `+strings.Join(orderKeys, ", "))
		}
	}
	p := readPlacement(id, entry)
	if kind := entry.Get("kind"); kind.String() != "" && p.Kind == "" {
		o.refuse(kind.Line, "task "+id+` has the kind "`+kind.String()+`"; use code, tests, chore, check or manual`)
	}
	p.InPlace = entry.Get("needs") == nil
	p.Seen = entry.Get("seen").String()
	p.Line = line
	o.placements = append(o.placements, p)
}

// applyOrderFile places the tasks as the order file says, and reports where that does not fit them.
func (pl placer) applyOrderFile() {
	o := pl.companions.order
	if o.path == "" {
		return
	}
	pl.Diagnostics = append(pl.Diagnostics, o.faults...)
	c, err := newPlacementChecker(pl.Spec)
	if err != nil || len(o.faults) > 0 {
		return
	}
	holding := c.holding(o.placements)
	if cycle := c.cycle(holding); cycle != nil {
		pl.reportIn(o.path, Error, "cycle", max(1, holding[cycle[0]].Line), "dependency cycle: %s; remove one of its edges", strings.Join(cycle, " → "))
		return
	}
	for _, f := range c.faults {
		pl.reportIn(o.path, Warning, "order", f.line, "%s, so it keeps its place in the document; correct the id or remove it", f.text)
	}
	pl.place(o.placements)
	pl.warnOfUnplaced()
}

func (pl placer) warnOfUnplaced() {
	var ids []string
	for _, p := range pl.Unplaced(nil) {
		ids = append(ids, p.ID)
	}
	if len(ids) == 0 || !pl.HasImpliedOrder() {
		return
	}
	const maxNamed = 8
	if len(ids) > maxNamed {
		ids = append(ids[:maxNamed], "…")
	}
	const format = `these tasks are missing here or have changed, so they keep their place in the document: %s; "loop plan --refine" places them`
	pl.reportIn(pl.OrderFile(), Warning, "order", 1, format, strings.Join(ids, ", "))
}
