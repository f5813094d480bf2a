/** The server's messages. Generated from ctxls/protocol by `python -m tests.generate`: do not edit. */

export type Source = "reported" | "counted" | "estimated";
export type Zone = "system" | "requirements" | "tools" | "history" | "unattributed";
export type Layer = "fixed" | "active" | "archive" | "tools_ref" | "unattributed";
export type WindowSource = "host" | "setting" | "table" | "assumed";
export type EventKind = "request" | "sent" | "inject" | "trim" | "fetch" | "spared" | "slide" | "compaction" | "reset" | "enter" | "leave";
export type Mode = "brief" | "scoped" | "full";
export type ShownForm = "source" | "outline" | "part" | "name" | "nothing";
export type SetupScope = "project" | "user";
export type TaskAction = "goal" | "step" | "start" | "done" | "reopen" | "rename" | "move" | "drop" | "constrain" | "confirm" | "reword" | "retire" | "promote" | "decide" | "reject" | "phase" | "end";
export type Via = "chat" | "tool" | "clipboard";
export type SetupState = "not set up" | "provided" | "set up" | "partly set up" | "out of date" | "unreadable";
export type Phase = "understand" | "plan" | "execute" | "verify";

export interface ConversationSummary {
  conversation: string;
  host: string;
  agent: string;
  seen: number;
  hostTitle: string;
  title: string;
}

export interface ConversationsResult {
  folder: string;
  /** of the last `budget_idle_minutes`, latest first, sub-agents after theirs */
  conversations: ConversationSummary[];
  shown: string;
  /** it is shown because it is the active one */
  following: boolean;
}

export interface SentItem {
  label: string;
  via: string;
  tokens: number;
  time: number;
}

export interface BudgetMark {
  /** it came after this many turns */
  turn: number;
  kind: "slide" | "compaction";
}

/** Something that an attached agent's window holds. */
export interface BudgetItem {
  label: string;
  /** "result", "call", "user", "assistant", "summary", "instructions", ... */
  kind: string;
  tokens: number;
  turn: number;
  /** the file that it shows; absolute if that is outside the folder */
  path: string | null;
  line: number;
  /** the reference of its original, if it was trimmed */
  ref: string | null;
  digest: number;
}

export interface RepeatedRead extends BudgetItem {
  /** `tokens` are those of all but the longest read */
  times: number;
}

/** How the total is divided. Only an attached agent has `unattributed` tokens and the optional fields. */
export interface Breakdown {
  zones: Partial<Record<Zone, number>>;
  layers: Partial<Record<Layer, number>>;
  /** of the zones, layers and lists */
  partsSource?: Source;
  toolDefinitions?: number | null;
  largest?: BudgetItem[];
  repeated?: RepeatedRead[];
  /** long command output that was not trimmed */
  noisy?: BudgetItem[];
}

export interface Budget extends Breakdown {
  folder: string;
  window: number | null;
  windowSource: WindowSource | null;
  /** it is from the table or assumed, so show what depends on it as approximate */
  windowIsGuess: boolean;
  /** the size assumed until a request was larger; `window` is then null */
  windowDisproved: number | null;
  model: string | null;
  /** also null if the window is a guess and `total` is above it, as is `compactsAt` */
  ceiling: number | null;
  /** null for the draft */
  conversation: string | null;
  /** the latest request's input; for the draft, sent + staged */
  total: number | null;
  /** of `total` */
  source: Source | null;
  sent: number;
  /** what the next send would add */
  staged: number;
  /** an estimate, net of what was added and fetched again */
  saved: number;
  /** one sentence on what the figures include */
  covers: string;
  /** what ctxls sent, newest first */
  items: SentItem[];
  /** this and the next two: of a ChatMemory or an attached agent */
  turn?: number;
  /** the input of each request */
  turns?: number[];
  marks?: BudgetMark[];
  /** of a ChatMemory or a managed history */
  tool_definitions?: number;
  /** the host's title. This and all that follow: of an attached agent */
  host?: string;
  title?: string;
  compactsAt?: number | null;
  /** an estimate */
  turnsLeft?: number | null;
  /** the host has compacted since the latest request */
  compactedSince?: boolean;
  /** records of the transcript that could not be read */
  skipped?: number;
  /** of the latest request */
  cached?: number | null;
  /** of all requests */
  cachedShare?: number | null;
}

