// loop's plugin for opencode. It passes on what opencode's ACP leaves out, as
// notifications on the same stream, and keeps the keys from commands.
export default async () => {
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
