import assert from "node:assert/strict";

import { scenario } from "./support.mjs";

scenario("a group lists its four stages, and why one was not checked in full", async (app) => {
  await app.paste(`resource "aws_launch_template" "web" {
  user_data = var.user_data
}
resource "aws_eks_node_group" "web" {
  subnet_ids = ["subnet-0123456789abcdef0"]
  launch_template { id = aws_launch_template.web.id }
}`);
  assert.deepEqual(await app.texts(".stages dt"), ["Launch", "Boot", "Network", "Access"]);
  const [, boot, network] = await app.texts(".stages dl > div");
  assert.match(boot, /^BootPartly checked.*var\.user_data is not in these files/);
  assert.match(network, /^NetworkNot in these files./);

  await app.press("Sound project");
  assert.equal((await app.texts(".stages dl > div"))[1], "BootChecked");
});
