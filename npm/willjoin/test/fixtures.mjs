// Every case of the rules' tests, the examples, and input at and past each limit.

import fs from "node:fs";

import { inRepository, readFolder } from "./support.mjs";

export const withUserData = (expression, locals = "") => ({
  "main.tf": `locals {\n${locals}\n}
resource "aws_launch_template" "t" { user_data = base64encode(${expression}) }
resource "aws_eks_node_group" "g" {
  launch_template { id = aws_launch_template.t.id }
}\n`,
});

const nest = (depth, open, inside, close) => open.repeat(depth) + inside + close.repeat(depth);

/** Locals that each wait on the one before, the first of which is `last`. */
export function chain(length, form, last = '"x"') {
  const link = (_, index) => `l${index + 1} = ${form.replaceAll("§", `local.l${index}`)}`;
  return withUserData(
    `local.l${length}`,
    [`l0 = ${last}`, ...Array.from({ length }, link)].join("\n"),
  );
}

const userData = (text) => ({ ...withUserData('file("data")'), data: text });

const FORMS = {
  parentheses: (depth) => withUserData(nest(depth, "(", '"x"', ")")),
  calls: (depth) => withUserData(nest(depth, "upper(", '"x"', ")")),
  templates: (depth) => withUserData(nest(depth, '"a${', "1", '}"')),
  objects: (depth) => withUserData(`yamlencode(${nest(depth, "{ a = ", "1", " }")})`),
  operators: (depth) => withUserData(`1${" + 1".repeat(depth)}`),
  conditions: (depth) => withUserData(nest(depth, 'false ? "a" : ', '"b"', "")),
  json: (depth) => ({ "main.tf.json": `{"locals":{"a":${nest(depth, "[", "", "]")}}}` }),
  yaml: (depth) => userData(`kind: NodeConfig\nspec: ${nest(depth, "[", "", "]")}\n`),
  toml: (depth) => userData(`[settings]\na = ${nest(depth, "[", "", "]")}\n`),
  shell: (depth) => userData(`#!/bin/bash\n${nest(depth, "if a; then ", "b", "; fi")}\n`),
  substitutions: (depth) => userData(`#!/bin/bash\n${nest(depth, 'echo "$(', "b", ')"')}\n`),
  lists: (depth) => userData(`#!/bin/bash\na${" && a".repeat(depth)}\n`),
};

const program = (source) => ({ "Pulumi.yaml": "runtime: nodejs", "index.ts": source });

const PROGRAMS = {
  arrays: (depth) => `x = ${nest(depth, "[", "1", "]")}`,
  objects: (depth) => `JSON.stringify(${nest(depth, "{ a: ", "1", " }")})`,
  calls: (depth) => nest(depth, "String(", "1", ")"),
  templates: (depth) => nest(depth, "`${", "1", "}`"),
  callbacks: (depth) => nest(depth, "[1].map(() => ", "1", ")"),
  arrows: (depth) => nest(depth * 8, "a => ", "1", ""),
  conditions: (depth) => nest(depth * 4, "u ? 1 : ", "2", ""),
  negations: (depth) => nest(depth * 8, "!", "1", ""),
  branches: (depth) => nest(depth * 8, "if (u) a(); else ", "b();", ""),
  types: (depth) => `let a: ${nest(depth * 2, "A<", "B", ">")};`,
  members: (depth) => `a${".b()".repeat(depth * 4)}`,
  recursion: (depth) => `const f = (n) => n && [1].map(() => f(n - 1)); f(${depth});`,
  classes: (depth) =>
    `let A = class {}; for (let i = 0; i < ${depth * 4}; i++) A = class extends A {}; new A();`,
};

function* limits() {
  for (const [name, form] of Object.entries(PROGRAMS)) {
    for (const depth of [20, 30, 60, 63, 5000]) yield [`js-${name}-${depth}`, program(form(depth))];
  }
  const deepFile = `x = ${nest(62, "[", "1", "]")}`;
  const parsedLate = 'const f = (n) => (n ? f(n - 1) : require("./deep")); f(120);';
  yield ["js-parsed-at-depth", { ...program(parsedLate), "deep.ts": deepFile }];
  const lookedUp = 'require("@pulumi/eks").Cluster.get("c", "id").eksCluster.name;';
  yield ["js-looked-up-cluster", program(lookedUp)];
  yield ["js-endless", program("for (;;) [{}];")];
  yield ["js-doubling", program('let s = "a"; for (;;) s += s;')];
  for (const [name, form] of Object.entries(FORMS)) {
    for (const depth of [30, 60, 63, 64, 65, 100, 5000]) yield [`${name}-${depth}`, form(depth)];
  }
  const links = ["§", "upper(§)", '"a${§}"', "try(§, 1)", "[for a in [1] : §][0]", "true ? § : 1"];
  for (const [index, form] of links.entries()) {
    for (const length of [120, 165, 250, 505, 2000])
      yield [`chain-${index}-${length}`, chain(length, form)];
  }
  const deep = nest(60, "(", "1", ")");
  yield ["parsed-at-depth", { ...chain(500, "§", 'templatefile("t", {})'), t: `\${${deep}}` }];
  yield ["doubling", chain(40, '"${§}${§}"')];
  yield ["modules", { "main.tf": 'module "again" { source = "./" }' }];
  yield ["includes", { ...withUserData('templatefile("t", {})'), t: '${templatefile("t", {})}' }];
  const again = "templatestring(t, { t = t })";
  yield [
    "strings",
    withUserData("templatestring(local.t, { t = local.t })", `t = "$\${${again}}"`),
  ];
  yield ["wide", withUserData('format("%999999999999s", 1)')];
  yield ["far", withUserData('substr("abc", 4294967297, 4294967297)')];
  yield ["many", { "main.tf": 'resource "aws_eks_node_group" "g" { count = 4294967297 }' }];
  yield ["not-utf-8", { "main.tf": Buffer.from([0x23, 0xff, 0xfe, 0x0a]) }];
}

function* foldersIn(parent) {
  for (const name of fs.readdirSync(inRepository(parent))) {
    yield [name, readFolder(inRepository(parent, name))];
  }
}

export const fixtures = () => [
  ...foldersIn("target/fixtures"),
  ...foldersIn("examples"),
  ...limits(),
];
