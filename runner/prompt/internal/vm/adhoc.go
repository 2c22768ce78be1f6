package vm

import (
	"encoding/json"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// adhoc is tools.adhoc. Nothing can fail once the tool is defined, so that it is all or nothing.
func (m *machine) adhoc(*lua.LState) int {
	attributes := m.CheckTable(1)
	handler := m.CheckFunction(2)
	attributes.ForEach(func(key, _ lua.LValue) {
		if !slices.Contains([]lua.LValue{lua.LString("name"), lua.LString("description"), lua.LString("parameters")}, key) {
			m.RaiseError("tools.adhoc takes name, description and parameters, and no %.40q", key.String())
		}
	})
	text := func(key string) string {
		value, _ := attributes.RawGetString(key).(lua.LString)
		if strings.TrimSpace(string(value)) == "" {
			m.RaiseError("tools.adhoc needs a %s, as a string", key)
		}
		return string(value)
	}
	t := &Tool{Name: text("name"), Description: text("description"), Schema: m.schema(attributes.RawGetString("parameters"))}
	t = m.ask("tools.adhoc", Message{Op: Define, Tool: t}).Tool
	m.handlers[t.ID] = handler
	return m.result(m.addTool(*t))
}

// schema takes a JSON Schema, or the short form: a type for each name, with "?" after it if that may be left out.
func (m *machine) schema(parameters lua.LValue) json.RawMessage {
	if parameters == lua.LNil {
		parameters = m.NewTable()
	}
	given, ok := parameters.(*lua.LTable)
	if !ok {
		m.RaiseError("tools.adhoc: parameters must be a table, as in {text = 'string'}, got %s", describe(parameters))
	}
	if given.RawGetString("type") == lua.LString("object") {
		m.markRequired(given, 0)
		return m.encode("tools.adhoc", given)
	}
	type property struct {
		Type  string    `json:"type"`
		Items *struct{} `json:"items,omitempty"` // Some providers insist on this field for an array.
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]property{}}
	types := []string{"string", "integer", "number", "boolean", "array", "object"}
	given.ForEach(func(name, value lua.LValue) {
		kind, optional := strings.CutSuffix(lua.LVAsString(value), "?")
		if name.Type() != lua.LTString || !slices.Contains(types, kind) {
			m.RaiseError("tools.adhoc: give the parameter %.40q a name and one of the types %s; or write a JSON Schema, with type = 'object'",
				name.String(), strings.Join(types, ", "))
		}
		p := property{Type: kind}
		if kind == "array" {
			p.Items = &struct{}{}
		}
		schema.Properties[name.String()] = p
		if !optional {
			schema.Required = append(schema.Required, name.String())
		}
	})
	slices.Sort(schema.Required)
	text, _ := json.Marshal(schema)
	return text
}

// markRequired makes an array of each "required" of an object's schema, since Lua cannot tell an empty one from an object.
func (m *machine) markRequired(schema *lua.LTable, depth int) {
	schema.ForEach(func(key, value lua.LValue) {
		part, ok := value.(*lua.LTable)
		switch {
		case ok && key == lua.LString("required") && schema.RawGetString("type") == lua.LString("object"):
			part.Metatable = m.array
		case ok && depth < maxDepth:
			m.markRequired(part, depth+1)
		}
	})
}
