//! Finds the inputs of any module that are user data: those whose text feeds it on some branch.

use std::collections::BTreeSet;

use willjoin_model::{Explanation, ResourceType, UserDataInput};

use super::Survey;
use willjoin_hcl::config::Module;
use willjoin_hcl::syntax::Expr;
use willjoin_hcl::syntax::references::references;

/// A cluster's name feeds user data too, but leaving it out of one branch loses nothing.
const SCRIPT_WORDS: [&str; 7] =
    ["userdata", "user_data", "bootstrap", "kubelet", "cloudinit", "cloud_init", "script"];

impl Survey<'_, '_> {
    pub(super) fn collect_other_inputs(&mut self) {
        let addresses: BTreeSet<String> =
            self.project.groups.iter().map(|group| group.address.clone()).collect();
        for id in std::mem::take(&mut self.other_calls) {
            let instance = self.evaluator.module(id);
            let (Ok(source), Some((call, _))) = (instance.source.clone(), instance.call.clone())
            else {
                continue;
            };
            let (address, assumes) = (instance.address.clone(), instance.assumes.clone());
            let names_script = |name: &str| SCRIPT_WORDS.iter().any(|word| name.contains(word));
            let arguments: Vec<_> = call
                .body
                .attributes
                .iter()
                .filter(|argument| names_script(&argument.name))
                .collect();
            let prefix = format!("{address}.");
            let groups: Vec<String> = addresses
                .range(prefix.clone()..)
                .take_while(|group| group.starts_with(&prefix))
                .cloned()
                .collect();
            if groups.is_empty() || arguments.is_empty() {
                continue;
            }
            let only_user_data = variables_only_for_user_data(&source);
            for argument in arguments
                .into_iter()
                .filter(|argument| only_user_data.contains(argument.name.as_str()))
            {
                let Ok(Some(value)) = self.evaluator.argument(id, &argument.name) else { continue };
                self.project.inputs.push(UserDataInput {
                    name: argument.name.clone(),
                    site: argument.site.span(),
                    text: value.texts().into_iter().cloned().collect(),
                    groups: groups.clone(),
                    if_dropped: Explanation::new(
                        format!(
                            "{address} puts it into user data only with other settings than these"
                        ),
                        "see in the module which OS or switch this input needs, or remove it",
                    ),
                    decided_at: None,
                    expression: Some(argument.site.value.clone()),
                    remedy: None,
                    assumes: assumes.clone(),
                });
            }
        }
    }
}

fn variables_only_for_user_data(module: &Module) -> BTreeSet<&str> {
    let (mut user_data, mut elsewhere) = (Vec::new(), Vec::new());
    for (name, resource) in &module.resources {
        match name.split('.').next().unwrap_or_default() {
            kind if ResourceType::named(kind).is_some_and(ResourceType::is_launch_settings) => {
                let attributes = resource
                    .body
                    .attributes
                    .iter()
                    .filter(|attribute| attribute.name.starts_with("user_data"));
                user_data.extend(attributes.map(|attribute| &attribute.value));
            }
            "data"
            | "aws_eks_node_group"
            | "aws_autoscaling_group"
            | "random_pet"
            | "random_id" => {}
            _ => elsewhere.extend(resource.body.expressions()),
        }
    }
    elsewhere.extend(
        module
            .calls
            .values()
            .chain(module.outputs.values())
            .flat_map(|block| block.body.expressions()),
    );
    &variables_feeding(module, user_data) - &variables_feeding(module, elsewhere)
}

/// The variables whose text can end up in `pending`, through locals and data sources.
fn variables_feeding<'m>(module: &'m Module, mut pending: Vec<&'m Expr>) -> BTreeSet<&'m str> {
    let (mut variables, mut seen) = (BTreeSet::new(), BTreeSet::new());
    while let Some(expr) = pending.pop() {
        for reference in references(expr).into_iter().filter(|reference| !reference.only_decides) {
            match (reference.root, &reference.path[..]) {
                ("var", [name, ..]) => drop(variables.insert(*name)),
                ("local", [name, ..]) if seen.insert((*name, "")) => {
                    pending.extend(module.locals.get(*name).map(|local| &local.value));
                }
                ("data", [kind, name, ..]) if seen.insert((*kind, *name)) => {
                    let source = module.resources.get(&format!("data.{kind}.{name}"));
                    pending.extend(source.into_iter().flat_map(|source| source.body.expressions()));
                }
                _ => {}
            }
        }
    }
    variables
}
