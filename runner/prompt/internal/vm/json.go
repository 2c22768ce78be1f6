package vm

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

const maxDepth = 64

// openJSON gives the script json.encode, json.decode, json.array and json.null.
func (m *machine) openJSON() {
	m.array = m.NewTable()
	m.null = m.verbatim("null")
	library := m.SetFuncs(m.NewTable(), map[string]lua.LGFunction{
		"encode": func(*lua.LState) int { return m.result(lua.LString(m.encode("json.encode", m.CheckAny(1)))) },
		"decode": func(*lua.LState) int { return m.result(m.decode([]byte(m.CheckString(1)))) },
		"array": func(*lua.LState) int {
			t := m.OptTable(1, m.NewTable())
			t.Metatable = m.array
			return m.result(t)
		},
	})
	library.RawSetString("null", m.null)
	m.SetGlobal("json", library)
}

// verbatim makes an object that is encoded as the text that it has.
func (m *machine) verbatim(text string) *lua.LUserData {
	return m.newObject(object{name: text, json: json.RawMessage(text), get: func(lua.LValue) lua.LValue { return lua.LNil }})
}

func (m *machine) decode(text []byte) lua.LValue {
	// Unlike a decoder, Unmarshal refuses text after the first value.
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		m.RaiseError("json.decode: %s", err)
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		m.RaiseError("json.decode: %s", err)
	}
	return m.fromGo(value)
}

// fromGo marks each array as one, so that an empty one is still that when it is encoded.
func (m *machine) fromGo(value any) lua.LValue {
	switch value := value.(type) {
	case bool:
		return lua.LBool(value)
	case json.Number:
		n, err := value.Float64()
		if err != nil || math.Abs(n) >= 1<<53 { // It may be an id, which a float would change.
			return m.verbatim(value.String())
		}
		return lua.LNumber(n)
	case string:
		return lua.LString(value)
	case []any:
		items := make([]lua.LValue, len(value))
		for i, item := range value {
			items[i] = m.fromGo(item)
		}
		return m.list(items)
	case map[string]any:
		t := m.CreateTable(0, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			t.RawSetString(key, m.fromGo(value[key]))
		}
		return t
	}
	return m.null
}

func (m *machine) list(items []lua.LValue) *lua.LTable {
	t := m.CreateTable(len(items), 0)
	for _, item := range items {
		t.Append(item)
	}
	t.Metatable = m.array
	return t
}

// encode raises an error that begins with what, if the value is no JSON.
func (m *machine) encode(what string, v lua.LValue) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(m.toGo(what, v, 0)); err != nil {
		m.RaiseError("%s: %s", what, err)
	}
	return bytes.TrimSpace(text.Bytes())
}

func (m *machine) toGo(what string, v lua.LValue, depth int) any {
	if depth > maxDepth {
		m.RaiseError("%s: a table holds itself, or is nested more than %d deep", what, maxDepth)
	}
	entries := map[lua.LValue]lua.LValue{}
	switch v := v.(type) {
	case *lua.LNilType:
		return nil
	case lua.LBool, lua.LNumber, lua.LString:
		return v
	case *lua.LTable:
		v.ForEach(func(key, value lua.LValue) { entries[key] = value })
		return m.collect(what, entries, v.Metatable == m.array, depth)
	case *lua.LUserData:
		if text := objectOf(v).json; text != nil {
			return text
		}
		for _, key := range objectOf(v).keys {
			entries[key] = objectOf(v).get(key)
		}
		return m.collect(what, entries, false, depth)
	}
	m.RaiseError("%s: a %s cannot be JSON", what, v.Type())
	return nil
}

func (m *machine) collect(what string, entries map[lua.LValue]lua.LValue, isArray bool, depth int) any {
	const mixed = "%s: a table must have only names as keys, or only the numbers from 1 with no gap"
	if isArray || entries[lua.LNumber(1)] != nil {
		items := make([]any, len(entries))
		for i := range items {
			item := entries[lua.LNumber(i+1)]
			if item == nil {
				m.RaiseError(mixed, what)
			}
			items[i] = m.toGo(what, item, depth+1)
		}
		return items
	}
	members := map[string]any{}
	for key, value := range entries {
		if key.Type() != lua.LTString {
			m.RaiseError(mixed, what)
		}
		members[key.String()] = m.toGo(what, value, depth+1)
	}
	return members
}
