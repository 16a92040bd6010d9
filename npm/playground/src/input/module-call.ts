// Puts a fragment into a call of terraform-aws-modules/eks that is sound in all else.

import { type Choices, LAST_AL2_VERSION } from "./guesses";
import { masked, outerAssignments } from "./hcl";

/** The lines that go around a fragment. */
export interface Wrapper {
  readonly before: readonly string[];
  readonly after: readonly string[];
}

const COLLECTION =
  /^((eks|self)_managed_node_group(s|_defaults)|node_groups(_defaults)?|worker_groups(_launch_template)?|workers_group_defaults)$/;
/** Attributes of a group that hold an object, and so look like a group themselves. */
const OBJECT_ATTRIBUTE =
  /^(k8s_labels|labels|taints|timeouts|placement|remote_access|\w+_(tags|options|config|mappings|policies|specification)|tags)$/;

const majorOf = (version: string): number => Number.parseInt(version);

/** What the fragment cannot know is a variable without a value, so that no finding rests on it. */
function clusterArguments(version: string, choices: Choices, given: readonly string[]): string[] {
  const major = majorOf(version);
  const prefix = major >= 21 ? "" : "cluster_";
  const values: Record<string, string> = {
    source: '"terraform-aws-modules/eks/aws"',
    version: `"${version}"`,
    [`${prefix}name`]: "var.cluster_name",
    vpc_id: "var.vpc_id",
    [major >= 18 ? "subnet_ids" : "subnets"]: "var.subnet_ids",
  };
  const versionKey = major >= 21 ? "kubernetes_version" : "cluster_version";
  if (!given.includes(versionKey)) {
    const kubernetes = choices.get("kubernetesVersion");
    values[versionKey] = kubernetes === "unknown" ? "var.kubernetes_version" : `"${kubernetes}"`;
  }
  if (major >= 21) values.addons = "{ vpc-cni = { before_compute = true }, kube-proxy = {} }";
  if (major === 18 || major === 19) values.manage_aws_auth_configmap = "true";
  return Object.entries(values)
    .filter(([key]) => !given.includes(key))
    .map(([key, value]) => `${key} = ${value}`);
}

function call(
  name: string,
  version: string,
  choices: Choices,
  inner: Wrapper,
  given: string[] = [],
): Wrapper {
  return {
    before: [`module "${name}" {`, ...clusterArguments(version, choices, given), ...inner.before],
    after: [...inner.after, "}"],
  };
}

/** `shape` says whether the fragment is `name = { … }`, `{ … }` or what stands between the braces. */
function collection(
  version: string,
  isManaged: boolean,
  shape: "named" | "object" | "attributes",
): Wrapper {
  const isLegacy = majorOf(version) < 18;
  const [opening, closing] = {
    named: ["", ""],
    object: ["pasted = (", ")"],
    attributes: ["pasted = {", "}"],
  }[shape];
  if (isLegacy && !isManaged) {
    return {
      before: [`worker_groups = [for name, group in { ${opening}`],
      after: [`${closing} } : merge({ name = name }, group)]`],
    };
  }
  const key = isLegacy ? "node_groups" : `${isManaged ? "eks" : "self"}_managed_node_groups`;
  return { before: [`${key} = { ${opening}`], after: [`${closing} }`] };
}

export function wrapEntry(name: string, text: string, choices: Choices): Wrapper {
  const assignments = outerAssignments(text);
  const keys = assignments.map(({ key }) => key);
  if (keys.some((key) => COLLECTION.test(key))) {
    const stated = keys.includes("version")
      ? /^\s*version\s*=\s*"\D*(\d+)/m.exec(text)?.[1]
      : undefined;
    return call(
      name,
      stated ?? choices.get("moduleVersion"),
      choices,
      { before: [], after: [] },
      keys,
    );
  }
  const isNamed =
    keys.length > 0 &&
    assignments.every(({ key, isObject }) => isObject && !OBJECT_ATTRIBUTE.test(key));
  const shape = /^\s*\{/.test(masked(text)) ? "object" : isNamed ? "named" : "attributes";
  const version = choices.get("moduleVersion");
  const isManaged = choices.get("groupKind") !== "self-managed";
  return call(name, version, choices, collection(version, isManaged, shape));
}

const AMI_TYPES: Record<string, string> = {
  al2: "AL2_x86_64",
  al2023: "AL2023_x86_64_STANDARD",
  bottlerocket: "BOTTLEROCKET_x86_64",
  windows: "WINDOWS_CORE_2022_x86_64",
};

function scriptAttributes(contents: string, version: string, os: string, kind: string): string[] {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  const ownImage = kind === "managed-own-image" ? ['ami_id = "ami-0123456789abcdef0"'] : [];
  if (major < 18) {
    const template = kind === "self-managed" ? [] : ["create_launch_template = true"];
    return [...ownImage, ...template, `pre_userdata = ${contents}`];
  }
  const goesByAmiType = major > 20 || (major === 20 && minor >= 9);
  const inputs: Record<string, string> = {
    al2023: `cloudinit_pre_nodeadm = [{ content_type = "text/x-shellscript", content = ${contents} }]`,
    bottlerocket: `bootstrap_extra_args = ${contents}`,
  };
  return [
    ...ownImage.flatMap((image) => [image, "enable_bootstrap_user_data = true"]),
    goesByAmiType ? `ami_type = "${AMI_TYPES[os]}"` : `platform = "${os === "al2" ? "linux" : os}"`,
    inputs[os] ?? `pre_bootstrap_user_data = ${contents}`,
  ];
}

/** A call that has the module run the script in `fileName` before its own bootstrap. */
export function callWithScript(name: string, fileName: string, choices: Choices): string {
  const [os, kind] = [choices.get("os"), choices.get("groupKind")];
  const version = choices.get("moduleVersion", os === "al2" ? LAST_AL2_VERSION : undefined);
  const { before, after } = call(
    name,
    version,
    choices,
    collection(version, kind !== "self-managed", "attributes"),
  );
  const contents = `file(${JSON.stringify(fileName).replace(/[$%](?=\{)/g, "$&$&")})`;
  return [...before, ...scriptAttributes(contents, version, os, kind), ...after, ""].join("\n");
}
