//! Literals that a program writes into an input which the provider marks as sensitive.

use std::collections::HashMap;
use std::sync::LazyLock;

use willjoin_model::{Span, sensitive_attributes};

use willjoin_model::resource::{Kind, Value};

/// Resources whose name in Terraform does not follow from their type token.
const RENAMED: [(&str, &str); 3] = [
    ("aws:rds/instance:Instance", "aws_db_instance"),
    ("pulumi:providers:aws", "provider.aws"),
    ("kubernetes:core/v1:Secret", "kubernetes_secret"),
];

/// Terraform's names of the resources that have a sensitive attribute, by their plain form.
static RESOURCES: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let kinds = sensitive_attributes::all().filter_map(|path| Some(path.split_once('.')?.0));
    kinds.map(|kind| (plain(kind), kind)).collect()
});

/// The form in which `secret_string` and `secretString` agree. Pulumi makes the name of a repeated block plural.
fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase().trim_end_matches('s').to_owned()
}

fn terraform_name(token: &str) -> Option<&'static str> {
    if let Some((_, name)) = RENAMED.iter().find(|(renamed, _)| *renamed == token) {
        return Some(name);
    }
    let (package, rest) = token.split_once(':')?;
    let (module, class) = (rest.split(['/', ':']).next()?, rest.rsplit(':').next()?);
    let spellings =
        [format!("{package}{module}{class}"), format!("{package}{class}"), class.to_owned()];
    spellings.iter().find_map(|spelling| RESOURCES.get(&plain(spelling)).copied())
}

/// Where the sensitive inputs of a resource with this type token are spelt out.
pub fn written_secrets(token: &str, inputs: &Value) -> Vec<Span> {
    let mut secrets = Vec::new();
    for path in terraform_name(token).into_iter().flat_map(sensitive_attributes::below) {
        let mut values = vec![inputs.clone()];
        for name in path.split('.').map(plain) {
            let mut inner = Vec::new();
            for object in values.iter().flat_map(Value::items) {
                let named = object.entries().iter().filter(|(key, _)| plain(key.shape()) == name);
                inner.extend(named.map(|(_, value)| value.clone()));
            }
            values = inner;
        }
        values.iter().for_each(|value| add_literals(value, &mut secrets));
    }
    secrets
}

/// Text from earlier in the program is left out: a cluster's name is no secret for being stored in a parameter.
fn add_literals(input: &Value, secrets: &mut Vec<Span>) {
    let Some(property) = &input.span else { return };
    let is_written_here = |origin: &Span| {
        origin.same_file(property) && origin.range().start >= property.range().start
    };
    input.visit(&mut |value| {
        if let Kind::String(text) = &value.kind {
            secrets.extend(text.origins().into_iter().filter(is_written_here));
        }
    });
}
