//! How TypeScript spells what the Pulumi packages offer.

use willjoin_model::{Span, Text};

use crate::components::eks::AMI_TYPES;
use crate::javascript::Machine;
use crate::machine::{Datum, Is, nth, sources_of};
use crate::survey::stringified::{BY_TO_JSON, BY_TO_STRING};

/// `ApiAndConfigMap` as `API_AND_CONFIG_MAP`, and `EC2Linux` as `EC2_LINUX`.
fn shouted(name: &str) -> String {
    let mut out = String::new();
    for (index, letter) in name.char_indices() {
        let starts_word = index > 0
            && letter.is_ascii_uppercase()
            && name[index + 1..].starts_with(|next: char| next.is_ascii_lowercase());
        out.extend(starts_word.then_some('_').into_iter().chain([letter.to_ascii_uppercase()]));
    }
    out
}

impl Machine<'_> {
    pub fn external_member(&mut self, path: &str, key: &str) -> Datum {
        if (path, key) == ("@pulumi/aws.iam.Principals", "Ec2Principal") {
            return self.plain(vec![("Service".into(), "ec2.amazonaws.com".into())], None);
        }
        let constant = match path.strip_prefix("@pulumi/").unwrap_or_default() {
            _ if path.len() > 200 => return Datum::unfollowed("a name that is so long"),
            _ if key == "default" => return Datum::external(path),
            "eks.AuthenticationMode" | "eks.AccessEntryType" => Some(shouted(key)),
            "eks.OperatingSystem" => Some(key.replace("RECOMMENDED", "AL2023")),
            "eks.AmiType" => AMI_TYPES
                .iter()
                .find(|(name, ..)| *name == key)
                .map(|(_, value, _)| (*value).to_owned()),
            "aws.iam.ManagedPolicy" | "aws.iam.ManagedPolicies" => Some(format!(
                "arn:aws:iam::aws:policy/{}",
                key.replace("EKSCNIPolicy", "EKS_CNI_Policy")
            )),
            "aws.ec2.InstanceType" | "aws.ec2.InstanceTypes" => {
                Some(key.to_lowercase().replacen('_', ".", 1)).filter(|name| !name.contains('_'))
            }
            _ => None,
        };
        constant
            .map_or_else(|| Datum::external(format!("{path}.{key}")), |value| value.as_str().into())
    }

    /// The owner is an Output, a promise, or something unknown that may be either.
    pub fn deferred_method(
        &mut self,
        owner: &Datum,
        name: &str,
        arguments: &[Datum],
        site: &Span,
    ) -> Option<Datum> {
        let callback = nth(arguments, 0);
        let (value, awaited) = match (&owner.is, name) {
            (Is::Output(_), "toString") => {
                return Some(Text::written(BY_TO_STRING, Some(site.clone())).into());
            }
            (Is::Output(_), "toJSON") => {
                return Some(Text::written(BY_TO_JSON, Some(site.clone())).into());
            }
            (Is::Unknown(_), "toString") if arguments.is_empty() => {
                return Some(self.text(owner).into());
            }
            (Is::Promise(_), "catch" | "finally") => return Some(owner.clone()),
            (Is::Output(output), "apply") => (output.0.clone(), output.1.clone()),
            (Is::Promise(inner), "then") => (Datum::clone(inner), Vec::new()),
            (Is::Unknown(hole), "apply" | "then") if self.is_function(&callback) => {
                (owner.clone(), sources_of(hole).collect())
            }
            _ => return None,
        };
        let result = self.once_ready(value, &awaited, &callback, site);
        Some(if name == "apply" { self.output(result, awaited) } else { Datum::promise(result) })
    }

    pub fn library_constructor(
        &mut self,
        class: &Datum,
        arguments: &[Datum],
        site: &Span,
    ) -> Datum {
        let [first, second] = [0, 1].map(|index| nth(arguments, index));
        let path = if let Is::External(path) = &class.is { &**path } else { "" };
        let made = match path.strip_prefix("global.") {
            // Its callback runs at once. What that resolves it with is not followed.
            Some("Promise") => {
                let settle = Datum::unfollowed("a promise");
                self.call(&first, Datum::default(), vec![settle.clone(); 2], site);
                Some(Datum::promise(settle))
            }
            Some("Buffer") => self.buffer(&first, &second),
            Some(name) => self.collection(name, &first),
            None => self.sdk_constructor(path, arguments, site),
        };
        made.unwrap_or_else(|| self.unknown_object(class, arguments, site))
    }
}
