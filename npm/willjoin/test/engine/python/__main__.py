"""A cluster with one node group. Each test picks the group's faults with settings."""

import base64
import json

import pulumi
import pulumi_aws as aws

AL2023 = "resolve:ssm:/aws/service/eks/optimized-ami/1.33/amazon-linux-2023/x86_64/standard/recommended/image_id"
OLD_BOOTSTRAP = "#!/bin/bash\nexport TOKEN=hunter2\n/etc/eks/bootstrap.sh demo"
NODE_CONFIG = """apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: demo
    apiServerEndpoint: {}
    certificateAuthority: Y2E=
    cidr: 172.20.0.0/16
"""
POLICIES = ["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy"]
TRUST = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}


def encode(text):
    return base64.b64encode(text.encode()).decode()


config = pulumi.Config()
cluster = aws.eks.Cluster(
    "main",
    name="demo",
    version="1.33",
    role_arn="arn:aws:iam::111122223333:role/cluster",
    vpc_config={"subnet_ids": ["subnet-1", "subnet-2"]},
)
role = aws.iam.Role("node", assume_role_policy=json.dumps({"Version": "2012-10-17", "Statement": [TRUST]}))


def attach_policies(after):
    opts = pulumi.ResourceOptions(depends_on=after)
    return [
        aws.iam.RolePolicyAttachment(name, role=role.name, policy_arn=f"arn:aws:iam::aws:policy/{name}", opts=opts)
        for name in POLICIES
    ]


user_data = {
    "sound": cluster.endpoint.apply(NODE_CONFIG.format).apply(encode),
    "old": encode(OLD_BOOTSTRAP),
    "old-and-secret": pulumi.Output.secret(encode(OLD_BOOTSTRAP)),
    "old-with-endpoint": cluster.endpoint.apply(lambda url: encode(f"{OLD_BOOTSTRAP} --apiserver-endpoint {url}")),
}[config.require("userData")]

template = aws.ec2.LaunchTemplate("nodes", image_id=AL2023, user_data=user_data)
policies_last = config.get_bool("policiesLast")
group = aws.eks.NodeGroup(
    "nodes",
    cluster_name=cluster.name,
    node_role_arn=role.arn,
    subnet_ids=["subnet-1"],
    ami_type=config.get("amiType"),
    scaling_config={"min_size": 1, "desired_size": 1, "max_size": 1},
    launch_template={"id": template.id, "version": template.latest_version.apply(str)},
    opts=pulumi.ResourceOptions(depends_on=[] if policies_last else attach_policies(after=[])),
)
if policies_last:
    attach_policies(after=[group])
