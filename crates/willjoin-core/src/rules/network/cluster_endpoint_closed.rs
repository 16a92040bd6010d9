use willjoin_aws::network::reach::{Obstacle, Subject};
use willjoin_model::resource::Maker;
use willjoin_model::{Message, Part, message};

use super::blockage::{self, Blockage};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};

pub const RULE: Rule = Rule {
    id: "cluster-endpoint-closed",
    severity: Severity::Warning,
    summary: "The cluster's private endpoint is off, and its nodes cannot use the public one",
    explanation: r#"With the private endpoint off, nodes reach the cluster over the internet, as anyone else does. They
then need a way out of the VPC, and `public_access_cidrs` must hold the address that they leave from:
that of the NAT gateway, or their own. The private endpoint is off by default in the EKS API, in
eksctl, and in terraform-aws-modules/eks before v19.

A list that refers to the NAT gateway's address is fine. One that cannot be compared with that
address, because the files do not allocate it, is listed as not checked."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "i/o timeout",
        "context deadline exceeded",
        "Unable to register node with API server",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    blockage::each(context, Subject::ClusterEndpoint, draft)
}

fn draft(blockage: &Blockage<'_>) -> Option<Draft> {
    let (cause, assumption) = if blockage.obstacle == Obstacle::NotInPublicRanges {
        (
            "the private endpoint is off, and the public one admits only listed ranges",
            "no range holds the address that AWS gives its NAT gateway, or the node",
        )
    } else {
        (
            "the private endpoint is off, and its subnet has no way to the public one",
            "no other stack adds a route",
        )
    };
    let help: Message = match blockage.maker() {
        Some(Maker::EksModule(version)) if version.0 < 21 => {
            "set `cluster_endpoint_private_access = true`".into()
        }
        Some(Maker::Eksctl) => "set `vpc.clusterEndpoints.privateAccess: true`".into(),
        _ => message!["set ", Part::Assignment("endpoint_private_access", "true".to_owned())],
    };
    let switch = blockage.aws.cluster_of(blockage.group)?.private_access.site.clone();
    let draft = blockage.draft(cause)?.related(switch, "the private endpoint is off");
    Some(draft.assuming([assumption.to_owned()]).help(help))
}
