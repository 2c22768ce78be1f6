package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/tool"
)

// The rules of offers are tested as scripts meet them, in the package prompt.

func TestThePacksThatOffersAddAreReserved(t *testing.T) {
	for _, id := range []string{"adhoc/x", "tools/x"} {
		wantError(t, new(tool.Registry).Load(packOf(echo(id))), "is reserved")
	}
}

func TestASearchOfALargeServerIsShort(t *testing.T) {
	var many []tool.Tool
	for i := range 3000 {
		many = append(many, echo(fmt.Sprint("big/tool", i), func(t *tool.Tool) { t.Description = strings.Repeat("words ", 600) }))
	}
	o := tool.NewOffers(grant(t, load(t, packOf(many...)), "big"))
	_, errStatic := o.Offer("tools/search")
	if _, err := o.OfferDynamic("big"); err != nil || errStatic != nil {
		t.Fatal(err, errStatic)
	}
	set := o.Render()
	if got := ids(set.Tools()); got != "tools/search" {
		t.Errorf("the model is shown %s", got)
	}
	for query, first := range map[string]string{"": "big/tool0", "words tool2999": "big/tool2999", "big/tool29": "big/tool29"} {
		r := set.Call(t.Context(), "tools_search", tool.Call{Arguments: json.RawMessage(`{"query": "` + query + `"}`)})
		if _, rest, _ := strings.Cut(r.Text, "\n"); r.Cut > 0 || len(r.Text) > 24<<10 || !strings.HasPrefix(rest, `{"id":"`+first+`"`) {
			t.Errorf("%q gives %d bytes: %.100s", query, len(r.Text), r.Text)
		}
	}
}

func TestAServerThatIsNotGrantedMayHaveAnyTool(t *testing.T) {
	discover := func(context.Context) ([]tool.Tool, error) { return []tool.Tool{echo("mcp/on_a")}, nil }
	r := load(t, tool.Pack{ID: "mcp", Sources: []tool.Source{{Capability: "mcp/on", Discover: discover}, {Capability: "mcp/off", Discover: discover}}})
	o := tool.NewOffers(grant(t, r, "mcp/on"))
	if withheld, err := o.Offer("mcp/off_b", "mcp/on_a"); err != nil || fmt.Sprint(withheld) != "[mcp/off_b]" {
		t.Errorf("got %v, %v", withheld, err)
	}
	_, err := o.Offer("mcp/on_b")
	wantError(t, err, "mcp has mcp/on_a")
}
