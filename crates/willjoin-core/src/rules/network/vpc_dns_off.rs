use willjoin_aws::network::reach::Subject;
use willjoin_model::{Part, message};

use super::blockage::{self, Blockage};

use crate::Severity;
use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};

pub const RULE: Rule = Rule {
    id: "vpc-dns-off",
    severity: Severity::Warning,
    summary: "A node needs a private DNS name that its VPC does not resolve",
    explanation: r#"The cluster's private endpoint and an interface endpoint are found through private zones, which answer
only where both `enable_dns_support` and `enable_dns_hostnames` are on. Hostnames are off by default in
`aws_vpc`, in `awsx.ec2.Vpc`, and in terraform-aws-modules/vpc v3.

Nodes then get the public address, and often join through that. So this is reported only where that
way is shut too: the public endpoint admits only listed ranges, or the subnet has no default route."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "no such host",
        "i/o timeout",
        "Enabling private DNS requires both enableDnsSupport and enableDnsHostnames",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    blockage::each(context, Subject::Dns, draft)
}

fn draft(blockage: &Blockage<'_>) -> Option<Draft> {
    let network = &blockage.aws.network;
    let vpc = &network[network[blockage.path.subnet?].vpc.only()?];
    let (cause, switch) = if vpc.dns_support.is_on.is(false) {
        ("DNS is off in its VPC", "enable_dns_support")
    } else {
        (
            "DNS hostnames are off in its VPC, so it gets a public address that it cannot use",
            "enable_dns_hostnames",
        )
    };
    let draft = blockage.draft(cause)?.assuming(["it has no resolver of your own".to_owned()]);
    Some(draft.help(message!["set ", Part::Assignment(switch, "true".to_owned()), " on the VPC"]))
}
