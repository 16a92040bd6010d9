import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";

import { home, scenario } from "./support.mjs";

// Links like this are out in the world. Never change it.
const VERSION_1 =
  "v1.eJxFzs0JwjAYBuBVwnuOxXoz0Am8e7EiqfmMweaHJLVCyCxu4QJdzINQB3jgKbiZkRLEqSDIfIeA85lSYxU4Mr0yBHRcPsubwPEwTkEgTSH4mFH5qmYa_mCmgXWsMGnNxSjWsR7Smk3bg9XeoZ455DWbJ60wUc7G6QRRYL2aRjpSTMY7CLT7Ztc2W3Do6Kdw-B2sdFKTQq1fQe5AsA";

const fragmentOf = (json) => `v1.${deflateSync(JSON.stringify(json)).toString("base64url")}`;
const contentsOf = (fragment) =>
  JSON.parse(inflateSync(Buffer.from(fragment.slice("v1.".length), "base64url")));

scenario(
  "a link says that it holds the text, and restores files and pickers",
  async (app, page) => {
    const text = 'web = { name = "größe 🚀", ami_id = "ami-1" }';
    await app.paste(text);
    await app.pick("Module version", "18.31.2");
    const link = await app.share();
    assert.match(await page.getByRole("dialog").textContent(), /holds the full text of 1 file/);
    await app.press("Copy link");
    await page.getByText("Copied.").waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), link);

    await page.goto("about:blank");
    await app.open(link);
    assert.equal(await app.source(), text);
    assert.match(await app.results.textContent(), /eks\/aws 18\.31\.2/);
    await app.paste("# changed");
    assert.equal(page.url(), home);
  },
);

scenario("a link of version 1 opens, and the text that it replaces is kept", async (app, page) => {
  await app.paste("# typed");
  await page.goto(`${home}#${VERSION_1}`);
  await app.button("notes.md").waitFor();
  await app.settle();
  assert.deepEqual(await app.rules(), ["no-bootstrap"]);
  assert.equal(await app.underlined(), 'ami_id = "ami-1"');
  assert.equal(await page.getByLabel("Module version").inputValue(), "19.21.0");
  await app.press("Bring it back");
  assert.equal(await app.source(), "# typed");
});

scenario("a link that 0.1.0 wrote opens with all that it holds", async (app, page) => {
  const file = new URL("../../../tests/released/0.1.0/share-link.txt", import.meta.url);
  const stored = readFileSync(file, "utf8").trim();
  await page.goto(`${home}#${stored}`);
  await app.button("group.tf").waitFor();
  await app.settle();
  // The link picks a self-managed group, which the module bootstraps.
  assert.deepEqual(await app.rules(), []);
  assert.match((await app.texts(".facts"))[0], /^Self-managed.*Kubernetes 1\.30/);
  const again = new URL(await app.share()).hash.slice(1);
  assert.deepEqual(contentsOf(again), contentsOf(stored));

  await app.keys("Escape");
  await app.pick("Group", "managed");
  assert.deepEqual(await app.rules(), ["no-bootstrap"]);
});

scenario("a broken, newer or oversized link is refused, and loses nothing", async (app, page) => {
  await app.paste("# typed");
  const refusals = [
    [VERSION_1.slice(0, -9), /link is broken/],
    ["v1.%%%", /link is broken/],
    [fragmentOf({ files: [] }), /link is broken/],
    [fragmentOf({ files: [{ path: "../up", text: "" }] }), /link is broken/],
    [VERSION_1.replace("v1", "v2"), /newer playground/],
    [fragmentOf({ files: [{ path: "a", text: " ".repeat(9 << 20) }] }), /more than 8 MiB/],
  ];
  for (const [fragment, message] of refusals) {
    await page.goto(`${home}#${fragment}`);
    await app.messages.getByText(message).waitFor();
    assert.equal(await app.source(), "# typed");
    await app.press("Dismiss");
  }
});
