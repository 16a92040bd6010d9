//! The image and the user data that a launch template or configuration gives a group.

use willjoin_model::{
    Edit, Encoding, GroupKind, HoleKind, Image, ImageFacts, NodeGroup, Remedy, Setting, Text,
    UserData, is_eks_user_data,
};

use super::Survey;
use crate::kinds;
use crate::stack::ResourceId;
use crate::value::{Kind, Value, Wrapper};

pub const LAUNCH_SETTINGS: [&str; 2] = [kinds::LAUNCH_TEMPLATE, kinds::LAUNCH_CONFIGURATION];

const TEMPLATE_FIELDS: [(&str, &str); 10] = [
    ("template.iam_instance_profile", "iamInstanceProfile.name"),
    ("template.iam_instance_profile", "iamInstanceProfile.arn"),
    ("template.subnet_id", "networkInterfaces.subnetId"),
    ("template.market_type", "instanceMarketOptions.marketType"),
    ("template.hibernation_options", "hibernationOptions.configured"),
    ("template.instance_initiated_shutdown_behavior", "instanceInitiatedShutdownBehavior"),
    ("template.instance_type", "instanceType"),
    ("template.vpc_security_group_ids", "vpcSecurityGroupIds"),
    ("template.security_groups", "networkInterfaces.securityGroups"),
    ("template.image_id", "imageId"),
];

/// Certain to reach AWS. What a provider reports, such as the id of an image that it looked up, is not empty.
fn is_sent(value: &Value) -> bool {
    match &value.kind {
        Kind::List(items, gap) => !items.is_empty() && gap.is_none(),
        Kind::Unknown(hole) => {
            hole.filled || (hole.kind == HoleKind::Computed && !value.from.is_empty())
        }
        _ => value.is_on(),
    }
}