export interface HeldItem {
  label: string;
  kind: "pack" | "file";
  state: "waiting" | "current" | "changed" | "gone";
  time: number | null;
  path: string | null;
  /** the scopes by which to send it again */
  scopes: string[];
}

export interface HeldResult {
  folder: string;
  conversation: string;
  items: HeldItem[];
}

/** The figures of a request that ctxls built. */
export interface RequestUsage {
  window?: number;
  ceiling?: number;
  total?: number;
  source?: Source;
  zones?: Partial<Record<Zone, number>>;
  layers?: Partial<Record<Layer, number>>;
  tool_definitions?: number;
  saved?: number;
}

/** Each kind of event has some of these. */
export interface EventDetail extends RequestUsage {
  turn?: number;
  /** the reference of the original */
  ref?: string | null;
  /** the reference of the trimmed text */
  shown?: string | null;
  /** the kind of item in which a phrase or a file entered */
  carrier?: string;
  /** the call, if that item was a call or its result */
  of?: string;
  /** why it left */
  cause?: "compaction" | "clearing" | "change";
  via?: string;
  /** the task's tokens in what was sent */
  task?: number;
  /** the constraints that were injected, or their tokens in what was sent */
  constraints?: string[] | number;
  /** of a host's request */
  cached?: number | null;
}

export interface EventRecord {
  time: number;
  kind: EventKind;
  label: string;
  /** for a trim, slide, compaction or spared answer, the tokens that it freed */
  tokens: number;
  detail: EventDetail;
}

export interface TimelineResult {
  folder: string;
  events: EventRecord[];
}

export interface PackItem {
  label: string;
  path: string;
  start: number;
  end: number;
  tokens: number;
}

export interface PackPart {
  /** "Task", "Source", "Callers", ... */
  name: string;
  tokens: number;
  items: PackItem[];
}

export interface PackSummary {
  mode: Mode;
  /** "Cart.total", "shop/cart.py" */
  title: string;
  tokens: number;
  cap: number;
  source: Source;
  /** the first index was still being built */
  partial: boolean;
  /** the sections of the text, in order */
  parts: PackPart[];
}

export interface PackResult extends PackSummary {
  folder: string;
  id: string;
  /** exactly what the agent gets, constraints included */
  text: string;
  cached: boolean;
}

export interface CursorPack extends PackSummary {
  folder: string;
}

export interface BasketItem {
  scope: string;
  form?: "source" | "outline";
  /** it gets its share of the cap first */
  pinned?: boolean;
  /** a diagnostic, to stand above the code */
  note?: string;
}

/** How a basket's pack shows one of its items. */
export interface BasketResult {
  /** by name where possible: keep this one, as it survives edits */
  scope: string;
  label: string;
  /** "missing", "file", "folder", "lines", "changes", "function", "class", ... */
  kind: string;
  path: string | null;
  start: number;
  end: number;
  /** less than its form if the cap is short; "part" is of a folder or of the changes */
  shown: ShownForm;
  /** what it added: 0 if other items already show it */
  tokens: number;
  problem: string | null;
}

export interface BasketPack extends PackResult {
  folder: string;
  /** in the order of the request */
  items: BasketResult[];
}

export interface Hit {
  path: string;
  /** the line that shows best why it was found */
  line: number;
  /** "Cart.total"; "" outside any definition */
  symbol: string;
  /** comparable within one answer only */
  score: number;
  /** the definition's lines; outside one, both are `line` */
  start: number;
  end: number;
  /** the text of `line`, or an excerpt if that is long */
  text: string;
}

