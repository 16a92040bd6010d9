// A node group whose user data is for AL2, on AL2023. The setting `guard` turns the guard on.

import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { guard } from "willjoin/pulumi";

if (new pulumi.Config().getBoolean("guard")) guard();

const imageId =
  "resolve:ssm:/aws/service/eks/optimized-ami/1.33/amazon-linux-2023/x86_64/standard/recommended/image_id";
const userData = btoa("#!/bin/bash\n/etc/eks/bootstrap.sh demo\n");
const template = new aws.ec2.LaunchTemplate("nodes", { imageId, userData });

export const group = new aws.eks.NodeGroup("nodes", {
  clusterName: "demo",
  nodeRoleArn: "arn:aws:iam::111122223333:role/node",
  subnetIds: ["subnet-1"],
  scalingConfig: { minSize: 1, desiredSize: 1, maxSize: 1 },
  launchTemplate: { id: template.id, version: "1" },
});
