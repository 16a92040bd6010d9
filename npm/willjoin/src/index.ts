// `willjoin/browser`. Old resolvers find it only as the index of its folder.

import { createApi } from "./api.js";
import { createEngine } from "./engine.js";
import { WilljoinError } from "./error.js";
import type { Willjoin } from "./types.js";

export { WilljoinError };
export * from "./types.js";

/** The address of `willjoin.wasm`, its bytes, or the compiled module. */
export type WasmSource = string | URL | BufferSource | WebAssembly.Module;

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source !== "string" && !((source as object) instanceof URL)) {
    return WebAssembly.compile(source as BufferSource);
  }
  const response = await fetch(source as string | URL);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Fetches and compiles the module. Every call after that is synchronous. */
export async function load(source?: WasmSource): Promise<Willjoin> {
  try {
    const module = await compile(source ?? new URL("../willjoin.wasm", import.meta.url));
    return createApi(createEngine(() => module));
  } catch (cause) {
    throw new WilljoinError("load-failed", `cannot load willjoin.wasm: ${String(cause)}`, cause);
  }
}
