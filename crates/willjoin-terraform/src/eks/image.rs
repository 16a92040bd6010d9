//! What an image's lookup tells about it: a name filter or an SSM path is often all there is.

use willjoin_model::{HoleKind, Image, ImageFacts, NodeGroup, Text};

use super::Survey;
use willjoin_hcl::value::{Handle, Kind, Value};

impl Survey<'_, '_> {
    /// Every name that the image is looked up by, and whether that is in the user's own account.
    fn image_names(&mut self, image: &Value) -> Vec<(Text, bool)> {
        let planned = image.as_str().and_then(|id| self.plan.as_deref()?.image_name(id));
        let mut names: Vec<_> = planned
            .or_else(|| image.as_text().cloned())
            .map(|name| (name, false))
            .into_iter()
            .collect();
        for source in image.holes().iter().flat_map(|hole| &hole.sources) {
            names.extend(self.lookup_names(source));
        }
        names
    }

    pub(super) fn image_facts(&mut self, image: &Value) -> ImageFacts {
        let facts = |(name, own_account): &(Text, bool)| {
            let facts = ImageFacts::of_name(name.shape());
            ImageFacts { stock: facts.stock && !own_account, ..facts }
        };
        ImageFacts::common(self.image_names(image).iter().map(facts))
    }

    fn lookup_names(&mut self, address: &str) -> Vec<(Text, bool)> {
        let Some(id) = self.evaluator.resource_at(address) else { return Vec::new() };
        let lookup = self.evaluator.handle(Handle::Block(id));
        let (mut names, mut own_account) = (Vec::new(), false);
        match self.evaluator.block(id).kind.as_str() {
            "data.aws_ssm_parameter" => names.extend(self.optional(&lookup, "name")),
            "data.aws_ami" | "data.aws_ami_ids" => {
                names.extend(self.optional(&lookup, "name_regex"));
                for filter in self.blocks(&lookup, "filter") {
                    if self
                        .optional(&filter, "name")
                        .is_some_and(|name| name.as_str() == Some("name"))
                    {
                        names.extend(self.optional(&filter, "values"));
                    }
                }
                let owners = self.optional(&lookup, "owners");
                own_account = owners.is_some_and(|owners| {
                    owners.children().any(|owner| owner.as_str() == Some("self"))
                });
            }
            _ => {}
        }
        names.iter().flat_map(Value::texts).map(|name| (name.clone(), own_account)).collect()
    }

    /// Records the image that the configuration names. If it names none, EKS picks one.
    pub(super) fn set_image(&mut self, group: &mut NodeGroup, image: Option<&Value>) {
        let Some(image) = image.filter(|image| !image.as_text().is_some_and(Text::is_empty)) else {
            group.image = Image::Eks;
            return;
        };
        let facts = self.image_facts(image);
        let is_direct = image.holes().iter().all(|hole| hole.kind == HoleKind::Computed);
        let is_given = match &image.kind {
            Kind::Unknown(_, hole) => hole.filled || image.is_whole_variable(),
            Kind::String(text) => text.is_filled(),
            _ => false,
        };
        let facts = ImageFacts { stock: facts.stock && is_direct, ..facts };
        group.set_own_image(facts, is_given, image.span());
        group.image_name =
            self.image_names(image).pop().map(|(name, _)| name).or_else(|| image.to_text().ok());
    }
}

pub fn apply_ami_type(group: &mut NodeGroup, ami_type: Option<&Value>) {
    let site = ami_type.and_then(Value::span);
    group.set_ami_type(ami_type.is_some(), ami_type.and_then(Value::as_text), site);
}
