use willjoin_aws::Group;
use willjoin_boot::sequence::Phase;
use willjoin_model::{Part, Unknown, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "metadata-endpoint-off",
    severity: Severity::Error,
    summary: "The launch template switches the instance metadata service off",
    explanation: r#"A node gets its user data, its identity and its credentials from that service. To keep pods from the
node's role, require tokens and set a hop limit of 1: neither touches the join.

Terraform's AWS provider before version 4 sends an empty `http_endpoint` where `metadata_options`
leaves it out, and EC2 refuses the template."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "is not valid for http-endpoint",
        "EC2MetadataError",
        "failed to get instance identity document",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_group(|_, group| {
        let help = message!["set ", Part::Assignment("http_endpoint", "\"enabled\"".to_owned())];
        let draft = switched_off(context, group)
            .map(|draft| draft.help(help.clone().then("; a hop limit of 1 keeps pods out")));
        draft.or_else(|| Some(left_out(group)?.help(help)))
    })
}

fn switched_off(context: &Context<'_>, group: &Group) -> Option<Draft> {
    let endpoint = group.instances.metadata.http_endpoint.as_ref()?;
    if let Some(hole) = endpoint.holes().first() {
        let unknown = Unknown {
            is_beyond_files: !hole.sources.is_empty(),
            ..Unknown::new(&*hole.reason, endpoint.span())
        };
        context.skip(
            Stage::Launch,
            Some(&group.address),
            unknown.hiding("whether its metadata service is on"),
        );
    }
    endpoint.known().filter(|state| *state == "disabled")?;
    let message = "the node never joins: with the metadata service off, it gets no user data and \
                   no credentials";
    let span = endpoint.span().unwrap_or_else(|| group.place.span.clone());
    Some(Draft::error(Outcome::NeverJoins, span, message).during(Phase::Launch))
}

fn left_out(group: &Group) -> Option<Draft> {
    let [options, pin] = group.instances.omits_endpoint.clone()?;
    let message = "EC2 refuses the launch template: this provider sends an empty `http_endpoint` \
                   where it is left out";
    Some(
        Draft::error(Outcome::Rejected, options, message)
            .related(Some(pin), "the provider is held below version 4"),
    )
}
