// loop's plugin for opencode. It passes on what opencode's ACP leaves out, as
// notifications on the same stream, and keeps the keys from commands.
export default async ({ serverUrl }) => {
  neverReuseConnections(serverUrl)
  const started = Date.now()
  const tell = (params) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", method: "_loop/opencode", params }) + "\n")
  return {
    event: async ({ event: { type, properties: { info, status, error } = {} } }) => {
      if (type === "message.updated" && info.role === "assistant" && info.time.created >= started)
        tell({ message: { id: info.id, tokens: info.tokens, cost: info.cost } })
      if (type === "session.status" && status.type === "retry") tell({ retry: status })
      if (type === "session.error") tell({ error })
    },
    "shell.env": async (_, { env }) => {
      for (const name of process.env.LOOP_HIDDEN.split(" ")) env[name] = ""
    },
  }
}

// opencode hands each answer to a request for permission to its own HTTP server. If that server is just
// closing the idle connection, the answer is lost without an error, and the turn waits for it for ever.
function neverReuseConnections(server) {
  const plainFetch = globalThis.fetch
  globalThis.fetch = Object.assign((request, options) => {
    const isOwn = request instanceof Request && new URL(request.url).port === server?.port
    return plainFetch(request, isOwn ? { ...options, keepalive: false, timeout: false } : options)
  }, plainFetch)
}
