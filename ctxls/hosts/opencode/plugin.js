// ctxls's plugin for OpenCode. `ctxls setup opencode` writes this file, and `--remove` takes it away.
// It only carries events to `ctxls hook opencode` and applies the answers. If that fails or is late, nothing changes.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const LAUNCHER = "@LAUNCHER@"
const SECONDS = "@SECONDS@"

const attached = (globalThis[Symbol.for("ctxls")] ??= new WeakSet())

/** Runs the hook, and returns its answer or undefined. */
function runHook(payload) {
  return new Promise((resolve) => {
    const shell = LAUNCHER.endsWith(".cmd")
    const options = { shell, windowsHide: true, stdio: ["pipe", "pipe", "ignore"] }
    const child = spawn(shell ? `"${LAUNCHER}"` : LAUNCHER, ["hook", "opencode"], options)
    const chunks = []
    const timer = setTimeout(() => (child.kill("SIGKILL"), resolve("")), SECONDS * 1000)
    const finish = () => (clearTimeout(timer), resolve(Buffer.concat(chunks).toString()))
    child.on("error", finish).on("close", finish)
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  }).then((text) => (text ? JSON.parse(text) : undefined))
}

/** Returns a message without what the model never reads, such as diffs, and without the bytes of attachments. */
function slimMessage({ info, parts }) {
  const { role, summary, error, tokens, time } = info
  return {
    info: { role, summary: summary === true, error: error && { name: error.name }, tokens, time },
    parts: parts.map(({ type, text, synthetic, ignored, mime, tool, callID, state }) => ({
      ...{ type, text, synthetic, ignored, mime, tool, callID },
      state: state && {
        ...{ status: state.status, input: state.input, output: state.output, error: state.error },
        metadata: state.metadata?.interrupted ? state.metadata : undefined,
        attachments: state.attachments?.map(({ mime }) => ({ mime })),
      },
    })),
  }
}

/** Builds a message from an entry: a message's index, or a list of parts that are each an edited part or a new text. */
function rebuildMessage(messages, entry, place) {
  if (typeof entry === "number") return messages[entry]
  const source = messages[entry.at]
  const info = source?.info ?? { ...latestPrompt(messages), id: `msg_ctxls${place}` }
  const parts = entry.parts.map(({ at, text, state }, number) => {
    if (at === undefined) return { ...textPart(info, text), id: `prt_ctxls${place}_${number}` }
    return state ? { ...source.parts[at], state: { ...source.parts[at].state, ...state } } : source.parts[at]
  })
  return { info, parts }
}

const isDialog = ({ tool, state }) =>
  state?.status === "completed" ? tool === "question" || tool === "plan_exit" : /following feedback/.test(state?.error)

const isTyped = ({ type, synthetic }) => type === "text" && !synthetic
const latestPrompt = (messages) => messages.findLast(({ info }) => info.role === "user").info
const textPart = ({ id, sessionID }, text) => ({ type: "text", synthetic: true, text, messageID: id, sessionID })

