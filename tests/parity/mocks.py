"""Runs Pulumi programs on the real SDK under mocks, and prints what each registers or raises.

It executes them, so it is for the project's own cases only. The arguments are their folders.
"""

import json
import os
import runpy
import sys

import pulumi
import pulumi_aws
import pulumi_eks  # noqa: F401
from pulumi.runtime.stack import run_pulumi_func
from pulumi.runtime.sync_await import _sync_await

# What the cases leave unknown, on purpose.
CONFIG = {"arm": "true", "common": "{}", "labels": "{}", "tags": "[]", "trust": "{}"}
REPORTED = {
    "endpoint": "https://mock.example",
    "certificateAuthority": {"data": "bW9jaw=="},
    "latestVersion": 1,
    "outputs": {"AmiType": "AL2_x86_64"},
    "publicIp": "203.0.113.1",
}

# The mock monitor rebuilds references to resources on another thread, which can hang.
pulumi.runtime.rpc.deserialize_resource = lambda reference, *_, **__: reference["urn"]


class Mocks(pulumi.runtime.Mocks):
    def __init__(self):
        self.resources = []

    def new_resource(self, args):
        self.resources.append({"type": args.typ, "name": args.name, "inputs": args.inputs})
        state = {"name": args.name, "arn": f"arn:mock:{args.name}", **REPORTED, **args.inputs}
        if args.typ == "aws:eks/cluster:Cluster":
            state["vpcConfig"] = {**state["vpcConfig"], "clusterSecurityGroupId": "sg-1"}
        return f"{args.name}-id", state

    def call(self, args):
        return {"id": "ami-1", "value": "ami-1", "name": "mock", "json": "{}"}


def run(folder):
    os.chdir(folder)
    sys.path.insert(0, folder)
    mocks = Mocks()
    pulumi.runtime.set_mocks(mocks, "demo", "dev", False)
    config = {f"demo:{key}": value for key, value in CONFIG.items()}
    if os.path.exists("config.json"):
        config = json.load(open("config.json"))
    pulumi.runtime.set_all_config(config)
    try:
        _sync_await(run_pulumi_func(lambda: runpy.run_path(folder, run_name="__main__")))
    except Exception as error:
        return {"raised": repr(error)}
    return {"resources": mocks.resources}


# These load lazily and slowly, so they are loaded once, before the forks.
pulumi_aws.ec2.Vpc, pulumi_aws.eks.Cluster, pulumi_aws.iam.Role, pulumi_aws.autoscaling.Group

for folder in sys.argv[1:]:
    # The SDK keeps its state in globals, so each program gets a process.
    if os.fork() == 0:
        print(json.dumps(run(folder), default=lambda value: "<not data>"), flush=True)
        os._exit(0)
    os.wait()
