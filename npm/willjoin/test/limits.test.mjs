// Past each limit comes a refusal that names it, and below it an answer, under caps that a runaway would break.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { chain, withUserData } from "./fixtures.mjs";
import { folderWith, inRepository, native, run } from "./support.mjs";

const MIB = 1 << 20;
const WASM_PAGES_PER_MIB = 16;
const CPU_SECONDS = 30;

const capped = (limits, ...command) => ["prlimit", `--cpu=${CPU_SECONDS}`, ...limits, ...command];
const BUILDS = {
  native: (mib) => capped([`--data=${mib * MIB}`], native),
  WASM: (mib) =>
    capped(
      [],
      process.execPath,
      `--wasm-max-mem-pages=${mib * WASM_PAGES_PER_MIB}`,
      "--max-old-space-size=128",
      inRepository("npm/willjoin/lib/command.js"),
    ),
};

/** A gigabyte of spaces in a megabyte. Gzip members may follow one another. */
const gzipBomb = Buffer.concat(Array(32).fill(gzipSync(Buffer.alloc(32 * MIB, " "))));
const aliasBomb = Array.from({ length: 40 }, (_, n) =>
  n ? `a${n}: &a${n} [*a${n - 1}, *a${n - 1}]\n` : "a0: &a0 x\n",
).join("");
const userData = (data) => ({ files: { data }, path: "data", status: 0 });
const nodeClass = (rest) => ({
  files: {
    "class.yaml": `apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec: { amiSelectorTerms: [{ alias: al2023@latest }] }\n${rest}`,
  },
  says: "1 node group",
  status: 0,
});
const calls = (source) =>
  `module "a" { source = "${source}" }\nmodule "b" { source = "${source}" }`;
const loops =
  "[for a in range(1024) : [for b in range(1024) : length(range(a, a + 1000 + b % 2))]]";

const repeated = (length, line) => Array.from({ length }, (_, n) => line(n)).join("");
const BOOTSTRAP = "/etc/eks/bootstrap.sh demo";
const group = (name, script, comment = "") => `resource "aws_launch_template" "${name}" {
  image_id = "ami-1"
  ${comment}
  user_data = base64gzip(${script})
}
resource "aws_eks_node_group" "${name}" {
  launch_template { id = aws_launch_template.${name}.id }
}\n`;
const ignoredGroup = (n) =>
  group(
    `g${n}`,
    JSON.stringify(`#!/bin/bash -e\nyum -y install jq\n${BOOTSTRAP}\n`),
    "# willjoin: ignore[errexit-before-bootstrap] the mirror is ours",
  );
const fallibleLine = (n) => (n % 2 ? `systemctl start u${n}\n` : `yum install p${n}\n`);
const splat = `resource "aws_launch_template" "n" { count = 2000 }
resource "aws_eks_node_group" "n" {
  count = 2000
  launch_template { id = element(aws_launch_template.n[*].id, count.index) }
}`;
const largeMap = (keys) => `m = {\n${repeated(keys, (n) => `k${n} = {}\n`)}}`;
const eachKeyIsFound = "length([for k, v in local.m : k if contains(keys(local.m), k)])";
const fanOut = Object.fromEntries([
  ...Array.from({ length: 24 }, (_, n) => [`m${n}/main.tf`, calls(`../m${n + 1}`)]),
  ["m24/main.tf", 'resource "aws_eks_node_group" "g" {}'],
]);

const python = (source) => ({ "Pulumi.yaml": "runtime: python", "__main__.py": source });

