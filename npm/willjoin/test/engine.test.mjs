// The real Pulumi CLI runs the released policy pack, and feeds the command.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";

import { findings, folderForManyFiles, newStack, violations } from "./engine/support.mjs";
import { project } from "./pulumi/support.mjs";
import { inRepository, succeed, version, write } from "./support.mjs";

const FAILED = 255;
const FOUND = 1;
const TEMPLATE = "aws:ec2/launchTemplate:LaunchTemplate";
const OLD_BOOTSTRAP = "al2023-bootstrap-sh";
const CHECK = "willjoin check - --format json";

/** The blocks of code in one section of the manual. */
function blocksOf(heading) {
  const page = fs.readFileSync(inRepository("docs/pulumi.md"), "utf8");
  const section = page.split("\n## ").find((text) => text.startsWith(`${heading}\n`));
  return [...section.matchAll(/```\w+\n(.*?)\n```/gs)].map(([, code]) => code);
}
const [installPack, previewWithPack, packConfig] = blocksOf("The policy pack");
const [checkPreview, renderExport] = blocksOf("Previews and exports")[0].split("\n");

// The pack is installed as the manual says, in a folder that has nothing but the released archive.
const archive = `willjoin-policy-pack-${version}.tgz`;
const downloads = folderForManyFiles();
fs.copyFileSync(inRepository("dist", archive), path.join(downloads, archive));
await succeed("sh", ["-ec", installPack], {
  cwd: downloads,
  env: { npm_config_prefer_offline: "true", npm_config_audit: "false" },
});
const WITH_PACK = `--policy-pack ${downloads}/willjoin-policy-pack`;

async function typesIn(stack) {
  const { deployment } = JSON.parse(await stack.shell(0, "pulumi stack export"));
  return deployment.resources.map(({ type }) => type);
}