export interface SearchResult {
  folder: string;
  hits: Hit[];
  /** what the `search_code` tool would answer */
  text: string;
}

export interface Lens {
  line: number;
  name: string;
  scope: string;
}

export interface LensesResult {
  folder: string;
  lenses: Lens[];
}

export interface CallSite {
  path: string;
  line: number;
  caller: string;
  certainty: "resolved" | "possible";
  /** how the name is used there, such as "call" */
  kind: string;
}

export interface LensResult {
  folder: string;
  /** the number of calls of each certainty */
  resolved: number;
  possible: number;
  /** the first 500 */
  calls: CallSite[];
  /** the size of the scope's pack */
  tokens: number;
  source: Source;
}

export interface ContextFile {
  path: string;
  tokens: number;
  open: boolean;
  visible: boolean;
  edited: boolean;
  unsaved: boolean;
  uri: string;
}

export interface ContextResult {
  folder: string;
  files: ContextFile[];
  source: Source;
  pack: CursorPack | null;
  /** why the cursor has no pack */
  problem: string | null;
}

export interface TextPosition {
  /** from 0, as in LSP */
  line: number;
  character: number;
}

export interface TextRange {
  start: TextPosition;
  end: TextPosition;
}

export interface DocumentId {
  uri: string;
}

export type NoParams = object;

export interface ConversationParams {
  conversation?: string;
}

export interface PackParams {
  mode?: Mode;
  scope?: string;
  maxTokens?: number;
  refresh?: boolean;
  /** instead of `scope`, with `position` or `range` for a part of it */
  textDocument?: DocumentId;
  position?: TextPosition;
  range?: TextRange;
  conversation?: string;
  withTask?: boolean;
}

export interface BasketParams {
  items: BasketItem[];
  maxTokens?: number;
  conversation?: string;
  /** false for an attached agent, which has its task */
  withTask?: boolean;
}

export interface RecordSentParams {
  id: string;
  via: Via;
  /** the one whose budget to return */
  conversation?: string;
}

export interface PostParams {
  id: string;
  conversation?: string;
  /** by which to send it again */
  scopes?: string[];
}

export interface PostResult {
  folder: string;
  /** if false, the agent gets a reference to read */
  inline: boolean;
}

export interface UnpostParams {
  label: string;
  conversation?: string;
}

export interface SearchParams {
  query: string;
  limit?: number;
  /** if given, the draft's budget counts the answer's text */
  via?: Via;
}

export interface LensesParams {
  textDocument: DocumentId;
}

export interface LensParams {
  scope: string;
}

export interface UpdateTaskParams {
  input?: object;
}

export interface CallToolParams {
  name: string;
  input?: object;
  host?: string;
  /** the most that the host shows inline, like `maxTokens` */
  maxCharacters?: number;
  maxTokens?: number;
}

export interface ToolAnswer {
  folder: string;
  text: string;
}

export interface TimelineParams {
  conversation?: string;
  kinds?: EventKind[];
  phrase?: string;
  /** instead of `phrase` */
  file?: string;
  limit?: number;
}

export interface RefParams {
  ref: string;
}

export interface ItemParams {
  digest: number;
  conversation?: string;
}

export interface StoredText {
  folder: string;
  text: string;
  /** it was cut at 10 MB */
  cut: boolean;
}

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface ChatParams {
  id: string;
  window: number;
  prompt: string;
  /** a pack */
  context?: string;
  /** all earlier prompts and replies, without their `context` */
  history?: ChatMessage[];
}

export interface ChatResult {
  folder: string;
  messages: ChatMessage[];
}

export interface EditTaskParams {
  action: TaskAction;
  text?: string;
  detail?: string;
  conversation?: string;
}

export interface EditNoteParams {
  action: "add" | "pin" | "unpin" | "remove";
  id?: number;
  text?: string;
  about?: string;
  conversation?: string;
}

export interface PauseParams {
  paused: boolean;
}