/** A case without a `path` checks its folder. `size` lengthens that file, and takes no disk. */
const CASES = {
  "nesting in Python": { files: python("x = " + "[".repeat(1e6)), says: "64 levels" },
  "a loop in Python": {
    files: python("a = []\nwhile True: a.append({})"),
    says: "evaluation steps",
  },
  "calls in Python": {
    files: python("class A:\n  def __str__(self): return f'{[str(x) for x in [self]]}'\nstr(A())"),
    says: "inside one another",
  },
  "the longest chains in Python": {
    files: python(
      `# NodeGroup of pulumi\na = ''${" + 'a'".repeat(3900)}\nb = lambda: ${"-".repeat(490)}1\nc = ${"lambda: ".repeat(490)}1`,
    ),
    says: "No node group",
    status: 0,
  },
  "a source file": { files: { "main.tf": "" }, path: "main.tf", size: 4096 * MIB, says: "16 MiB" },
  "a plan": {
    files: { "plan.json": '{"format_version":"1.2"' },
    path: "plan.json",
    size: 4096 * MIB,
    mib: 1024,
    says: "512 MiB",
  },
  nesting: { files: withUserData("[".repeat(1e6) + "]".repeat(1e6)), says: "64 nested levels" },
  "a module that calls itself twice": { files: { "main.tf": calls("./") }, says: "32 levels" },
  "modules that call each other": {
    files: { "a/main.tf": calls("../b"), "b/main.tf": calls("../a") },
    says: "32 levels",
  },
  instances: {
    files: { "main.tf": 'resource "aws_eks_node_group" "g" { count = 1e9 }' },
    says: "10000 instances",
  },
  "modules that each call two more": { files: fanOut, says: "50000 instances" },
  "nested counts": {
    files: {
      "main.tf": 'module "m" {\n  source = "./m"\n  count = 5000\n}',
      "m/main.tf": 'resource "aws_eks_node_group" "g" { count = 5000 }',
    },
    says: "50000 instances",
  },
  "many calls of the EKS module, each with many groups": {
    files: {
      "main.tf": `locals {\n${largeMap(5000)}\n}
module "eks" {
  source = "terraform-aws-modules/eks/aws"
  version = "20.31.0"
  count = 5000
  eks_managed_node_groups = local.m
}`,
    },
    says: "50000 instances",
  },
  "a string that doubles": { files: chain(40, '"${§}${§}"'), says: "16 MiB" },
  // It uses about 230 MB, but the native cap also counts what the allocator only reserves.
  "a list that doubles": { files: chain(40, "concat(§, §)", "[1]"), mib: 768, says: "16 MiB" },
  "a gzip bomb as a file": { files: { data: gzipBomb }, path: "data", says: "16 MiB" },
  "a gzip bomb as user data": {
    files: {
      "main.tf": withUserData("X")["main.tf"].replace("base64encode(X)", 'filebase64("data")'),
      data: gzipBomb,
    },
    says: "16 MiB",
  },
  "an alias bomb in yamldecode": {
    files: { ...withUserData('jsonencode(yamldecode(file("data")))'), data: aliasBomb },
    says: "16 MiB",
  },
  // These two are only walked along known paths, so their aliases are never expanded.
  "an alias bomb in a manifest": nodeClass(aliasBomb),
  "an alias bomb in a NodeConfig": {
    ...userData(`apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n${aliasBomb}`),
    says: "1 node group",
  },
  "layers of base64 around a hole": {
    files: chain(40, "base64encode(§)", "uuid()"),
    says: "unknown",
    status: 0,
  },
  "a shell function that doubles its arguments": {
    ...userData('#!/bin/bash\nf() { f "$@" "$@"; }; f a\n'),
    says: "too much to follow",
  },
  "a script that nests past its parser's limit": {
    ...userData(`#!/bin/bash\n${"if a; then ".repeat(200)}b${"; fi".repeat(200)}\n`),
    says: "too much to follow",
  },
  "a script of very many variables": {
    ...userData(`#!/bin/bash\n${Array.from({ length: 19e3 }, (_, n) => `a${n}=\n`).join("")}`),
    says: "too large",
    status: 1,
  },
  "a script that keeps changing its many variables": {
    ...userData(`#!/bin/bash\n${repeated(19e3, (n) => `a${n % 490}=\n`)}`),
    says: "too large",
    status: 1,
  },
  // These five are within the limits, and would break the caps if their cost were quadratic.
  "2,000 groups that each have an ignore comment": {
    files: { "main.tf": repeated(2000, ignoredGroup) },
    says: "2000 ignored",
    status: 0,
  },
  "10,000 lines that can fail": {
    files: {
      "main.tf": group("g", 'file("node.sh")'),
      "node.sh": `#!/bin/bash -e\n${repeated(1e4, fallibleLine)}${BOOTSTRAP}\n`,
    },
    says: "any of these 10000 commands",
    status: 1,
  },
  "a splat in each of 2,000 instances": {
    files: { "main.tf": splat },
    says: "2000 node groups. 0 errors",
    status: 0,
  },
  "keys() for each of 10,000 keys": {
    files: withUserData(`${eachKeyIsFound} == 10000 ? "" : file("absent")`, largeMap(1e4)),
    says: "1 node group. 0 errors",
    status: 0,
  },
  "an object of 100,000 keys": {
    files: withUserData('""', largeMap(1e5)),
    says: "1 node group. 0 errors",
    status: 0,
  },
  "a megabyte of objects on one line": nodeClass(
    `a: [${'{"a":"0123456789abcdef"},'.repeat(4e4)}]\n`,
  ),
  "endless evaluation": { files: withUserData(loops), says: "steps" },
  // Terraform itself refuses it, so it is no limit of willjoin's.
  "a huge range": { files: withUserData('join("", range(1e15))'), says: "1024", status: 1 },
  "file() outside the root": {
    files: {
      "repo/.git/HEAD": "",
      "repo/main.tf": withUserData('file("../big")')["main.tf"],
      big: "",
    },
    path: "big",
    check: "repo",
    size: 4096 * MIB,
    says: "lies outside the repository",
    status: 0,
  },
};

for (const [name, { files, size, says, mib = 512, status = 2, ...paths }] of Object.entries(
  CASES,
)) {
  test(name, async () => {
    const cwd = folderWith(files);
    if (size) fs.truncateSync(path.join(cwd, paths.path), size);
    const check = async ([build, command]) => {
      const [program, ...args] = [...command(mib), "check", paths.check ?? paths.path ?? "."];
      const result = await run(program, args, { cwd });
      const shown = `${build}: ${result.stdout.slice(0, 2000)}${result.stderr}`;
      assert.equal(result.status, status, shown);
      assert.ok(result.stdout.includes(says), shown);
    };
    await Promise.all(Object.entries(BUILDS).map(check));
  });
}

test("the caps do stop a run that needs more", async () => {
  const cwd = folderWith({ "plan.json": "" });
  fs.truncateSync(path.join(cwd, "plan.json"), 4096 * MIB);
  for (const command of Object.values(BUILDS)) {
    const [program, ...args] = [...command(256), "check", "plan.json"];
    assert.doesNotMatch((await run(program, args, { cwd })).stdout, /512 MiB/);
  }
});
