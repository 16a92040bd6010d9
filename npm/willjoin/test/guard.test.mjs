// The guard, in programs that run on the real Pulumi SDK under mocks.

import assert from "node:assert/strict";
import fs from "node:fs";

import path from "node:path";
import { test } from "node:test";

import { project, underMocks } from "./pulumi/support.mjs";
import { inRepository, run, write } from "./support.mjs";

const REFUSAL = "'dependsOn' was passed a value that was not a Resource.";
const IMPORTS = `import * as pulumi from "@pulumi/pulumi";
import * as aws from "@pulumi/aws";
import * as eks from "@pulumi/eks";
import { guard } from "willjoin/pulumi";`;
/** The body starts at line 6. */
const program = (body, call = "guard();") => `${IMPORTS}\n${call}\n${body}`;
const names = (events) => events("registered").map(({ name }) => name);

const incident = `const role = new aws.iam.Role("node", { assumeRolePolicy: "{}" });
const grant = new aws.iam.RolePolicyAttachment("worker", { role, policyArn: "arn" });
new aws.eks.NodeGroup("batch", { clusterName: "demo", nodeRoleArn: role.arn, subnetIds: [], scalingConfig: {} as any }, {
  dependsOn: [role, grant.id as any],
});`;

test("without the guard, the SDK's message names nothing, and only in the update", async () => {
  assert.deepEqual(
    (await underMocks("plain.ts", program(incident, ""), "preview"))("rejected"),
    [],
  );
  const events = await underMocks("plain.ts", program(incident, ""));
  assert.deepEqual([...new Set(events("rejected"))], [REFUSAL]);
  assert.ok(!names(events).includes("batch"));
});

test("with it, the first preview names the resource, the element, the line and the cure", async () => {
  const events = await underMocks("guarded.ts", program(incident), "preview");
  const [diagnosis, ...others] = events("error");
  assert.match(diagnosis, /willjoin\[not-a-resource\]: `dependsOn\[1\]` of NodeGroup "batch"/);
  assert.match(diagnosis, /it is `worker\.id`, an Output<string> of RolePolicyAttachment "worker"/);
  assert.match(diagnosis, /\n {2}at guarded\.ts:8:1\n {2}help: list the resource itself/);
  assert.deepEqual(others, []);
  assert.deepEqual(events("thrown"), [
    "willjoin stopped the program for not-a-resource at guarded.ts:8",
  ]);
});

