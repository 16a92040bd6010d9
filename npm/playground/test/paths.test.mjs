import assert from "node:assert/strict";

import { scenario } from "./support.mjs";

scenario("a path is drawn from its subnet, with the hop that ends it marked", async (app) => {
  await app.press("Private cluster");
  const [first] = await app.texts(".paths dl > div");
  assert.match(first, /^To the EC2 API.*aws_route_table\.private\[0\] ends here$/);
  assert.equal((await app.texts('.hop[data-state="blocked"]')).length, 1);
  const [stop] = await app.texts('.step[data-state="may-stop"]');
  assert.match(stop, /EC2 API/);

  await app.press("Sound project");
  assert.deepEqual(await app.texts(".paths"), []);
});
