// Arguments are vetted before the instance sees them, since its glue would turn them into anything.

import { WilljoinError } from "./error.js";

function invalid(message: string, cause?: unknown): WilljoinError {
  return new WilljoinError("invalid-argument", message, cause);
}

/** Unlike `instanceof`, this holds across realms, such as those of a test runner. */
function is(type: string, value: unknown): boolean {
  return Object.prototype.toString.call(value) === `[object ${type}]`;
}

export function text(value: unknown, what: string): string {
  if (typeof value !== "string") throw invalid(`${what} must be a string`);
  if (/\p{Surrogate}/u.test(value)) throw invalid(`${what} has half of a surrogate pair`);
  return value;
}

export function bytes(value: unknown, what: string): Uint8Array {
  if (is("Uint8Array", value)) return value as Uint8Array;
  if (typeof value !== "string") throw invalid(`${what} must be a string or a Uint8Array`);
  return new TextEncoder().encode(text(value, what));
}

export function namesAndContents(files: unknown): [string[], Uint8Array[]] {
  if (!is("Object", files)) throw invalid("files must be an object of paths and their contents");
  const entries = Object.entries(files as object);
  return [
    entries.map(([path]) => text(path, "a file's path")),
    entries.map(([path, contents]) => bytes(contents, `the file \`${path}\``)),
  ];
}

export function pathList(paths: unknown): string[] {
  const list: unknown[] = Array.isArray(paths) ? Array.from(paths) : [paths];
  return list.map((path) => text(path, "a path"));
}

export function optionsJson(options: unknown, overrides?: object): string {
  if (options !== undefined && !is("Object", options)) throw invalid("options must be an object");
  try {
    return JSON.stringify({ ...(options as object | undefined), ...overrides });
  } catch (cause) {
    throw invalid("options must be plain data", cause);
  }
}
