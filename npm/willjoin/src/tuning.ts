// Sets V8 up for a process that runs the module once. A library must not, since a flag holds for all of a process.

import { setFlagsFromString } from "node:v8";

/** That of Node 26. A later V8 may lack the flag, and would say so on standard error. */
const NEWEST_KNOWN_V8 = 14;
/** Roughly, the bytes of code that a function runs before V8 optimises it. Node 20 has 1.8 million. */
const TIERING_BUDGET = 200_000_000;

/** Left to itself, V8 spends longer on optimising functions than most runs take. */
export function tuneForOneRun(): void {
  const isNode = !("bun" in process.versions || "deno" in process.versions);
  if (isNode && Number.parseInt(process.versions.v8) <= NEWEST_KNOWN_V8) {
    setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
  }
}
