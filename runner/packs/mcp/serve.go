package mcp

import (
	"context"
	"crypto/rand"
	"io"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/loop/loop/runner/tool"
)

// Serve offers tools, under their wire names, to the MCP client that writes to in and reads out. Calls take
// effect in w, and only those that read run side by side. It returns nil when in ends, or else an error, as
// when ctx does; either cancels the calls that are under way. It closes neither stream.
func Serve(ctx context.Context, version string, tools *tool.Set, w tool.Workspace, in io.Reader, out io.Writer) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "loop", Version: version}, &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	var workspace sync.RWMutex
	for _, t := range tools.Tools() {
		lock := sync.Locker(&workspace)
		if t.Effect == tool.Reads {
			lock = workspace.RLocker()
		}
		server.AddTool(describe(t), func(request context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			call, release := withCancelFrom(request, ctx)
			defer release()
			lock.Lock()
			defer lock.Unlock()
			result := tools.Call(call, t.ID, tool.Call{ID: rand.Text(), Arguments: r.Params.Arguments, Workspace: w})
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.String()}}, IsError: result.Code != ""}, nil
		})
	}
	return server.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: nopWriteCloser{out}})
}

func describe(t tool.Tool) *sdk.Tool {
	return &sdk.Tool{
		Name: t.WireName(), Description: t.Description, InputSchema: t.Schema,
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint:    t.Effect == tool.Reads,
			DestructiveHint: new(t.Effect != tool.Reads),
			OpenWorldHint:   new(t.Untrusted || t.Effect == tool.Executes || t.Effect == tool.External),
		},
	}
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }
