// Copies a value into Pulumi's JSON form at once, and fills in its Outputs and promises as they resolve.

import { Output, Resource } from "@pulumi/pulumi";

const SIGNATURE = "4dabf18193072939515e22adb298388d";
const RESOURCE = "5cf8f73096256a8f31e491e813e4eb8e";
const OUTPUT = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const DEEPEST = 32;

export interface Watcher {
  /** Its URN, if the guard has seen it being declared. */
  refer(resource: Resource): string | undefined;
  changed(): void;
}

/** What every Output has had since version 3.0 of the SDK, although its types hide it. */
interface OutputInternals {
  resources(): Set<Resource>;
  promise(): Promise<unknown>;
  isKnown: Promise<boolean>;
  isSecret: Promise<boolean>;
}

type Node = Record<string, unknown>;

const opaque = (what: string): Node => ({ [SIGNATURE]: "opaque", what });
/** A rejection is the SDK's to report. */
const leaveUnknown = (): void => {};

export function watch(value: unknown, watcher: Watcher, around: readonly object[] = []): unknown {
  if (typeof value === "function") return opaque(isClass(value) ? "a class" : "a function");
  if (typeof value === "symbol") return opaque("a symbol");
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (around.length > DEEPEST || around.includes(value)) return UNKNOWN;
  const inner = (part: unknown): unknown => watch(part, watcher, [...around, value]);

  if (Output.isInstance(value)) return watchOutput(value, watcher, inner);
  if (Resource.isInstance(value)) return { [SIGNATURE]: RESOURCE, urn: watcher.refer(value) };
  if (Array.isArray(value)) return value.map(inner);
  if (value instanceof Promise) {
    const node: Node = { [SIGNATURE]: "promise" };
    value.then((result) => fill(node, inner(result), watcher), leaveUnknown);
    return node;
  }
  if (value instanceof Set) return opaque("a Set");
  if (value instanceof Map) return opaque("a Map");
  if (ArrayBuffer.isView(value)) return opaque("a Buffer");
  if (typeof (value as Node)["then"] === "function") {
    return opaque("an object with a `then` method, which is not a native Promise");
  }
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)]));
}

function isClass(value: object): boolean {
  return Function.prototype.toString.call(value).startsWith("class");
}

function fill(node: Node, value: unknown, watcher: Watcher): void {
  node["value"] = value ?? null;
  watcher.changed();
}

/** It never calls `apply`, which would skip an unknown value and make an Output of its own. */
function watchOutput(output: object, watcher: Watcher, inner: (part: unknown) => unknown): Node {
  const internals = output as OutputInternals;
  const sources = [...internals.resources()];
  const node: Node = { [SIGNATURE]: OUTPUT, dependencies: sources.map(watcher.refer) };
  // An id or a URN is certain to be a string, even while it is unknown.
  for (const attribute of ["id", "urn"]) {
    const owner = sources.find((source) => (source as unknown as Node)[attribute] === output);
    if (owner) return { ...node, attribute, of: watcher.refer(owner) };
  }
  Promise.all([internals.promise(), internals.isKnown, internals.isSecret]).then(
    ([value, isKnown, secret]) => {
      if (isKnown) fill(Object.assign(node, { secret }), inner(value), watcher);
    },
    leaveUnknown,
  );
  return node;
}
