//! Finds the roles that a name or an ARN could be, without trying each.

use std::collections::{BTreeSet, HashMap};

use willjoin_model::Text;
use willjoin_model::wiring::names_role;

use willjoin_hcl::value::Value;

/// Each role is its position in the wiring.
#[derive(Default)]
pub struct Roles {
    by_address: HashMap<String, usize>,
    by_first_word: HashMap<String, Vec<(usize, Text)>>,
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).next().unwrap_or(text)
}

impl Roles {
    pub fn add(&mut self, role: usize, address: String, name: Option<Text>) {
        self.by_address.insert(address, role);
        if let Some(name) = name {
            self.by_first_word
                .entry(first_word(name.shape()).to_owned())
                .or_default()
                .push((role, name));
        }
    }

    pub fn keep_only(&mut self, roles: &BTreeSet<usize>) {
        self.by_address.retain(|_, role| roles.contains(role));
        self.by_first_word
            .values_mut()
            .for_each(|named| named.retain(|(role, _)| roles.contains(role)));
    }

    pub fn meant_by(&self, value: &Value) -> BTreeSet<usize> {
        let (holes, whole) = (value.holes(), value.to_text().ok());
        let sources = holes.iter().flat_map(|hole| &hole.sources);
        let mut found: BTreeSet<usize> =
            sources.filter_map(|source| self.by_address.get(&**source).copied()).collect();
        for text in value.texts().into_iter().chain(&whole) {
            let candidates =
                text.shape().split('/').filter_map(|part| self.by_first_word.get(first_word(part)));
            let is_named = |name: &Text| {
                whole.iter().any(|whole| whole.is_same_as(name))
                    || names_role(text.shape(), name.shape())
            };
            found.extend(
                candidates.flatten().filter(|(_, name)| is_named(name)).map(|(role, _)| *role),
            );
        }
        found
    }
}
