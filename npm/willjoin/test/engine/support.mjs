// Stacks on the real Pulumi CLI. Their state is in a folder, and plugins/ stands in for what would need the network.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { folderWith, inRepository, native, run, succeed } from "../support.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));
const cli = inRepository("target/pulumi/bin/pulumi");
const python = inRepository("target/pulumi-python/bin/python");
for (const program of [cli, python]) {
  assert.ok(fs.existsSync(program), `${program} is missing; run \`cargo xtask setup\``);
}

const OFFLINE = {
  PULUMI_SKIP_UPDATE_CHECK: "true",
  PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  AWS_EC2_METADATA_DISABLED: "true",
  // The language host asks pip what is installed.
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
  PIP_NO_INDEX: "1",
};
const PATH = [
  path.join(here, "plugins"),
  ...[cli, python, native].map((program) => path.dirname(program)),
  process.env.PATH,
].join(path.delimiter);

/** In memory if there is room, since a disk can take half a minute to delete a node_modules. */
export function folderForManyFiles() {
  const memory = "/dev/shm";
  const { bavail, bsize } = fs.statfsSync(memory);
  if (bavail * bsize < 2 ** 30) return folderWith({});
  const folder = fs.mkdtempSync(path.join(memory, "willjoin-"));
  process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A new stack of the program in one of the folders beside this file. */
export async function newStack(program) {
  const folder = folderWith({});
  fs.cpSync(path.join(here, program), folder, { recursive: true });
  const env = {
    ...OFFLINE,
    PATH,
    PULUMI_HOME: folderWith({}),
    PULUMI_BACKEND_URL: `file://${folderWith({})}`,
    PULUMI_CONFIG_PASSPHRASE: "test",
    PULUMI_PYTHON_CMD: python,
  };
  const options = { cwd: folder, env, timeout: 300_000 };
  await succeed(cli, ["stack", "init", "dev"], options);
  return {
    folder,

    /** Runs a line of shell that must end with this status, and gives what it printed. */
    async shell(expected, line) {
      const { status, stdout, stderr } = await run("bash", ["-o", "pipefail", "-c", line], options);
      assert.equal(status, expected, `${line}\n${stdout}${stderr}`);
      return stdout;
    },

    /** `FILE:LINE` of the first line that holds this text. */
    lineOf(file, text) {
      const lines = fs.readFileSync(path.join(folder, file), "utf8").split("\n");
      return `${file}:${lines.findIndex((line) => line.includes(text)) + 1}`;
    },
  };
}

/** `LEVEL POLICY RULE` for each violation that the CLI printed, in sorted order. */
export function violations(output) {
  const printed = output.matchAll(/- \[(\w+)\] +(\S+).*?willjoin\[(.+?)\]/gs);
  return [...printed].map(([, level, policy, rule]) => `${level} ${policy} ${rule}`).toSorted();
}

/** `RULE FILE:LINE`, or `RULE nowhere`, for each finding of a JSON report. */
export function findings(report) {
  return JSON.parse(report).findings.map(({ rule, location }) =>
    location ? `${rule} ${location.path}:${location.line}` : `${rule} nowhere`,
  );
}
