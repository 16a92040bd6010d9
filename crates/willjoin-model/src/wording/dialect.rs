//! How each front end's language spells the parts of a message.

use super::{Message, Part};
use crate::spelling::camel_case;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Terraform,
    Pulumi,
    /// eksctl's ClusterConfig, or Karpenter's EC2NodeClass.
    Manifest,
}

impl Dialect {
    pub fn spell(self, message: &Message) -> String {
        message.0.iter().map(|part| self.spell_part(part)).collect()
    }

    fn spell_part(self, part: &Part) -> String {
        match (part, self) {
            (Part::Words(words), _) => words.clone(),
            (Part::Attribute(name), _) => format!("`{}`", self.attribute(name)),
            (Part::Assignment(name, value), Self::Terraform) => format!("`{name} = {value}`"),
            (Part::Assignment(name, value), _) => format!("`{}: {value}`", self.attribute(name)),
            (Part::Type(kind), Self::Pulumi) => format!("`{}`", kind.pulumi_class()),
            (Part::Type(kind), _) => format!("`{}`", kind.terraform_names()[0]),
            (Part::Either { pulumi, .. }, Self::Pulumi) => (*pulumi).to_owned(),
            (Part::Either { terraform, .. }, _) => (*terraform).to_owned(),
        }
    }

    fn attribute(self, name: &str) -> String {
        match (self, name) {
            (Self::Terraform, _) => name.to_owned(),
            (Self::Manifest, "ami_type") => "amiFamily".to_owned(),
            (Self::Manifest, "image_id") => "ami".to_owned(),
            _ => camel_case(name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ResourceType, message};

    #[test]
    fn typed_parts_are_spelt_and_words_are_left_alone() {
        let message = message![
            "`ami_type` ",
            Part::Attribute("ami_type"),
            Part::Assignment("depends_on", "[a]".to_owned()),
            Part::Type(ResourceType::AccessEntry),
        ];
        for (dialect, spelt) in [
            (Dialect::Terraform, "`ami_type` `ami_type``depends_on = [a]``aws_eks_access_entry`"),
            (Dialect::Pulumi, "`ami_type` `amiType``dependsOn: [a]``aws.eks.AccessEntry`"),
        ] {
            assert_eq!(dialect.spell(&message), spelt);
        }
        assert_eq!(Dialect::Manifest.spell(&Part::Attribute("ami_type").into()), "`amiFamily`");
    }
}
