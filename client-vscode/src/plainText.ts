/** Keeps other people's text plain in the parts of VS Code that would read markup in it. */

/** Notifications turn `[label](command:...)` into a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Quick picks turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

export function oneLine(text: string): string {
  return text.replace(/\s*[\r\n]\s*/g, " ");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Chat reads Markdown, in which a backslash makes any punctuation literal. */
export function withoutMarkdown(text: string): string {
  return oneLine(text).replace(/[!-/:-@[-`{-~]/g, "\\$&");
}

/** Returns the time of day, or the date if it is not today. Unlike "5 minutes ago", it needs no timer. */
export function formatTime(seconds: number, language: string): string {
  const time = new Date(seconds * 1000);
  return time.toDateString() === new Date().toDateString()
    ? time.toLocaleTimeString(language, { timeStyle: "short" })
    : time.toLocaleDateString(language, { month: "short", day: "numeric" });
}
