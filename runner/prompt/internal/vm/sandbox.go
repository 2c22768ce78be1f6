package vm

import (
	"encoding/json"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// openLibraries gives the script what computes, and nothing that reaches a file, a clock or other code.
func (m *machine) openLibraries() {
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenTable, lua.OpenString, lua.OpenMath} {
		m.Push(m.NewFunction(open))
		m.Call(0, 0)
	}
	kept := strings.Fields(`_G _VERSION assert error getmetatable ipairs math next pairs pcall rawequal rawget rawset
		select setmetatable string table tonumber tostring type unpack xpcall`)
	m.G.Global.ForEach(func(name, _ lua.LValue) {
		if !slices.Contains(kept, name.String()) {
			m.G.Global.RawSet(name, lua.LNil)
		}
	})
	m.SetField(m.GetGlobal("string"), "dump", lua.LNil)
	m.SetGlobal("print", m.NewFunction(m.print))
	m.SetGlobal("pairs", m.walker(m.GetGlobal("pairs"), func(o *object) []lua.LValue { return o.keys }))
	m.SetGlobal("ipairs", m.walker(m.GetGlobal("ipairs"), func(o *object) []lua.LValue { return o.keys[:o.length()] }))

	m.readOnly = m.SetFuncs(m.NewTable(), map[string]lua.LGFunction{
		"__index":    func(*lua.LState) int { return m.result(objectOf(m.Get(1)).get(m.Get(2))) },
		"__len":      func(*lua.LState) int { return m.result(lua.LNumber(objectOf(m.Get(1)).length())) },
		"__tostring": func(*lua.LState) int { return m.result(lua.LString(objectOf(m.Get(1)).name)) },
		"__newindex": func(*lua.LState) int {
			m.RaiseError("%s is read-only", objectOf(m.Get(1)).name)
			return 0
		},
	})
	m.readOnly.RawSetString("__metatable", lua.LString("read-only"))
}

func (m *machine) result(v lua.LValue) int {
	m.Push(v)
	return 1
}

func (m *machine) print(*lua.LState) int {
	var words []string
	for i := 1; i <= m.GetTop(); i++ {
		words = append(words, m.ToStringMeta(m.Get(i)).String())
	}
	m.ask("print", Message{Op: Print, Text: strings.Join(words, "\t")})
	return 0
}

// An object is a value that a script cannot change. It is not a table, since rawset and table.insert go past a table's guards.
type object struct {
	name   string
	target string       // the id by which it is offered, if it is a tool or a pack
	keys   []lua.LValue // the keys that pairs yields: a list's numbers, or else names
	get    func(key lua.LValue) lua.LValue
	json   json.RawMessage // the value's JSON, if Lua has no such value
}

func (m *machine) newObject(o object) *lua.LUserData {
	return &lua.LUserData{Value: &o, Metatable: m.readOnly}
}

// objectOf returns nil for any other value.
func objectOf(v lua.LValue) *object {
	if data, ok := v.(*lua.LUserData); ok {
		o, _ := data.Value.(*object)
		return o
	}
	return nil
}

func (o *object) length() int {
	if len(o.keys) > 0 && o.keys[0].Type() == lua.LTNumber {
		return len(o.keys)
	}
	return 0
}

// fields makes an object whose tables are made anew on each read. So they work wherever a table does, and a change reaches nothing.
func (m *machine) fields(name, target string, fresh func() *lua.LTable) *lua.LUserData {
	o := object{name: name, target: target}
	all := fresh()
	for key, _ := all.Next(lua.LNil); key != lua.LNil; key, _ = all.Next(key) {
		o.keys = append(o.keys, key)
	}
	o.get = func(key lua.LValue) lua.LValue {
		if value := all.RawGet(key); value.Type() != lua.LTTable {
			return value
		}
		return fresh().RawGet(key)
	}
	return m.newObject(o)
}

// record makes a read-only object from a JSON object.
func (m *machine) record(name string, text json.RawMessage) *lua.LUserData {
	return m.fields(name, "", func() *lua.LTable { return m.decode(text).(*lua.LTable) })
}

// walker returns a pairs or an ipairs that takes objects too, which Lua 5.1 has no metamethod for.
func (m *machine) walker(plain lua.LValue, keysOf func(*object) []lua.LValue) *lua.LFunction {
	return m.NewFunction(func(*lua.LState) int {
		o := objectOf(m.Get(1))
		if o == nil {
			m.Push(plain)
			m.Push(m.CheckTable(1))
			m.Call(1, 3)
			return 3
		}
		keys := keysOf(o)
		return m.result(m.NewFunction(func(*lua.LState) int {
			if len(keys) == 0 {
				return m.result(lua.LNil)
			}
			m.Push(keys[0])
			m.Push(o.get(keys[0]))
			keys = keys[1:]
			return 2
		}))
	})
}
