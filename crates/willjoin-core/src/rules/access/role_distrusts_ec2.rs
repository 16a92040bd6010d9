use willjoin_aws::Answer;
use willjoin_boot::sequence::Phase;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "role-distrusts-ec2",
    severity: Severity::Error,
    summary: "A node's role cannot be assumed by EC2",
    explanation: r#"The trust policy of a node's role must let `ec2.amazonaws.com` call `sts:AssumeRole`. The usual cause
is a copy of the cluster's role, which trusts `eks.amazonaws.com`. EKS refuses a managed group with such
a role, and any other node gets no credentials."#,
    symptoms: &[
        "not found in the trust relationships of nodeRole",
        "no EC2 IMDS role found",
        "Unable to locate credentials",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_group(|aws, group| {
        let role = &aws[*group.role.known()?];
        if let Answer::Unknown(unknown) = &role.trusts_ec2 {
            context.skip(
                Stage::Access,
                Some(&group.address),
                unknown.hiding("whom its role trusts"),
            );
        }
        if !role.trusts_ec2.is_no() {
            return None;
        }
        let (outcome, effect) = if group.needs_mapping() {
            (Outcome::NeverJoins, "the node never joins")
        } else {
            (Outcome::Rejected, "EKS refuses the group")
        };
        let span = role
            .trust_site
            .clone()
            .filter(|it| it.is_editable())
            .unwrap_or_else(|| role.place.span.clone());
        let draft = Draft::error(
            outcome,
            span,
            format!("{effect}: the trust policy of its role does not let EC2 assume it"),
        );
        let draft =
            draft.during(Phase::Ec2).related(group.role_site.clone(), "nodes get the role here");
        Some(draft.help("allow `sts:AssumeRole` for the service `ec2.amazonaws.com`"))
    })
}
