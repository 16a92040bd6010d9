// Seeded projects that call the VPC module, its endpoints, the EKS module and its karpenter submodule.

const ZONES = ["eu-west-1a", "eu-west-1b"];
const ranges = (first) => [`10.0.${first}.0/24`, `10.0.${first + 1}.0/24`];
const aclRule = (from_port, to_port) => [
  {
    rule_number: 100,
    rule_action: "allow",
    protocol: "tcp",
    from_port,
    to_port,
    cidr_block: "0.0.0.0/0",
  },
];
const nodeRule = (type, port) => ({
  own: { type, protocol: "tcp", from_port: port, to_port: port, cidr_blocks: ["0.0.0.0/0"] },
});
const EITHER = [true, false];

const VPC = {
  public_subnets: [0.8, ranges(10)],
  enable_nat_gateway: [0.7, true, true, true, false],
  single_nat_gateway: [0.4, ...EITHER],
  one_nat_gateway_per_az: [0.2, true],
  create_igw: [0.1, false],
  map_public_ip_on_launch: [0.4, ...EITHER],
  enable_dns_hostnames: [0.5, true, true, false],
  enable_dns_support: [0.1, ...EITHER],
  manage_default_security_group: [0.3, ...EITHER],
  manage_default_network_acl: [0.3, ...EITHER],
  manage_default_route_table: [0.3, ...EITHER],
  private_dedicated_network_acl: [0.25, true],
  private_inbound_acl_rules: [0.4, aclRule(443, 443), aclRule(443, 65535)],
  private_outbound_acl_rules: [0.2, aclRule(80, 80), aclRule(443, 65535)],
  public_dedicated_network_acl: [0.15, true],
  public_inbound_acl_rules: [0.4, aclRule(443, 443), aclRule(443, 65535)],
};

/** The inputs of the EKS module, which lose their prefix in v21. */
const cluster = (prefix) => ({
  [`${prefix}endpoint_private_access`]: [0.5, ...EITHER],
  [`${prefix}endpoint_public_access`]: [0.5, true],
  [`${prefix}endpoint_public_access_cidrs`]: [0.2, ["203.0.113.0/24"]],
  [`create_${prefix}security_group`]: [0.1, false],
  create_node_security_group: [0.15, false],
  node_security_group_additional_rules: [0.2, nodeRule("egress", 443), nodeRule("ingress", 10250)],
});

function endpoints(random, major) {
  const all = {};
  for (const service of ["ec2", "ecr.api", "ecr.dkr"].filter(() => random.chance(0.85))) {
    all[service] = { service, ...random.settings({ private_dns_enabled: [0.9, true] }) };
  }
  const route_table_ids = "${module.vpc.private_route_table_ids}";
  const gateway = random.settings({ route_table_ids: [0.8, route_table_ids] });
  all.s3 = { service: "s3", service_type: "Gateway", ...gateway };
  const guard = { security_group_ids: [0.7, ["${aws_security_group.endpoints.id}"]] };
  const ownGuard = {
    create_security_group: true,
    security_group_rules: { https: { cidr_blocks: [random.pick(["10.0.0.0/16", "10.9.0.0/16"])] } },
  };
  return {
    vpc_id: "${module.vpc.vpc_id}",
    subnet_ids: "${module.vpc.private_subnets}",
    endpoints: all,
    ...(major >= 6 && random.chance(0.5) ? ownGuard : random.settings(guard)),
  };
}

function eks(random, major) {
  const prefix = major >= 21 ? "" : "cluster_";
  const subnets = random.pick(["private", "private", "private", "public", "intra"]);
  const group = random.settings({ attach_cluster_primary_security_group: [0.2, true] });
  const recommended = { node_security_group_enable_recommended_rules: [0.3, false] };
  return {
    [`${prefix}name`]: "demo",
    vpc_id: "${module.vpc.vpc_id}",
    subnet_ids: `\${module.vpc.${subnets}_subnets}`,
    eks_managed_node_groups: { nodes: major >= 19 ? group : {} },
    ...random.settings({ ...cluster(prefix), ...(major >= 19 && recommended) }),
  };
}

function nodeClass() {
  const spec = {
    role: "${module.karpenter.node_iam_role_name}",
    amiSelectorTerms: [{ alias: "al2023@latest" }],
    subnetSelectorTerms: [{ id: "subnet-1" }],
    securityGroupSelectorTerms: [{ id: "sg-1" }],
  };
  const metadata = { name: "default" };
  const manifest = { apiVersion: "karpenter.k8s.aws/v1", kind: "EC2NodeClass", metadata, spec };
  return { kubernetes_manifest: { class: { manifest } } };
}

/**
 * A project in Terraform's JSON syntax, with every module from the registry.
 * `versions` has a release for `vpc` and one for `eks`.
 */
export function randomProject(random, versions) {
  const [vpcMajor, eksMajor] = [versions.vpc, versions.eks].map((it) => parseInt(it));
  const call = (name, folder, inputs) => ({
    source: `terraform-aws-modules/${name}/aws${folder}`,
    version: versions[name],
    ...inputs,
  });
  const eksInputs = eks(random, eksMajor);
  const vpcInputs = {
    cidr: "10.0.0.0/16",
    azs: ZONES,
    private_subnets: ranges(0),
    intra_subnets: ranges(20),
    ...random.settings(VPC),
  };
  // Terraform fails on a NAT gateway or a group with no subnet.
  if (vpcInputs.enable_nat_gateway || eksInputs.subnet_ids.includes("public")) {
    vpcInputs.public_subnets = ranges(10);
  }
  const ingress = [{ protocol: "tcp", from_port: 443, to_port: 443, cidr_blocks: ["10.0.0.0/16"] }];
  const module = { vpc: call("vpc", "", vpcInputs), eks: call("eks", "", eksInputs) };
  const resource = {
    aws_security_group: { endpoints: { vpc_id: "${module.vpc.vpc_id}", ingress } },
  };
  if (random.chance(0.5)) {
    module.endpoints = call("vpc", "//modules/vpc-endpoints", endpoints(random, vpcMajor));
  }
  if (eksMajor >= 20 && random.chance(0.5)) {
    const inputs = random.settings({
      create_access_entry: [0.4, false],
      node_iam_role_attach_cni_policy: [0.3, false],
    });
    const cluster_name = "${module.eks.cluster_name}";
    module.karpenter = call("eks", "//modules/karpenter", { cluster_name, ...inputs });
    Object.assign(resource, nodeClass());
  }
  return { module, resource };
}
