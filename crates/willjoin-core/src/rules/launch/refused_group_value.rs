use willjoin_model::{Field, GroupKind, NodeGroup, Text, spelling};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "refused-group-value",
    severity: Severity::Warning,
    summary: "The EKS API has no such AMI type, or takes no such label",
    explanation: r#"The plan passes, or fails only on a recent provider, and `CreateNodegroup` fails. An `ami_type` must be
one that the API lists: `AL2023_x86_64_STANDARD`, for one, and not `AL2023_x86_64`. The key and the
value of a managed group's label have 1 to 63 characters, although Kubernetes takes an empty value.

These are warnings, since EKS adds types, and its published limits are all that willjoin has to go by."#,
    symptoms: &["expected ami_type to be one of", "InvalidParameterException … label"],
    layer: Layer::Configuration,
    check,
};

/// From the API's model in botocore 1.45.
const AMI_TYPES: &str = "CUSTOM AL2_x86_64 AL2_x86_64_GPU AL2_ARM_64 AL2023_x86_64_STANDARD AL2023_ARM_64_STANDARD \
     AL2023_x86_64_NEURON AL2023_x86_64_NVIDIA AL2023_ARM_64_NVIDIA BOTTLEROCKET_ARM_64 \
     BOTTLEROCKET_x86_64 BOTTLEROCKET_ARM_64_FIPS BOTTLEROCKET_x86_64_FIPS \
     BOTTLEROCKET_ARM_64_NVIDIA BOTTLEROCKET_x86_64_NVIDIA BOTTLEROCKET_ARM_64_NVIDIA_FIPS \
     BOTTLEROCKET_x86_64_NVIDIA_FIPS WINDOWS_CORE_2019_x86_64 WINDOWS_FULL_2019_x86_64 \
     WINDOWS_CORE_2022_x86_64 WINDOWS_FULL_2022_x86_64 WINDOWS_CORE_2025_x86_64 \
     WINDOWS_FULL_2025_x86_64";
const LONGEST_KEY: usize = 63;

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        if node.group.kind != GroupKind::Managed {
            return Vec::new();
        }
        let labels =
            node.group.labels.iter().filter_map(|(key, value)| label(node.group, key, value));
        // A module or a component that does not know the type says so first.
        let is_refused_earlier = |draft: &Draft| {
            context.project.faults.iter().any(|fault| fault.span.overlaps(&draft.span))
        };
        labels.chain(ami_type(node.group).filter(|draft| !is_refused_earlier(draft))).collect()
    })
}

fn ami_type(group: &NodeGroup) -> Option<Draft> {
    let setting = group.setting(Field::AMI_TYPE)?;
    let known = || AMI_TYPES.split_whitespace();
    let name = setting.text.known().filter(|name| !known().any(|own| own == *name))?;
    let meant =
        spelling::nearest(name, known()).or_else(|| known().find(|own| own.starts_with(name)));
    let help = meant.map_or("use one of the types of the API's reference".to_owned(), |meant| {
        format!("write `{meant}`")
    });
    let message =
        format!("EKS refuses the managed group: there is no AMI type `{}`", setting.text.quote());
    let draft = Draft::warning(Outcome::Rejected, setting.span.clone(), message);
    Some(draft.assuming(["EKS has not added it since".to_owned()]).help(help))
}

fn label(group: &NodeGroup, key: &Text, value: &Text) -> Option<Draft> {
    let (why, help) = if value.is_empty() {
        ("has an empty value", "give it one, such as `true`")
    } else if key.known().is_some_and(|key| key.len() > LONGEST_KEY) {
        ("is longer than 63 characters", "shorten it, or pass it to kubelet in the user data")
    } else {
        return None;
    };
    let message = format!("EKS refuses the managed group: the label `{}` {why}", key.quote());
    let draft = Draft::warning(
        Outcome::Rejected,
        key.span().unwrap_or_else(|| group.declared.clone()),
        message,
    );
    Some(draft.assuming(["the API holds to its published limits".to_owned()]).help(help))
}
