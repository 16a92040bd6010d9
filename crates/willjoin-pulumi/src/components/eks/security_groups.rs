//! The security groups that @pulumi/eks makes for a control plane and for self-managed nodes.

use willjoin_model::resource::{ResourceId, Value};
use willjoin_model::text;

use super::{Component, GivenCluster};
use crate::components::awsx::merged_tags;
use crate::kinds;
use crate::stack::Stack;

const OF_CLUSTER: &str = "-eksClusterSecurityGroup";
const OF_NODES: &str = "-nodeSecurityGroup";

fn from_group(group: Value, first_port: u16, last_port: u16) -> Vec<(&'static str, Value)> {
    let ports = [("fromPort", first_port.into()), ("toPort", last_port.into())];
    [
        ("protocol", "tcp".into()),
        ("sourceSecurityGroupId", group.clone()),
        ("securityGroups", group),
    ]
    .into_iter()
    .chain(ports)
    .collect()
}

/// Its egress is for IPv4 alone. Returns its id.
fn make_group(
    stack: &mut Stack,
    owner: ResourceId,
    suffix: &str,
    cluster: &Value,
    tags: Value,
    ingress: Vec<Value>,
) -> Value {
    let inputs = Value::map(vec![
        ("vpcId", cluster.get("vpcId")),
        ("tags", tags),
        ("ingress", Value::list(ingress)),
        ("egress", Value::map(vec![("cidrBlocks", "0.0.0.0/0".into())])),
    ]);
    let group = stack.add_child(owner, kinds::SECURITY_GROUP, suffix, inputs);
    stack.output(group, "id")
}

/// With the rule that lets its members reach the control plane.
fn make_for_nodes(
    stack: &mut Stack,
    owner: ResourceId,
    cluster: &GivenCluster,
    of_cluster: Value,
) -> Value {
    let ingress = vec![
        Value::map(vec![("self", true.into())]),
        Value::map(from_group(of_cluster.clone(), 443, 443)),
        Value::map(from_group(of_cluster.clone(), 1025, 65535)),
    ];
    let owned =
        (text!["kubernetes.io/cluster/", cluster.name.text().unwrap_or_default()], "owned".into());
    let owned = willjoin_model::resource::Kind::Map([owned].into(), None).into();
    let tags =
        merged_tags(&[owned, cluster.args.get("nodeSecurityGroupTags"), cluster.args.get("tags")]);
    let group = make_group(stack, owner, OF_NODES, &cluster.args, tags, ingress);
    let mut rule = from_group(group.clone(), 443, 443);
    rule.extend([("type", "ingress".into()), ("securityGroupId", of_cluster)]);
    stack.add_child(owner, kinds::SECURITY_GROUP_RULE, "-eksClusterIngressRule", Value::map(rule));
    group
}

/// They are made with the cluster, since a program can add rules to them.
pub fn make_for_cluster(stack: &mut Stack, id: ResourceId) {
    let cluster = GivenCluster::of(stack, id);
    let args = &cluster.args;
    if !args.get("skipDefaultSecurityGroups").or(args.get("autoMode.enabled")).is_off() {
        return;
    }
    let mut of_cluster = args.get("clusterSecurityGroup");
    if of_cluster.is_absent() {
        let tags = merged_tags(&[args.get("clusterSecurityGroupTags"), args.get("tags")]);
        of_cluster = make_group(stack, id, OF_CLUSTER, args, tags, Vec::new());
    }
    make_for_nodes(stack, id, &cluster, of_cluster);
}

fn made(stack: &Stack, cluster: ResourceId, suffix: &str) -> Option<ResourceId> {
    stack
        .first_children(cluster)
        .find(|id| stack[*id].kind == kinds::SECURITY_GROUP && stack[*id].name.ends_with(suffix))
}

pub fn behind_property(stack: &Stack, cluster: ResourceId, key: &str) -> Option<ResourceId> {
    match key.trim_end_matches("Id") {
        "nodeSecurityGroup" => made(stack, cluster, OF_NODES),
        "clusterSecurityGroup" => {
            let given = || {
                stack.referent(
                    &stack[cluster].inputs.get("clusterSecurityGroup"),
                    &[kinds::SECURITY_GROUP],
                )
            };
            made(stack, cluster, OF_CLUSTER).or_else(given)
        }
        _ => None,
    }
}

impl Component<'_> {
    /// The group that a cluster's control plane has beside the one of EKS's.
    pub(super) fn control_plane_group(&self, cluster: &GivenCluster) -> Value {
        let made = cluster.id.and_then(|id| made(self.stack, id, OF_CLUSTER));
        let skips =
            cluster.args.get("skipDefaultSecurityGroups").or(cluster.args.get("autoMode.enabled"));
        match made {
            Some(group) => self.stack.output(group, "id"),
            // Whether it makes one is unknown.
            None if skips.truth().is_none() => skips,
            None => cluster.args.get("clusterSecurityGroup"),
        }
    }

    pub(super) fn groups_of_nodes(&mut self, args: &Value, cluster: &GivenCluster) -> Value {
        let mut group = args.get("nodeSecurityGroup").or(args.get("nodeSecurityGroupId"));
        let of_default_group =
            made(self.stack, self.id, OF_NODES).filter(|_| self.kind() == kinds::EKS_CLUSTER);
        if let Some(made) = of_default_group {
            group = self.stack.output(made, "id");
        } else if group.is_absent() {
            let mut of_cluster = self.control_plane_group(cluster);
            // Any attribute of a cluster stands for the group that EKS makes for it.
            if of_cluster.is_absent() {
                of_cluster = cluster.endpoint.clone();
            }
            group = make_for_nodes(self.stack, self.id, cluster, of_cluster);
        }
        Value::list([vec![group], args.get("extraNodeSecurityGroups").items()].concat())
    }
}
