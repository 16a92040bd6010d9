// Stands in for the AWS provider. It calls nothing: a resource's outputs are its inputs, and what AWS would add.

const { main } = require("@pulumi/pulumi/provider");

const FILLED_IN = {
  "aws:eks/cluster:Cluster": { endpoint: "https://demo.example.com" },
  "aws:ec2/launchTemplate:LaunchTemplate": { latestVersion: 1 },
  "aws:eks/nodeGroup:NodeGroup": { diskSize: 20, instanceTypes: ["t3.medium"], version: "1.33" },
};

function outputs(urn, inputs) {
  const [, , types, name] = urn.split("::");
  const type = types.split("$").at(-1);
  const arn = `arn:aws:${type.split(/[:/]/)[1]}::111122223333:${name}`;
  return { name, arn, ...FILLED_IN[type], ...inputs };
}

main(
  {
    version: "7.51.1",
    create: async (urn, inputs) => ({
      id: `id-${urn.split("::").at(-1)}`,
      outs: outputs(urn, inputs),
    }),
    update: async (_id, urn, _earlier, inputs) => ({ outs: outputs(urn, inputs) }),
  },
  process.argv.slice(2),
);