/// Each field is the name of a setting, and the way to it through objects and lists of them.
pub fn settings(
    inputs: &Value,
    fields: &[(&'static str, &str)],
    group: &NodeGroup,
) -> Vec<Setting> {
    let setting = |(name, way): &(&'static str, &str)| {
        let value = match way.split_once('.') {
            Some((outer, key)) => {
                let owners = inputs.get(outer).items();
                owners
                    .iter()
                    .filter(|owner| owner.gap().is_none())
                    .map(|owner| owner.get(key))
                    .find(is_sent)?
            }
            None => inputs
                .entries()
                .iter()
                .rfind(|(key, value)| key.shape() == *way && is_sent(value))?
                .1
                .clone(),
        };
        let span = value.span.clone().unwrap_or_else(|| group.declared.clone());
        Some(Setting { name, span, text: value.text().unwrap_or_default() })
    };
    fields.iter().filter_map(setting).collect()
}

impl Survey {
    pub(super) fn launch_settings(&self, reference: &Value) -> Option<ResourceId> {
        let keys = ["id", "name", "launchTemplateId", "launchTemplateName"];
        let mut references = keys.iter().map(|key| reference.entry(key)).chain([reference.clone()]);
        references
            .find_map(|value| self.stack.referent(&value, &LAUNCH_SETTINGS))
            .filter(|id| !self.stack[*id].is_external)
    }

    /// Every name that an image is looked up by, and what they tell.
    fn image_facts(&self, image: &Value) -> (Option<Text>, ImageFacts) {
        let (mut names, mut is_own): (Vec<Text>, _) =
            (image.text().into_iter().collect(), image.is_opaque());
        for lookup in
            image.from.iter().map(|id| &self.stack[*id]).filter(|resource| resource.is_external)
        {
            let filters = lookup.inputs.get("filters").items();
            let by_name =
                filters.iter().filter(|filter| filter.get("name").as_str() == Some("name"));
            let found = by_name.flat_map(|filter| filter.get("values").items());
            names.extend(
                found
                    .chain(["name", "nameRegex"].map(|key| lookup.inputs.get(key)))
                    .filter_map(|name| name.text()),
            );
            is_own |= lookup
                .inputs
                .get("owners")
                .items()
                .iter()
                .any(|owner| owner.as_str() == Some("self"));
        }
        let facts = ImageFacts::common(names.iter().map(|name| ImageFacts::of_name(name.shape())));
        (names.pop(), ImageFacts { stock: facts.stock && !is_own, ..facts })
    }

    fn user_data_of(&self, id: ResourceId) -> (Value, Option<Text>) {
        let inputs = &self.stack[id].inputs;
        let given = inputs.get("userData");
        if self.stack[id].kind == kinds::LAUNCH_TEMPLATE || given.is_absent() {
            let given = given.or(inputs.get("userDataBase64"));
            return (given.clone(), given.text());
        }
        // For a launch configuration the provider does the encoding, unless the text looks encoded already.
        let text = given
            .text()
            .map(|text| if text.decode().is_ok() { text } else { text.encode(Encoding::Base64) });
        (given, text)
    }

    /// What the image and the user data say about whose nodes these are. `None` if they do not tell.
    pub(super) fn is_for_eks(&self, id: ResourceId) -> Option<bool> {
        if self.image_facts(&self.stack[id].inputs.get("imageId")).1.for_eks {
            return Some(true);
        }
        let text = self.user_data_of(id).1?;
        is_eks_user_data(text.decode().map_or(text, |(_, inner)| inner).shape())
    }

    pub(super) fn attach(
        &mut self,
        group: &mut NodeGroup,
        id: Option<ResourceId>,
        reference: &Value,
    ) {
        if group.kind == GroupKind::Managed
            && (id.is_some() || matches!(reference.kind, Kind::Map(_, None)))
        {
            group.settings.push(Setting {
                name: "template",
                span: group.declared.clone(),
                text: Text::default(),
            });
        }
        let Some(id) = id else {
            let unknown = "its launch template is not among the resources that are seen";
            group.user_data =
                UserData::Unknown(reference.gap().map_or(unknown, |hole| &hole.reason).to_owned());
            return;
        };
        self.attached.push(id);
        let resource = &self.stack[id];
        let image = resource.inputs.get("imageId");
        group.image = Image::Eks;
        if !image.is_off() {
            let (name, facts) = self.image_facts(&image);
            group.set_own_image(facts, is_sent(&image), image.span.clone());
            group.image_name = name;
        }
        if group.kind == GroupKind::Managed {
            group.settings.extend(settings(&resource.inputs, &TEMPLATE_FIELDS, group));
        }
        let (given, text) = self.user_data_of(id);
        group.user_data = text.map_or(UserData::None, UserData::Given);
        group.base64_remedy = in_base64(&given);
        group.user_data_site = given.span;
        group.assumes.extend(resource.assumes.iter().cloned());
        if self.stack[self.stack.owner(id)].kind == kinds::EKS_MANAGED_GROUP {
            let advice = "@pulumi/eks pins an image whenever it is given `userData`, so add the \
                          bootstrap to it; or use `nodeadmExtraOptions`, `kubeletExtraArgs` or \
                          `bottlerocketSettings` in its place";
            group.bootstrap_advice = Some(advice.to_owned());
        }
    }
}

/// Only a property on one line is known in full.
fn in_base64(given: &Value) -> Option<Remedy> {
    let property = given.span.as_ref().filter(|span| {
        span.is_in_javascript() && span.rest().trim_start_matches(' ').starts_with([',', '}'])
    })?;
    let value = property.source().strip_prefix("userData:")?.trim_start();
    let value = property.narrow(property.range().len() - value.len()..property.range().len());
    let (before, after) = match given.wrapper {
        None => ("Buffer.from(", r#").toString("base64")"#),
        Some(Wrapper::Output) => {
            ("(", r#").apply((text) => Buffer.from(text).toString("base64"))"#)
        }
        Some(Wrapper::Promise) => return None,
    };
    Some(Remedy::new(
        "encode it in base64",
        [Edit::before(&value, before), Edit::after(&value, after)],
    ))
}
