import { WilljoinError } from "./error.js";
import { createGlue } from "./generated/glue.js";
import type { Glue } from "./generated/glue.js";

/** Runs a task on the WASM instance. */
export type Engine = <T>(task: (glue: Glue) => T) => T;

/** The instance is made on first use, and again after a trap, which leaves its memory unsound. */
export function createEngine(compiled: () => object): Engine {
  let current: Glue | undefined;
  return (task) => {
    try {
      if (current === undefined) {
        const glue = createGlue();
        glue.initSync({ module: compiled() });
        current = glue;
      }
      return task(current);
    } catch (thrown) {
      if (typeof thrown === "string") throw new WilljoinError("invalid-argument", thrown);
      if (thrown instanceof WilljoinError) throw thrown;
      current = undefined;
      throw new WilljoinError("internal", `willjoin stopped: ${String(thrown)}`, thrown);
    }
  };
}
