// ctxls's mod for Claude Code does what a hook cannot: it trims a failing command's output, marks prompts that nobody
// typed, says where a compacted history ends, and offers a compaction to ctxls. It changes no call and decides no
// permission. Whatever goes wrong, Claude Code's own result stands.
import { LAUNCHER, MOST_BYTES, SECONDS } from "./place.js";

const SHORT_ERROR = 1000; // characters
const CUT = / characters truncated\] \.\.\.\n/;
const TIMEOUT_MS = 2000; // reached only on a busy machine, or where the folder of outputs is elsewhere
const TYPED = new Set(["composer", "bridge", "sdk", "slack-ping", "unclassified"]);

const sessions = new Set(); // the ids so far: the first may still name the folder of outputs after /clear
const searching = new Set(); // the holders (processes of hold.sh) that have no file yet
let starting = Promise.resolve();

async function runHook($, event, agentId) {
  if (!(await $.fs.exists(LAUNCHER))) return {};
  const common = { session_id: await $.session.id(), agent_id: agentId, cwd: await $.session.root() };
  const { stdout } = await $.process.run([LAUNCHER, "hook", "claude"], {
    stdin: JSON.stringify({ ...common, ...event }),
    env: await $.process.hookEnv(),
    timeoutMs: SECONDS * 1000,
  });
  return stdout ? JSON.parse(stdout) : {};
}

// Resolves to undefined if the promise fails or is late.
function withTimeout($, promise) {
  return new Promise((resolve) => {
    const timer = $.clock.after(TIMEOUT_MS, () => resolve(undefined));
    promise.then(resolve, () => resolve(undefined)).finally(() => timer.cancel());
  });
}

async function temporaryFolder($) {
  const usual = (await $.session.info()).platform === "macos" ? undefined : await $.env.get("TMPDIR");
  return (await $.env.get("CLAUDE_CODE_TMPDIR")) || usual || "/tmp";
}

// Starts hold.sh, and resolves once the command may start.
async function startHolder($) {
  sessions.add(await $.session.id());
  const script = `${(await $.process.hookEnv()).CLAUDE_PLUGIN_ROOT}/hooks/hold.sh`;
  const argv = ["sh", script, await temporaryFolder($), String(MOST_BYTES), ...sessions];
  const { token } = await $.process.open({ argv });
  await withTimeout($, $.process.read({ token }));
  const holder = { token, mayHaveWrongFile: searching.size > 0 };
  for (const other of searching) other.mayHaveWrongFile = true; // either may take the other's file
  searching.add(holder);
  holder.held = $.process
    .read({ token })
    .then((piece) => piece.text === "held\n")
    .catch(() => false)
    .finally(() => searching.delete(holder));
  return holder;
}

// Commands that run side by side start one after another, so that it is clear which command each new file is for.
function startHolderInTurn($) {
  const holder = starting.then(() => startHolder($)).catch(() => undefined);
  starting = holder.then((started) => started && withTimeout($, started.held)).catch(() => undefined);
  return holder;
}

async function heldOutput($, holder) {
  if (!holder || holder.mayHaveWrongFile || !(await withTimeout($, holder.held))) return "";
  const { token } = holder;
  await $.process.send({ token, text: "\n" });
  const pieces = [];
  for (let piece; !(piece = await $.process.read({ token })).exit; ) {
    if (piece.stream === "stdout") pieces.push(piece.text);
  }
  return pieces.join("");
}

async function trimError($, e, error, holder) {
  const output = CUT.test(error) ? await heldOutput($, holder) : "";
  const event = { hook_event_name: "ModFailure", tool_name: e.tool, tool_input: { command: e.command }, error, output };
  return (await runHook($, event, e.agentId)).error;
}

async function askForCompaction($, e) {
  const messages = e.messages.map(({ role, text, handle, toolUses, toolResults }) => ({
    role,
    text,
    handle,
    toolUses: toolUses.map(({ tool_use_id, tool, input }) => ({ tool_use_id, tool, input })),
    toolResults: toolResults?.map(({ tool_use_id, text, isError }) => ({ tool_use_id, text, isError })),
  }));
  const sent = await $.session.messages({ as: "api", agentId: e.agentId });
  const event = { hook_event_name: "ModCompact", messages, sent: Array.isArray(sent) ? sent : [] };
  event.context_window = { context_window_size: (await $.session.usage()).context.window };
  return (await runHook($, event, e.agentId)).messages;
}

async function runCommand($, e, next) {
  const holder = await startHolderInTurn($);
  try {
    const result = await next(e);
    if (!result.isError || !(result.text?.length > SHORT_ERROR)) return result;
    const error = await trimError($, e, result.text, holder).catch(() => undefined);
    // The call was allowed and has run: here `deny` is only how a tool's own error is given.
    return error ? { deny: error } : result;
  } finally {
    searching.delete(holder);
    if (holder) await $.process.close({ token: holder.token }).catch(() => undefined);
  }
}

// The transcript shows a rewind only with its next record, which for `/compact` is written after the hook has run.
async function lastMessage($, e) {
  if (e.trigger !== "manual" || e.agentId) return undefined;
  const isWhole = (await $.session.messages()).length <= e.messages.length + 1; // the terminal adds the command itself
  return isWhole ? e.messages.at(-1)?.handle : undefined;
}

export function register(on) {
  on("tool.run", { tool: "Bash" }, ($, e, next) => runCommand($, e, next));
  on("tool.run", { tool: "PowerShell" }, ($, e, next) => runCommand($, e, next));

  // The hook that records prompts runs inside `next`, and is not told whose words a prompt is.
  on("prompt.submit", async ($, e, next) => {
    await $.env.set("CTXLS_LAST_MESSAGE", undefined);
    if (!e.origin || TYPED.has(e.origin.kind)) return next(e);
    await $.env.set("CTXLS_DELIVERED", [...e.text].slice(0, 200).join(""));
    try {
      return await next(e);
    } finally {
      await $.env.set("CTXLS_DELIVERED", undefined);
    }
  });

  on("session.compact", async ($, e, next) => {
    await $.env.set("CTXLS_LAST_MESSAGE", await lastMessage($, e).catch(() => undefined));
    // Only a model can follow instructions for a summary; and one made ahead of time may never be used.
    if (e.instructions || e.trigger === "precompute") return next(e);
    const messages = await askForCompaction($, e).catch(() => undefined);
    return messages?.length ? { messages } : next(e);
  });
}