export interface SetupParams {
  host: string;
  scope?: SetupScope;
  dryRun?: boolean;
  remove?: boolean;
}

export interface EditorCursor {
  uri: string;
  position: TextPosition;
  /** a range that is not empty */
  selection?: TextRange;
}

export interface EditorsParams {
  /** the URIs of the tabs */
  open?: string[];
  visible?: string[];
  cursor?: EditorCursor;
}

export interface ModelParams {
  name?: string;
  /** in tokens */
  window?: number;
  /** true when the editor is guessing which model is in use, so that settings win */
  assumed?: boolean;
}

export interface HookFailure {
  host: string;
  event: string;
  time: number;
  message: string;
}

export interface StatusResult {
  folder: string;
  state: "indexing" | "ready" | "failed";
  /** the progress while indexing */
  done: number;
  total: number;
  /** why it failed */
  message: string | null;
  paused: boolean;
  hookFailures: HookFailure[];
}

export interface ScopeStatus {
  state: SetupState;
  /** the files that set-up would change, why one is unreadable, or what provides it all */
  detail: string;
}

/** One entry of what `ctxls setup --json` lists. */
export interface HostStatus {
  host: string;
  title: string;
  present: boolean;
  project: ScopeStatus;
  user: ScopeStatus;
}

export interface HostsResult {
  folder: string;
  launcher: string;
  hosts: HostStatus[];
}

export interface ConfigDiff {
  path: string;
  action: "create" | "change" | "delete";
  /** the file holds nothing but what ctxls wrote */
  own: boolean;
  diff: string;
}

/** What `ctxls setup HOST --json` prints. */
export interface SetupResult {
  folder: string;
  host: string;
  title: string;
  scope: SetupScope;
  remove: boolean;
  dry_run: boolean;
  launcher: string;
  /** only those that change */
  files: ConfigDiff[];
  /** what makes set-up needless, if anything does */
  provided_by: string;
  /** what the user must still do, if anything */
  next: string;
}

export interface Check {
  /** what was checked: a part of ctxls, or a host's name */
  subject: string;
  /** a note may be just as the user wants it */
  level: "ok" | "note" | "problem";
  message: string;
  fix: string;
}

/** What `ctxls doctor --json` prints. */
export interface Diagnosis {
  folder: string;
  /** no check found a problem */
  ok: boolean;
  checks: Check[];
}

export interface RejectedApproach {
  approach: string;
  why: string;
}

/** What `ctxls task show --json` prints. */
export interface TaskFields {
  /** the goal; "" when there is none */
  task: string;
  current_step: string;
  completed: string[];
  pending: string[];
  /** verbatim: the project's, the other confirmed ones, then the suggested */
  constraints: string[];
  /** those of `constraints` that the user has not confirmed, which bind nobody */
  suggested_constraints: string[];
  /** those of `constraints` that outlive the task */
  project_constraints: string[];
  decisions: string[];
  rejected: RejectedApproach[];
  phase: Phase;
}

export interface ConstraintDetail {
  /** "prompt", "panel", "cli" or "library" */
  origin: string;
  turn: number | null;
  created: number;
  /** when an attached agent last got the constraint */
  told: number | null;
}

export interface NoteRecord {
  id: number;
  text: string;
  reference: string;
  pinned: boolean;
  /** the code that it is about has changed */
  stale: boolean;
  /** null unless the note was recalled for a subject */
  score: number | null;
}

export interface TaskResult extends TaskFields {
  folder: string;
  conversation: string;
  /** hooks tell the agent of changes */
  attached: boolean;
  /** by constraint */
  origins: Record<string, ConstraintDetail>;
  notes: NoteRecord[];
}

