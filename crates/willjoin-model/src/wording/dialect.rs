//! How each front end's language spells the parts of a message.

use super::{Message, Part};
use crate::spelling::{camel_case, snake_case};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Terraform,
    /// A program for Node.js, or data about resources.
    Pulumi,
    PulumiPython,
    /// eksctl's ClusterConfig, or Karpenter's EC2NodeClass.
    Manifest,
}

/// The inputs whose names in Python do not follow from those in Node.js.
const ODD_NAMES: [(&str, &str); 1] = [("enableIMDSv2", "enable_imd_sv2")];
/// Words of willjoin's own messages that look like inputs, and are keys of aws-auth.
const NO_INPUTS: [&str; 1] = ["mapRoles"];

impl Dialect {
    pub fn is_pulumi(self) -> bool {
        matches!(self, Self::Pulumi | Self::PulumiPython)
    }

    pub fn is_python(self) -> bool {
        self == Self::PulumiPython
    }

    /// An input, an option or a dotted path of them, from its name in the Node.js SDK.
    pub fn input(self, name: &str) -> String {
        if !self.is_python() {
            return name.to_owned();
        }
        let odd = ODD_NAMES.iter().find(|(own, _)| *own == name);
        odd.map_or_else(|| snake_case(name), |(_, spelt)| (*spelt).to_owned())
    }

    /// The name in the Node.js SDK, from that in the Python SDK.
    pub fn name_in_node(python_name: &str) -> String {
        let odd = ODD_NAMES.iter().find(|(_, spelt)| *spelt == python_name);
        odd.map_or_else(|| camel_case(python_name), |(own, _)| (*own).to_owned())
    }

    /// Spells the packages, and the inputs between backticks, in willjoin's own words about Pulumi.
    /// A user's text must be added afterwards.
    pub fn own_words(self, words: &str) -> String {
        if !self.is_python() {
            return words.to_owned();
        }
        let spell = |(index, part): (usize, &str)| {
            let is_code = index % 2 == 1;
            if !is_code {
                return part.replace("@pulumi/", "pulumi-");
            }
            let (name, value) = part.split_once(": ").unwrap_or((part, ""));
            let is_step = |step: &str| {
                step.starts_with(char::is_lowercase) && step.chars().all(char::is_alphanumeric)
            };
            if !name.split('.').all(is_step) || NO_INPUTS.contains(&name) {
                part.to_owned()
            } else if value.is_empty() {
                self.input(name)
            } else {
                format!("{}={}", self.input(name), python_value(value))
            }
        };
        words.split('`').enumerate().map(spell).collect::<Vec<_>>().join("`")
    }

    pub fn spell(self, message: &Message) -> String {
        message.0.iter().map(|part| self.spell_part(part)).collect()
    }

    fn spell_part(self, part: &Part) -> String {
        match (part, self) {
            (Part::Words(words), _) => words.clone(),
            (Part::Attribute(name), _) => format!("`{}`", self.attribute(name)),
            (Part::Assignment(name, value), Self::Terraform) => format!("`{name} = {value}`"),
            (Part::Assignment(name, value), Self::PulumiPython) => {
                format!("`{name}={}`", python_value(value))
            }
            (Part::Assignment(name, value), _) => format!("`{}: {value}`", self.attribute(name)),
            (Part::Type(kind), _) if self.is_pulumi() => format!("`{}`", kind.pulumi_class()),
            (Part::Type(kind), _) => format!("`{}`", kind.terraform_names()[0]),
            (Part::AboutPulumi(words), _) => self.own_words(words),
            (Part::Code { javascript, .. }, Self::Pulumi) => (*javascript).to_owned(),
            (Part::Code { python, .. }, Self::PulumiPython) => (*python).to_owned(),
            (Part::Code { terraform, .. }, _) => (*terraform).to_owned(),
            (Part::Either { pulumi, .. }, _) if self.is_pulumi() => self.own_words(pulumi),
            (Part::Either { terraform, .. }, _) => (*terraform).to_owned(),
        }
    }

    fn attribute(self, name: &str) -> String {
        match (self, name) {
            (Self::Terraform | Self::PulumiPython, _) => name.to_owned(),
            (Self::Manifest, "ami_type") => "amiFamily".to_owned(),
            (Self::Manifest, "image_id") => "ami".to_owned(),
            _ => camel_case(name),
        }
    }
}

fn python_value(value: &str) -> &str {
    match value {
        "true" => "True",
        "false" => "False",
        other => other,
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
            (Dialect::PulumiPython, "`ami_type` `ami_type``depends_on=[a]``aws.eks.AccessEntry`"),
        ] {
            assert_eq!(dialect.spell(&message), spelt);
        }
        assert_eq!(Dialect::Manifest.spell(&Part::Attribute("ami_type").into()), "`amiFamily`");
    }

    #[test]
    fn own_words_about_pulumi_are_spelt_for_python() {
        let words = "@pulumi/eks: `enableIMDSv2`, `autoMode.enabled: true`, `mapRoles`, `aws.ec2.LaunchTemplate`";
        assert_eq!(Dialect::Pulumi.own_words(words), words);
        assert_eq!(
            Dialect::PulumiPython.own_words(words),
            "pulumi-eks: `enable_imd_sv2`, `auto_mode.enabled=True`, `mapRoles`, `aws.ec2.LaunchTemplate`"
        );
    }
}
