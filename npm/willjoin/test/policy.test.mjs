// The real policy pack, driven over gRPC.

import assert from "node:assert/strict";
import { test } from "node:test";

import { UNKNOWN, project, secret, startPack, underMocks, urnOf } from "./pulumi/support.mjs";

const TEMPLATE = "aws:ec2/launchTemplate:LaunchTemplate";
const AL2023 =
  "resolve:ssm:/aws/service/eks/optimized-ami/1.33/amazon-linux-2023/x86_64/standard/recommended/image_id";
const OLD_BOOTSTRAP = "#!/bin/bash\n/etc/eks/bootstrap.sh demo\n";

const template = (inputs, rest) => ({ type: TEMPLATE, name: "nodes", inputs, ...rest });
const groupOf = (launchTemplate, rest) => ({
  type: "aws:eks/nodeGroup:NodeGroup",
  name: "nodes",
  inputs: {
    clusterName: "demo",
    nodeRoleArn: UNKNOWN,
    launchTemplate: { id: UNKNOWN, version: UNKNOWN },
  },
  ...rest,
  uses: { launchTemplate, ...rest?.uses },
});
const summary = (violations) =>
  violations.map(({ policy, level, rule }) => `${policy} ${level} ${rule}`);

test("errors are mandatory and warnings advisory", async (context) => {
  const { name, policiesList } = await (await startPack(context)).info();
  assert.equal(name, "willjoin");
  assert.deepEqual(
    policiesList.map((policy) => `${policy.name} ${policy.enforcementlevel}`),
    ["node-errors 1", "stack-errors 1", "node-warnings 0", "stack-warnings 0"],
  );
});

test("an unknown value switches nothing off, and is no finding", async (context) => {
  const pack = await startPack(context);
  const unknowns = { name: UNKNOWN, networkInterfaces: [{ securityGroups: [UNKNOWN] }] };
  const faulty = template({ ...unknowns, imageId: AL2023, userData: btoa(OLD_BOOTSTRAP) });
  assert.deepEqual(summary(await pack.analyze(faulty)), [
    "node-errors mandatory al2023-bootstrap-sh",
  ]);
  assert.deepEqual(await pack.analyzeStack([faulty, groupOf(faulty)]), [], "it is told once");

  const unknown = template({ ...unknowns, imageId: UNKNOWN, userData: UNKNOWN });
  for (const resource of [unknown, groupOf(unknown)])
    assert.deepEqual(await pack.analyze(resource), []);
  assert.deepEqual(await pack.analyzeStack([unknown, groupOf(unknown)]), []);
});

test("user data is never quoted, be it a secret or not", async (context) => {
  const pack = await startPack(context);
  const parent = { type: "eks:index:ManagedNodeGroup", name: "nodes" };
  const scripts = [
    "hunter2.sh",
    "#!/bin/bash\n/etc/eks/bootstrap.sh demo --hunter2 --kubelet-extra-args '--node-labels=hunter2=a/b'",
  ];
  for (const userData of scripts.map(btoa).flatMap((text) => [text, secret(text)])) {
    const resource = template(
      { imageId: "ami-1", userData },
      { name: "nodes-launchTemplate", parent },
    );
    const violations = await pack.analyze(resource);
    assert.ok(violations.length > 0 && violations.every(({ rule }) => rule));
    assert.doesNotMatch(JSON.stringify(violations), /hunter2/);
  }
});

test("the stack shows which template is a group's, and what waits for what", async (context) => {
  const pack = await startPack(context);
  const role = { type: "aws:iam/role:Role", name: "node", inputs: { inlinePolicies: [{}] } };
  const policyArn = "arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy";
  const grant = {
    type: "aws:iam/rolePolicyAttachment:RolePolicyAttachment",
    name: "worker",
    inputs: { role: UNKNOWN, policyArn },
    uses: { role },
  };
  const plain = template(
    { imageId: "ami-1", userData: "#!/bin/bash\n/opt/join\n" },
    { outputs: { userData: UNKNOWN } },
  );
  const group = groupOf(plain, { uses: { nodeRoleArn: role } });
  for (const resource of [role, grant, plain, group])
    assert.deepEqual(await pack.analyze(resource), []);

  const lateGrant = { ...grant, dependsOn: [group] };
  const violations = await pack.analyzeStack([role, plain, group, lateGrant]);
  assert.deepEqual(summary(violations), [
    "stack-errors mandatory user-data-encoding",
    "stack-warnings advisory group-not-after-policies",
  ]);
  assert.deepEqual(
    violations.map(({ urn }) => urn),
    [urnOf(plain), urnOf(group)],
  );
  assert.equal(
    (await pack.analyzeStack([role, grant, plain, { ...group, dependsOn: [grant] }])).length,
    1,
  );
});

function* everyOrderOf(items) {
  if (items.length === 0) yield [];
  for (const first of items) {
    for (const rest of everyOrderOf(items.filter((item) => item !== first))) yield [first, ...rest];
  }
}

