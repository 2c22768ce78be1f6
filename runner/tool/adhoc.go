package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// AdhocPack is the id of the pack that has the tools of [Offers.Define].
const AdhocPack = "adhoc"

// An Adhoc is a tool that is made on the spot, mostly of calls to others.
type Adhoc struct {
	Name        string // what a model calls it; its id is "adhoc/" and this in lower case
	Description string
	Schema      json.RawMessage
	// Run gives the whole result, so that it can pass on that of another tool with its Code and its Untrusted.
	Run func(ctx context.Context, c Call) Result
}

// relayTimeout is for a tool that calls others, whose own limits hold anyway.
const relayTimeout = 24 * time.Hour

const (
	maxAdhocTools = 256
	maxAdhocBytes = 64 << 10 // bytes of its description and its schema
)

var adhocName = regexp.MustCompile(`^[\w-]+$`)

// Define adds a tool to the pack "adhoc", without offering it. With an error, nothing has changed.
// It has no vendor, and counts as one that may change anything.
func (o *Offers) Define(a Adhoc) (Tool, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	id := AdhocPack + "/" + strings.ToLower(a.Name)
	others := slices.DeleteFunc(slices.Clone(o.catalog), func(e entry) bool { return e.Pack() != AdhocPack })
	switch {
	case !adhocName.MatchString(a.Name) || len(a.Name) > maxWireName:
		return Tool{}, fmt.Errorf("%.80q cannot name a tool; use at most 64 letters, digits, dashes and underscores", a.Name)
	case len(a.Description)+len(a.Schema) > maxAdhocBytes:
		return Tool{}, fmt.Errorf("the description and the schema of %s have more than %d KB", id, maxAdhocBytes>>10)
	case len(others) == maxAdhocTools:
		return Tool{}, fmt.Errorf("there are %d adhoc tools already, which is the most", maxAdhocTools)
	}
	e, err := newEntry(Tool{
		ID: id, Description: a.Description, Schema: a.Schema,
		Effect: External, Timeout: relayTimeout, MaxOutput: o.largestMaxOutput(),
		name: a.Name, relay: a.Run,
	}, Pack{ID: AdhocPack}, others)
	if err != nil {
		return Tool{}, err
	}
	at, _ := slices.BinarySearchFunc(o.catalog, e, byID)
	o.catalog = slices.Insert(o.catalog, at, e)
	return e.Tool, nil
}

// largestMaxOutput is the bound that cuts no tool's result again when that is passed on.
func (o *Offers) largestMaxOutput() int {
	limit := defaultMaxOutput
	for _, e := range o.catalog {
		limit = max(limit, e.MaxOutput)
	}
	return limit
}
