import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";

import { example, scenario } from "./support.mjs";

const ATTRIBUTES = `  ami_id                     = data.aws_ami.golden.id
  subnet_ids                 = module.vpc.private_subnets
  enable_bootstrap_user_data = true
  pre_bootstrap_user_data    = <<-EOT
    echo \${local.motd} \${var.team}; yum -y remove cronie
  EOT
`;
const ENTRY = `web = {\n${ATTRIBUTES}}`;
const SCRIPT = "#!/bin/bash\nset -e\nyum -y remove cronie\n/etc/eks/bootstrap.sh demo\n";
const indented = (text) => text.replace(/^/gm, "    ");

async function assertFinds(app, kind, rule, underlined) {
  assert.equal(await app.readAs(), `${kind} (detected)`);
  assert.deepEqual(await app.rules(), [rule]);
  if (underlined) assert.equal(await app.underlined(), underlined);
  assert.doesNotMatch(
    await app.results.textContent(),
    /--(kind|os|var|plan)\b|\.entry\.tf|\.user-data|var\._|Could not be read/,
  );
}

scenario("a bare entry is checked in every shape that it is quoted in", async (app) => {
  const shapes = [
    ENTRY,
    indented(`${ENTRY},\n`),
    ATTRIBUTES,
    `{\n${ATTRIBUTES}  ...\n},`,
    `eks_managed_node_groups = {\n${ENTRY}\n}`,
    `My nodes do not join:\n\n\`\`\`hcl\n${ENTRY}\n\`\`\`\nAny idea?`,
    `module "eks" {\nsource = "terraform-aws-modules/eks/aws"\nversion = "19.21.0"\neks_managed_node_groups = {\n${ENTRY}\n}\n}`,
  ];
  for (const shape of shapes) {
    await app.paste(shape);
    const kind = shape.startsWith("module") ? "Terraform" : "Node-group entry";
    await assertFinds(app, kind, "errexit-before-bootstrap", "yum -y remove cronie");
    assert.ok((await app.texts(".lines .hole")).includes("local.motd"));
  }
});

scenario(
  "the pickers say what an entry cannot, and its wrapper has no fault",
  async (app, page) => {
    await app.paste(ENTRY);
    await page.locator("button.line", { hasText: "cronie" }).getByText("cronie").click();
    assert.equal(await app.selected(), "; yum -y remove cronie");
    await app.pick("Module version", "21.19.0");
    assert.deepEqual(await app.rules(), ["dropped-user-data"]);

    await app.paste("web = {}");
    await app.pick("Kubernetes", "1.30");
    const versions = await page
      .getByLabel("Module version")
      .locator("option[value*='.']")
      .allTextContents();
    for (const group of ["Managed", "Self-managed"]) {
      await app.pick("Group", group);
      for (const version of versions) {
        await app.pick("Module version", version);
        assert.deepEqual(await app.texts(".summary p"), ["1 node group · no findings"], version);
      }
      assert.match((await app.texts(".facts"))[0], new RegExp(`^${group}`));
    }
  },
);

scenario("a bare script goes by its pickers", async (app) => {
  await app.paste(indented(SCRIPT));
  await assertFinds(app, "User data", "errexit-before-bootstrap", "yum -y remove cronie");
  await app.pick("OS", "al2023");
  assert.ok((await app.rules()).includes("al2023-bootstrap-sh"));
  await app.pick("OS", "al2");

  await app.paste("#!/bin/bash\nmount -a\n");
  assert.deepEqual([await app.rules(), await app.verdicts()], [[], ["Unchecked"]]);
  assert.match(await app.results.textContent(), /pick one under “Group”/);
  await app.pick("Group", "managed");
  assert.deepEqual(await app.rules(), ["merged-not-mime"]);
  await app.pick("Given to", "module");
  // Whether AL2 is on offer depends on the version.
  assert.deepEqual(await app.verdicts(), ["Unchecked"]);
  await app.pick("Kubernetes", "1.30");
  assert.deepEqual(await app.verdicts(), ["No fault found"]);
  await app.pick("Group", "self-managed");
  await assertFinds(app, "User data", "errexit-before-bootstrap", "mount -a");
  assert.match((await app.texts(".place .label")).at(-1), /runs this text under set -e/);

  await app.press("New file");
  await app.paste("Error: NodeCreationFailure: Instances failed to join the kubernetes cluster");
  assert.equal((await app.texts(".suspect .rule"))[0], "errexit-before-bootstrap");
  assert.deepEqual(await app.texts(".suspect .badge"), ["In your files"]);
});

scenario("messages use the tab's name, and the user's own text stays as it is", async (app) => {
  const own = "var._0_________ untitled.entry.tf; give it with --var or --var-file";
  await app.press("Paste your own");
  await app.paste(`eks_managed_node_groups = {\n"${own}" = {\n${ATTRIBUTES}}\n}`);
  assert.deepEqual(await app.texts(".group h2"), [own]);

  await app.paste('resource "aws_eks_node_group" "web" {\n  a = = 1\n}');
  assert.match((await app.texts(".remarks li"))[0], /^untitled cannot be parsed/);
  await app.paste(SCRIPT);
  assert.deepEqual(await app.texts(".group h2"), ["untitled"]);
});

