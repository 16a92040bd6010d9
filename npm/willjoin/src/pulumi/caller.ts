// Finds the line of the user's program that declares a resource.

import * as path from "node:path";
import { fileURLToPath } from "node:url";

const FRAMES = 50;
const FRAME = /^\s*at (?:.*? \()?(.+?):(\d+):(\d+)\)?$/;

/** To be called inside the resource's constructor. Gives its position as the Pulumi CLI writes one. */
export function traceCaller(resource: object): () => string | undefined {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = FRAMES;
  const trace = new Error();
  Error.stackTraceLimit = limit;
  return () => position(String(trace.stack).split("\n"), constructorCount(resource));
}

function constructorCount(instance: object): number {
  const prototype: object | null = Object.getPrototypeOf(instance);
  return prototype === null || prototype === Object.prototype ? 0 : 1 + constructorCount(prototype);
}

function position(lines: string[], constructors: number): string | undefined {
  // A component's own constructor is the user's code too, but its options come from its caller.
  const start = lines.findIndex((line) => /^\s*at new /.test(line));
  for (const line of start < 0 ? [] : lines.slice(start + constructors)) {
    const [, address, row, column] = FRAME.exec(line) ?? [];
    const file = address?.startsWith("file:") ? fileURLToPath(address) : address;
    if (file === undefined || !path.isAbsolute(file)) continue;
    const parts = path.relative(process.cwd(), file).split(path.sep);
    if (parts.includes("node_modules")) continue;
    return `project:///${parts.map(encodeURIComponent).join("/")}#${row},${column}`;
  }
  return undefined;
}
