/**
 * Installs the server's own Python environment, one for each wheel.
 *
 * It is built under a temporary name and renamed once it is whole. So an interrupted install is never used, and two
 * windows that install at once need no lock: the slower one drops its copy.
 */

import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, utimes } from "node:fs/promises";
import path from "node:path";

import * as l10n from "@vscode/l10n";

import { messageOf } from "../plainText";
import { findInstallers, type Installer, OLDEST_PYTHON } from "./installers";
import { run, type Shell } from "./programs";

export interface Installation {
  wheel: string;
  /** The folder that holds the environments, and nothing else. */
  storage: string;
  interpreter?: string;
}

const KEEP_UNUSED_MS = 14 * 24 * 60 * 60 * 1000;

function pythonIn(environment: string): string {
  return path.join(environment, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
}

function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

function markUsed(environment: string): Promise<void> {
  return utimes(environment, new Date(), new Date());
}

async function locate({ wheel, storage, interpreter }: Installation): Promise<string> {
  const hash = createHash("sha256")
    .update(await readFile(wheel))
    .update(interpreter ?? "");
  return path.join(storage, hash.digest("hex").slice(0, 16));
}

/** An environment stops working when the Python it was made from is removed or upgraded. */
function works(environment: string, shell: Shell): Promise<boolean> {
  return run(pythonIn(environment), ["-I", "-c", "import ctxls"], shell).then(
    () => true,
    () => false,
  );
}

/** Returns the Python of a working environment for this wheel, if there is one. */
export async function findInstalled(installation: Installation, shell: Shell): Promise<string | undefined> {
  const environment = await locate(installation);
  if (!(await works(environment, shell))) {
    return undefined;
  }
  await markUsed(environment);
  return pythonIn(environment);
}

async function fill(
  environment: string,
  { kind, program }: Installer,
  wheel: string,
  shell: Shell,
): Promise<void> {
  const python = pythonIn(environment);
  if (kind === "uv") {
    await run(program, ["venv", "--no-project", "--python", `>=${OLDEST_PYTHON}`, environment], shell);
    await run(program, ["pip", "install", "--compile-bytecode", "--python", python, wheel], shell);
  } else {
    await run(program, ["-I", "-m", "venv", environment], shell);
    await run(
      python,
      ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check", wheel],
      shell,
    );
  }
}

async function publish(draft: string, environment: string, shell: Shell): Promise<void> {
  try {
    await rename(draft, environment);
  } catch {
    if (!(await works(environment, { ...shell, signal: undefined }))) {
      await remove(environment);
      await rename(draft, environment);
    }
  }
}

/**
 * Removes the environments of earlier versions and the remains of interrupted installs. Agents may still be running
 * the environment that `current` replaces, however long ago an editor started it, so its time begins only now.
 */
async function prune(current: string): Promise<void> {
  const storage = path.dirname(current);
  const others = (await readdir(storage)).filter((name) => name !== path.basename(current));
  const found = await Promise.all(
    others.map(async (name) => {
      const folder = path.join(storage, name);
      const used = (await stat(folder).catch(() => undefined))?.mtimeMs ?? 0;
      return { folder, used, isDraft: name.includes("-") };
    }),
  );
  const replaced = found.sort((a, b) => b.used - a.used).find(({ isDraft }) => !isDraft);
  await Promise.allSettled(
    found.map(async (each) => {
      if (each === replaced) {
        await markUsed(each.folder);
      } else if (Date.now() - each.used > KEEP_UNUSED_MS) {
        await remove(each.folder);
      }
    }),
  );
}

/** Installs the wheel with the first installer that can, and returns the environment's Python. */
export async function install(installation: Installation, shell: Shell): Promise<string> {
  const { wheel, storage, interpreter } = installation;
  const environment = await locate(installation);
  await mkdir(storage, { recursive: true });
  let failure: string | undefined;
  for await (const installer of findInstallers(shell, interpreter)) {
    shell.log(`Installing with ${installer.program}`);
    const draft = await mkdtemp(`${environment}-`);
    try {
      await fill(draft, installer, wheel, shell);
      await publish(draft, environment, shell);
      await prune(environment);
      return pythonIn(environment);
    } catch (error) {
      shell.signal?.throwIfAborted();
      failure = messageOf(error);
    } finally {
      await remove(draft).catch((error: unknown) => shell.log(messageOf(error)));
    }
  }
  if (failure !== undefined) {
    throw new Error(
      l10n.t(
        "ctxls could not install its server ({0}). The first start needs Python's venv module and access to your package index.",
        failure,
      ),
    );
  }
  throw new Error(
    interpreter
      ? l10n.t(
          "The setting ctxls.pythonPath names {0}, which is not a working Python {1} or later. Give an absolute path, or clear the setting.",
          interpreter,
          OLDEST_PYTHON,
        )
      : l10n.t(
          "ctxls needs Python {0} or later, or uv, and found neither. Install one and retry, or set ctxls.pythonPath.",
          OLDEST_PYTHON,
        ),
  );
}
