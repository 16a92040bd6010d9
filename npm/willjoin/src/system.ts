// The disk, environment and terminal, for `bindings/js/src/system.rs`. Only `read` and `list` may throw.

import * as fs from "node:fs";
import * as path from "node:path";
import { isatty } from "node:tty";

const CHUNK_BYTES = 64 * 1024;
const RETRY_MILLISECONDS = 5;

/** The core takes `/` on every system. */
export function portable(given: string): string {
  return given.replaceAll(path.sep, "/");
}

function readChunk(descriptor: number): Buffer {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    try {
      return chunk.subarray(0, fs.readSync(descriptor, chunk));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EOF") return chunk.subarray(0, 0);
      if (code !== "EAGAIN") throw error;
      // A pipe that does not block is empty for now.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MILLISECONDS);
    }
  }
}

function readUpTo(descriptor: number, limit: number): Uint8Array {
  const chunks: Buffer[] = [];
  for (let length = 0; length <= limit;) {
    const chunk = readChunk(descriptor);
    if (chunk.length === 0) break;
    chunks.push(chunk);
    length += chunk.length;
  }
  return Buffer.concat(chunks);
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function stat(given: string): fs.Stats | undefined {
  return attempt(() => fs.statSync(given, { throwIfNoEntry: false }));
}

/** Undefined for a pipe or a device. */
function isFolder(entry: fs.Stats | undefined): boolean | undefined {
  return entry?.isDirectory() || (entry?.isFile() ? false : undefined);
}

/** Resolves links in as much of the path as exists. */
function resolve(given: string): string {
  const absolute = path.resolve(given);
  const parent = path.dirname(absolute);
  const real = attempt(() => fs.realpathSync.native(given));
  return (
    real ?? (parent === absolute ? absolute : path.join(resolve(parent), path.basename(absolute)))
  );
}

export const system = {
  read(file: string, limit: number): Uint8Array {
    if (file === "-") {
      if (isatty(0)) throw new Error("nothing is piped in");
      return readUpTo(0, limit);
    }
    const descriptor = fs.openSync(file, "r");
    try {
      return readUpTo(descriptor, limit);
    } finally {
      fs.closeSync(descriptor);
    }
  },

  /** A folder's name ends in `/`. */
  list(folder: string): string[] {
    return fs.readdirSync(folder, { withFileTypes: true }).map((entry) => {
      // A broken link or a pipe counts as a file, so that reading it says what is wrong.
      const target = entry.isSymbolicLink() ? stat(path.join(folder, entry.name)) : entry;
      return target?.isDirectory() ? `${entry.name}/` : entry.name;
    });
  },

  isFolder: (given: string): boolean | undefined => isFolder(stat(given)),

  isStream(given: string): boolean {
    const entry = stat(given);
    // Linux opens such a descriptor's file anew. Other systems share its position with whoever reads it next.
    const isDescriptor = given === "/dev/stdin" || given.startsWith("/dev/fd/");
    if (isDescriptor && process.platform !== "linux") return true;
    return entry !== undefined && isFolder(entry) === undefined;
  },

  realPath: (given: string): string => portable(attempt(() => resolve(given)) ?? given),

  environment: (): string[] => Object.entries(process.env).map((pair) => pair.join("=")),

  isTerminal: (): boolean => isatty(1),

  wantsColor(): boolean {
    const { NO_COLOR, CLICOLOR, CLICOLOR_FORCE, TERM } = process.env;
    if (NO_COLOR) return false;
    return Boolean(CLICOLOR_FORCE) || (isatty(1) && CLICOLOR !== "0" && TERM !== "dumb");
  },

  print(text: string): void {
    process.stdout.write(text);
  },

  printError(text: string): void {
    process.stderr.write(text);
  },
};