describe("the real engine", { concurrency: 2 }, () => {
  test("a sound program goes up, and later faults are seen in previews and exports", async () => {
    const stack = await newStack("python");
    const atTemplate = `${OLD_BOOTSTRAP} ${stack.lineOf("__main__.py", "LaunchTemplate(")}`;

    const up = "pulumi up --yes --skip-preview";
    const sound = await stack.shell(0, `${up} -c userData=sound ${WITH_PACK}`);
    assert.match(sound, /willjoin@v/);
    assert.deepEqual(violations(sound), []);
    const report = JSON.parse(await stack.shell(0, `pulumi stack export | ${CHECK}`));
    assert.deepEqual(report.findings, []);
    assert.equal(report.node_groups[0].verdict, "no-fault-found");
    assert.match(await stack.shell(0, renderExport), /apiServerEndpoint: https:\/\/demo/);

    // With a refresh, the sound template comes first in the preview, and the faulty one later.
    const refreshed = "pulumi preview --json --show-sames --refresh -c userData=old";
    assert.deepEqual(findings(await stack.shell(FOUND, `${refreshed} | ${CHECK}`)), [atTemplate]);

    write(stack.folder, { "policy.json": '{ "node-errors": "advisory" }' });
    const lenient = `${WITH_PACK} --policy-pack-config policy.json`;
    const warned = await stack.shell(0, `${up} -c userData=old-and-secret ${lenient}`);
    assert.deepEqual(violations(warned), [`advisory node-errors ${OLD_BOOTSTRAP}`]);
    const encrypted = await stack.shell(0, "pulumi stack export | willjoin check -");
    assert.match(encrypted, /`userData` is an encrypted secret/);
    const decrypted = await stack.shell(FOUND, `pulumi stack export --show-secrets | ${CHECK}`);
    assert.deepEqual(findings(decrypted), [atTemplate]);
    assert.doesNotMatch(warned + decrypted, /hunter2/);
  });

  test("a faulty program fails its first preview, and the check of that preview", async () => {
    const stack = await newStack("python");
    assert.match(await stack.shell(0, "pulumi stack export | willjoin check -"), /No node group/);

    await stack.shell(0, "pulumi config set userData old");
    const stopped = await stack.shell(FAILED, previewWithPack.replace("PATH", downloads));
    assert.deepEqual(violations(stopped), [`mandatory node-errors ${OLD_BOOTSTRAP}`]);

    const text = await stack.shell(FOUND, checkPreview);
    assert.ok(text.startsWith(`error[${OLD_BOOTSTRAP}]`), text);
    assert.ok(text.includes(`at: ${stack.lineOf("__main__.py", "LaunchTemplate(")}:1`), text);
  });

  test("user data that a preview cannot know is stopped before its template is made", async () => {
    const stack = await newStack("python");
    const up = `pulumi up --yes -c userData=old-with-endpoint ${WITH_PACK}`;
    const [preview, update] = (await stack.shell(FAILED, up)).split("Updating (dev)");
    assert.deepEqual(violations(preview), []);
    assert.deepEqual(violations(update), [`mandatory node-errors ${OLD_BOOTSTRAP}`]);
    const made = await typesIn(stack);
    assert.ok(made.includes("aws:eks/cluster:Cluster") && !made.includes(TEMPLATE), `${made}`);
  });

  test("the stack's policies stop an update at its preview, and heed the manual's config", async () => {
    const stack = await newStack("python");
    const late = "-c userData=sound -c policiesLast=true";
    const up = `pulumi up --yes ${late} -c amiType=AL2023_x86_64_STANDARD ${WITH_PACK}`;
    const stopped = await stack.shell(FAILED, up);
    assert.deepEqual(violations(stopped), [
      "advisory stack-warnings group-not-after-policies",
      "mandatory stack-errors group-template-conflict",
    ]);
    assert.doesNotMatch(stopped, /Updating \(dev\)/);

    write(stack.folder, { "policy.json": packConfig });
    await stack.shell(0, "pulumi config rm amiType");
    const preview = `pulumi preview ${late} ${WITH_PACK}`;
    const passed = await stack.shell(0, `${preview} --policy-pack-config policy.json`);
    assert.deepEqual(violations(passed), []);
  });

  test("what an installed package makes is at the user's constructor, or nowhere", async () => {
    const stack = await newStack("library");
    const preview = "pulumi preview --json --show-sames | tee preview.json";
    const report = await stack.shell(0, `${preview} | ${CHECK} --fail-on never`);
    assert.deepEqual(findings(report), [
      "no-bootstrap nowhere",
      `no-bootstrap ${stack.lineOf("__main__.py", "acme.Nodes(")}`,
    ]);
    const text = await stack.shell(0, "willjoin check --fail-on never - <preview.json");
    assert.ok(text.includes(`resource: urn:pulumi:dev::demo::${TEMPLATE}::by-function`), text);
  });

  test("a TypeScript program is stopped by the pack, the check and the guard", async () => {
    const stack = await newStack("typescript");
    fs.symlinkSync(
      path.join(project.folder, "node_modules"),
      path.join(stack.folder, "node_modules"),
    );
    const atTemplate = stack.lineOf("index.ts", "LaunchTemplate(");

    const stopped = await stack.shell(FAILED, `pulumi preview ${WITH_PACK}`);
    assert.deepEqual(violations(stopped), [`mandatory node-errors ${OLD_BOOTSTRAP}`]);

    const report = await stack.shell(FOUND, `pulumi preview --json --show-sames | ${CHECK}`);
    assert.deepEqual(findings(report), [`${OLD_BOOTSTRAP} ${atTemplate}`]);

    // Stopping must not take the program gigabytes of memory.
    const capped = "NODE_OPTIONS=--max-old-space-size=512";
    const guarded = await stack.shell(FAILED, `${capped} pulumi preview -c guard=true`);
    assert.match(guarded, /error: willjoin stopped the program/);
    assert.match(guarded, new RegExp(`willjoin\\[${OLD_BOOTSTRAP}\\].*\\s+at ${atTemplate}:`));
  });
});
