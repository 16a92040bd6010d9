// Random calls of terraform-aws-modules/eks. A release also gets the keys of its neighbours,
// which it must ignore.

import { readFileSync } from "node:fs";
import { join } from "node:path";

const ROOT_CALLS = 3;
const GROUPS_PER_CALL = 14;
const CALLS_PER_SUBMODULE = 3;

export const TEMPLATES = {
  "plain.tpl": "#!/bin/bash\n/etc/eks/bootstrap.sh ${cluster_name} ${bootstrap_extra_args}\n",
  "worker.tpl":
    "#!/bin/bash\n${pre_userdata}\necho ${endpoint} ${platform} ${kubelet_extra_args}\n",
  "slots.tpl": "${pre_bootstrap_user_data}echo ${cluster_endpoint}\n${post_bootstrap_user_data}",
  "range.tpl": "echo ${cluster_service_cidr} ${cluster_ip_family}\n",
};

const PRE = ["echo pre\n", "echo no final newline", "#!/bin/bash\nset -x\necho pre\n", ""];
const POST = ["echo post\n", "echo no final newline", ""];
const IMAGE = "ami-0123456789abcdef0";
const FIRST_TYPES = [
  "AL2_x86_64",
  "AL2_ARM_64",
  "AL2023_x86_64_STANDARD",
  "AL2023_ARM_64_STANDARD",
  "BOTTLEROCKET_x86_64",
  "WINDOWS_CORE_2022_x86_64",
];
const LATER_TYPES = ["AL2023_x86_64_NVIDIA", "BOTTLEROCKET_ARM_64_FIPS", "CUSTOM"];
const SCRIPT_PART = { content_type: "text/x-shellscript", content: "#!/bin/bash\necho part\n" };
const CONFIG_PART = {
  content_type: "application/node.eks.aws",
  content: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n",
};
const PARTS = [
  [],
  [SCRIPT_PART],
  [CONFIG_PART, { ...SCRIPT_PART, filename: "a.sh", merge_type: "list(append)" }],
  [{ content: "no type" }],
  // The module sorts parts by their index as a string, which shows from the eleventh.
  Array.from({ length: 11 }, (_, index) => ({ ...SCRIPT_PART, content: `echo ${index}\n` })),
];

/** A value that is written as it is, without quotes. */
class Expression {
  constructor(text) {
    this.text = text;
  }
}

const TEMPLATE_PATH = "worker.tpl";
const TEMPLATE_CONTENTS = new Expression('file("worker.tpl")');

const WORKER_TO_V17 = {
  platform: [0.3, "linux", "windows"],
  ami_id: [0.3, IMAGE],
  pre_userdata: [0.5, ...PRE],
  additional_userdata: [0.4, ...POST],
  bootstrap_extra_args: [0.4, "--use-max-pods false", ""],
  kubelet_extra_args: [0.5, "--node-labels=a=b", "--max-pods=20 --v=2", ""],
  userdata_template_extra_args: [0.15, { pre_userdata: "echo instead" }, { unused: "x" }],
};

const MANAGED_TO_V17 = {
  create_launch_template: [0.8, true, true, true, false],
  launch_template_id: [0.05, "lt-0123456789abcdef0"],
  ami_id: [0.4, IMAGE],
  ami_is_eks_optimized: [0.3, true, false],
  capacity_type: [0.3, "SPOT", "ON_DEMAND"],
  k8s_labels: [0.3, { team: "a" }, { b: "2", a: "1" }],
  bootstrap_env: [0.3, { CONTAINER_RUNTIME: "containerd" }, { B: "2", A: "1" }],
  pre_userdata: WORKER_TO_V17.pre_userdata,
  additional_userdata: WORKER_TO_V17.additional_userdata,
  kubelet_extra_args: WORKER_TO_V17.kubelet_extra_args,
};

const GROUP_FROM_V18 = {
  create: [0.05, true, false],
  create_launch_template: [0.06, true, false],
  use_custom_launch_template: [0.06, true, false],
  launch_template_name: [0.3, "nodes"],
  platform: [0.35, "linux", "bottlerocket", "windows", "al2023"],
  ami_type: [0.6, ...FIRST_TYPES, ...LATER_TYPES],
  ami_id: [0.3, IMAGE],
  enable_bootstrap_user_data: [0.6, true, true, true, false],
  pre_bootstrap_user_data: [0.5, ...PRE],
  post_bootstrap_user_data: [0.4, ...POST],
  bootstrap_extra_args: [0.4, "--use-max-pods false", "max-pods = 20\n", ""],
  cloudinit_pre_nodeadm: [0.35, ...PARTS],
  cloudinit_post_nodeadm: [0.25, ...PARTS],
  additional_cluster_dns_ips: [0.15, ["169.254.20.10"]],
  user_data_template_path: [0.15, "plain.tpl", "plain.tpl", ""],
};

/**
 * These templates use variables that only some releases give. Their groups always use the module's
 * launch template, since willjoin evaluates source only for user data that reaches a node.
 */
const WITH_FALLIBLE_TEMPLATE = {
  create_launch_template: [0],
  use_custom_launch_template: [0],
  user_data_template_path: [1, "slots.tpl", "range.tpl"],
};

/** Some inputs have had two names. A call gets those that its release declares. */
const CLUSTER = {
  cluster_service_ipv4_cidr: [0.4, "10.100.0.0/16"],
  service_ipv4_cidr: [0.4, "10.100.0.0/16"],
  cluster_ip_family: [0.3, "ipv4", "ipv6"],
  ip_family: [0.3, "ipv4", "ipv6"],
  default_platform: [0.2, "linux", "windows"],
};

