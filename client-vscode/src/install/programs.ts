/** Finds and runs programs, never one that the workspace supplies. */

import { spawn } from "node:child_process";
import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

export interface Shell {
  cwd: string;
  env: NodeJS.ProcessEnv;
  log: (line: string) => void;
  signal?: AbortSignal;
}

/** Variables that would have Python or uv load code from a project. */
const PROJECT_VARIABLES = new Set(["PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON"]);

function real(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}

function contains(folder: string, file: string): boolean {
  const relative = path.relative(real(folder), real(file));
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/**
 * Returns `env` with nothing that leads into the workspace's folders. An editor started from a shell inherits the
 * project's virtual environment, whose programs the repository controls. The home folder is not a project.
 */
export function outsideWorkspace(
  env: NodeJS.ProcessEnv,
  folders: string[],
  home = homedir(),
): NodeJS.ProcessEnv {
  const projects = folders.filter((folder) => !contains(folder, home));
  const variables = Object.entries(env);
  const isPath = (name: string) => name.toUpperCase() === "PATH";
  const inherited = variables.find(([name]) => isPath(name))?.[1] ?? "";
  // uv's installer uses ~/.local/bin, which a running editor may not have on its PATH yet.
  const directories = [...inherited.split(path.delimiter), path.join(home, ".local", "bin")].filter(
    (directory) => path.isAbsolute(directory) && !projects.some((project) => contains(project, directory)),
  );
  return {
    ...Object.fromEntries(
      variables.filter(([name]) => !isPath(name) && !PROJECT_VARIABLES.has(name.toUpperCase())),
    ),
    PATH: [...new Set(directories)].join(path.delimiter),
  };
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Returns every program that `name` can mean: itself when it is absolute or starts with `~`, else its matches on PATH. */
export function findPrograms(name: string, env: NodeJS.ProcessEnv): string[] {
  const file = name.replace(/^~(?=[\\/])/, () => homedir());
  if (path.basename(file) !== file) {
    return path.isAbsolute(file) && isProgram(file) ? [file] : [];
  }
  const executable = process.platform === "win32" && !file.endsWith(".exe") ? `${file}.exe` : file;
  const directories = (env.PATH ?? env.Path ?? "")
    .split(path.delimiter)
    .filter((entry) => path.isAbsolute(entry));
  return directories.map((directory) => path.join(directory, executable)).filter(isProgram);
}

/** Runs a program to its end and returns its stdout. A failure carries the last line that it wrote. */
export function run(program: string, args: string[], { cwd, env, log, signal }: Shell): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env,
      signal,
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    const stdout: string[] = [];
    const stderr: string[] = [];
    for (const [input, lines] of [
      [child.stdout, stdout],
      [child.stderr, stderr],
    ] as const) {
      createInterface({ input }).on("line", (line) => {
        if (line.trim()) {
          lines.push(line.trim());
          log(line);
        }
      });
    }
    child.on("error", reject);
    child.on("close", (code, killedBy) => {
      if (code === 0) {
        resolve(stdout.join("\n"));
      } else {
        reject(
          new Error(stderr.at(-1) ?? stdout.at(-1) ?? `${program} ended with ${String(code ?? killedBy)}`),
        );
      }
    });
  });
}
