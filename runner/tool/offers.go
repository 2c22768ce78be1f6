package tool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Offers choose which tools a model is shown, and in what order. An offer grants nothing: beside the tools of
// a granted set there are only "tools/search" and those that [Offers.Define] adds. They are safe for concurrent use.
type Offers struct {
	known func(id string) bool

	mu       sync.Mutex
	catalog  []entry // sorted by id
	list     []offer
	rendered *Set
	calls    map[string]int
}

type offer struct {
	target  string // the id of a tool or of a pack
	dynamic bool
}

// ErrRendered refuses an offer that comes after [Offers.Render].
var ErrRendered = errors.New("the model has been shown its tools, so the list is fixed")

// NewOffers returns offers of the granted tools, with none made yet.
func NewOffers(granted *Set) *Offers {
	o := &Offers{known: func(string) bool { return false }, calls: map[string]int{}}
	if granted != nil && granted.known != nil {
		o.catalog = slices.Clone(granted.entries)
		o.known = granted.known
	}
	o.catalog = append(o.catalog, o.searchTool())
	slices.SortFunc(o.catalog, byID)
	return o
}

// Tools returns the tools that can be offered and called, sorted by id.
func (o *Offers) Tools() []Tool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return toolsOf(o.catalog)
}

// Offer adds tools, or whole packs, by id: all of them, or with an error none. A repeat is skipped.
// So is one that is there and is not granted; those are returned, for a warning.
func (o *Offers) Offer(targets ...string) (withheld []string, err error) {
	return o.add(targets, false)
}

// OfferDynamic is like [Offers.Offer], but the model is not shown them. It finds them, and calls them,
// through "tools/search", if that is offered.
func (o *Offers) OfferDynamic(targets ...string) (withheld []string, err error) {
	return o.add(targets, true)
}

func (o *Offers) add(targets []string, dynamic bool) (withheld []string, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rendered != nil {
		return nil, ErrRendered
	}
	list := slices.Clone(o.list)
	seen := map[string]bool{}
	for _, target := range targets {
		next := offer{target, dynamic}
		switch {
		case seen[target] || slices.Contains(list, next):
		case target == AdhocPack || slices.ContainsFunc(o.catalog, next.covers):
			list = append(list, next)
		case o.known(target):
			withheld = append(withheld, target)
		default:
			return nil, o.missing(target)
		}
		seen[target] = true
	}
	o.list = list
	return withheld, nil
}

func (f offer) covers(e entry) bool { return f.target == e.ID || f.target == e.Pack() }

// missing says that there is no such pack or tool, and lists the nearest that there are.
func (o *Offers) missing(target string) error {
	pack, _, isTool := strings.Cut(target, "/")
	var packs, tools []string
	for _, e := range o.catalog {
		packs = append(packs, e.Pack())
		if e.Pack() == pack {
			tools = append(tools, e.ID)
		}
	}
	what := "pack"
	there := "the packs are " + strings.Join(slices.Compact(packs), ", ")
	if isTool {
		what = "tool"
	}
	if len(tools) > 0 {
		there = fmt.Sprintf("%s has %.400s", pack, strings.Join(tools, ", "))
	}
	return fmt.Errorf("%.80q is not a %s in this turn; %s", target, what, there)
}

// Render fixes the offers, and returns what the model is to have: the tools in the order that they were offered,
// those of a pack by id, and each once. Of two with one wire name, the adhoc tool stays.
func (o *Offers) Render() *Set {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rendered == nil {
		o.rendered = o.render()
	}
	return o.rendered
}

func (o *Offers) render() *Set {
	s := &Set{entries: o.expand(false), known: o.known, onCall: o.count}
	if _, searches := findEntry(s.entries, searchID); searches {
		s.hidden = o.dynamic(s.entries)
	}
	return s
}

// dynamic returns the tools that only a search finds. They never change what is shown.
func (o *Offers) dynamic(shown []entry) []entry {
	return slices.DeleteFunc(o.expand(true), func(e entry) bool {
		return e.ID == searchID || slices.ContainsFunc(shown, func(s entry) bool { return s.ID == e.ID || s.displaces(e) })
	})
}

func (o *Offers) expand(dynamic bool) (entries []entry) {
	listed := map[string]bool{}
	for _, f := range o.list {
		for _, e := range o.catalog {
			if f.dynamic == dynamic && f.covers(e) && !listed[e.ID] {
				entries = append(entries, e)
				listed[e.ID] = true
			}
		}
	}
	adhoc := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Pack() != AdhocPack })
	return slices.DeleteFunc(entries, func(e entry) bool {
		return slices.ContainsFunc(adhoc, func(a entry) bool { return a.displaces(e) })
	})
}

func (e entry) displaces(other entry) bool {
	return e.Pack() == AdhocPack && other.Pack() != AdhocPack && e.WireName() == other.WireName()
}

// scope returns the tools as they are rendered, or else as they would be now.
func (o *Offers) scope() *Set {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rendered != nil {
		return o.rendered
	}
	return o.render()
}

// Call runs any of [Offers.Tools] by its id, offered or not, on behalf of a script or of another tool.
func (o *Offers) Call(ctx context.Context, id string, c Call) Result {
	e, refusal := o.callable(id)
	if refusal.Code != "" {
		return refusal
	}
	returned := func(Result) {}
	o.count(id)
	if c.OnInner != nil {
		returned = c.OnInner(e.Tool, c.Arguments)
	}
	r := e.call(ctx, c)
	returned(r)
	return r
}

// callable returns the tool with an id, or else the result of calling it.
func (o *Offers) callable(id string) (entry, Result) {
	o.mu.Lock()
	defer o.mu.Unlock()
	e, found := findEntry(o.catalog, id)
	switch {
	case !strings.Contains(id, "/"):
		return entry{}, Result{Code: Invalid, Text: fmt.Sprintf("%.80q is not a tool id; write pack/name", id)}
	case found:
		return e, Result{}
	case o.known(id):
		return entry{}, Result{Code: Denied, Text: fmt.Sprintf("%.80s is not granted in this turn", id)}
	}
	return entry{}, Result{Code: Invalid, Text: o.missing(id).Error()}
}

func (o *Offers) count(id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.calls[id]++
}

// Calls returns how often a tool has been called, by anyone. One that is neither offered nor called has no
// count, so that a typo in its id does not read as 0.
func (o *Offers) Calls(id string) (int, error) {
	t, _ := o.scope().Find(id)
	o.mu.Lock()
	defer o.mu.Unlock()
	offered := id != "" && t.ID == id
	if n := o.calls[id]; n > 0 || offered {
		return n, nil
	}
	const hint = "counts go by id, which for an adhoc tool is adhoc/ and its name in lower case"
	return 0, fmt.Errorf("%.80q has no count, since it is neither offered nor called; %s", id, hint)
}
