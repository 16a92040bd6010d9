import assert from "node:assert/strict";

import { example, scenario, serve, site } from "./support.mjs";

scenario("markup in user data, names and errors stays text", async (app, page) => {
  const markup = "<img src=x onerror=alert(1)><b id=injected>bold</b>";
  const source = example("hardening/main.tf")
    .replace("mount -a", `mount '${markup}'`)
    .replace("hardened =", `"${markup}" =`);
  await app.paste(source);
  for (const place of [".line", ".quote", ".step-title", ".group h2"]) {
    assert.ok(
      (await app.texts(place)).some((text) => text.includes("<img src=x")),
      place,
    );
  }
  await page.locator(".cm-lintRange:not(.cm-related)").hover();
  await page.locator(".cm-tooltip-lint").waitFor();
  await app.drop({ "<b id=injected>.tf": "resource {{", "<b id=injected>.bin": "\0" });
  assert.match(await app.results.textContent(), /<b id=injected>\.tf/);
  assert.equal(await page.locator("#injected, main img").count(), 0);
});

async function tryFetching(addresses) {
  const results = await Promise.allSettled(
    addresses.map((address) => fetch(address, { mode: "no-cors" })),
  );
  return results.map(({ status }) => status);
}

scenario(
  "the policy refuses every request, from the page and from its worker",
  async (_, page) => {
    const other = await serve(new Map([["/plain", "<!doctype html>"]]));
    const addresses = [`${other.origin}/out`, `${site.origin}/out`];
    assert.equal(page.workers().length, 1);
    for (const scope of [page, ...page.workers()]) {
      assert.deepEqual(await scope.evaluate(tryFetching, addresses), ["rejected", "rejected"]);
    }
    for (const tag of ["img", "script"]) {
      await page.evaluate(
        ([name, src]) =>
          new Promise((onerror) =>
            document.body.append(Object.assign(document.createElement(name), { src, onerror })),
          ),
        [tag, addresses[0]],
      );
    }
    await assert.rejects(
      page.addScriptTag({ content: "document.title = 'ran'" }),
      /Content Security Policy/,
    );
    assert.deepEqual(other.asked, []);
    assert.ok(!site.asked.includes("/out"));

    // Without the policy the same call arrives, so the silence above is the policy's doing.
    await page.goto(`${other.origin}/plain`);
    assert.deepEqual(await page.evaluate(tryFetching, addresses), ["fulfilled", "fulfilled"]);
  },
  { mayTrespass: true },
);

/** Holds back the page's questions to its worker until `release` is called. */
function holdQuestions(page) {
  return page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    const held = [];
    globalThis.held = held;
    Worker.prototype.postMessage = function hold(question) {
      held.push(() => postMessage.call(this, question));
    };
    globalThis.release = () => {
      Worker.prototype.postMessage = postMessage;
      for (const send of held.toReversed()) send();
    };
  });
}

async function openWhileHeld(app, page, name) {
  await holdQuestions(page);
  await app.button(name).click();
  await page.waitForFunction(() => globalThis.held.length === 1);
}

scenario("a late answer does not overwrite a newer one", async (app, page) => {
  await openWhileHeld(app, page, "Module upgrade");
  await app.button("Pulumi dependsOn").click();
  await page.evaluate(() => globalThis.release());
  await app.settle();
  assert.deepEqual(await app.rules(), ["not-a-resource"]);
});

scenario(
  "a worker that hangs or fails is replaced, with a message",
  async (app, page) => {
    await openWhileHeld(app, page, "Module upgrade");
    await page.clock.fastForward(16_000);
    assert.match(await page.getByRole("alert").textContent(), /more than 15 seconds/);
    await page.evaluate(() => globalThis.release());
    await app.press("Pulumi dependsOn");
    assert.deepEqual(await app.rules(), ["not-a-resource"]);

    await page
      .workers()
      .at(-1)
      .evaluate(() => {
        TextDecoder.prototype.decode = () => {
          throw new WebAssembly.RuntimeError("unreachable");
        };
      });
    await app.press("Sound project");
    assert.match(await page.getByRole("alert").textContent(), /unreachable/);
    await app.press("Module upgrade");
    assert.deepEqual(await app.rules(), ["contents-as-path"]);
  },
  { hasFakeClock: true },
);
