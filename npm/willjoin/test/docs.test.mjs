// Runs the examples as the docs print them.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { chromium } from "playwright-core";
import { build, createServer, preview } from "vite";

import {
  component,
  inRepository,
  install,
  python,
  readFolder,
  succeed,
  write,
} from "./support.mjs";

const { folder } = install();
for (const page of ["npm/willjoin/README.md", "docs/component.md"]) {
  const blocks = fs
    .readFileSync(inRepository(page), "utf8")
    .matchAll(/```\w+ title="(.+?)"\n(.*?)```/gs);
  write(folder, Object.fromEntries([...blocks].map(([, name, code]) => [name, code])));
}
write(path.join(folder, "infra"), readFolder(inRepository("examples/template-upgrade")));

test("Node, from ESM and CommonJS", async () => {
  const node = (file) => succeed(process.execPath, [file], { cwd: folder });
  assert.match(await node("check.mjs"), /error\[contents-as-path\]/);
  assert.match(await node("user-data.cjs"), /^al2023-bootstrap-sh at line 2: /);
});

test("Python, on wasmtime", async () => {
  fs.copyFileSync(component, path.join(folder, path.basename(component)));
  assert.match(
    await succeed(python, ["check.py", "infra"], { cwd: folder }),
    /^error contents-as-path main\.tf:\d+/,
  );
});

test("Vite, built and in development, in Chromium", async (context) => {
  write(folder, {
    "index.html": '<!doctype html><body><script type="module" src="/main.js"></script>',
  });
  const address = { host: "127.0.0.1", port: 0 };
  const config = { root: folder, logLevel: "error", server: address, preview: address };
  await build(config);
  const executablePath = (await succeed("which", ["chromium"])).trim();
  const browser = await chromium.launch({ executablePath });
  context.after(() => browser.close());
  for (const server of [await preview(config), await (await createServer(config)).listen()]) {
    context.after(() => server.close());
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls.local[0]);
    assert.match(await page.locator("pre").textContent(), /error\[merged-not-mime\]/);
    await page.close();
  }
});
