import type { Budget } from "../protocol";

export type ToChart = { budget: Budget } | { notice: string };
export type FromChart = "ready" | "chooseModel";
