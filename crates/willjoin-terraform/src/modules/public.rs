//! What the models of terraform-aws-modules share: telling a call of one, and reading its inputs.

use willjoin_hcl::config::git_ref;
use willjoin_hcl::eval::{Evaluator, ModuleInstance};
use willjoin_hcl::value::{Entries, ModuleId, Value};
use willjoin_model::{Hole, Recipe, Version, VersionRange};

use crate::survey::table::Emitted;

/// The folder of terraform-aws-modules/NAME that a source names, and whether it does so through git.
pub fn locate(source: &str, name: &str) -> Option<(String, bool)> {
    let source = source.to_lowercase();
    // Each model asks this of every call, and most calls are of another module.
    if !source.contains(name) {
        return None;
    }
    let (address, query) = source.split_once('?').unwrap_or((&source, ""));
    let hosts = ["registry.terraform.io/", "registry.opentofu.org/"];
    let short = hosts.iter().find_map(|host| address.strip_prefix(host)).unwrap_or(address);
    let from_git = || {
        let (host, rest) =
            address.split_once(&format!("terraform-aws-modules/terraform-aws-{name}"))?;
        (host.ends_with("github.com/") || host.ends_with("github.com:"))
            .then(|| rest.strip_prefix(".git").unwrap_or(rest))
    };
    let from_registry = short.strip_prefix(&format!("terraform-aws-modules/{name}/aws"));
    let rest =
        from_registry.or_else(from_git).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    let folder = query.split_once("//").map_or(rest, |(_, folder)| folder);
    Some((folder.trim_matches(['/', '.']).to_owned(), from_registry.is_none()))
}

/// The release that a call of one folder of a module gets. `known` has the releases to pick from, oldest first.
pub fn release(
    instance: &ModuleInstance,
    name: &str,
    folder: &str,
    known: impl DoubleEndedIterator<Item = Version>,
) -> Option<Version> {
    let body = &instance.call.as_ref()?.0.body;
    let source = body.literal("source")?;
    let (_, is_git) = locate(source, name).filter(|(own, _)| own == folder)?;
    let written = if is_git { git_ref(source) } else { body.literal("version") };
    let named = written.and_then(|written| Version::parse(written.trim_start_matches(['=', ' '])));
    if let Some(pinned) = instance.version.as_deref().and_then(Version::parse).or(named) {
        return Some(pinned);
    }
    if is_git || (written.is_none() && body.attribute("version").is_some()) {
        return None;
    }
    let range = VersionRange::parse(written.unwrap_or_default())?;
    known.into_iter().rfind(|version| range.contains(*version))
}

/// An argument of a call. One that fails is unknown, so that it hides nothing else.
pub fn input(evaluator: &mut Evaluator<'_, '_>, call: ModuleId, name: &str) -> Option<Value> {
    match evaluator.argument(call, name) {
        Ok(value) => value.filter(|value| !value.is_null()),
        Err(error) => Some(Value::unknown(Hole::derived(name, error.to_string()))),
    }
}

/// `None` if it is unknown.
pub fn is_on(switch: Option<&Value>, default: bool) -> Option<bool> {
    switch.map_or(Some(default), |switch| switch.to_bool().ok().flatten())
}

/// An entry of an object, which is unknown if the object is.
pub fn key_of(object: &Value, key: &str) -> Option<Value> {
    match object.known_entry(key) {
        Some(entry) => Some(entry.clone()).filter(|entry| !entry.is_null()),
        None => object.is_unknown().then(|| Value::unknown(Value::hole_of(key, [object]))),
    }
}

/// The entries of a map input that are known, and one unknown entry for any others.
pub fn entries_of(map: Option<Value>) -> Vec<(String, Value)> {
    let Some(map) = map else { return Vec::new() };
    let known = map.known_part().and_then(Value::entries).cloned().unwrap_or_default();
    let mut entries: Vec<_> = known.into_iter().collect();
    if map.is_unknown() {
        entries.push(("*".to_owned(), Value::unknown(Value::hole_of("lookup", [&map]))));
    }
    entries
}

/// A nested block, without the attributes that are `None`.
pub fn block<const N: usize>(attributes: [(&str, Option<Value>); N]) -> Value {
    let given = attributes.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    Value::object(given.collect())
}

/// An attribute of the resource at `address`, as a reference gives it.
pub fn reference(address: &str, attribute: &str) -> Value {
    Value::unknown(Hole::computed(format!("{address}.{attribute}"), address, true))
}

/// One list of the items of several. An unknown list stands in it as one unknown item.
pub fn concat(lists: impl IntoIterator<Item = Option<Value>>) -> Value {
    let items = lists.into_iter().flatten().flat_map(Value::into_items_or_self);
    Value::tuple(items.filter(|item| !item.is_null()).collect())
}

/// As Terraform's `merge`.
pub fn merge(maps: impl IntoIterator<Item = Option<Value>>) -> Value {
    let maps: Vec<Value> = maps.into_iter().flatten().collect();
    let merged = willjoin_hcl::functions::call("merge", &maps).and_then(Result::ok);
    merged.map_or_else(|| Value::object(Entries::new()), |applied| applied.value)
}

/// What the model does not follow, and so is beyond the files as far as a verdict goes.
pub fn unmodelled(what: &str) -> Value {
    let hole =
        Hole::derived(what, format!("willjoin has no model of {what}")).made_by(Recipe::Plain);
    Value::unknown(Hole { sources: vec!["the model".into()], ..hole })
}

impl Emitted {
    /// Gives a rule of a security group the ranges that an entry of a module's input names.
    pub fn with_peers_of(mut self, entry: &Value) -> Self {
        for name in ["cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "self"] {
            self = self.with(name, key_of(entry, name));
        }
        self
    }
}
