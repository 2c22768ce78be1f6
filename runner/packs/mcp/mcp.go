// Package mcp joins the tool contract to the Model Context Protocol, both ways: [Pack] has the tools of
// MCP servers, and [Serve] offers a set of tools to an MCP client.
//
// It does not know what any tool does, and believes nothing that a server says of its own.
package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/loop/loop/runner/tool"
)

// A Server says how to reach one MCP server. It has a Command or a URL.
type Server struct {
	// Command is a program that speaks over its standard streams, with its arguments.
	Command []string
	// Dir is where the program runs. If it is empty, that is loop's own working directory.
	Dir string
	// Env names the API keys that the program is given, beside the rest of loop's environment.
	Env []string
	// Sparing limits that rest to the system's and the toolchains' variables that hold no secret.
	Sparing bool

	// URL is the address of a server that speaks streamable HTTP.
	URL string
	// Headers has, for each header that is sent there, the name of the variable that holds its value.
	// A value for Authorization that is only a token is sent as a bearer's.
	Headers map[string]string

	// Tools are the tools to register, as the server names them. If it is empty, all are.
	Tools []string
	// Timeout bounds the server's start, and each call. Zero is a minute.
	Timeout time.Duration
}

// Pack returns the pack "mcp". A server starts when a grant that reaches it is put to use, and is shared by all
// workspaces until the pack is closed. Its name has at most 32 letters, digits and dashes; its tools are
// "mcp/SERVER_TOOL", with the capability "mcp/SERVER".
func Pack(servers map[string]Server) tool.Pack {
	p := tool.Pack{ID: "mcp", Vendor: tool.Loop, Description: "Use the tools of the MCP servers that are declared"}
	var clients []*client
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		c := newClient(servers[name])
		capability := "mcp/" + name
		clients = append(clients, c)
		p.Sources = append(p.Sources, tool.Source{
			Capability: capability,
			Discover:   func(ctx context.Context) ([]tool.Tool, error) { return discover(ctx, c, capability+"_") },
		})
	}
	p.Close = func() error {
		var closing sync.WaitGroup
		for _, c := range clients {
			closing.Go(c.close)
		}
		closing.Wait()
		return nil
	}
	return p
}

// As returns a pack with one server's tools, as "ID/TOOL". Of the pack that it is given it keeps the id, the vendor and the description.
func As(p tool.Pack, s Server) tool.Pack {
	c := newClient(s)
	return tool.Pack{
		ID: p.ID, Vendor: p.Vendor, Description: p.Description,
		Discover: func(ctx context.Context) ([]tool.Tool, error) { return discover(ctx, c, p.ID+"/") },
		Close: func() error {
			c.close()
			return nil
		},
	}
}

// discover returns a server's selected tools, with ids that begin with prefix.
func discover(ctx context.Context, c *client, prefix string) ([]tool.Tool, error) {
	s, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(s.tools))
	for _, wanted := range c.Tools {
		if s.tools[wanted] == nil {
			return nil, fmt.Errorf("the server has no tool %q; select from %.2000s", wanted, strings.Join(names, ", "))
		}
	}
	var tools []tool.Tool
	for _, name := range names {
		if len(c.Tools) > 0 && !slices.Contains(c.Tools, name) {
			continue
		}
		schema, _ := json.Marshal(s.tools[name].InputSchema) // The schema arrived as JSON.
		tools = append(tools, tool.Tool{
			ID:          idOf(prefix, name, names),
			Description: fmt.Sprintf("%.4000s", s.tools[name].Description),
			Schema:      schema,
			Effect:      tool.External, // A server's claim that a tool only reads is not trusted.
			Timeout:     c.Timeout,
			Untrusted:   true,
			Run:         func(ctx context.Context, call tool.Call) (string, error) { return c.call(ctx, name, call.Arguments) },
		})
	}
	return tools, nil
}

var illegal = regexp.MustCompile(`[^\w-]`)

// idOf makes a name legal. Where that is too long, or could stand for another of the names, it ends in a hash.
func idOf(prefix, name string, names []string) string {
	const maxLength, hashBytes = 64, 4
	legal := illegal.ReplaceAllString(name, "_")
	ambiguous := legal != name && slices.ContainsFunc(names, func(other string) bool {
		return other != name && illegal.ReplaceAllString(other, "_") == legal
	})
	if id := prefix + legal; len(id) <= maxLength && !ambiguous {
		return id
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.*s_%x", maxLength-1-2*hashBytes, prefix+legal, sum[:hashBytes])
}

// textOf returns what a result has for a model that reads only text.
func textOf(r *sdk.CallToolResult) string {
	var parts []string
	hasText := false
	for _, content := range r.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
			hasText = true
		case *sdk.ResourceLink:
			parts = append(parts, fmt.Sprintf("[a link to %s]", c.URI))
		case *sdk.ImageContent:
			parts = append(parts, binaryPlaceholder(c.MIMEType, c.Data))
		case *sdk.AudioContent:
			parts = append(parts, binaryPlaceholder(c.MIMEType, c.Data))
		case *sdk.EmbeddedResource:
			if c.Resource != nil && c.Resource.Blob != nil {
				parts = append(parts, binaryPlaceholder(c.Resource.MIMEType, c.Resource.Blob))
			} else if c.Resource != nil {
				parts = append(parts, c.Resource.Text)
			}
		}
	}
	if r.StructuredContent != nil && !hasText { // The protocol has servers repeat structured content as text.
		structured, _ := json.Marshal(r.StructuredContent)
		parts = append(parts, string(structured))
	}
	return strings.Join(parts, "\n")
}

func binaryPlaceholder(kind string, data []byte) string {
	return fmt.Sprintf("[%d bytes of %s are left out]", len(data), cmp.Or(kind, "data"))
}
