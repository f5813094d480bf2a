/** Finds the programs that can make a Python environment for the server. */

import { findPrograms, run, type Shell } from "./programs";

export interface Installer {
  kind: "uv" | "python";
  program: string;
}

export const OLDEST_PYTHON = "3.11";

const PYTHON_NAMES = [
  "python3",
  "python",
  "python3.15",
  "python3.14",
  "python3.13",
  "python3.12",
  "python3.11",
  "py",
];
const PROBE_TIMEOUT_MS = 15_000;
const PROBE = `import os, sys
if sys.version_info >= (${OLDEST_PYTHON.replace(".", ", ")}): print(sys.prefix + os.path.realpath(sys.executable))`;

/** Returns what tells this interpreter from others, or "" when it is too old or does not run. */
async function identify(program: string, shell: Shell): Promise<string> {
  const quiet = { ...shell, log: () => undefined, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
  return run(program, ["-I", "-c", PROBE], quiet).catch(() => "");
}

/** Yields uv, then each distinct Python that is new enough; or only the interpreter that the user named. */
export async function* findInstallers(shell: Shell, interpreter?: string): AsyncGenerator<Installer> {
  const [uv] = interpreter ? [] : findPrograms("uv", shell.env);
  if (uv) {
    yield { kind: "uv", program: uv };
  }
  const seen = new Set<string>();
  for (const program of (interpreter ? [interpreter] : PYTHON_NAMES).flatMap((name) =>
    findPrograms(name, shell.env),
  )) {
    const identity = await identify(program, shell);
    if (!identity) {
      shell.log(`${program} is not a working Python ${OLDEST_PYTHON} or later.`);
    } else if (!seen.has(identity)) {
      seen.add(identity);
      yield { kind: "python", program };
    }
  }
}
