// Runs a program on the real components, in this process, as a preview under mocks.

import { chmodSync, existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { compileFunction } from "node:vm";

import { writeFiles } from "../common.mjs";

/** What the mock cloud says, by the name of the hole that willjoin has in its place. */
export const CLOUD = {
  "cluster.endpoint": "https://127.0.0.1:1",
  "cluster.certificateAuthority": "Y2VydGlmaWNhdGU=",
  "cluster.serviceIpv4Cidr": "172.20.0.0/16",
  "cluster DNS address": "172.20.0.10",
  region: "eu-west-1",
  "stack name": "stack-0123abcd",
};

/** The components ask these programs for their versions. */
const STAND_INS = {
  aws: "#!/bin/sh\necho aws-cli/2.20.0\n",
  kubectl: `#!/bin/sh\necho '{"clientVersion": {"gitVersion": "v1.31.0"}}'\n`,
};

/** One answer serves every lookup, since each reads only its own fields. */
const LOOKUP = {
  id: "id-1",
  ids: ["subnet-1"],
  vpcId: "vpc-1",
  accountId: "123456789012",
  partition: "aws",
  dnsSuffix: "amazonaws.com",
  name: CLOUD.region,
  region: CLOUD.region,
  value: "ami-0fedcba9876543210",
  blockDeviceMappings: [{ deviceName: "/dev/xvda" }],
  rootDeviceName: "/dev/xvda",
  routes: [],
  version: "v1.0.0-eksbuild.1",
  efaSupported: true,
  maximumNetworkCards: 1,
  locations: ["eu-west-1a"],
  availabilityZone: "eu-west-1a",
  instanceTypes: ["m6i.large"],
};

/** Nothing under mocks waits for input or a timer, so this many quiet turns mean that all is done. */
const QUIET_TURNS = 50;

/** Returns a function from a program's text to `{ errors, userData }`. */
export function loadComponents(folder) {
  const programs = join(folder, "bin");
  writeFiles(programs, STAND_INS);
  for (const name of Object.keys(STAND_INS)) chmodSync(join(programs, name), 0o755);
  // Without it, the SDK hangs on a component that has `nodeGroupOptions`.
  process.env.PULUMI_NODEJS_SKIP_COMPONENT_INPUTS = "1";

  const require = createRequire(join(folder, "index.js"));
  const pulumi = require("@pulumi/pulumi");
  const packages = {
    "@pulumi/aws": require("@pulumi/aws"),
    "@pulumi/eks": loadEks(folder, require),
  };
  return async (text) => {
    const path = process.env.PATH;
    process.env.PATH = programs;
    const program = compileFunction(text, ["require"]);
    const result = await preview(pulumi, () => program((name) => packages[name]));
    process.env.PATH = path;
    return result;
  };
}

function loadEks(folder, require) {
  const source = join(folder, "source/nodejs/eks");
  if (!existsSync(source)) return require("@pulumi/eks");
  // Under the loader's defaults, a declared field would overwrite the output of that name.
  process.env.TSX_TSCONFIG_PATH = join(source, "tsconfig.json");
  require("tsx/cjs");
  return { ...require(join(source, "cluster")), ...require(join(source, "nodes")) };
}

async function preview(pulumi, program) {
  const errors = new Set();
  const userData = new Map();
  let quietTurns = 0;
  const mocks = {
    newResource({ type, name, inputs }) {
      quietTurns = 0;
      if (/:Launch(Template|Configuration)$/.test(type) && inputs.userData) {
        const encoding = type.endsWith("Template") ? "base64" : "utf8";
        userData.set(name.split("-")[0], Buffer.from(inputs.userData, encoding).toString());
      }
      return { id: `${name}-id`, state: stateOf(type, name, inputs) };
    },
    call() {
      quietTurns = 0;
      return LOOKUP;
    },
  };
  // What a component throws inside `apply` reaches no caller.
  const record = (error) => errors.add(error);
  process.on("unhandledRejection", record);
  await pulumi.runtime.setMocks(mocks, "project", "stack", true);
  pulumi.runtime.runInPulumiStack(async () => program()).catch(record);
  while (quietTurns++ < QUIET_TURNS) await nextTurn();
  process.off("unhandledRejection", record);
  return { errors: [...errors], userData };
}

/** In a preview, a missing field is unknown, and a component skips the checks that read it. */
function stateOf(type, name, inputs) {
  const state = {
    name,
    arn: `arn:aws:iam::123456789012:role/${name}`,
    latestVersion: 1,
    ...inputs,
  };
  if (type === "aws:cloudformation/stack:Stack") return { ...state, outputs: { NodeGroup: name } };
  if (type === "eks:index:RandomSuffix") return { ...state, output: CLOUD["stack name"] };
  if (type !== "aws:eks/cluster:Cluster") return state;
  const serviceIpv4Cidr =
    inputs.kubernetesNetworkConfig?.serviceIpv4Cidr ?? CLOUD["cluster.serviceIpv4Cidr"];
  return {
    ...state,
    accessConfig: { authenticationMode: "CONFIG_MAP", ...inputs.accessConfig },
    endpoint: CLOUD["cluster.endpoint"],
    certificateAuthority: { data: CLOUD["cluster.certificateAuthority"] },
    kubernetesNetworkConfig: { ipFamily: "ipv4", serviceIpv4Cidr },
    vpcConfig: { ...inputs.vpcConfig, vpcId: "vpc-1", clusterSecurityGroupId: "sg-1" },
  };
}