// The engine lists a stack in the order of a Go map, which differs from run to run.
test("the order in which the engine lists the stack changes nothing", async (context) => {
  const pack = await startPack(context);
  const parent = { type: "eks:index:ManagedNodeGroup", name: "nodes" };
  const role = { type: "aws:iam/role:Role", name: "node", inputs: { inlinePolicies: [{}] } };
  const faulty = template(
    { imageId: "ami-1", userData: "#!/bin/bash\n/opt/join\n" },
    { name: "nodes-launchTemplate", parent },
  );
  const group = groupOf(faulty, { parent, uses: { nodeRoleArn: role } });
  const lateGrant = {
    type: "aws:iam/rolePolicyAttachment:RolePolicyAttachment",
    name: "worker",
    inputs: { role: UNKNOWN, policyArn: "arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy" },
    uses: { role },
    dependsOn: [group],
  };
  const stack = [parent, role, faulty, group, lateGrant];
  const expected = await pack.analyzeStack(stack);
  assert.deepEqual(summary(expected), [
    "stack-errors mandatory user-data-encoding",
    "stack-warnings advisory group-not-after-policies",
  ]);
  for (const order of everyOrderOf(stack)) {
    assert.deepEqual(await pack.analyzeStack(order), expected, order.map(urnOf).join("\n"));
  }
});

test("the stack shows a subnet with no way out, and a resource alone does not", async (context) => {
  const pack = await startPack(context);
  const ec2 = (type, name, uses = {}, inputs = {}) => ({
    type: `aws:ec2/${type[0].toLowerCase()}${type.slice(1)}:${type}`,
    name,
    inputs: { ...Object.fromEntries(Object.keys(uses).map((key) => [key, UNKNOWN])), ...inputs },
    uses,
  });
  const vpcId = ec2("Vpc", "main", {}, { cidrBlock: "10.0.0.0/16" });
  const subnetId = ec2("Subnet", "nodes", { vpcId }, { mapPublicIpOnLaunch: true });
  const routeTableId = ec2("RouteTable", "nodes", { vpcId });
  const gatewayId = ec2("InternetGateway", "main", { vpcId });
  const link = ec2("RouteTableAssociation", "nodes", { subnetId, routeTableId });
  const toAll = { destinationCidrBlock: "0.0.0.0/0" };
  const route = ec2("Route", "out", { routeTableId, gatewayId }, toAll);
  const group = {
    type: "aws:eks/nodeGroup:NodeGroup",
    name: "nodes",
    inputs: { clusterName: "demo", nodeRoleArn: "arn", subnetIds: [UNKNOWN] },
    uses: { subnetIds: subnetId },
  };
  const autoMode = {
    type: "aws:eks/cluster:Cluster",
    name: "auto",
    inputs: { computeConfig: { enabled: true } },
  };
  const stack = [vpcId, subnetId, routeTableId, gatewayId, link, group];
  for (const resource of [...stack, route, autoMode])
    assert.deepEqual(await pack.analyze(resource), []);

  const violations = await pack.analyzeStack(stack);
  assert.deepEqual(summary(violations), ["stack-warnings advisory no-route-out"]);
  assert.deepEqual(await pack.analyzeStack([...stack, route]), []);
});

test("configuration sets a level, or leaves a rule out", async (context) => {
  const pack = await startPack(context);
  const faulty = template({ imageId: AL2023, userData: btoa(OLD_BOOTSTRAP) });
  await pack.configure("node-errors", "ADVISORY", {});
  assert.deepEqual(summary(await pack.analyze(faulty)), [
    "node-errors advisory al2023-bootstrap-sh",
  ]);
  await pack.configure("node-errors", "MANDATORY", { ignore: ["al2023-bootstrap-sh"] });
  assert.deepEqual(await pack.analyze(faulty), []);
  await pack.configure("node-errors", "MANDATORY", { ignore: ["nothing"] });
  await assert.rejects(pack.analyze(faulty), /there is no rule `nothing`/);
});

test("Terraform source, Pulumi source, the guard and the pack name the same rule", async (context) => {
  const terraform = `resource "aws_launch_template" "nodes" {
  image_id  = "${AL2023}"
  user_data = base64encode(${JSON.stringify(OLD_BOOTSTRAP)})
}
resource "aws_eks_node_group" "nodes" {
  cluster_name = "demo"
  launch_template { id = aws_launch_template.nodes.id }
}`;
  const source = `import * as aws from "@pulumi/aws";
import { guard } from "willjoin/pulumi";
guard();
const userData = Buffer.from(${JSON.stringify(OLD_BOOTSTRAP)}).toString("base64");
const { id } = new aws.ec2.LaunchTemplate("nodes", { imageId: "${AL2023}", userData });
new aws.eks.NodeGroup("nodes", {
  clusterName: "demo", nodeRoleArn: "arn", subnetIds: [], launchTemplate: { id, version: "1" },
  scalingConfig: { minSize: 1, desiredSize: 1, maxSize: 1 },
});`;
  const rulesOf = (files) =>
    project
      .require("willjoin")
      .check(files)
      .findings.map(({ rule }) => rule);
  const events = await underMocks("index.ts", source);
  const { inputs } = events("registered").find(({ type }) => type === TEMPLATE);
  const found = {
    terraform: rulesOf({ "main.tf": terraform }),
    pulumi: rulesOf({ "Pulumi.yaml": "name: demo\nruntime: nodejs", "index.ts": source }),
    guard: events("error").map((line) => /willjoin\[(.+?)\]/.exec(line)[1]),
    pack: (await (await startPack(context)).analyze(template(inputs))).map(({ rule }) => rule),
  };
  for (const [where, rules] of Object.entries(found))
    assert.deepEqual(rules, ["al2023-bootstrap-sh"], where);
});
