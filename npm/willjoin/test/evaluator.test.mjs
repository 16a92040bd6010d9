// The source evaluator, against Node itself.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { install } from "./support.mjs";

const project = install();
const willjoin = project.require("willjoin");

function rendered(body) {
  const program = `const aws = require("@pulumi/aws");
    const userData = btoa("# " + (() => { ${body}\n})());
    const { id } = new aws.ec2.LaunchTemplate("t", { userData });
    new aws.eks.NodeGroup("g", { launchTemplate: { id } });`;
  const { node_groups, errors } = willjoin.render({
    "Pulumi.yaml": "runtime: nodejs",
    "index.js": program,
  });
  assert.deepEqual(errors, [], body);
  return node_groups[0].user_data.slice(2);
}

const inNode = (body, env) => new Function("require", "process", body)(project.require, { env });

test("it gives what Node gives", () => {
  const snippets = fs.readFileSync(new URL("pulumi/snippets.txt", import.meta.url), "utf8");
  for (const body of snippets.trim().split("\n")) assert.equal(rendered(body), inNode(body), body);
});

test("what it says it knows holds for any value of what it does not", () => {
  const statements = [
    "if (u) s += 'a';",
    "if (u === 'x') o.k = 'b'; else a.push('c');",
    "s += u ? 'd' : 'd';",
    "s += u ?? 'e';",
    "o = { ...o, ...(u && { k: 'f' }) };",
    "o = u ? { k: 'g', n: 1 } : o;",
    "for (const c of (u || '').split('')) a.push(c);",
    "for (let i = 0; i < (u || '').length; i++) n++;",
    "for (const v of [1, 2]) { if (u) break; n += v; }",
    "(() => { if (!u) return; s += 'h'; })();",
    "switch (u) { case 'x': n = 5; break; default: s += 'i'; }",
    "o[u] = 'j';",
    "a = a.filter((v) => v !== u);",
    "u && a.reverse();",
    "try { if (u) throw new Error(); n++; } catch { s += 'k'; }",
    "s += 'l'; n++; a.push('m');",
  ];
  let known = 0;
  for (const [first, second] of statements.flatMap((one) => statements.map((two) => [one, two]))) {
    const body = `const u = process.env.U; let s = "", n = 0, a = ["y", "z"], o = { k: "", n: 0 };
      ${first} ${second} return [s, n, a[0], a.length, o.k, o.n].map(String).join("|");`;
    const parts = rendered(body).split(/«.*?»/);
    known += parts.join("").replaceAll("|", "").length;
    const pattern = new RegExp(`^${parts.map((part) => part.replaceAll("|", "\\|")).join(".*")}$`);
    for (const U of [undefined, "", "x", "y", "k"])
      assert.match(inNode(body, { U }), pattern, `${body} with ${U}`);
  }
  assert.ok(known > statements.length ** 2 * 2, "not all is a hole");
});
