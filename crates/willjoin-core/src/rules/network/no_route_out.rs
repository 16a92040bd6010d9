use willjoin_aws::network::reach::{Destination, Obstacle, Subject};
use willjoin_model::resource::Maker;
use willjoin_model::{Message, Part, ResourceType, message};

use super::blockage::{self, Blockage, listed};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::stages::Stage;

pub const RULE: Rule = Rule {
    id: "no-route-out",
    severity: Severity::Error,
    summary: "No route or VPC endpoint takes a node to the EC2 API, the cluster, ECR or S3",
    explanation: r#"Before kubelet starts, a node asks the EC2 API for its own name. It then needs the cluster's endpoint,
and ECR and S3 for the image of the CNI. willjoin follows each path from each of the group's subnets.

| The path ends at | Because |
|---|---|
| The subnet's route table | It has no default route, and the VPC has no endpoint for `ec2`, `ecr.api`, `ecr.dkr` or `s3`. In terraform-aws-modules/vpc, `enable_nat_gateway` is off by default |
| The main route table | The subnet has no association |
| The NAT gateway | Its own subnet has no route to an internet gateway, or it is a private one |
| A VPC endpoint | It has no private DNS or no subnet, or as a gateway it is not in the subnet's table |

A transit gateway, a peer, a firewall, a proxy in the user data or a module that is not read makes the
path unknown, which is listed. What is missing gives a warning, since another stack may add it."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "i/o timeout",
        "context deadline exceeded",
        "retrying request EC2/DescribeInstances",
        "Connect timeout on endpoint URL",
        "ImagePullBackOff",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    for (_, group) in context.groups() {
        // Subnets that these files make may be meant, or others.
        let unsure = group
            .placement
            .subnets
            .iter()
            .find(|it| !it.candidates.is_empty() && it.doubt.is_some());
        if let Some(link) = unsure {
            context.skip(
                Stage::Network,
                Some(&group.address),
                link.why_unsure().hiding("one of its subnets"),
            );
        }
    }
    blockage::each(context, Subject::Route, draft)
}

fn how_to_route(blockage: &Blockage<'_>) -> Message {
    match blockage.maker() {
        _ if blockage.path.destination == Destination::InternetOverIpv6 => {
            "add a route for `::/0`, to an egress-only internet gateway".into()
        }
        Some(Maker::VpcModule) => "put the nodes in the module's private subnets, with \
                                   `enable_nat_gateway = true` and a public subnet for the gateway"
            .into(),
        Some(Maker::Awsx) => Part::AboutPulumi(
            "put the nodes in private subnets, with a `natGateways.strategy` \
                              other than `None`",
        )
        .into(),
        Some(Maker::Eksctl) => "leave `vpc.nat.gateway` on, or set `privateCluster.enabled`".into(),
        _ => "give the table a route for `0.0.0.0/0`, to a NAT gateway".into(),
    }
}

fn without_route(blockage: &Blockage<'_>, is_main: bool) -> (Message, Message) {
    let network = &blockage.aws.network;
    let vpc = blockage.path.subnet.and_then(|id| network[id].vpc.only());
    let has_endpoints =
        vpc.is_some_and(|vpc| network.endpoints.of(vpc).any(|(it, _)| it.is_gateway.is(false)));
    let services =
        blockage.destinations.iter().filter_map(|it| it.service()).map(|name| format!("`{name}`"));
    let services = listed(services, "and");
    if has_endpoints && !services.is_empty() {
        let cause = format!(
            "its subnet has no default route, and the VPC lacks an endpoint for {services}"
        );
        return (
            cause.into(),
            format!(
                "add an endpoint for {services}: an interface with private DNS, or for S3 a \
                 gateway"
            )
            .into(),
        );
    }
    if is_main {
        let cause =
            "its subnet is associated with no route table, and the main one has no default route";
        return (
            cause.into(),
            message!["add an ", Part::Type(ResourceType::RouteTableAssociation), " for the subnet"],
        );
    }
    ("its subnet's route table has no default route".into(), how_to_route(blockage))
}

fn draft(blockage: &Blockage<'_>) -> Option<Draft> {
    let name = &blockage.hop.name;
    let (cause, help): (Message, Message) = match blockage.obstacle {
        Obstacle::NoRoute { is_main } => without_route(blockage, is_main),
        Obstacle::NoRouteFromNat => (
            "the subnet of its NAT gateway has no route to an internet gateway".into(),
            "put the NAT gateway in a public subnet, or give that subnet's table the route".into(),
        ),
        Obstacle::PrivateNat => {
            let help = message![
                "remove its ",
                Part::Attribute("connectivity_type"),
                ", and give it an Elastic IP"
            ];
            return Some(
                blockage
                    .draft("an internet gateway drops what a private NAT gateway sends")?
                    .help(help),
            );
        }
        Obstacle::EndpointWithoutDns => (
            format!("its subnet has no default route, and {name} has no private DNS").into(),
            message!["set ", Part::Assignment("private_dns_enabled", "true".to_owned())],
        ),
        Obstacle::EndpointWithoutSubnet => (
            format!("its subnet has no default route, and {name} is in no subnet").into(),
            message!["give it ", Part::Attribute("subnet_ids")],
        ),
        _ => (
            format!("its subnet has no default route, and {name} is not in its route table").into(),
            message!["add the table to its ", Part::Attribute("route_table_ids")],
        ),
    };
    Some(
        blockage
            .draft(cause)?
            .unless_other_stack(
                "adds a route or an endpoint",
                &["aws_route\"", "vpc_endpoint", "vpc-endpoints"],
            )
            .help(help),
    )
}
