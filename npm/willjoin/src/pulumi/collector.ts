// Keeps what the guard has seen of each resource, and has it checked whenever more is known.

import { createRequire } from "node:module";
import * as path from "node:path";

import { CustomResource } from "@pulumi/pulumi";
import type { Resource, ResourceTransformationArgs } from "@pulumi/pulumi";

import type { Finding } from "../types.js";
import { traceCaller } from "./caller.js";
import { checkResources, hasInputsThatMatter } from "./resource-data.js";
import type { ResourceState } from "./resource-data.js";
import { watch } from "./watch.js";
import type { Watcher } from "./watch.js";

interface Entry {
  readonly order: number;
  /** Its own type, after those of its parents. */
  readonly types: string;
  readonly state: ResourceState;
  readonly parent: Entry | undefined;
  readonly position: () => string | undefined;
  readonly inInputs: Set<Entry>;
  readonly inOptions: Set<Entry>;
  /** Those whose inputs refer to it. */
  readonly users: Set<Entry>;
}

/** Gets a check to run. `isDeclaring` says that the program's own call is still on the stack. */
export type Judge = (check: () => Finding[], isDeclaring: boolean) => void;

function installedEksVersion(): string | null {
  try {
    const load = createRequire(path.join(process.cwd(), "index.js"));
    return String((load("@pulumi/eks/package.json") as { version: unknown }).version);
  } catch {
    return null;
  }
}

export class Collector {
  readonly #entries = new Map<Resource, Entry>();
  readonly #changed = new Set<Entry>();
  readonly #eksVersion = installedEksVersion();
  readonly #judge: Judge;

  constructor(judge: Judge) {
    this.#judge = judge;
  }

  declare(declaration: ResourceTransformationArgs): void {
    this.#judge(() => {
      const entry = this.#record(declaration);
      const hasFacts = entry.state.inputs !== undefined || entry.state.options !== undefined;
      return hasFacts ? this.#check([entry]) : [];
    }, true);
  }

  #record({ resource, type, name, props, opts }: ResourceTransformationArgs): Entry {
    const parent = opts.parent && this.#entries.get(opts.parent);
    const types = parent ? `${parent.types}$${type}` : type;
    const state: ResourceState = {
      urn: `urn:pulumi:stack::project::${types}::${name}`,
      parent: parent?.state.urn,
      // The SDK's own mark is set only after this point.
      custom: resource instanceof CustomResource,
      external: Boolean(opts.id ?? opts.urn),
    };
    const [inInputs, inOptions, users] = [new Set<Entry>(), new Set<Entry>(), new Set<Entry>()];
    const [order, position] = [this.#entries.size, traceCaller(resource)];
    const entry: Entry = { order, types, state, parent, position, inInputs, inOptions, users };
    this.#entries.set(resource, entry);

    const { dependsOn, provider, providers } = opts as Record<string, unknown>;
    if (dependsOn || provider !== undefined || providers) {
      // The SDK is waiting for the same values, so there is no time to gather changes.
      const atOnce = (): void => this.#judge(() => this.#check([entry]), false);
      const options = { dependsOn, provider, providers: providers && {} };
      state.options = watch(options, this.#watcher(entry, inOptions, atOnce));
    }
    if (!state.external && hasInputsThatMatter(type)) {
      state.inputs = watch(
        props,
        this.#watcher(entry, inInputs, () => this.#checkSoon(entry)),
      );
    }
    return entry;
  }

  #watcher(user: Entry, referred: Set<Entry>, changed: () => void): Watcher {
    const refer = (resource: Resource): string | undefined => {
      const entry = this.#entries.get(resource);
      if (entry) referred.add(entry);
      if (referred === user.inInputs) entry?.users.add(user);
      return entry?.state.urn;
    };
    return { refer, changed };
  }

  #checkSoon(entry: Entry): void {
    if (this.#changed.size === 0) {
      setImmediate(() => {
        const subjects = [...this.#changed];
        this.#changed.clear();
        this.#judge(() => this.#check(subjects), false);
      });
    }
    for (const affected of [entry, ...entry.users]) this.#changed.add(affected);
  }

  #check(subjects: Entry[]): Finding[] {
    const needed = new Set(subjects.flatMap((entry) => [entry, ...entry.inOptions]));
    // A set also yields what is added to it on the way.
    for (const { parent, inInputs } of needed) {
      for (const entry of parent ? [parent, ...inInputs] : inInputs) needed.add(entry);
    }
    const own = new Set(subjects);
    const states = [...needed]
      .sort((a, b) => a.order - b.order)
      .map((entry) => ({
        ...entry.state,
        sourcePosition: (entry.state.sourcePosition ??= entry.position()),
        options: own.has(entry) ? entry.state.options : undefined,
      }));
    return checkResources({ guard: this.#eksVersion }, states);
  }
}
