package tool

import (
	"fmt"
	"slices"
	"strings"
)

// Grants say which tools may be used. Each is the id of a pack, a capability, or the id of a tool.
type Grants []string

// Allow reports whether a tool is granted.
func (g Grants) Allow(t Tool) bool {
	byPack := !t.Explicit && slices.Contains(g, t.Pack())
	byCapability := t.Capability != "" && slices.Contains(g, t.Capability)
	return byPack || byCapability || slices.Contains(g, t.ID)
}

// Reach reports whether any grant is for a pack, or for something in it.
func (g Grants) Reach(pack string) bool {
	return slices.ContainsFunc(g, func(grant string) bool { return grant == pack || strings.HasPrefix(grant, pack+"/") })
}

// check finds a grant that names none of the packs, their sources or the tools, and lists the nearest that would.
func (g Grants) check(packs []*loadedPack, tools []entry) error {
	var ids []string
	names := namesOf(tools)
	for _, l := range packs {
		ids = append(ids, l.ID)
		for _, s := range l.Sources {
			names = append(names, s.Capability)
		}
	}
	slices.Sort(names)
	for _, grant := range g {
		if slices.Contains(ids, grant) || slices.Contains(names, grant) {
			continue
		}
		pack, _, _ := strings.Cut(grant, "/")
		known := slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !strings.HasPrefix(name, pack+"/") })
		if len(known) == 0 {
			known = ids
		}
		return fmt.Errorf("there is no pack, capability or tool %q to grant; use one of %s", grant, strings.Join(known, ", "))
	}
	return nil
}

// namesOf returns the tools' ids and capabilities.
func namesOf(tools []entry) (names []string) {
	for _, t := range tools {
		names = append(names, t.ID, t.Capability)
	}
	return names
}
