// What the comparisons share: their arguments, seeded choices, and running willjoin.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";

export const { values: options, positionals: releaseFolders } = parseArgs({
  options: { bin: { type: "string" }, seed: { type: "string" }, pairs: { type: "string" } },
  allowPositionals: true,
});

/** Choices that depend only on the seed and a name, so a part of a run repeats the whole's cases. */
export class Random {
  #name;
  #draws = 0;

  constructor(name) {
    this.#name = `${options.seed} ${name}`;
  }

  #fraction() {
    const digest = createHash("sha256").update(`${this.#name} ${this.#draws++}`).digest();
    return digest.readUInt32BE() / 2 ** 32;
  }

  chance(probability) {
    return this.#fraction() < probability;
  }

  pick(values) {
    return values[Math.floor(this.#fraction() * values.length)];
  }

  /** Draws settings from a table whose rows are `name: [probability, ...values]`. */
  settings(table) {
    const settings = {};
    for (const [name, [probability, ...values]] of Object.entries(table)) {
      if (this.chance(probability)) settings[name] = this.pick(values);
    }
    return settings;
  }
}

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

export function copyModule(source, target) {
  for (const name of readdirSync(source)) {
    if (name.endsWith(".tf") || name === "modules" || name === "templates") {
      const filter = (path) => !path.endsWith(".md");
      cpSync(join(source, name), join(target, name), { recursive: true, filter });
    }
  }
}

/** Runs `check` or `render` on a folder. Input that willjoin cannot read is the harness's fault. */
export function willjoin(verb, folder) {
  const { stdout, stderr, error } = spawnSync(
    options.bin,
    [verb, "--format=json", "--no-config", "--root=.", "."],
    { cwd: folder, env: { PATH: process.env.PATH }, encoding: "utf8", maxBuffer: Infinity },
  );
  if (!stdout) throw new Error(`\`${verb}\` gave no report on ${folder}: ${error ?? stderr}`);
  const report = JSON.parse(stdout);
  if (report.errors?.length) throw new Error(`${folder}: ${JSON.stringify(report.errors)}`);
  return report;
}

export class Tally {
  #counts = new Map();
  #differences = 0;

  agree(how) {
    this.#counts.set(how, (this.#counts.get(how) ?? 0) + 1);
  }

  differ(place, details) {
    this.#differences++;
    console.log(`differs: ${place}`);
    for (const [name, text] of Object.entries(details)) {
      console.log(`  ${name}: ${JSON.stringify(text)}`);
    }
  }

  /** Prints the totals, and returns the exit status. */
  finish(title) {
    console.log(`${title}: ${this.#differences} differ`);
    for (const how of [...this.#counts.keys()].sort()) {
      console.log(`  ${this.#counts.get(how)} ${how}`);
    }
    return this.#differences === 0 && this.#counts.size > 0 ? 0 : 1;
  }
}
