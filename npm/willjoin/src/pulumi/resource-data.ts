// Hands resources to the core in the shape of a stack export, and words what comes back.

import { WilljoinError } from "../error.js";
import { engine } from "../node-engine.js";
import { check, rules } from "../node.js";
import type { Finding } from "../types.js";

const FILE = "resources.json";

/** `crates/willjoin-pulumi/src/data` reads this. */
export interface ResourceState {
  urn: string;
  parent?: string | undefined;
  custom?: boolean;
  external?: boolean;
  sourcePosition?: string | undefined;
  inputs?: unknown;
  outputs?: unknown;
  options?: unknown;
  dependencies?: string[];
  propertyDependencies?: Record<string, string[]>;
}

/** The guard gives the installed version of @pulumi/eks. */
type Writer = { guard: string | null } | "resourcePolicy" | "stackPolicy";

export function hasInputsThatMatter(type: string): boolean {
  return engine((glue) => glue.hasInputsThatMatter(type));
}

/** Resources come after their parents and dependencies, except those of a stack policy, which the core sorts. */
export function checkResources(writer: Writer, resources: ResourceState[]): Finding[] {
  const json = JSON.stringify({ willjoin: writer, deployment: { manifest: {}, resources } });
  const { findings, errors } = check({ [FILE]: json }, { paths: [FILE] });
  if (errors[0]) throw new WilljoinError("internal", errors[0].message);
  return findings;
}

export function ruleIds(given: unknown, what: string): Set<string> {
  const ids: unknown = given ?? [];
  if (!Array.isArray(ids)) throw new WilljoinError("invalid-argument", `${what} must be an array`);
  const known = ids.length > 0 ? rules().map((rule) => rule.id) : [];
  for (const id of ids.filter((id) => !known.includes(id))) {
    throw new WilljoinError("invalid-argument", `${what}: there is no rule \`${String(id)}\``);
  }
  return new Set(ids as string[]);
}

export function describe(finding: Finding): string {
  const { rule, message, location, related, assumes, help } = finding;
  const at = ({ path, line, column }: NonNullable<Finding["location"]>): string =>
    `${path}:${line}:${column}`;
  const elsewhere = related.filter((other) => !location || at(other.location) !== at(location));
  const lines = [
    `willjoin[${rule}]: ${message}`,
    ...(location ? [`at ${at(location)}`] : []),
    ...elsewhere.map((other) => `see ${at(other.location)}: ${other.message}`),
    ...assumes.map((assumption) => `assumes: ${assumption}`),
    `help: ${help}`,
  ];
  // A name could hold what steers a terminal, or Pulumi's own marks for colour.
  return lines.map((line) => line.replace(/\p{Cc}|<\{%/gu, " ")).join("\n  ");
}
