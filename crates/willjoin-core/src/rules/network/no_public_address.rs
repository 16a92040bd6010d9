use willjoin_aws::network::reach::{Obstacle, Subject};
use willjoin_model::{Part, message};

use super::blockage::{self, Blockage};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};

pub const RULE: Rule = Rule {
    id: "no-public-address",
    severity: Severity::Error,
    summary: "A node's way out is an internet gateway, and it gets no public address",
    explanation: r#"An internet gateway serves only what has a public address. A subnet gives none unless
`map_public_ip_on_launch` is on, which in terraform-aws-modules/vpc is off by default from v4. EKS
fails a managed group in such a subnet. A self-managed group may ask for an address in its launch
template instead; without one it is a warning, since endpoints from another stack could serve it."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "Ec2SubnetInvalidConfiguration",
        "does not automatically assign public IP addresses",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    blockage::each(context, Subject::PublicAddress, draft)
}

fn draft(blockage: &Blockage<'_>) -> Option<Draft> {
    let is_by_template = blockage.obstacle == Obstacle::NoPublicAddress { is_by_template: true };
    let (giver, switch) = if is_by_template {
        ("its launch settings give", "associate_public_ip_address")
    } else {
        ("the subnet gives", "map_public_ip_on_launch")
    };
    let cause =
        format!("its subnet routes to an internet gateway, and {giver} it no public IP address");
    let help = message![
        "put the nodes in private subnets behind a NAT gateway, or set ",
        Part::Assignment(switch, "true".to_owned())
    ];
    let is_refused_by_eks = blockage.group.is_managed() && !is_by_template;
    let assumption = (!is_refused_by_eks)
        .then(|| "nothing else gives it an address, or VPC endpoints".to_owned());
    Some(blockage.draft(cause)?.assuming(assumption).help(help))
}
