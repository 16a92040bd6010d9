#!/usr/bin/env node
// `npx willjoin`. The command line itself is the native one, compiled to WASM.

import { engine } from "./node-engine.js";
import { portable, system } from "./system.js";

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
  const commandLine = ["willjoin", ...process.argv.slice(2).map(argument)];
  process.exitCode = engine((glue) => glue.runCommand(system, commandLine));
} catch (error) {
  fail((error as Error).message);
}
