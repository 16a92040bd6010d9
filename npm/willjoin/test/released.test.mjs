// A host that was written for an earlier release runs today's component.

import assert from "node:assert/strict";
import { test } from "node:test";

import { component, inRepository, python, succeed } from "./support.mjs";

test("the host of 0.1.0 gets its findings, groups and user data", async () => {
  const host = inRepository("tests/released/0.1.0/wasmtime_host.py");
  const output = await succeed(python, [host, component, inRepository("examples/hardening")]);
  const { text, json, report, rendering } = JSON.parse(output);
  const [finding] = report.findings;
  assert.equal(finding.rule, "errexit-before-bootstrap");
  assert.equal(finding.fingerprint, JSON.parse(json).findings[0].fingerprint);
  assert.equal(finding.fix.edits[0].text, " || true");
  assert.equal(report["node-groups"][0].verdict, "at-risk");
  assert.match(rendering["node-groups"][0]["user-data"], /mount -a/);
  assert.match(text, /warning\[errexit-before-bootstrap\]/);
});
