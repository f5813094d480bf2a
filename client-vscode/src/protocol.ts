/** The server's `ctxls/...` messages, as docs/protocol.md specifies them. */

import type { Position, Range } from "vscode-languageclient";

export type Source = "reported" | "counted" | "estimated";
export type Mode = "brief" | "scoped" | "full";
export type Phase = "understand" | "plan" | "execute" | "verify";
export type Via = "chat" | "tool" | "clipboard";

export interface Pack {
  folder: string;
  id: string;
  mode: Mode;
  title: string;
  text: string;
  tokens: number;
  cap: number;
  source: Source;
  cached: boolean;
  partial: boolean;
  parts: Part[];
}

export interface Part {
  name: string;
  tokens: number;
  items: { label: string; path: string; start: number; end: number; tokens: number }[];
}

export interface WorkingFile {
  path: string;
  uri: string;
  tokens: number;
  open: boolean;
  visible: boolean;
  edited: boolean;
  unsaved: boolean;
}

export interface Context {
  folder: string;
  files: WorkingFile[];
  source: Source;
  pack: Omit<Pack, "text" | "id" | "cached"> | null;
  problem: string | null;
}

export interface Budget {
  folder: string;
  window: number | null;
  windowSource: "host" | "setting" | "table" | "assumed" | null;
  model: string | null;
  ceiling: number | null;
  total: number;
  sent: number;
  staged: number;
  source: Source;
  covers: string;
  zones: { system: number; requirements: number; tools: number; history: number };
  layers: { fixed: number; active: number; archive: number; tools_ref: number };
  items: { label: string; via: string; tokens: number; time: number }[];
}

export interface Task {
  folder: string;
  task: string;
  current_step: string;
  completed: string[];
  pending: string[];
  constraints: string[];
  project_constraints: string[];
  decisions: string[];
  rejected: { approach: string; why: string }[];
  phase: Phase;
}

export interface Status {
  folder: string;
  state: "indexing" | "ready" | "failed";
  done: number;
  total: number;
  message: string | null;
}

export interface TaskEdit {
  action:
    | "goal"
    | "step"
    | "start"
    | "done"
    | "reopen"
    | "rename"
    | "drop"
    | "constrain"
    | "reword"
    | "retire"
    | "promote"
    | "decide"
    | "reject"
    | "phase"
    | "end";
  text?: string;
  detail?: string;
}

export interface PackParams {
  mode?: Mode;
  maxTokens?: number;
  refresh?: boolean;
  scope?: string;
  textDocument?: { uri: string };
  position?: Position;
  range?: Range;
}

export interface Cursor {
  uri: string;
  position: Position;
  selection?: Range;
}

export interface Model {
  name?: string;
  window?: number;
  assumed?: boolean;
}

export interface Requests {
  "ctxls/pack": { params: PackParams; result: Pack };
  "ctxls/recordSent": { params: { id: string; via: Via }; result: Budget };
  "ctxls/resetBudget": { params: object; result: Budget };
  "ctxls/editTask": { params: TaskEdit; result: Task };
  "ctxls/search": { params: { query: string; limit?: number; via?: "tool" }; result: { text: string } };
  "ctxls/updateTask": { params: { input: object }; result: { text: string } };
}

export interface ClientNotifications {
  "ctxls/didChangeEditors": { open: string[]; visible: string[]; cursor?: Cursor };
  "ctxls/didChangeModel": Model;
}

/** What the server pushes for each folder. */
export interface FolderState {
  budget?: Budget;
  context?: Context;
  task?: Task;
  status?: Status;
}

export const PUSHES = {
  "ctxls/didChangeBudget": "budget",
  "ctxls/didChangeContext": "context",
  "ctxls/didChangeTask": "task",
  "ctxls/didChangeStatus": "status",
} as const satisfies Record<string, keyof FolderState>;
