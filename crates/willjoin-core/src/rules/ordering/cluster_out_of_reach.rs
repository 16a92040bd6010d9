use willjoin_aws::Cluster;
use willjoin_aws::network::routes::Target;
use willjoin_boot::sequence::Phase;
use willjoin_model::resource::Maker;
use willjoin_model::{Message, Part, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "cluster-out-of-reach",
    severity: Severity::Warning,
    summary: "The apply must reach a private-only cluster in a VPC that it has only just made",
    explanation: r#"With the public endpoint off, only what is inside the VPC or connected to it can write aws-auth, a
manifest or a chart. An apply that makes the VPC starts outside it. terraform-aws-modules/eks has the
public endpoint off by default from v19, and eksctl needs the API too, unless `privateCluster` is on.

Files that make a way in, such as a host, a VPN, a peering or a transit gateway's attachment, are not judged."#,
    symptoms: &[
        "dial tcp … :443: i/o timeout",
        "Kubernetes cluster unreachable",
        "timed out waiting for control plane",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let aws = context.aws;
    // With several clusters, the files do not show which one a provider is for.
    let [cluster] = &aws.clusters[..] else { return Vec::new() };
    let is_connected = aws.network.has_way_in
        || aws.network.routes.all().iter().any(|route| matches!(route.target, Target::Unseen(_)));
    if is_connected { Vec::new() } else { Vec::from_iter(draft(context, cluster)) }
}

fn draft(context: &Context<'_>, cluster: &Cluster) -> Option<Draft> {
    let network = &context.aws.network;
    let vpc = &network[network.vpc_of(&cluster.subnets)?];
    let client = context.aws.cluster_clients.first()?;
    let is_private_only =
        cluster.public_access.is_on.is(false) && cluster.private_access.is_on.is(true);
    if !is_private_only || vpc.named.place.exists_already || vpc.unread.is_some() {
        return None;
    }
    let help: Message = match cluster.place.maker {
        Some(Maker::EksModule(version)) if version.0 < 21 => {
            "set `cluster_endpoint_public_access = true`".into()
        }
        Some(Maker::Eksctl) => {
            "set `publicAccess: true` until the cluster is made, or use `privateCluster`".into()
        }
        _ => message!["set ", Part::Assignment("endpoint_public_access", "true".to_owned())],
    };
    let message = format!(
        "the apply times out: {} needs the cluster's API, whose public endpoint is off, from \
         outside a VPC that is only now made",
        client.name
    );
    let span = cluster.public_access.site.clone().unwrap_or_else(|| cluster.place.span.clone());
    let draft = Draft::warning(Outcome::Rejected, span, message)
        .during(Phase::Apply)
        .related(Some(client.place.span.clone()), "this needs the API")
        .assuming(["the apply runs outside the VPC, as the first one must".to_owned()])
        .given(&cluster.place)
        .given(&client.place);
    Some(draft.help(
        help.then(", with its ranges limited to yours; or apply that part from inside the VPC"),
    ))
}
