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
