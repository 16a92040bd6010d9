//! Reads the types of one release's inputs, and of the keys of its node groups.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use hcl::edit::expr::{Expression, Object};
use hcl::edit::structure::Body;
use regex_lite::Regex;

/// Each collection of groups, with the call that makes its groups and that call's submodule.
const COLLECTIONS: [(&str, &str, &str); 2] = [
    ("eks_managed_node_groups", "eks_managed_node_group", "eks-managed-node-group"),
    ("self_managed_node_groups", "self_managed_node_group", "self-managed-node-group"),
];

pub struct Input {
    pub scope: &'static str,
    pub name: String,
    /// As HCL, without spaces or defaults.
    pub ty: String,
}

/// `file` gives the release's file at a path, if it has one. Inputs that take any value are left out.
pub fn inputs(file: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Input>> {
    let body = |path: &str| {
        let text = file(path).unwrap_or_default();
        hcl::edit::parser::parse_body(&text).with_context(|| format!("cannot parse {path}"))
    };
    let mut root = variables(&body("variables.tf")?);
    // The locals above the calls repeat a key in some releases, which Terraform takes and the parser does not.
    let groups = file("node_groups.tf").unwrap_or_default();
    let first_call = groups.find("\nmodule \"").unwrap_or(groups.len());
    let calls = hcl::edit::parser::parse_body(&groups[first_call..])?;
    let mut found: Vec<(&'static str, String, Expression)> = Vec::new();
    for (collection, call, submodule) in COLLECTIONS {
        let own = variables(&body(&format!("modules/{submodule}/variables.tf"))?);
        if let Some(keys) = root.get_mut(collection).and_then(attributes_mut) {
            // Each key has a line of its own, so that a new key does not repeat all the others.
            for (key, ty) in std::mem::take(keys) {
                found.push((collection, key_name(&key)?, ty.into_expr()));
            }
        } else {
            for (key, input) in keys_passed_on(&calls, call)? {
                found.extend(own.get(&input).map(|ty| (collection, key, ty.clone())));
            }
        }
        found.extend(own.into_iter().map(|(name, ty)| (submodule, name, ty)));
    }
    found.extend(root.into_iter().map(|(name, ty)| ("root", name, ty)));

    let mut inputs = Vec::new();
    for (scope, name, ty) in found {
        let written = compact(&ty)?;
        let required = written.strip_prefix("optional(").and_then(|rest| rest.strip_suffix(')'));
        let ty = required.unwrap_or(&written).to_owned();
        if ty != "any" {
            inputs.push(Input { scope, name, ty });
        }
    }
    Ok(inputs)
}

fn variables(file: &Body) -> BTreeMap<String, Expression> {
    let typed = file.get_blocks("variable").filter_map(|block| {
        let name = block.labels.first()?.as_str().to_owned();
        Some((name, block.body.get_attribute("type")?.value.clone()))
    });
    typed.collect()
}

/// The attributes in `map(object({ ... }))`.
fn attributes_mut(ty: &mut Expression) -> Option<&mut Object> {
    match ty {
        Expression::FuncCall(call) => attributes_mut(call.args.get_mut(0)?),
        Expression::Object(attributes) => Some(attributes),
        _ => None,
    }
}

/// The keys of a group that `call` hands to its submodule as they are, each with the input that takes it.
fn keys_passed_on(file: &Body, call: &str) -> Result<Vec<(String, String)>> {
    let key = Regex::new(r#"^\s*(?:try\(each\.value\.(\w+),|lookup\(each\.value, "(\w+)",)"#)?;
    let blocks = file.get_blocks("module").filter(|block| block.has_exact_labels(&[call]));
    let mut passed = Vec::new();
    for argument in blocks.flat_map(|block| block.body.attributes()) {
        let written = argument.value.to_string();
        if let (Expression::FuncCall(_), Some(found)) = (&argument.value, key.captures(&written)) {
            let names = found.iter().skip(1).flatten();
            passed.extend(names.map(|key| (key.as_str().to_owned(), argument.key.as_str().into())));
        }
    }
    Ok(passed)
}

fn key_name(key: &hcl::edit::expr::ObjectKey) -> Result<String> {
    Ok(key.as_ident().context("an attribute of a type is no plain name")?.as_str().to_owned())
}

fn compact(ty: &Expression) -> Result<String> {
    Ok(match ty {
        Expression::Variable(keyword) => keyword.as_str().to_owned(),
        Expression::FuncCall(call) => {
            let inner = call.args.get(0).context("a type has no argument")?;
            format!("{}({})", call.name.name.as_str(), compact(inner)?)
        }
        Expression::Object(attributes) => {
            let mut written = Vec::new();
            for (key, ty) in attributes.iter() {
                written.push(format!("{}={}", key_name(key)?, compact(ty.expr())?));
            }
            format!("{{{}}}", written.join(","))
        }
        other => bail!("`{other}` is no type that this task knows"),
    })
}
