// The size of the module, the time from `require` to a first report in a new process, and the guard's cost.

import fs from "node:fs";
import { gzipSync } from "node:zlib";

import { project, underMocks } from "./pulumi/support.mjs";
import { inRepository, succeed } from "./support.mjs";

const RUNS = 21;
const { folder, require } = project;
const module = fs.readFileSync(require.resolve("willjoin/willjoin.wasm"));
const megabytes = (bytes) => `${(bytes.length / 1e6).toFixed(2)} MB`;
console.log(`module: ${megabytes(module)}, ${megabytes(gzipSync(module))} gzipped (target 2.2 MB)`);

const source = `const start = performance.now();
  require("willjoin").checkPath(${JSON.stringify(inRepository("examples/hardening"))}).findings[0].rule;
  console.log(String(performance.now() - start));`;
const times = [];
while (times.length < RUNS) {
  times.push(Math.round(await succeed(process.execPath, ["--eval", source], { cwd: folder })));
}
times.sort((a, b) => a - b);
console.log(
  `require and first check: median ${times[RUNS >> 1]} ms, slowest ${times.at(-1)} ms (target 250 ms)`,
);

/** The median time of a small program under mocks, from after the SDK has loaded to its end. */
async function timeOfProgram(firstLine) {
  const program = `const { ec2, eks } = require("@pulumi/aws");
    const [Template, Group] = [ec2.LaunchTemplate, eks.NodeGroup];
    const start = performance.now();
    process.once("beforeExit", () => console.log(JSON.stringify({ event: "time", detail: performance.now() - start })));
    ${firstLine}
    const template = new Template("nodes", { imageId: "ami-1", userData: btoa("#!/bin/bash\\n/etc/eks/bootstrap.sh demo\\n") });
    new Group("nodes", { clusterName: "demo", nodeRoleArn: "arn", subnetIds: ["subnet-1"], scalingConfig: {}, launchTemplate: { id: template.id } });`;
  const found = [];
  while (found.length < RUNS) found.push((await underMocks("timed.cjs", program))("time")[0]);
  return found.sort((a, b) => a - b)[RUNS >> 1];
}

const [plain, guarded] = [
  await timeOfProgram(""),
  await timeOfProgram('require("willjoin/pulumi").guard();'),
];
console.log(`the guard adds ${Math.round(guarded - plain)} ms to a program (target 250 ms)`);