test("it agrees with the SDK on every way to write dependsOn", async () => {
  const source = fs.readFileSync(new URL("pulumi/depends-on.cjs", import.meta.url), "utf8");

  const bad = [...new Set(source.match(/(?<=")bad-[a-z-]+/g))].sort();
  const flagged = (events) =>
    [
      ...new Set(
        events("warning").map(
          (line) => /\]: `dependsOn.*?` of \w+ "(.+?)"/.exec(line)?.[1] ?? line,
        ),
      ),
    ].sort();

  const update = await underMocks("rows.cjs", source);
  assert.deepEqual([...new Set(update("rejected"))], [REFUSAL]);
  const users = update("registered").filter(({ type }) => type === "aws:iam/user:User");
  assert.equal(users.length, 28, "the SDK accepts all the other rows");
  assert.deepEqual(
    names(update).filter((name) => name.startsWith("bad")),
    [],
  );
  assert.deepEqual(flagged(update), bad);

  const unknownInPreview = ["bad-arn", "bad-output-of-object"];
  const preview = await underMocks("rows.cjs", source, "preview");
  assert.deepEqual(
    flagged(preview),
    bad.filter((name) => !unknownInPreview.includes(name)),
  );
});

test("a value that resolves late is named before the SDK refuses it, at the caller of a component", async () => {
  const events = await underMocks(
    "late.ts",
    program(`class Store extends pulumi.ComponentResource {
  constructor(opts: {}) { super("acme:index:Store", "store", {}, opts); }
}
const never = new Promise(() => {});
new Store({ dependsOn: [new aws.iam.Group("a").arn, never] });`),
  );
  const [first, ...later] = events().filter(({ event }) => event !== "registered");
  assert.match(first.detail, /holds "arn:a"\n {2}at late\.ts:10:1/);
  assert.ok(later.some(({ detail }) => detail === REFUSAL));
});

const pinned = (userData) => `const role = new aws.iam.Role("node", { assumeRolePolicy: "{}" });
const cluster = new eks.Cluster("demo", { skipDefaultNodeGroup: true, instanceRoles: [role] });
new eks.ManagedNodeGroup("tuned", { cluster, nodeRole: role, userData: ${userData} });`;

test("user data is checked as it resolves, and left alone while it is unknown", async () => {
  const source = program(pinned("pulumi.interpolate`#!/bin/bash\necho ${role.arn}`"));
  const preview = await underMocks("data.ts", source, "preview");
  assert.deepEqual(
    preview().filter(({ event }) => event !== "registered"),
    [],
  );
  assert.ok(names(preview).includes("tuned"));
  const update = await underMocks("data.ts", source);
  assert.match(
    update("error").join(),
    /^error: \[runtime\] willjoin\[no-bootstrap\].*at data\.ts:8:1/s,
  );
  assert.deepEqual(update("rejected"), [
    "willjoin stopped the program for no-bootstrap at data.ts:8",
  ]);
});

test("it can warn instead, and then changes no resource and prints no secret", async () => {
  const body = `${pinned('pulumi.secret("hunter2.sh")')}
new aws.ec2.LaunchTemplate("t", { userData: btoa(\`echo \${role.arn}\`) });
new aws.iam.Group("g", {}, { dependsOn: pulumi.secret<any>([{ hunter2: 1 }, "hunter2"]) });`;
  const [plain, guarded] = [
    await underMocks("warn.ts", program(body, "")),
    await underMocks("warn.ts", program(body, 'guard({ failOn: "never" });')),
  ];
  const sorted = (events) =>
    events("registered")
      .map((it) => JSON.stringify(it))
      .sort();
  assert.deepEqual(sorted(guarded), sorted(plain));
  const rules = guarded("warning").map((line) => /willjoin\[(.+?)\]/.exec(line)[1]);
  assert.deepEqual(rules.sort(), [
    "not-a-resource",
    "not-a-resource",
    "output-in-string",
    "path-as-contents",
  ]);
  assert.doesNotMatch(guarded("warning").join(), /hunter2/);
  assert.deepEqual([guarded("error"), guarded("thrown")], [[], []]);
});

test("it knows what the installed release throws on, which mocks do not show", async () => {
  const body = pinned('undefined, bootstrapExtraArgs: "--use-max-pods false"');
  assert.match((await underMocks("eks.ts", program(body)))("error")[0], /not supported on AL2023/);
  const ignoring = program(body, 'guard({ ignore: ["rejected-eks-option"] });');
  assert.ok(names(await underMocks("eks.ts", ignoring)).includes("tuned"));
});

test("a wrong call says what is wrong", async () => {
  const calls = {
    "": /runInPulumiStack/,
    "{ failOn: 1 }": /failOn must be/,
    "{ warn: true }": /no option `warn`/,
    "{ ignore: ['x'] }": /no rule `x`/,
  };
  for (const [options, message] of Object.entries(calls)) {
    const source = `require("willjoin/pulumi").guard(${options})`;
    assert.match(
      (await run(process.execPath, ["-e", source], { cwd: project.folder })).stderr,
      message,
    );
  }
});

test("the example of the docs prints what they show", async () => {
  const page = fs.readFileSync(inRepository("docs/pulumi.md"), "utf8");
  const [, source, shown] = /```ts title="guarded.ts"\n(.*?)```\s*```text\n(.*?)\n```/s.exec(page);
  const [logged] = (await underMocks("guarded.ts", source, "preview"))("error");
  assert.equal(logged.replace("[runtime] ", ""), shown);
});

test("before version 3, a component that hides its options is checked through its children", async () => {
  const cwd = path.join(project.folder, "old");
  write(cwd, {
    "node_modules/@pulumi/eks/package.json": '{ "version": "2.8.1" }',
    "index.js": `const pulumi = require("@pulumi/pulumi");
      const aws = require("@pulumi/aws");
      require("willjoin/pulumi").guard({ failOn: "never" });
      const parent = new pulumi.ComponentResource("eks:index:NodeGroupV2", "nodes");
      const userData = btoa("#!/bin/bash\\n/etc/eks/bootstrap.sh demo --max-pods 9");
      new aws.ec2.LaunchTemplate("nodes-launchTemplate", { imageId: "ami-1", userData }, { parent });`,
  });
  const { stdout } = await run(process.execPath, ["../mocks.cjs", "index.js"], { cwd });
  assert.deepEqual(stdout.match(/(?<=willjoin\[)[a-z-]+/g), ["bad-bootstrap-argument"]);
});
