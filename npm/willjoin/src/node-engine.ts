import { readFileSync } from "node:fs";
import { join } from "node:path";

import { createEngine } from "./engine.js";
import type { Engine } from "./engine.js";
import { WilljoinError } from "./error.js";

let compiled: WebAssembly.Module | undefined;

export const engine: Engine = createEngine(() => {
  try {
    return (compiled ??= new WebAssembly.Module(readFileSync(join(__dirname, "../willjoin.wasm"))));
  } catch (cause) {
    throw new WilljoinError("load-failed", `cannot load willjoin.wasm: ${String(cause)}`, cause);
  }
});
