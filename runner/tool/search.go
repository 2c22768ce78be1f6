package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// SearchPack is the id of the pack that has "tools/search".
const SearchPack = "tools"

const searchID = SearchPack + "/search"

// These bound what one search adds to a model's context.
const (
	maxSearchResults = 5
	maxListingBytes  = 16 << 10 // bytes; the best match is listed whatever its size
	maxOtherIDsRunes = 4000     // characters of the other matches' ids
)

// searchTool returns "tools/search". It calls what it finds too, because a provider lets a model name only the
// tools in its list, and any change to that list costs the provider's cache.
func (o *Offers) searchTool() entry {
	e, err := newEntry(Tool{
		ID: searchID, Effect: External, Timeout: relayTimeout, MaxOutput: o.largestMaxOutput(), relay: o.search,
		Description: "There are more tools than you are shown. Give a query to find them, with their parameters. Then give tool and arguments to call one.",
		Schema: json.RawMessage(`{"type": "object", "properties": {
			"query": {"type": "string", "description": "words for what you want to do; none lists every tool"},
			"tool": {"type": "string", "description": "the id of a tool that you have found, to call it"},
			"arguments": {"type": "object", "description": "for that tool"}}}`),
	}, Pack{ID: SearchPack, Vendor: Loop}, nil)
	if err != nil {
		panic(err) // The tool is a constant, so this is a bug.
	}
	return e
}

func (o *Offers) search(ctx context.Context, c Call) Result {
	var asked struct {
		Query, Tool string
		Arguments   json.RawMessage
	}
	_ = json.Unmarshal(c.Arguments, &asked) // The arguments were checked against the schema.
	hidden := o.scope().hidden
	e, found := findEntry(hidden, asked.Tool)
	switch {
	case found:
		c.Arguments = asked.Arguments
		return o.Call(ctx, e.ID, c)
	case asked.Tool != "":
		return Result{Code: Denied, Text: fmt.Sprintf("no search finds a tool %.80q; give a query to see which there are", asked.Tool)}
	}
	// The listing is untrusted, since servers write their own descriptions.
	return Result{Text: listing(ranked(hidden, asked.Query), len(hidden)), Untrusted: searchID}
}

// ranked returns the tools that have any of the query's words, best first. A word in an id counts for more than one in a description.
func ranked(entries []entry, query string) []entry {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	scores := map[string]int{}
	for _, e := range entries {
		id := strings.ToLower(e.ID)
		description := strings.ToLower(e.Description)
		if strings.EqualFold(query, e.ID) || query == e.WireName() {
			return []entry{e}
		}
		for _, word := range words {
			if strings.Contains(id, word) {
				scores[e.ID] += 2 * len(word)
			}
			if strings.Contains(description, word) {
				scores[e.ID] += len(word)
			}
		}
	}
	found := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return len(words) > 0 && scores[e.ID] == 0 })
	slices.SortStableFunc(found, func(a, b entry) int { return scores[b.ID] - scores[a.ID] })
	return found
}

// listing has a line of JSON for each of the first tools, and then the ids of the rest.
func listing(found []entry, total int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d of %d tools match.\n", len(found), total)
	var rest []string
	for i, e := range found {
		line, _ := json.Marshal(struct {
			ID          string          `json:"id"`
			Description string          `json:"description"`
			Parameters  json.RawMessage `json:"parameters"`
		}{e.ID, e.Description, e.Schema})
		if i == 0 || i < maxSearchResults && b.Len()+len(line) <= maxListingBytes {
			fmt.Fprintf(&b, "%s\n", line)
		} else {
			rest = append(rest, e.ID)
		}
	}
	if len(rest) > 0 {
		fmt.Fprintf(&b, "Search for its id to see any of these: %.*s\n", maxOtherIDsRunes, strings.Join(rest, " "))
	}
	return strings.TrimSpace(b.String())
}
