/** These are RequestFailed and InvalidParams. Importing their names would load the language client during activation. */
const MISTAKE_CODES: unknown[] = [-32803, -32602];

/** Says whether the server refused a request with a message that its sender can act on. */
export function isRequestMistake(error: unknown): error is Error {
  return error instanceof Error && "code" in error && MISTAKE_CODES.includes(error.code);
}
