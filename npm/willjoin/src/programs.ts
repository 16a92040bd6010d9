// Other programs, for `willjoin run`.

import { spawn, spawnSync } from "node:child_process";
import { isatty } from "node:tty";

const PASSED_ON: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

export function capture([program = "", ...args]: string[], unset: string[]): Uint8Array {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !unset.includes(name)),
  );
  const result = spawnSync(program, args, {
    env,
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  if (result.status !== 0) throw result.error ?? new Error("the command failed");
  return result.stdout;
}

/** Node cannot replace its process, so it stays behind, and ends as the program does. */
export function handOver([program = "", ...args]: string[], fail: (message: string) => void): void {
  const child = spawn(program, args, { stdio: "inherit" });
  for (const signal of PASSED_ON) {
    // A terminal sends its keys' signals to both, and a second interrupt makes Terraform quit at once.
    const isFromKeys = (signal === "SIGINT" || signal === "SIGQUIT") && [0, 1, 2].some(isatty);
    process.on(signal, () => isFromKeys || child.kill(signal));
  }
  child.on("error", (error) => fail(`cannot run ${program}: ${error.message}`));
  child.on("exit", (status, signal) => {
    if (signal === null) process.exitCode = status ?? 1;
    else process.removeAllListeners(signal).kill(process.pid, signal);
  });
}
