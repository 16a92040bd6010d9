use willjoin_aws::network::address::IpFamily;
use willjoin_aws::{Aws, Group};
use willjoin_boot::arguments::BootstrapCall;
use willjoin_boot::sequence::Phase;
use willjoin_model::hardware::Family;
use willjoin_model::{Part, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "unfit-for-ipv6",
    severity: Severity::Error,
    summary: "A node of an IPv6 cluster gets no IPv6 address, or is not set up for one",
    explanation: r#"| Fault | Effect |
|---|---|
| Its subnet does not have `assign_ipv6_address_on_creation` | EKS fails a managed group. terraform-aws-modules/vpc has this off for private subnets too |
| Its instance type is from before Nitro | The CNI cannot give it a prefix |
| On AL2, `bootstrap.sh` gets the endpoint and the CA, but no `--ip-family ipv6` | It takes the node for an IPv4 one, which stays uninitialised. terraform-aws-modules/eks passes the flag only from v20.8.3 |"#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "Ec2SubnetMissingIpv6Assignment",
        "node.cloudprovider.kubernetes.io/uninitialized",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_group(|aws, group| {
        let Some(cluster) = aws.cluster_of(group).filter(|it| !it.ip_family.is(IpFamily::V4))
        else {
            return Vec::new();
        };
        let mut drafts = subnets(context, aws, group);
        drafts.extend(instance_type(group));
        drafts.extend(bootstrap(context, group));
        if drafts.is_empty()
            || context.known(Stage::Network, group, "its IP family", &cluster.ip_family).is_none()
        {
            return Vec::new();
        }
        drafts
            .into_iter()
            .map(|draft| draft.related(cluster.ip_family_site.clone(), "the cluster is IPv6"))
            .collect()
    })
}

fn subnets(context: &Context<'_>, aws: &Aws, group: &Group) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for id in group.placement.subnets.iter().filter_map(|link| link.only()) {
        let subnet = &aws.network[id];
        let switch = &subnet.ipv6_addresses;
        if context.known(Stage::Network, group, "whether it gets an IPv6 address", &switch.is_on)
            != Some(&false)
        {
            continue;
        }
        let span = switch.site.clone().unwrap_or_else(|| subnet.named.place.span.clone());
        let message =
            format!("the node never joins: {} assigns it no IPv6 address", subnet.named.name);
        let help = message![
            "set ",
            Part::Assignment("assign_ipv6_address_on_creation", "true".to_owned()),
            Part::Either {
                terraform: ", which in the VPC module starts with the subnet's kind, as in \
                            `private_subnet_`",
                pulumi: ""
            }
        ];
        let assumption =
            (!group.is_managed()).then(|| "its launch template asks for none".to_owned());
        let draft = Draft::error(Outcome::NeverJoins, span, message).during(Phase::Launch);
        drafts.push(draft.given(&subnet.named.place).assuming(assumption).help(help));
    }
    drafts
}

fn instance_type(group: &Group) -> Option<Draft> {
    let mut machines = group.instances.machines.iter();
    let machine = machines
        .find(|it| Family::of(it.instance_type.shape()).is_some_and(Family::is_before_nitro))?;
    let message = format!(
        "the node stays NotReady: {} is from before Nitro, and takes no IPv6 prefix",
        machine.instance_type.quote()
    );
    let draft =
        Draft::warning(Outcome::Degraded, machine.site.clone()?, message).during(Phase::Cni);
    Some(draft.help("use a type of a later generation"))
}

/// Without the endpoint or the CA, the script asks EKS, and learns the family too.
fn bootstrap(context: &Context<'_>, group: &Group) -> Option<Draft> {
    let node = context.node_of(group).filter(|node| node.is_on_its_own())?;
    let (script, position) = node.bootstrap()?;
    let call = BootstrapCall::of(&script.steps[position]);
    let asks_eks =
        call.value("--apiserver-endpoint").is_none() || call.value("--b64-cluster-ca").is_none();
    let text = node.boot.document()?.text.shape();
    if asks_eks
        || call.is_open()
        || node.boot.blind_spot().is_some()
        || text.contains("--ip-family")
        || text.contains("IP_FAMILY")
    {
        return None;
    }
    let message = "the node stays uninitialised: bootstrap.sh is not told that the cluster is IPv6";
    let draft =
        Draft::warning(Outcome::Degraded, node.user_data_place(), message).during(Phase::Bootstrap);
    Some(
        draft
            .assuming(node.os_assumption())
            .help("give it `--ip-family ipv6` and `--service-ipv6-cidr`"),
    )
}
