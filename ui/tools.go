package ui

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/loop/loop/runner/tool"
)

// Tools shows each pack with its tools, and which of them are granted.
func (p Printer) Tools(packs []tool.Pack, grants tool.Grants) {
	row := func(granted bool, id, effect, capability string) {
		mark := faint.of("  -")
		if granted {
			mark = green.of("  granted")
		}
		p.line(mark.padded(11), plain.of("%s ", id).padded(17), faint.of("%s", effect).padded(10), faint.of("%s", capability))
	}
	for _, pack := range packs {
		by := ""
		if pack.Vendor != "" && pack.Vendor != tool.Loop {
			by = ", by " + pack.Vendor
		}
		p.line(bold.of("%s", pack.ID), plain.of("%s", strings.TrimSuffix(by+": "+pack.Description, ": ")))
		if pack.Discover != nil {
			row(grants.Reach(pack.ID), pack.ID+"/*", string(tool.External), pack.ID)
		}
		for _, t := range pack.Tools {
			row(grants.Allow(t), t.ID, string(t.Effect), t.Capability)
		}
		for _, s := range pack.Sources {
			row(grants.ReachSource(s), s.Capability+"_*", string(tool.External), s.Capability)
		}
	}
	p.line()
	p.line(bold.of("grants: "), plain.of("[%s]", strings.Join(grants, ", ")))
	p.line(faint.of("A grant names a pack, a tool, or a capability from the last column."))
}

type packJSON struct {
	ID          string       `json:"id"`
	Vendor      string       `json:"vendor"`
	Description string       `json:"description"`
	Servers     []serverJSON `json:"servers"`
}

type serverJSON struct {
	Capability string `json:"capability"`
	Granted    bool   `json:"granted"`
}

type toolJSON struct {
	ID          string          `json:"id"`
	Pack        string          `json:"pack"`
	WireName    string          `json:"wire_name"`
	Description string          `json:"description"`
	Capability  string          `json:"capability"`
	Effect      tool.Effect     `json:"effect"`
	Timeout     float64         `json:"timeout_seconds"`
	MaxOutput   int             `json:"max_output_bytes"`
	Untrusted   bool            `json:"untrusted"`
	Granted     bool            `json:"granted"`
	Schema      json.RawMessage `json:"schema"`
}

// ToolsJSON writes the packs, their tools and the grants for a program to read.
func ToolsJSON(w io.Writer, packs []tool.Pack, grants tool.Grants) error {
	out := struct {
		Version int        `json:"version"`
		Grants  []string   `json:"grants"`
		Packs   []packJSON `json:"packs"`
		Tools   []toolJSON `json:"tools"`
	}{jsonVersion, orEmpty(grants), []packJSON{}, []toolJSON{}}
	for _, pack := range packs {
		servers := []serverJSON{}
		if pack.Discover != nil {
			servers = append(servers, serverJSON{pack.ID, grants.Reach(pack.ID)})
		}
		for _, s := range pack.Sources {
			servers = append(servers, serverJSON{s.Capability, grants.ReachSource(s)})
		}
		out.Packs = append(out.Packs, packJSON{pack.ID, pack.Vendor, pack.Description, servers})
		for _, t := range pack.Tools {
			out.Tools = append(out.Tools, toolJSON{
				ID:          t.ID,
				Pack:        pack.ID,
				WireName:    t.WireName(),
				Description: t.Description,
				Capability:  t.Capability,
				Effect:      t.Effect,
				Timeout:     t.Timeout.Seconds(),
				MaxOutput:   t.MaxOutput,
				Untrusted:   t.Untrusted,
				Granted:     grants.Allow(t),
				Schema:      t.Schema,
			})
		}
	}
	return writeJSON(w, out)
}
