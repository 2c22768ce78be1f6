// Package vm runs a prompt's Lua, in a process of its own: the interpreter can bound neither its
// memory nor the time of a library function, and a process can be ended.
//
// It turns values into messages and back. It decides nothing about tools, and runs none.
package vm

import "encoding/json"

// Argument makes any program that imports this package a virtual machine, if it is the only one.
const Argument = "--loop-lua-machine"

// OutOfMemory is the exit status of a machine whose script has taken too much.
const OutOfMemory = 3

// An Op says what a message is, and which of its fields count.
type Op string

// A machine is sent these operations. It answers Run and Invoke with Done, and may ask for anything in between.
const (
	Run    Op = "run"    // Program
	Invoke Op = "invoke" // an adhoc tool: ID, Arguments. It may come while the machine waits for a Reply
	Reply  Op = "reply"  // Error, or else what was asked for
)

// A machine sends these operations.
const (
	Offer  Op = "offer"  // Targets, Dynamic
	Define Op = "define" // Tool, without an id; the reply has it in full
	Call   Op = "call"   // ID, Arguments; the reply has Text
	Count  Op = "count"  // ID; the reply has Calls
	Print  Op = "print"  // Text
	Done   Op = "done"   // Error, or else Text
)

// A Message is one line of JSON on a machine's standard input or output.
type Message struct {
	Op        Op              `json:"op"`
	Program   *Program        `json:"program,omitempty"`
	ID        string          `json:"id,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Targets   []string        `json:"targets,omitempty"`
	Dynamic   bool            `json:"dynamic,omitempty"`
	Tool      *Tool           `json:"tool,omitempty"`
	Calls     int             `json:"calls,omitempty"`
	Text      string          `json:"text,omitempty"`
	Error     string          `json:"error,omitempty"`
}

// A Program is a script, and all that it can see.
type Program struct {
	File   string
	Source string // the script, with each line at the number that it has in the file
	Task   json.RawMessage
	Packs  []Pack // by name
	Tools  []Tool // by id
	Memory uint64 // bytes
}

// A Pack is a pack as a script sees it.
type Pack struct {
	Name            string
	Required, Extra bool
}

// A Tool is a tool as a script sees it.
type Tool struct {
	ID, Name, Description string
	Schema                json.RawMessage
}
