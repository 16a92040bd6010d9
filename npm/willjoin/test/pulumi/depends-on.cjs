// Declares one resource for each way to write `dependsOn`. A name that starts with `bad` is one that the SDK should refuse.

const pulumi = require("@pulumi/pulumi");
const aws = require("@pulumi/aws");
const eks = require("@pulumi/eks");
const k8s = require("@pulumi/kubernetes");

function loadAgain(name) {
  for (const file of Object.keys(require.cache)) {
    if (file.includes(`/${name}/`) && !file.includes("/proto/")) delete require.cache[file];
  }
  return require(name);
}

require("willjoin/pulumi").guard({ failOn: "never" });
const secondCopy = loadAgain("@pulumi/pulumi");

class Local extends pulumi.ComponentResource {
  constructor(name, opts) {
    super("acme:index:Local", name, {}, opts);
    this.child = new aws.iam.Group(`${name}-child`, {}, { parent: this });
  }
}

const [a, b] = ["a", "b"].map((name) => new aws.iam.Group(name));
const remote = new eks.Cluster("remote");
const foreign = new secondCopy.DependencyResource(
  `urn:pulumi:dev::demo::aws:iam/group:Group::other`,
);
const core = { cluster: a, vpcId: pulumi.output("vpc-1") };

const rows = {
  resource: a,
  array: [a, b],
  nested: [[a], [[b]]],
  provider: new aws.Provider("p"),
  reference: new pulumi.StackReference("other"),
  read: aws.iam.Group.get("existing", "existing"),
  undefined: undefined,
  null: null,
  false: false,
  zero: 0,
  empty: "",
  none: [],
  "false-elements": [undefined, null, false, 0, "", []],
  "promise-of-nothing": Promise.resolve(),
  promise: Promise.resolve(a),
  "promise-of-array": Promise.resolve([a, b]),
  output: pulumi.output(a),
  "secret-array": pulumi.secret([a, b]),
  "apply-to-resource": a.arn.apply(() => b),
  "apply-to-nothing": a.arn.apply(() => {}),
  "lifted-undefined": pulumi.output({}).absent,
  "local-component": new Local("local"),
  "late-children": new k8s.helm.v3.Release("release", { chart: "c" }),
  "remote-component": remote,
  "unset-core": remote.core,
  "second-copy": foreign,
  "second-copy-output": secondCopy.output([a]),
  spread: { ...a },
  "bad-name": "a",
  "bad-urn-text": ["urn:pulumi:dev::demo::aws:iam/group:Group::a"],
  "bad-number": 1,
  "bad-true": true,
  "bad-function": () => a,
  "bad-class": Local,
  "bad-set": new Set([a]),
  // oxlint-disable-next-line no-thenable
  "bad-thenable": { then: (resolve) => resolve(a) },
  "bad-id": [a.id],
  "bad-arn": a.arn,
  "bad-output-of-object": a.arn.apply((arn) => ({ arn })),
  "bad-urn": a.urn,
  "bad-output-of-text": pulumi.output("x"),
  "bad-object": { a, b },
  "bad-core": [core],
  "bad-core-output": pulumi.output(core),
  "bad-lookup": aws.ec2.getAmi({}),
  "bad-lookup-output": aws.ec2.getAmiOutput({}),
  "bad-late": [a, Promise.resolve([b, pulumi.output(["x"])])],
  "bad-merged": pulumi.mergeOptions({ dependsOn: a }, { dependsOn: "b" }).dependsOn,
};

exports.made = [
  ...Object.entries(rows).map(([name, dependsOn]) => new aws.iam.User(name, {}, { dependsOn })),
  new pulumi.ComponentResource("acme:index:Plain", "bad-on-component", {}, { dependsOn: "a" }),
];
