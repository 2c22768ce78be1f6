package prompt_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/tool"
)

func ExampleFile_Offer() {
	f, err := prompt.Parse("prompts.md", []byte(`## green

Greet everyone.

~~~lua
tools.offer(tools.adhoc({name = 'greet', description = 'Say hello', parameters = {who = 'string'}}, function(a)
  return 'Hello from task ' .. task.id .. ', ' .. a.who
end))
~~~`))
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	s, err := f.Offer(ctx, prompt.Options{Sections: []string{"green"}, Task: prompt.Task{ID: "3"}})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	fmt.Println(f.Instruction("green"))
	fmt.Println(s.Tools().Call(ctx, "greet", tool.Call{Arguments: json.RawMessage(`{"who": "world"}`)}))
	// Output:
	// Greet everyone.
	// Hello from task 3, world
}
