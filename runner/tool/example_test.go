package tool_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/loop/loop/runner/tool"
)

func Example() {
	type arguments struct {
		Text string `json:"text" jsonschema:"what to change"`
	}
	changing := func(id string, change func(string) string) tool.Tool {
		return tool.Typed(tool.Tool{ID: id, Effect: tool.Reads}, func(_ context.Context, _ tool.Call, a arguments) (string, error) {
			return change(a.Text), nil
		})
	}

	var registry tool.Registry
	err := registry.Load(tool.Pack{ID: "case", Tools: []tool.Tool{changing("case/upper", strings.ToUpper), changing("case/lower", strings.ToLower)}})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	tools, err := registry.Grant(ctx, tool.Grants{"case/upper"})
	if err != nil {
		log.Fatal(err)
	}

	hello := tool.Call{Arguments: []byte(`{"text": "Hello"}`)}
	fmt.Println(tools.Call(ctx, "case_upper", hello))
	fmt.Println(tools.Call(ctx, "case_lower", hello))
	fmt.Println(tools.Call(ctx, "case_upper", tool.Call{Arguments: []byte(`{"text": 1}`)}).Code)
	// Output:
	// HELLO
	// error (denied): you have no tool "case_lower"
	// invalid
}
