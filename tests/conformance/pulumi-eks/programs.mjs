// Random programs of one cluster and one node group. Every value in a table is JavaScript source.

const quoted = (...texts) => texts.map((text) => JSON.stringify(text));

const JOINING_SCRIPT = "#!/bin/bash\n/etc/eks/bootstrap.sh demo\n";
const SCRIPTS = quoted("#!/bin/bash\necho hello\n", "echo $HOME");
const KUBELET_ARGS = quoted("--max-pods=20", "--max-pods=20 --v=2");
const IMAGE = '"ami-0123456789abcdef0"';

const OWN_TEMPLATE = '{ id: new aws.ec2.LaunchTemplate("group-own", {}).id, version: "1" }';

const CLUSTER = {
  skipDefaultNodeGroup: [0.85, "true", "true", "true", "true", "false"],
  authenticationMode: [0.5, ...quoted("CONFIG_MAP", "API_AND_CONFIG_MAP", "API")],
  instanceRole: [0.7, "role"],
  instanceRoles: [0.04, "[role]"],
  roleMappings: [0.06, '[{ roleArn: otherRole.arn, username: "a", groups: ["b"] }]', "[]"],
  accessEntries: [0.06, "{ other: { principalArn: otherRole.arn } }"],
  subnetIds: [0.06, '["subnet-1"]'],
  privateSubnetIds: [0.3, '["subnet-2"]'],
  kubernetesServiceIpAddressRange: [0.3, '"10.100.0.0/16"'],
  nodeSecurityGroupTags: [0.1, '{ team: "a" }'],
  nodeUserData: [0.1, ...SCRIPTS],
  nodeGroupOptions: [0.12, '{ labels: { team: "a" } }', "{ instanceProfile: profile }"],
};

/** Most clusters have one of `instanceRole` and `instanceRoles`, since both are refused. */
const CLUSTER_WITH_ROLES = {
  ...CLUSTER,
  instanceRole: [0.04, "role"],
  instanceRoles: [1, "[role]", "[role]", "[otherRole, role]", "[otherRole]", "[]"],
};

const CLUSTER_FROM_V3 = {
  createInstanceRole: [0.12, "true", "false"],
  autoMode: [0.04, "{ enabled: true }", "{ enabled: false }"],
};

const ANY_GROUP = {
  kubeletExtraArgs: [0.35, ...KUBELET_ARGS],
  bootstrapExtraArgs: [0.1, '"--use-max-pods false"'],
  labels: [0.3, '{ team: "a" }', '{ tier: "b", "example.com/a": "c" }'],
};

const ANY_GROUP_FROM_V3 = {
  operatingSystem: [0.5, ...quoted("AL2", "AL2023", "Bottlerocket")],
  amiType: [
    0.15,
    ...quoted("AL2_x86_64", "AL2023_x86_64_STANDARD", "AL2023_ARM_64_STANDARD"),
    ...quoted("BOTTLEROCKET_x86_64", "WINDOWS_CORE_2022_x86_64"),
  ],
  amiId: [0.15, IMAGE],
  gpu: [0.08, "true", "false"],
  bottlerocketSettings: [
    0.1,
    '{ settings: { kubernetes: { "max-pods": 20 } } }',
    '{ settings: { motd: "hello", "host-containers": { admin: { enabled: true } } } }',
  ],
  nodeadmExtraOptions: [0.15, `[{ contentType: "text/x-shellscript", content: ${SCRIPTS[0]} }]`],
};

const SELF_MANAGED = {
  instanceProfile: [0.9, "profile"],
  instanceType: [0.3, ...quoted("m6i.large", "m6g.large")],
  amiId: [0.15, IMAGE],
  gpu: [0.08, "true", "false"],
  taints: [0.25, '{ special: { value: "yes", effect: "NoSchedule" } }'],
  nodeUserData: [0.25, ...SCRIPTS],
  nodeUserDataOverride: [0.08, ...quoted(JOINING_SCRIPT)],
  nodePublicKey: [0.1, '"ssh-ed25519 AAAA"'],
  keyName: [0.1, '"key"'],
  nodeSecurityGroup: [0.1, "securityGroup"],
  clusterIngressRule: [0.4, "ingressRule"],
  nodeRootVolumeType: [0.15, ...quoted("gp3", "io1")],
  nodeRootVolumeIops: [0.03, "3000"],
  nodeRootVolumeThroughput: [0.03, "125"],
};

const SELF_MANAGED_FROM_V3 = {
  instanceProfileName: [0.08, "profile.name"],
  nodeSecurityGroupId: [0.06, "securityGroup.id"],
  clusterIngressRuleId: [0.06, "ingressRule.id"],
};

const MANAGED = {
  nodeRole: [0.95, "role"],
  nodeRoleArn: [0.06, "role.arn"],
  instanceTypes: [0.3, '["m6i.large"]', '["m6g.large"]', '["m6i.large", "m6g.large"]'],
  taints: [0.25, '[{ key: "special", value: "yes", effect: "NO_SCHEDULE" }]'],
  launchTemplate: [0.1, OWN_TEMPLATE],
  enableIMDSv2: [0.12, "true", "false"],
  diskSize: [0.1, "50"],
};

const MANAGED_FROM_V3 = {
  userData: [0.12, ...quoted(JOINING_SCRIPT)],
  enableEfaSupport: [0.06, "true", "false"],
  placementGroupAvailabilityZone: [0.4, '"eu-west-1a"'],
};

export function randomProgram(random, version) {
  const fromV3 = (table) => (Number.parseInt(version) >= 3 ? table : {});
  const component = random.pick([
    "ManagedNodeGroup",
    "ManagedNodeGroup",
    "NodeGroupV2",
    "NodeGroup",
  ]);
  const isManaged = component === "ManagedNodeGroup";
  const cluster = random.settings({
    ...random.pick([CLUSTER, CLUSTER, CLUSTER_WITH_ROLES]),
    ...fromV3(CLUSTER_FROM_V3),
  });
  const group = random.settings({
    ...ANY_GROUP,
    ...(isManaged ? MANAGED : SELF_MANAGED),
    ...fromV3({ ...ANY_GROUP_FROM_V3, ...(isManaged ? MANAGED_FROM_V3 : SELF_MANAGED_FROM_V3) }),
  });
  return `const aws = require("@pulumi/aws");
const eks = require("@pulumi/eks");

const role = new aws.iam.Role("role", { assumeRolePolicy: "{}" });
const otherRole = new aws.iam.Role("other", { assumeRolePolicy: "{}" });
const profile = new aws.iam.InstanceProfile("profile", { role: role.name });
const securityGroup = new aws.ec2.SecurityGroup("nodes", {});
const ingressRule = new aws.ec2.SecurityGroupRule("api", {
  type: "ingress", protocol: "tcp", fromPort: 443, toPort: 443, securityGroupId: securityGroup.id,
});

const cluster = new eks.Cluster("cluster", {
  name: "demo",
  version: "1.31",
${properties(cluster)}});
new eks.${component}("group", {
  cluster,
${properties(group)}});
`;
}

function properties(settings) {
  return Object.entries(settings)
    .map(([name, source]) => `  ${name}: ${source},\n`)
    .join("");
}
