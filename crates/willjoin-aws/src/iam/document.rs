//! The statements of a trust policy or a key policy: whom they allow, and what.

use serde_json::Value as Json;
use willjoin_model::resource::{Kind, Value};
use willjoin_model::{Fact, HOLE, ResourceType, Unknown};

use crate::inventory::Inventory;

/// A document that takes in others is followed this far, which also ends a cycle.
const MOST_LEVELS: usize = 4;

/// One that allows. Its texts are in lower case, and may have holes.
pub struct Statement {
    pub principals: Vec<String>,
    pub actions: Vec<String>,
    /// Set if a hole could make one of its principals anyone.
    pub doubt: Option<Unknown>,
}

impl Statement {
    pub fn may_allow(&self, action: &str) -> bool {
        self.actions.iter().any(|own| match own.split_once(['*', HOLE]) {
            Some((start, _)) => action.starts_with(start),
            None => own == action,
        })
    }
}

/// From JSON, an object, or a data source that writes a document.
pub fn statements(inventory: &mut Inventory<'_>, document: &Value) -> Fact<Vec<Statement>> {
    within(inventory, document, MOST_LEVELS)
}

fn within(inventory: &mut Inventory<'_>, document: &Value, levels: usize) -> Fact<Vec<Statement>> {
    if document.is_off() {
        return Fact::Absent;
    }
    let unreadable = || {
        let otherwise =
            Unknown::new("it is no policy that willjoin can read", document.span.clone());
        Fact::Unknown(document.doubt().unwrap_or(otherwise))
    };
    let json = match &document.kind {
        Kind::Map(..) => as_json(document),
        Kind::String(text) => serde_json::from_str(text.shape()).ok(),
        _ => None,
    };
    if let Some(json) = json {
        let doubt = doubt_in(inventory, document);
        return of_json(&json, doubt).map_or_else(unreadable, Fact::Known);
    }
    let Some(id) =
        inventory.link(document, &[ResourceType::PolicyDocument]).only().filter(|_| levels > 0)
    else {
        return unreadable();
    };
    let mut all = Vec::new();
    for name in
        ["source_policy_documents", "override_policy_documents", "source_json", "override_json"]
    {
        for other in inventory.attribute(id, name).items() {
            match within(inventory, &other, levels - 1) {
                Fact::Known(more) => all.extend(more),
                Fact::Absent => {}
                unknown => return unknown,
            }
        }
    }
    for block in inventory.attribute(id, "statement").items() {
        if block.entry("effect").as_str() == Some("Deny") {
            continue;
        }
        let mut identifiers = block.all_at("principals.identifiers");
        identifiers.extend(
            block.all_at("not_principals").iter().flat_map(Value::items).map(|_| "*".into()),
        );
        let identifiers = Value::list(identifiers.iter().flat_map(Value::items).collect());
        let words = |list: &Value| {
            list.items()
                .iter()
                .filter_map(Value::text)
                .map(|it| it.shape().to_lowercase())
                .collect()
        };
        let has_others = !block.entry("not_actions").items().is_empty();
        let actions =
            if has_others { vec!["*".to_owned()] } else { words(&block.entry("actions")) };
        all.push(Statement {
            principals: words(&identifiers),
            actions,
            doubt: doubt_in(inventory, &identifiers),
        });
    }
    Fact::Known(all)
}

/// A hole is no doubt if it is an account, a partition, a Region, or the ARN of a role that is created here.
fn doubt_in(inventory: &mut Inventory<'_>, value: &Value) -> Option<Unknown> {
    const HARMLESS: [&str; 3] = ["calleridentity", "partition", "region"];
    let is_harmless = |id| {
        let name = inventory.name(id).to_lowercase().replace('_', "");
        inventory.type_of(id) == Some(ResourceType::Role)
            || HARMLESS.iter().any(|word| name.contains(word))
    };
    let is_explained = value.find_unknown(|hole| !hole.is_picked_from_sources).is_none()
        && value.sources().into_iter().all(is_harmless);
    value.doubt().filter(|_| !is_explained)
}

fn as_json(value: &Value) -> Option<Json> {
    match &value.kind {
        Kind::List(items, None) => items.iter().map(as_json).collect(),
        Kind::Map(entries, None) => entries
            .iter()
            .map(|(key, value)| Some((key.shape().to_owned(), as_json(value)?)))
            .collect(),
        Kind::Absent | Kind::Null => Some(Json::Null),
        _ => value.text().map(|text| text.shape().into()),
    }
}

/// A program's keys reach the views in another spelling.
fn entry<'j>(object: &'j Json, key: &str) -> Option<&'j Json> {
    let is_it = |own: &str| own.replace('_', "").eq_ignore_ascii_case(key);
    object.as_object()?.iter().find(|(own, _)| is_it(own)).map(|(_, value)| value)
}

/// The strings in a string, a list or a map of them.
fn words_in(json: Option<&Json>) -> Vec<String> {
    match json {
        Some(Json::String(word)) => vec![word.to_lowercase()],
        Some(Json::Array(items)) => items.iter().flat_map(|item| words_in(Some(item))).collect(),
        Some(Json::Object(entries)) => {
            entries.values().flat_map(|item| words_in(Some(item))).collect()
        }
        _ => Vec::new(),
    }
}

fn of_json(document: &Json, doubt: Option<Unknown>) -> Option<Vec<Statement>> {
    let listed = entry(document, "Statement")?;
    let mut all = Vec::new();
    for statement in listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice) {
        statement.as_object()?;
        if entry(statement, "Effect").and_then(Json::as_str) == Some("Deny") {
            continue;
        }
        let words = |key: &str| match entry(statement, &format!("Not{key}")) {
            Some(_) => vec!["*".to_owned()],
            None => words_in(entry(statement, key)),
        };
        let principals = words("Principal");
        let doubt = doubt.clone().filter(|_| principals.iter().any(|it| it.contains(HOLE)));
        all.push(Statement { principals, actions: words("Action"), doubt });
    }
    Some(all)
}
