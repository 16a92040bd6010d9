#!/usr/bin/env node
// `npx willjoin`. The command line itself is the native one, compiled to WASM.

import { writeFileSync } from "node:fs";

import { engine } from "./node-engine.js";
import { capture, handOver } from "./programs.js";
import { replace } from "./replace.js";
import { portable, system } from "./system.js";
import { tuneForOneRun } from "./tuning.js";

const EXIT_BAD_INPUT = 2;

function fail(message: string): void {
  system.printError(`error: ${message}\n`);
  process.exitCode = EXIT_BAD_INPUT;
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may stop early.
  if (error.code !== "EPIPE") fail(`cannot write the output: ${error.message}`);
});

/** Only an argument that names something on disk is a path, and not a value that has a backslash. */
function argument(given: string): string {
  return system.isFolder(given) === undefined ? given : portable(given);
}

try {
  const given = process.argv.slice(2);
  // What follows `run --` is another program's.
  const own = given.includes("run") && given.includes("--") ? given.indexOf("--") : given.length;
  const commandLine = ["willjoin", ...given.slice(0, own).map(argument), ...given.slice(own)];
  const host = {
    ...system,
    write: writeFileSync,
    replace,
    capture,
    handOver: (command: string[]) => handOver(command, fail),
  };
  // It comes last, because a change of flags voids the compiled code that Node has for its own modules.
  tuneForOneRun();
  process.exitCode = engine((glue) => glue.runCommand(host, commandLine));
} catch (error) {
  fail((error as Error).message);
}
