package vm

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

const maxEntries = 100_000

func (m *machine) offer(verb string, dynamic bool) int {
	msg := Message{Op: Offer, Dynamic: dynamic}
	given := m.Get(1)
	target, isOne := targetOf(given)
	o := objectOf(given)
	switch {
	case m.rendered: // The offer is refused as too late, whatever else is wrong with it.
	case m.GetTop() > 1:
		m.RaiseError("%s takes one argument; put several in an array", verb)
	case isOne:
		msg.Targets = []string{target}
	case given.Type() == lua.LTTable, o != nil && o.length() > 0:
		msg.Targets = m.targets(verb, given)
	default:
		m.RaiseError("%s takes a tool, a pack, the id of either, or an array of those, got %s", verb, describe(given))
	}
	m.ask(verb, msg)
	return 0
}

// targets reads an array through its __len and __index, and returns each id once.
func (m *machine) targets(verb string, array lua.LValue) (targets []string) {
	n := m.lengthOf(verb, array)
	if t, ok := array.(*lua.LTable); ok {
		t.ForEach(func(key, _ lua.LValue) {
			if !isIndex(key, n) {
				m.RaiseError("%s takes an array, with the keys from 1 and no gap; this has the key %.40s", verb, key.String())
			}
		})
	}
	seen := map[string]bool{}
	for i := 1; i <= n; i++ {
		entry := m.GetTable(array, lua.LNumber(i))
		target, ok := targetOf(entry)
		if !ok {
			m.RaiseError("%s: entry %d is %s, and not a tool, a pack or the id of either", verb, i, describe(entry))
		}
		if !seen[target] {
			targets = append(targets, target)
			seen[target] = true
		}
	}
	return targets
}

// isIndex reports whether a key is a whole number from 1 to length.
func isIndex(key lua.LValue, length int) bool {
	i, ok := key.(lua.LNumber)
	isWhole := ok && i == lua.LNumber(int(i))
	return isWhole && i >= 1 && int(i) <= length
}

func (m *machine) lengthOf(verb string, array lua.LValue) int {
	var length lua.LValue
	if method := m.GetMetaField(array, "__len"); method == lua.LNil {
		length = lua.LNumber(m.ObjLen(array))
	} else {
		m.Push(method)
		m.Push(array)
		m.Call(1, 1)
		length = m.Get(-1)
	}
	n, ok := length.(lua.LNumber)
	switch {
	case n > maxEntries:
		m.RaiseError("%s takes an array of at most %d entries, got %s", verb, maxEntries, n.String())
	case !ok || n < 0 || float64(n) != math.Trunc(float64(n)):
		m.RaiseError("%s takes an array, and the length of this is %.40s", verb, length.String())
	}
	return int(n)
}
