package vm

import (
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// openTools gives the script the table "tools".
func (m *machine) openTools(p Program) {
	m.tools = map[string]*lua.LUserData{}
	m.handlers = map[string]*lua.LFunction{}
	for _, t := range p.Tools {
		m.addTool(t)
	}
	library := m.SetFuncs(m.NewTable(), map[string]lua.LGFunction{
		"offer":         func(*lua.LState) int { return m.offer("tools.offer", false) },
		"offer_dynamic": func(*lua.LState) int { return m.offer("tools.offer_dynamic", true) },
		"adhoc":         m.adhoc,
		"call":          m.call,
		"get":           func(*lua.LState) int { return m.result(orNil(m.tools[m.CheckString(1)])) },
	})
	library.RawSetString("packs", m.packs(p.Packs))
	library.RawSetString("calls", m.newObject(object{name: "tools.calls", get: func(key lua.LValue) lua.LValue {
		return lua.LNumber(m.ask("tools.calls", Message{Op: Count, ID: m.toolID("tools.calls", key)}).Calls)
	}}))
	m.SetGlobal("tools", library)
}

func orNil(v *lua.LUserData) lua.LValue {
	if v == nil {
		return lua.LNil
	}
	return v
}

func (m *machine) addTool(t Tool) lua.LValue {
	pack, _, _ := strings.Cut(t.ID, "/")
	m.tools[t.ID] = m.fields("the tool "+t.ID, t.ID, func() *lua.LTable {
		fields := m.fromGo(map[string]any{"id": t.ID, "name": t.Name, "description": t.Description, "pack": pack}).(*lua.LTable)
		fields.RawSetString("parameters", m.decode(t.Schema))
		return fields
	})
	return m.tools[t.ID]
}

func (m *machine) newPack(p Pack) *lua.LUserData {
	return m.fields("the pack "+p.Name, p.Name, func() *lua.LTable {
		var tools []lua.LValue
		for _, id := range slices.Sorted(maps.Keys(m.tools)) {
			if strings.HasPrefix(id, p.Name+"/") {
				tools = append(tools, m.tools[id])
			}
		}
		fields := m.fromGo(map[string]any{"name": p.Name, "required": p.Required}).(*lua.LTable)
		fields.RawSetString("tools", m.list(tools))
		return fields
	})
}

// packs returns tools.packs. Its functions can be called with a dot or a colon.
func (m *machine) packs(packs []Pack) lua.LValue {
	o := object{name: "tools.packs"}
	members := m.NewTable()
	byName := map[string]*lua.LUserData{}
	var extras []lua.LValue
	for i, p := range packs {
		byName[p.Name] = m.newPack(p)
		o.keys = append(o.keys, lua.LNumber(i+1))
		members.Append(byName[p.Name])
		if p.Extra {
			extras = append(extras, byName[p.Name])
		}
	}
	o.get = m.SetFuncs(members, map[string]lua.LGFunction{
		"get":    func(*lua.LState) int { return m.result(orNil(byName[m.CheckString(max(1, m.GetTop()))])) },
		"extras": func(*lua.LState) int { return m.result(m.list(extras)) },
	}).RawGet
	return m.newObject(o)
}

func (m *machine) call(*lua.LState) int {
	msg := Message{Op: Call, ID: m.toolID("tools.call", m.Get(1))}
	if arguments := m.Get(2); arguments != lua.LNil {
		msg.Arguments = m.encode("tools.call", m.CheckTable(2))
	}
	return m.result(lua.LString(m.ask("tools.call", msg).Text))
}

func (m *machine) toolID(function string, v lua.LValue) string {
	id, ok := targetOf(v)
	if !ok {
		m.RaiseError("%s takes a tool or its id, got %s", function, describe(v))
	}
	return id
}

// targetOf returns the id that a value is or has.
func targetOf(v lua.LValue) (id string, ok bool) {
	if o := objectOf(v); o != nil {
		return o.target, o.target != ""
	}
	text, ok := v.(lua.LString)
	return string(text), ok
}

func describe(v lua.LValue) string {
	if o := objectOf(v); o != nil {
		return o.name
	}
	if v == lua.LNil {
		return "nil"
	}
	return "a " + v.Type().String()
}
