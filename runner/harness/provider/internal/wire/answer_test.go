package wire

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/loop/loop/runner/harness"
)

func TestPartsComeBackInTheirOrder(t *testing.T) {
	first := Part{Thought: json.RawMessage(`1`)}
	second := Part{Thought: json.RawMessage(`2`)}
	call := Part{Call: &harness.ToolCall{ID: "a", Name: "fs_list", Arguments: "{}"}}
	parts := []Part{first, {Text: "Sö. ", Phase: "commentary"}, second, call, {Text: "Done."}}
	for name, c := range map[string]struct {
		edit func(*harness.Message)
		want []Part
	}{
		"as it came":    {func(*harness.Message) {}, parts},
		"shorter text":  {func(m *harness.Message) { m.Text = "So" }, []Part{first, second, {Text: "So"}, call}},
		"longer text":   {func(m *harness.Message) { m.Text += "!" }, []Part{first, second, {Text: "Sö. Done.!"}, call}},
		"calls dropped": {func(m *harness.Message) { m.Calls = nil }, []Part{first, second, {Text: "Sö. Done."}}},
		"all dropped":   {func(m *harness.Message) { m.Text, m.Calls = "", nil }, []Part{}},
		"damaged":       {func(m *harness.Message) { m.Reasoning = []byte(`{"form":"f","slots":[{"bytes":-1}]}`) }, []Part{{Text: "Sö. Done."}, call}},
	} {
		m := Answer{Form: "f", Parts: parts}.response().Message
		c.edit(&m)
		if got := Parts("f", m); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, JSON(got), JSON(c.want))
		}
	}
}

func TestPlainIDsStayAsTheHistoryGrows(t *testing.T) {
	var history []harness.Message
	for _, id := range []string{"call_3", "a.b", "a:b", "call_3", strings.Repeat("x", 70), strings.Repeat("x", 71)} {
		history = append(history,
			harness.Message{Role: harness.Assistant, Calls: []harness.ToolCall{{ID: id}}},
			harness.Message{Role: harness.User, Results: []harness.ToolResult{{CallID: id}}})
	}
	whole := PlainIDs(history)
	taken := map[string]bool{}
	for i := 0; i < len(whole); i += 2 {
		id := whole[i].Calls[0].ID
		if taken[id] || id != sanitizeName(id) || whole[i+1].Results[0].CallID != id {
			t.Errorf("call %q is answered as %q, after %v", id, whole[i+1].Results[0].CallID, taken)
		}
		taken[id] = true
		if start := PlainIDs(history[:i+2]); !reflect.DeepEqual(start, whole[:i+2]) {
			t.Errorf("%v later becomes %v", start, whole[:i+2])
		}
	}
}
