// Other programs, for `willjoin run`.

import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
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

/** Node passes on only the descriptors that it is told to. A shell names one for each `<(command)`. */
function descriptorsFor(args: string[]): (number | "ignore")[] {
  const { TF_CLI_ARGS, TF_CLI_ARGS_apply, TF_CLI_ARGS_plan } = process.env;
  const words = [...args, TF_CLI_ARGS, TF_CLI_ARGS_apply, TF_CLI_ARGS_plan].join(" ");
  const paths = [...words.matchAll(/\/(?:dev|proc\/self)\/fd\/(\d+)/g)];
  const named = paths.filter(([path]) => existsSync(path)).map(([, number]) => Number(number));
  const wanted = [0, 1, 2, ...named];
  const length = Math.max(...wanted) + 1;
  return Array.from({ length }, (_, number) => (wanted.includes(number) ? number : "ignore"));
}

/** Node cannot replace its process, so it stays behind, and ends as the program does. */
export function handOver([program = "", ...args]: string[], fail: (message: string) => void): void {
  const child = spawn(program, args, { stdio: descriptorsFor(args) });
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
