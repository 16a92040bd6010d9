// `willjoin/pulumi`: checks a program from the inside, as it declares its resources.

import { RunError, log, runtime } from "@pulumi/pulumi";

import { WilljoinError } from "../error.js";
import type { Finding } from "../types.js";
import { Collector } from "./collector.js";
import type { Judge } from "./collector.js";
import { describe, ruleIds } from "./resource-data.js";

export interface GuardOptions {
  /** The lowest severity that stops the program. With `"never"` it only warns. Default: `"error"`. */
  failOn?: "error" | "warning" | "never";
  /** Ids of rules to leave out. */
  ignore?: readonly string[];
}

const FAILING = new Map<unknown, string[]>([
  ["error", ["error"]],
  ["warning", ["error", "warning"]],
  ["never", []],
]);

/**
 * Checks the `dependsOn` and the user data of every resource that is declared after this call, and
 * reports through Pulumi's log. It changes no resource.
 */
export function guard(options: GuardOptions = {}): void {
  const { failOn = "error", ignore, ...others } = options;
  const failing = FAILING.get(failOn);
  if (failing === undefined) throw invalid('failOn must be "error", "warning" or "never"');
  for (const name of Object.keys(others)) throw invalid(`there is no option \`${name}\``);

  const collector = new Collector(createJudge(failing, ruleIds(ignore, "ignore")));
  try {
    runtime.registerStackTransformation((declaration) => void collector.declare(declaration));
  } catch (cause) {
    const advice = "under mocks, run the program in `pulumi.runtime.runInPulumiStack`";
    throw new WilljoinError("invalid-argument", `guard() needs a stack: ${advice}`, cause);
  }
}

function invalid(message: string): WilljoinError {
  return new WilljoinError("invalid-argument", `guard(): ${message}`);
}

function createJudge(failing: string[], ignored: Set<string>): Judge {
  const told = new Set<string>();
  const isNew = ({ rule, resource, severity, message }: Finding): boolean => {
    const key = JSON.stringify([rule, resource, severity, message]);
    return !ignored.has(rule) && told.size < told.add(key).size;
  };
  return (check, isDeclaring) => {
    const findings = attempt(check).filter(isNew);
    const fails = (finding: Finding): boolean => failing.includes(finding.severity);
    // A log line that names its resource waits for a URN, which a refused resource never gets.
    for (const finding of findings) void (fails(finding) ? log.error : log.warn)(describe(finding));

    const [first] = findings.filter(fails);
    if (first === undefined) return;
    // To log an error does not fail a program.
    const place = first.location ? ` at ${first.location.path}:${first.location.line}` : "";
    const stop = new RunError(`willjoin stopped the program for ${first.rule}${place}`);
    // Pulumi shows only the message, yet colours the whole trace first. On a frame of its own SDK,
    // that takes Node 20.20 gigabytes and many seconds.
    stop.stack = `Error: ${stop.message}`;
    if (isDeclaring) throw stop;
    void Promise.reject(stop);
  };
}

/** A fault of the guard's own must not stop a deployment. */
function attempt(check: () => Finding[]): Finding[] {
  try {
    return check();
  } catch (error) {
    const cause = error instanceof WilljoinError ? error.message : "its values cannot be read";
    void log.warn(`willjoin could not check a resource: ${cause}`);
    return [];
  }
}