export interface Requests {
  /** Make a pack. With no scope, a `scoped` one is for the cursor. */
  "ctxls/pack": { params: PackParams; result: PackResult };
  /** Make one pack of several scopes. */
  "ctxls/basket": { params: BasketParams; result: BasketPack };
  /** Count a recent pack in the draft's budget. */
  "ctxls/recordSent": { params: RecordSentParams; result: Budget };
  /** Send a recent pack with an attached agent's next prompt. */
  "ctxls/post": { params: PostParams; result: PostResult };
  /** Withdraw a pack that waits for the next prompt. */
  "ctxls/unpost": { params: UnpostParams; result: HeldResult };
  /** Search the code. */
  "ctxls/search": { params: SearchParams; result: SearchResult };
  /** List the working files, with the cursor's pack. */
  "ctxls/context": { params: NoParams; result: ContextResult };
  /** List a document's functions and methods. */
  "ctxls/lenses": { params: LensesParams; result: LensesResult };
  /** Get a scope's callers and the size of its pack. */
  "ctxls/lens": { params: LensParams; result: LensResult };
  /** Call one of the agent's tools. */
  "ctxls/callTool": { params: CallToolParams; result: ToolAnswer };
  /** Call the tool `update_task`. */
  "ctxls/updateTask": { params: UpdateTaskParams; result: ToolAnswer };
  /** List the recent conversations. */
  "ctxls/conversations": { params: NoParams; result: ConversationsResult };
  /** Show one, or else whichever is active. */
  "ctxls/showConversation": { params: ConversationParams; result: ConversationsResult };
  /** Get what `ctxls budget --json` prints. */
  "ctxls/budget": { params: ConversationParams; result: Budget };
  /** Forget what was sent to the draft. */
  "ctxls/resetBudget": { params: ConversationParams; result: Budget };
  /** List the packs and files that an attached agent holds. */
  "ctxls/held": { params: ConversationParams; result: HeldResult };
  /** List the latest events, oldest first. */
  "ctxls/timeline": { params: TimelineParams; result: TimelineResult };
  /** Read a stored output. */
  "ctxls/ref": { params: RefParams; result: StoredText };
  /** Read a `BudgetItem` from the transcript, masked. A secret file is refused. */
  "ctxls/item": { params: ItemParams; result: StoredText };
  /** Get the messages to send, from a ChatMemory named `chat:ID`. */
  "ctxls/chat": { params: ChatParams; result: ChatResult };
  /** Get the task and the notes. */
  "ctxls/task": { params: ConversationParams; result: TaskResult };
  /** Make one of the user's [edits](tasks.md#edits). */
  "ctxls/editTask": { params: EditTaskParams; result: TaskResult };
  /** `add` a note's `text`, or change the note `id`. */
  "ctxls/editNote": { params: EditNoteParams; result: TaskResult };
  /** Get the state of the index and the hooks. */
  "ctxls/status": { params: NoParams; result: StatusResult };
  /** Pause or resume the hooks. */
  "ctxls/pause": { params: PauseParams; result: StatusResult };
  /** List how far each host is set up. */
  "ctxls/hosts": { params: NoParams; result: HostsResult };
  /** Set a host up, or undo that. */
  "ctxls/setup": { params: SetupParams; result: SetupResult };
  /** Check the installation. */
  "ctxls/doctor": { params: NoParams; result: Diagnosis };
}

export interface ClientNotifications {
  "ctxls/didChangeEditors": EditorsParams;
  "ctxls/didChangeModel": ModelParams;
}

/** What the server pushes for each folder. */
export interface FolderState {
  budget?: Budget;
  context?: ContextResult;
  task?: TaskResult;
  status?: StatusResult;
  conversations?: ConversationsResult;
  held?: HeldResult;
}

export const PUSHES = {
  "ctxls/didChangeBudget": "budget",
  "ctxls/didChangeContext": "context",
  "ctxls/didChangeTask": "task",
  "ctxls/didChangeStatus": "status",
  "ctxls/didChangeConversations": "conversations",
  "ctxls/didChangeHeld": "held",
} as const;

/** The name of the conversation that has not begun. */
export const DRAFT = "";

/** The tools that the extension offers to agent mode. */
export const EDITOR_TOOLS = ["get_project_context", "search_code", "update_task", "read_ref"];
