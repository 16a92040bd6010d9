use willjoin_aws::network::Named;
use willjoin_aws::{Aws, Group};
use willjoin_model::{Part, Span, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "wrong-vpc",
    severity: Severity::Error,
    summary: "A node's subnet or security group is of another VPC than its cluster's",
    explanation: r#"A cluster, the subnets of its managed groups, and each security group on a node must all be in one
VPC. A security group with no `vpc_id` is in the account's default VPC. Self-managed nodes can live in a
peered VPC, so their subnets are held only against their own security groups."#,
    symptoms: &[
        "belong to different networks",
        "do not belong to the same VPC",
        "Subnets specified must belong to the VPC",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_group(|aws, group| subnet(aws, group).or_else(|| security_group(aws, group)))
}

fn refusal(stray: &Named, site: Option<Span>, why: String) -> Draft {
    let span = site.unwrap_or_else(|| stray.place.span.clone());
    let draft =
        Draft::error(Outcome::Rejected, span, format!("no node starts: {} {why}", stray.name));
    draft.related(Some(stray.place.span.clone()), "it is made here").given(&stray.place)
}

fn subnet(aws: &Aws, group: &Group) -> Option<Draft> {
    let network = &aws.network;
    let home = network.vpc_of(&aws.cluster_of(group).filter(|_| group.is_managed())?.subnets)?;
    let mut subnets =
        group.placement.subnets.iter().filter_map(|link| link.only()).map(|id| &network[id]);
    let stray = subnets.find(|subnet| subnet.vpc.only().is_some_and(|vpc| vpc != home))?;
    let why = format!("is not in {}, where its cluster is", network[home].named.name);
    Some(
        refusal(&stray.named, group.placement.subnets_site.clone(), why)
            .help("use subnets of the cluster's VPC"),
    )
}

fn security_group(aws: &Aws, group: &Group) -> Option<Draft> {
    let network = &aws.network;
    let home = network.vpc_of(&group.placement.subnets)?;
    let mut groups = group
        .placement
        .security_groups
        .iter()
        .filter_map(|link| link.only())
        .map(|id| &network[id]);
    let stray =
        groups.find(|it| it.vpc.only().is_some_and(|vpc| vpc != home) || it.is_in_default_vpc)?;
    let why = format!("is not in {}, where its subnets are", network[home].named.name);
    let draft = refusal(&stray.named, group.placement.security_groups_site.clone(), why);
    Some(
        draft.help(message![
            "give the security group that VPC's id as its ",
            Part::Attribute("vpc_id")
        ]),
    )
}
