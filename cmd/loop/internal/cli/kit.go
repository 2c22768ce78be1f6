package cli

import (
	"fmt"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/anthropic"
	"github.com/loop/loop/runner/harness/provider/openai"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/packs/ask"
	"github.com/loop/loop/runner/packs/fs"
	"github.com/loop/loop/runner/packs/git"
	"github.com/loop/loop/runner/packs/goal"
	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/runner/packs/process"
	"github.com/loop/loop/runner/packs/review"
	"github.com/loop/loop/runner/packs/web"
	"github.com/loop/loop/runner/tool"
)

// standardKit is every provider and pack that loop comes with.
var standardKit = kit.Kit{
	Providers: map[string]func(harness.Endpoint) harness.Provider{
		"anthropic":   anthropic.New,
		"openai":      openai.New,
		"openai-chat": openai.NewChat,
	},
	Packs: func(c config.Config, root string) ([]tool.Pack, error) {
		packs, err := packsFor(c, root)
		return append(packs, pluginPacks(c)...), err
	},
}

func packsFor(c config.Config, root string) ([]tool.Pack, error) {
	policy := web.Policy(c.Tools.Web)
	if err := policy.Check(); err != nil {
		return nil, fmt.Errorf("tools.web: %w", err)
	}
	servers := map[string]mcp.Server{}
	for name, s := range c.Tools.MCP {
		servers[name] = mcpServer(root, s)
	}
	programs := process.Options{
		Allow: c.Tools.Process.Allow, Profiles: c.Tools.Process.Profiles, Env: c.Tools.Process.Env, Timeout: c.Timeouts.Test,
	}
	return []tool.Pack{
		fs.Pack(), git.Pack(), process.Pack(programs), goal.Pack(), ask.Pack(), review.Pack(),
		web.Pack(policy), forgePack(c, root), mcp.Pack(servers),
	}, nil
}

func mcpServer(dir string, s config.MCPServer) mcp.Server {
	return mcp.Server{Command: s.Command, Dir: dir, Env: s.Env, URL: s.URL, Headers: s.Headers, Tools: s.Tools, Timeout: s.Timeout}
}
