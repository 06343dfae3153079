// Written by `alignment connect opencode`, for OpenCode 1 and 2. An edit makes `alignment doctor` report it.
//
// OpenCode has no command hooks, so this passes each event to `alignment hook opencode`. It decides nothing: a call
// goes on only if the hook exits 0 and answers "allow".
import { spawn } from "node:child_process"

const COMMAND = []

// The hook has a deadline of its own. This one is for a hook that is frozen.
const TIMEOUT_MS = 24 * 3600 * 1000
const TURN_ENDS = ["session.idle", "session.execution.succeeded", "session.execution.failed", "session.execution.interrupted"]

function connection(directory) {
  const parents = new Map()
  const briefings = new Map()
  // The hooks that wait for the owner, each with its session.
  const waiting = new Map()

  // A sub-agent has a session of its own, and belongs to the task that started it.
  const taskOf = (session) => (parents.has(session) ? taskOf(parents.get(session)) : session)

  const send = (session, message, onStart) =>
    new Promise((resolve, reject) => {
      const child = spawn(COMMAND[0], COMMAND.slice(1), { timeout: TIMEOUT_MS, killSignal: "SIGKILL" })
      const out = []
      const err = []
      onStart?.(child)
      child.stdout.on("data", (data) => out.push(data))
      child.stderr.on("data", (data) => err.push(data))
      child.stdin.on("error", () => {})
      child.on("error", reject)
      child.on("close", (code) => {
        waiting.delete(child)
        if (code === 0) resolve(Buffer.concat(out).toString())
        else reject(new Error(Buffer.concat(err).toString().trim() || `the hook ended with ${code}`))
      })
      child.stdin.end(JSON.stringify({ ...message, directory, task: taskOf(session) }))
    })

  // Throws to block the call.
  async function judge(session, message) {
    let answer
    try {
      answer = JSON.parse(await send(session, message, (child) => waiting.set(child, session)))
    } catch (error) {
      throw new Error(`alignment could not check this call, so it is blocked: ${error.message}`)
    }
    if (answer?.decision !== "allow") throw new Error(answer?.reason ?? "alignment did not allow this call")
  }

  // No call depends on a report. It gives what the agent is to read, if anything.
  const report = (session, message) =>
    send(session, message)
      .then((answer) => JSON.parse(answer).context)
      .catch(() => undefined)

  function briefing(session) {
    if (!briefings.has(session)) briefings.set(session, report(session, { hook: "session.created" }))
    return briefings.get(session)
  }

  async function prompted(session, prompt) {
    if (!parents.has(session)) await report(session, { hook: "chat.message", prompt })
  }

  async function noticed(type, session, parent) {
    if (type === "session.created" && parent) parents.set(session, parent)
    if (!TURN_ENDS.includes(type)) return
    // The user interrupted these calls. At this signal a hook withdraws its ask.
    for (const [child, its] of waiting) if (its === session) child.kill("SIGTERM")
    if (!parents.has(session)) await report(session, { hook: "session.idle" })
  }

  return { judge, report, briefing, prompted, noticed }
}

export default {
  id: "alignment",

  // OpenCode 1
  async server({ directory }) {
    const { judge, report, briefing, prompted, noticed } = connection(directory)
    return {
      "tool.execute.before": (input, output) => judge(input.sessionID, { hook: "tool.execute.before", input, output }),
      async "tool.execute.after"(input, output) {
        const metadata = { exit: output?.metadata?.exit }
        const news = await report(input.sessionID, { hook: "tool.execute.after", input, output: { metadata } })
        if (news && Array.isArray(output.content)) output.content.push({ type: "text", text: news })
        else if (news) output.output += `\n\n${news}`
      },
      "chat.message": (input, output) => prompted(input.sessionID, output.parts.map((part) => part.text ?? "").join("\n")),
      async "experimental.chat.system.transform"(input, output) {
        const text = input.sessionID && (await briefing(input.sessionID))
        if (text) output.system.push(text)
      },
      event: ({ event }) => noticed(event.type, event.properties?.sessionID, event.properties?.info?.parentID),
    }
  },

  // OpenCode 2
  async setup(context) {
    const { judge, report, briefing, prompted, noticed } = connection(context.location.directory)
    // The `execute` calls that are running. A `fetch()` in their code shows only as a permission request.
    const scripts = new Set()

    await context.tool.hook("execute.before", async (event) => {
      await judge(event.sessionID, { hook: "tool.execute.before", event })
      if (event.tool === "execute") scripts.add(event.id)
    })
    await context.permission.hook("evaluate", async (event) => {
      if (event.action !== "webfetch" || !scripts.has(event.source?.id)) return
      await judge(event.sessionID, { hook: "permission.evaluate", event }).catch((error) => {
        event.effect = "deny"
        event.message = error.message
      })
    })
    await context.tool.hook("execute.after", async (event) => {
      if (event.tool === "execute") scripts.delete(event.id)
      const result = { metadata: { exit: event.result?.metadata?.exit } }
      const news = await report(event.sessionID, { hook: "tool.execute.after", event: { ...event, result } })
      if (!news) return
      const content = event.result.content ?? []
      const parts = typeof content === "string" ? [{ type: "text", text: content }] : content
      event.result = { ...event.result, content: [...parts, { type: "text", text: news }] }
    })

    // What follows only informs. If a later version drops a part of it, the plugin must still load and guard.
    try {
      await context.session.hook("prompt", (event) => prompted(event.sessionID, event.prompt.text))
      await context.session.hook("context", async (event) => {
        const text = await briefing(event.sessionID)
        if (text) event.system.push({ type: "text", text })
      })
      await context.session.hook("idle", (event) => noticed("session.idle", event.sessionID))
    } catch {}
    const listen = async () => {
      for await (const { type, data } of context.event.subscribe()) await noticed(type, data?.sessionID, data?.parentID)
    }
    listen().catch(() => {})
  },
}