scenario("base64 user data is checked, and can be decoded in place", async (app) => {
  const encoded = gzipSync(SCRIPT).toString("base64");
  await app.paste(encoded);
  await assertFinds(app, "User data", "errexit-before-bootstrap", encoded);
  assert.equal((await app.texts(".place .quote"))[0], "yum -y remove cronie");
  await app.press("Decode the base64");
  assert.equal(await app.underlined(), "yum -y remove cronie");
});

const MANIFEST = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: { name: demo, region: eu-west-1 }
managedNodeGroups:
  - name: web
    amiFamily: AmazonLinux2023
    overrideBootstrapCommand: /etc/eks/bootstrap.sh demo
`;

function planOf(userData) {
  const created = (type, after) => ({
    address: `${type}.web`,
    mode: "managed",
    type,
    name: "web",
    change: { actions: ["create"], after },
  });
  return JSON.stringify({
    format_version: "1.2",
    terraform_version: "1.15.5",
    planned_values: { root_module: {} },
    resource_changes: [
      created("aws_launch_template", { name: "web", user_data: btoa(userData) }),
      created("aws_eks_node_group", { node_group_name: "web", launch_template: [{ name: "web" }] }),
    ],
    configuration: {
      root_module: {
        resources: ["aws_launch_template", "aws_eks_node_group"].map((type) => ({
          address: `${type}.web`,
          mode: "managed",
          type,
          name: "web",
        })),
      },
    },
  });
}

scenario("the content decides the kind, whatever the tab is called", async (app, page) => {
  await app.paste(example("pulumi-depends-on/index.js"));
  await assertFinds(app, "Pulumi program", "not-a-resource", "grant.id");
  await app.paste(MANIFEST);
  await assertFinds(app, "Karpenter or eksctl", "refused-manifest", MANIFEST.split("\n")[6].trim());
  await app.paste(planOf("#!/bin/bash\necho hello\n"));
  await assertFinds(app, "Plan or preview JSON", "merged-not-mime");

  await app.paste('│ Invalid value for "path" parameter: no file exists at #!/bin/bash -xe');
  assert.equal((await app.texts(".suspect .rule"))[0], "contents-as-path");
  await app.pick("Read as", "terraform");
  assert.match(await app.results.textContent(), /Could not be read/);

  await app.press("Pulumi dependsOn");
  await app.paste(example("hardening/main.tf"));
  await assertFinds(app, "Terraform", "errexit-before-bootstrap", "mount -a");
  await app.paste('const cluster: eks.Cluster = new eks.Cluster("demo", {});');
  assert.match((await app.texts(".facts"))[0], /Amazon Linux 2023/);
  await app.pick("@pulumi/eks", "2.8.1");
  assert.doesNotMatch((await app.texts(".facts"))[0], /2023/);

  await app.press("Paste your own");
  assert.ok(await page.getByRole("heading", { name: "No node group found" }).isVisible());
});

scenario("a post gives its cause, and its error the next things to look at", async (app) => {
  const error = "Error: waiting for EKS Node Group (shop:web) create: NodeCreationFailure";
  await app.paste(`My nodes do not join:\n\n${indented(ENTRY)}\`\`\`\n\n${error}\n\nAny idea?`);
  await assertFinds(app, "Node-group entry", "errexit-before-bootstrap", "yum -y remove cronie");
  assert.equal((await app.texts(".evidence span"))[0], error);
  assert.match((await app.texts(".next-steps code"))[0], /^aws ec2 get-console-output/);
});

scenario("a guess gives no failure, and what rests on it names its picker", async (app, page) => {
  await app.paste(
    'cluster_name = "a"\ncluster_version = "1.30"\neks_managed_node_groups = { web = {} }',
  );
  assert.deepEqual(await app.rules(), []);
  const picked = page.getByLabel("Module version").locator("option:checked");
  assert.equal(await picked.textContent(), "20.37.2 (a guess)");

  await app.paste(
    'cluster_name = "a"\nkubernetes_version = "1.33"\neks_managed_node_groups = { web = {} }',
  );
  assert.deepEqual(await app.texts(".finding-kind strong"), ["warning"]);
  assert.match((await app.texts(".assumes"))[0], /a guess; pick one under “Module version”/);
  assert.deepEqual(await app.texts(".fix"), []);
});

scenario("a Pulumi program in Python is checked, whatever it is pasted over", async (app) => {
  const program = [
    "import pulumi_eks as eks",
    'cluster = eks.Cluster("demo")',
    'eks.NodeGroupV2("web", cluster=cluster, opts=pulumi.ResourceOptions(depends_on=["demo"]))',
  ].join("\n");
  await app.paste(program);
  await assertFinds(app, "Pulumi program", "not-a-resource", '"demo"');
  await app.press("Pulumi dependsOn");
  await app.paste(program);
  await assertFinds(app, "Pulumi program", "not-a-resource", '"demo"');
  assert.match(await app.results.textContent(), /depends_on\[0\]/);
  assert.doesNotMatch(await app.results.textContent(), /Could not be read/);
});
