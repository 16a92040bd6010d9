use willjoin_aws::{Group, Machine};
use willjoin_model::hardware::{Architecture, Family};
use willjoin_model::karpenter::{NodeClass, NodePool};
use willjoin_model::{Message, Part, message};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "wrong-architecture",
    severity: Severity::Error,
    summary: "An instance type and its image are for different processors",
    explanation: r#"Graviton types, which have a `g` after their generation as `m7g` and `c7gn` do, need an arm64 image,
and all others an x86_64 one. A managed group with no `ami_type` gets an x86_64 image, and one with no
instance type gets `t3.medium`. An override of a mixed group is held against its own launch template,
if it has one.

A NodePool that allows only an architecture for which its class selects no image launches nothing.
The architecture of an image that is given by its id is not in the files."#,
    symptoms: &[
        "is not a valid instance type for requested amiType",
        "does not match the architecture",
        "no instance types satisfy requirements of amis",
    ],
    layer: Layer::Configuration,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let mut drafts = context.each_group(|_, group| {
        group
            .instances
            .machines
            .iter()
            .filter_map(|machine| of_machine(context, group, machine))
            .collect::<Vec<_>>()
    });
    let karpenter = &context.project.karpenter;
    for class in karpenter.classes.iter().filter(|class| class.architectures.is_some()) {
        drafts.extend(karpenter.pools_of(&class.address).filter_map(|pool| of_pool(class, pool)));
    }
    drafts
}

fn of_machine(context: &Context<'_>, group: &Group, machine: &Machine) -> Option<Draft> {
    let image = &machine.image;
    let own = Family::of(machine.instance_type.shape()).map(Family::architecture);
    let unknown = match (own, image.architecture()) {
        (None, Some(_)) => machine.doubt.as_ref().map(|it| it.hiding("its instance type")),
        (Some(_), None) if machine.site.is_some() => {
            image.doubt.as_ref().map(|it| it.hiding("its AMI type"))
        }
        _ => None,
    };
    if let Some(unknown) = unknown {
        context.skip(Stage::Launch, Some(&group.address), unknown);
    }
    let (own, wanted) = own.zip(image.architecture()).filter(|(own, wanted)| own != wanted)?;
    let which = if machine.site.is_some() { "" } else { ", which EKS picks," };
    let whose = if image.is_default { "the image that EKS picks" } else { "its image" };
    let message = format!(
        "the group is refused: the architecture of {}{which} is {own}, and {whose} is for {wanted}",
        machine.instance_type.quote()
    );
    let help: Message = match (image.is_default, own) {
        (true, _) => message![
            "set an ARM ",
            Part::Attribute("ami_type"),
            ", such as `AL2023_ARM_64_STANDARD`"
        ],
        (false, own) => {
            format!("use an image for {own}, or an instance type that is {wanted}").into()
        }
    };
    let span =
        machine.site.clone().or(image.site.clone()).unwrap_or_else(|| group.place.span.clone());
    let assumption =
        (!image.is_stock).then(|| format!("the image is for {wanted}, as its name suggests"));
    let draft = Draft::error(Outcome::Rejected, span, message)
        .related(image.site.clone(), "the image is chosen here");
    Some(draft.assuming(assumption).help(help))
}

fn of_pool(class: &NodeClass, pool: &NodePool) -> Option<Draft> {
    let (allowed, images) = (pool.allowed("kubernetes.io/arch")?, class.architectures.as_ref()?);
    let has_image = |name: &str| images.iter().any(|image| Architecture::label(*image) == name);
    if allowed.iter().any(|name| name.known().is_none_or(has_image)) {
        return None;
    }
    let first = allowed.first()?;
    let message = format!(
        "Karpenter launches no node for the pool: it asks for the architecture {}, and its class \
         selects only images for {}",
        first.quote(),
        images[0].label()
    );
    let draft =
        Draft::error(Outcome::Rejected, first.span().unwrap_or_else(|| pool.span.clone()), message);
    let draft = draft.assuming(pool.assumes.clone()).for_groups([class.address.clone()]);
    Some(draft.help("add a term to `amiSelectorTerms` for that architecture, or use an `alias`"))
}
