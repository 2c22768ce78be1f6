package vm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// A machine takes the program over before its main, so that no program, and no test, needs a hook for it.
func init() {
	if len(os.Args) == 2 && os.Args[1] == Argument {
		m := &machine{in: json.NewDecoder(os.Stdin), out: json.NewEncoder(os.Stdout)}
		for {
			m.await()
		}
	}
}

// A machine is one script's interpreter, and its line to the process that started it. It exits when that closes.
type machine struct {
	*lua.LState
	in       *json.Decoder
	out      *json.Encoder
	rendered bool // the script has ended, and only its adhoc tools still run

	array, readOnly *lua.LTable // metatables
	null            *lua.LUserData
	tools           map[string]*lua.LUserData // by id
	handlers        map[string]*lua.LFunction // the functions of the adhoc tools, by id
}

// await does what it is told to, until a reply comes.
func (m *machine) await() Message {
	for {
		var msg Message
		if m.in.Decode(&msg) != nil {
			os.Exit(0)
		}
		switch msg.Op {
		case Run:
			m.send(m.run(*msg.Program))
		case Invoke:
			m.send(m.invoke(msg.ID, msg.Arguments))
		default:
			return msg
		}
	}
}

func (m *machine) send(msg Message) {
	if m.out.Encode(msg) != nil {
		os.Exit(0)
	}
}

// ask returns the reply to a message, or raises its error under the name of the function that asked.
func (m *machine) ask(function string, msg Message) Message {
	m.send(msg)
	reply := m.await()
	if reply.Error != "" {
		m.RaiseError("%s: %s", function, reply.Error)
	}
	return reply
}

func (m *machine) run(p Program) Message {
	go watchMemory(p.Memory)
	m.LState = lua.NewState(lua.Options{SkipOpenLibs: true, RegistryMaxSize: 1 << 20, RegistryGrowStep: 1 << 12})
	m.openLibraries()
	m.openJSON()
	m.openTools(p)
	m.SetGlobal("task", m.record("task", p.Task))
	proto, err := compile(p.File, p.Source)
	if err != nil {
		return Message{Op: Done, Error: err.Error()}
	}
	defer func() { m.rendered = true }()
	return m.protect(func() string {
		m.Push(m.NewFunctionFromProto(proto))
		m.Call(0, 0)
		return ""
	})
}

func (m *machine) invoke(id string, arguments json.RawMessage) Message {
	return m.protect(func() string {
		m.Push(m.handlers[id])
		m.Push(m.decode(arguments))
		m.Call(1, 2)
		if why, ok := m.Get(-1).(lua.LString); ok && lua.LVIsFalse(m.Get(-2)) { // Returning nil and a message is Lua's usual way to fail.
			m.Error(why, 0)
		}
		switch result := m.Get(-2).(type) {
		case *lua.LNilType:
			return ""
		case lua.LString:
			return string(result)
		default:
			return string(m.encode("the result of "+id, result))
		}
	})
}

// protect reports how a piece of work came out.
func (m *machine) protect(work func() string) Message {
	done := Message{Op: Done}
	m.Push(m.NewFunction(func(*lua.LState) int {
		done.Text = work()
		return 0
	}))
	err := m.PCall(0, 0, nil)
	if raised, failed := errors.AsType[*lua.ApiError](err); failed {
		done.Error = strings.TrimSpace(lua.LVAsString(raised.Object))
		if done.Error == "" {
			done.Error = fmt.Sprintf("it raised a %s, with no message", raised.Object.Type())
		}
	}
	return done
}

// watchMemory ends the process once its heap is over a limit. Even one huge allocation shows before it is filled.
func watchMemory(limit uint64) {
	debug.SetMemoryLimit(int64(limit / 2)) // The collector then frees garbage before it counts.
	debug.SetMaxStack(int(limit / 2))
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(2 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > limit {
			os.Exit(OutOfMemory)
		}
	}
}

// Check compiles a script, and runs nothing. An error begins with the file and the line.
func Check(file, source string) error {
	_, err := compile(file, source)
	return err
}

func compile(file, source string) (*lua.FunctionProto, error) {
	chunk, err := parse.Parse(bytes.NewBufferString(source), file)
	if err != nil {
		return nil, syntaxError(file, source, err)
	}
	proto, err := lua.Compile(chunk, file)
	if fault, ok := errors.AsType[*lua.CompileError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", file, fault.Line, fault.Message)
	}
	return proto, err
}

func syntaxError(file, source string, err error) error {
	syntax, ok := errors.AsType[*parse.Error](err)
	if !ok {
		return fmt.Errorf("%s: %w", file, err)
	}
	line := syntax.Pos.Line
	if line == parse.EOF {
		lastLine := strings.Count(source, "\n")
		return fmt.Errorf("%s:%d: %s at the end of the Lua block; close what it has opened", file, lastLine, syntax.Message)
	}
	if syntax.Pos.Column == 0 { // The fault is at the end of the line before.
		line--
	}
	return fmt.Errorf("%s:%d: %s near %.40q", file, line, syntax.Message, syntax.Token)
}
