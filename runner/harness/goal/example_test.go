package goal_test

import (
	"fmt"
	"log"
	"os"

	"github.com/loop/loop/runner/harness/goal"
)

func ExampleCap_Settle() {
	dir, err := os.MkdirTemp("", "example")
	if err == nil {
		defer os.RemoveAll(dir)
		err = goal.Begin(dir, "Port the parser.")
	}
	for continuations, again := 0, true; again && err == nil; continuations++ {
		// An agent's turn would come here. This one never ends its goal.
		var g goal.Goal
		g, again, err = goal.Cap(2).Settle(dir, continuations)
		fmt.Printf("%s %q\n", g.Status, g.Reason)
	}
	if err != nil {
		log.Print(err)
	}
	// Output:
	// active ""
	// active ""
	// blocked "the goal is still active at the cap on continuations (2)"
}