const SUBMODULE_CLUSTER = {
  cluster_endpoint: [0.9, "https://cluster.example"],
  cluster_auth_base64: [0.9, "Y2VydGlmaWNhdGU="],
  cluster_service_cidr: [1, "172.20.0.0/16"],
};

/** Returns `{ name, subfolder, inputs }` for each call. */
export function randomCalls(random, version, moduleFolder) {
  const since = (release) => version.localeCompare(release, "en", { numeric: true }) >= 0;
  const calls = [];
  const add = (name, subfolder, inputs) => {
    const variables = readFileSync(join(moduleFolder, subfolder, "variables.tf"), "utf8");
    const all = {
      name: "demo",
      cluster_name: "demo",
      cluster_version: "1.31",
      kubernetes_version: "1.31",
      vpc_id: "vpc-1",
      subnets: ["subnet-1"],
      subnet_ids: ["subnet-1"],
      ...random.settings(CLUSTER),
      ...inputs,
    };
    const isDeclared = ([key]) => variables.includes(`variable "${key}"`);
    calls.push({ name, subfolder, inputs: Object.entries(all).filter(isDeclared) });
  };

  if (!since("18.0.0")) {
    const template = since("12.1.0") && !since("16.0.0") ? TEMPLATE_CONTENTS : TEMPLATE_PATH;
    for (let index = 0; index < ROOT_CALLS; index++) {
      add(`root${index}`, "", groupsToV17(random, template));
    }
    // The wrong one of the two fails every worker of its call, so each has a call of its own.
    add("path", "", { worker_groups: [{ userdata_template_file: TEMPLATE_PATH }] });
    add("contents", "", { worker_groups: [{ userdata_template_file: TEMPLATE_CONTENTS }] });
    return calls;
  }

  const tables = { "eks-managed": GROUP_FROM_V18, "self-managed": { ...GROUP_FROM_V18 } };
  // These releases refuse it in a `validation` block, which willjoin does not read in source.
  if (since("20.14.0") && !since("21.0.0")) delete tables["self-managed"].platform;
  // These fail on an unknown type in the image's lookup, while their source still gives user data.
  if (since("20.9.0") && !since("20.14.0")) tables["self-managed"].ami_type = [0.6, ...FIRST_TYPES];
  for (let index = 0; index < ROOT_CALLS; index++) {
    add(`root${index}`, "", groupsFromV18(random, tables));
  }
  const fallible = (kind) => groups(random, { ...tables[kind], ...WITH_FALLIBLE_TEMPLATE }, 2);
  add("templates", "", {
    eks_managed_node_groups: fallible("eks-managed"),
    self_managed_node_groups: fallible("self-managed"),
  });
  for (let index = 0; index < CALLS_PER_SUBMODULE; index++) {
    for (const [kind, table] of Object.entries(tables)) {
      const inputs = { ...random.settings(SUBMODULE_CLUSTER), ...settings(random, table) };
      add(`${kind}${index}`, `modules/${kind}-node-group`, inputs);
    }
  }
  return calls;
}

function groupsToV17(random, template) {
  const worker = { ...WORKER_TO_V17, userdata_template_file: [0.2, template] };
  const quarter = Math.round(GROUPS_PER_CALL / 4);
  return {
    workers_group_defaults: defaults(random, worker),
    node_groups_defaults: defaults(random, MANAGED_TO_V17),
    worker_groups: Object.values(groups(random, worker, quarter)),
    worker_groups_launch_template: Object.values(groups(random, worker, quarter)),
    node_groups: groups(random, MANAGED_TO_V17, GROUPS_PER_CALL - 2 * quarter),
  };
}

function groupsFromV18(random, tables) {
  return {
    eks_managed_node_group_defaults: defaults(random, tables["eks-managed"]),
    self_managed_node_group_defaults: defaults(random, tables["self-managed"]),
    eks_managed_node_groups: groups(random, tables["eks-managed"], GROUPS_PER_CALL / 2),
    self_managed_node_groups: groups(random, tables["self-managed"], GROUPS_PER_CALL / 2),
  };
}

function settings(random, table) {
  const drawn = random.settings(table);
  // `CUSTOM` can fail as a fallible template does, so it also needs the module's launch template.
  const hasNoUse = [drawn.create_launch_template, drawn.use_custom_launch_template].includes(false);
  if (hasNoUse && drawn.ami_type === "CUSTOM") delete drawn.ami_type;
  // From v19, a group that makes no launch template has to give the id of one.
  if (table.use_custom_launch_template && drawn.create_launch_template === false) {
    return { ...drawn, launch_template_id: "lt-0123456789abcdef0" };
  }
  return drawn;
}

function defaults(random, table) {
  return random.chance(0.5) ? settings(random, table) : {};
}

function groups(random, table, count) {
  const entry = (_, index) => [`g${index}`, settings(random, table)];
  return Object.fromEntries(Array.from({ length: count }, entry));
}

/** `locate` gives the arguments that say where the module of a subfolder comes from. */
export function toHcl(calls, locate) {
  const block = ({ name, subfolder, inputs }) => {
    const all = [...Object.entries(locate(subfolder)), ...inputs];
    const lines = all.map(([key, value]) => `  ${key} = ${valueToHcl(value, "  ")}\n`);
    return `module "${name}" {\n${lines.join("")}}\n`;
  };
  return calls.map(block).join("\n");
}

function valueToHcl(value, margin) {
  if (value instanceof Expression) return value.text;
  if (Array.isArray(value)) return `[${value.map((it) => valueToHcl(it, margin)).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const line = ([key, it]) => `${margin}  ${key} = ${valueToHcl(it, `${margin}  `)}\n`;
  return `{\n${Object.entries(value).map(line).join("")}${margin}}`;
}
