const aws = require("@pulumi/aws");

const role = new aws.iam.Role("node", {
  assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: "ec2.amazonaws.com" }),
});

const grants = ["EKSWorkerNodePolicy", "EKS_CNI_Policy", "EC2ContainerRegistryPullOnly"].map(
  (name) =>
    new aws.iam.RolePolicyAttachment(name, {
      role,
      policyArn: `arn:aws:iam::aws:policy/Amazon${name}`,
    }),
);

exports.nodes = new aws.eks.NodeGroup(
  "batch",
  {
    clusterName: "analytics",
    nodeRoleArn: role.arn,
    subnetIds: ["subnet-0123456789abcdef0"],
    scalingConfig: { minSize: 1, desiredSize: 1, maxSize: 4 },
  },
  { dependsOn: grants.map((grant) => grant.id) },
);