export const ctxls = async ({ client, directory }) => {
  if (attached.has(client)) return {} // set up for both the user and the project
  attached.add(client)

  const sessions = new Map()
  const summaries = new Map() // each session's latest summary, and whether the hook has handled it
  let providers, limits, compaction

  /** Returns the plugin's state for a session. Its `ancestry` runs from it up to the conversation that it works for. */
  async function session(id) {
    if (!sessions.has(id)) {
      const { data } = await client.session.get({ path: { id } })
      const ancestry = [id, ...(data.parentID ? (await session(data.parentID)).ancestry : [])]
      if (!sessions.has(id)) sessions.set(id, { ancestry, undone: [], forked: /\(fork #\d+\)$/.test(data.title) })
    }
    return sessions.get(id)
  }

  /** OpenCode does not record what a fork came from, but it copies the parts, and each prompt's is marked. */
  async function originalOf(id) {
    const { data } = await client.session.messages({ path: { id } })
    return data?.flatMap(({ parts }) => parts).findLast((part) => part.metadata?.ctxls)?.metadata.ctxls
  }

  async function modelOf({ providerID, modelID }) {
    providers ??= (await client.config.providers()).data?.providers
    return { id: modelID, limit: providers?.find((each) => each.id === providerID)?.models[modelID]?.limit }
  }

  // `/undo` only marks messages, and can be taken back. The next prompt deletes them, so each is remembered first.
  const prompts = new Map() // the user's messages, by their ids
  const remember = ({ info: { id, role, time }, parts }) => {
    if (role === "user") prompts.set(id, { info: { id, role, time }, parts: parts.filter(isTyped) })
  }
  const readings = new Map()
  function rememberIfReverted({ id, revert }) {
    if (!revert || readings.has(id)) return
    const reading = client.session.messages({ path: { id } }).then(({ data }) => data.forEach(remember))
    readings.set(id, reading.catch(() => readings.delete(id)))
  }
  // Not awaited, as OpenCode answers only once its plugins have loaded.
  Promise.resolve()
    .then(async () => (await client.session.list()).data.forEach(rememberIfReverted))
    .catch(() => {})

  async function noteRemoved(id, messageID) {
    const [known] = await Promise.all([session(id), readings.get(id)])
    if (!prompts.has(messageID)) return
    known.undone.push(prompts.get(messageID))
    known.rewound = true
  }

  const send = (event, { ancestry }, fields) => runHook({ event, sessions: ancestry, directory, ...fields })

  // OpenCode does not wait for `event`, so the hooks that follow wait for what it began.
  const pending = new Map()
  const awaitPending = () => Promise.all(pending.values())
  function startInBackground(key, work) {
    if (pending.has(key) || !existsSync(LAUNCHER)) return
    pending.set(key, work().catch(() => {}).finally(() => pending.delete(key)))
  }
  const sendInBackground = (event, id) =>
    startInBackground(`${event} ${id}`, async () => send(event, await session(id)))

  const safely = (handle, idOf = (input) => input.sessionID) => async (input, output) => {
    try {
      if (!existsSync(LAUNCHER)) return
      await awaitPending()
      await handle(await session(idOf(input, output)), input, output)
    } catch {}
  }

  return {
    dispose: awaitPending,

    config: async (config) => void ({ tool_output: limits, compaction } = config ?? {}),

    event: async ({ event: { type, properties } = {} }) => {
      const { info, part, sessionID: id = (info ?? part)?.sessionID } = properties ?? {}
      const pruned = type === "message.part.updated" && part?.state?.time?.compacted
      if (pruned || type === "message.removed" || type === "message.part.removed") sendInBackground("pruned", id)
      if (type === "session.updated" && info) rememberIfReverted(info)
      if (type === "message.removed") {
        startInBackground(properties.messageID, () => noteRemoved(id, properties.messageID))
      }
      if (type === "message.part.updated" && part && !pruned && isDialog(part)) sendInBackground("replied", id)
      if (info?.summary === true && summaries.get(id)?.id !== info.id) summaries.set(id, { id: info.id })
      if (type === "session.compacted" && !summaries.get(id)?.handled) sendInBackground("compacted", id)
    },

    "command.execute.before": safely(async (known, input) => {
      known.command = { name: input.command, arguments: input.arguments ?? "" }
    }),

    "chat.message": safely(async (known, _, { message, parts }) => {
      const { command, forked, rewound, undone } = known
      Object.assign(known, { command: undefined, forked: false, rewound: false, unmanaged: false })
      if (forked) await send("fork", known, { original: await originalOf(message.sessionID) })
      const fields = { ...slimMessage({ info: message, parts }), agent: message.agent, compaction }
      Object.assign(fields, { command: command?.arguments, commandName: command?.name, undone: rewound ? undone : [] })
      const reply = await send("message", known, { ...fields, model: await modelOf(message.model) })
      const typed = parts.find((part) => part.type === "text")
      if (reply && typed) typed.metadata = { ...typed.metadata, ctxls: message.sessionID, ctxlsCommand: command }
      remember({ info: message, parts })
      const last = parts.map((part) => part.id).sort().at(-1) ?? `prt_${message.id}` // parts are read in order of id
      if (reply?.context) parts.push({ ...textPart(message, reply.context), id: `${last}x` })
    }),

    "tool.execute.before": safely(async (known, { tool }, { args }) => {
      if (tool.startsWith("ctxls_")) await send("before_tool", known, { tool, args })
    }),

    "tool.execute.after": safely(async (known, { tool, args, callID }, result) => {
      const { output, content, metadata: { exit, outputPath } = {} } = result
      const texts = content?.map(({ type, text }) => ({ type, text }))
      const reply = await send("tool", known, { tool, args, callID, output, content: texts, exit, outputPath, limits })
      if (typeof reply?.output !== "string") return
      if (typeof output === "string") result.output = reply.output
      else result.content = [{ type: "text", text: reply.output }, ...content.filter((each) => each.type !== "text")]
    }),

    // What follows a compaction goes at the end of its summary, which OpenCode stores and sends from then on.
    "experimental.text.complete": safely(async (known, { sessionID, messageID }, output) => {
      const summary = summaries.get(sessionID)
      if (summary?.id !== messageID || summary.handled) return
      const reply = await send("summary", known, { summarised: known.summarised, undone: known.undone })
      summary.handled = Boolean(reply)
      if (reply?.context) output.text += `\n\n${reply.context}`
    }),

    "experimental.session.compacting": safely(async (known) => {
      Object.assign(known, { compacting: true, summarised: undefined })
    }),

    // A compaction calls it too, on the turns to be summarised. A managed history may be too long for that without it.
    "experimental.chat.messages.transform": safely(
      async (known, _, { messages }) => {
        if (known.compacting) Object.assign(known, { compacting: false, summarised: messages.at(-1).info.id })
        if (known.unmanaged) return
        const model = await modelOf(latestPrompt(messages).model)
        const reply = await send("history", known, { messages: messages.map(slimMessage), model })
        known.unmanaged = reply?.messages === null // it is asked again at the next prompt
        const view = reply?.messages?.map((entry, place) => rebuildMessage(messages, entry, place))
        if (view?.length && view.every(Boolean)) messages.splice(0, messages.length, ...view)
      },
      (_, { messages }) => messages[0].info.sessionID,
    ),
  }
}
