//! `provider` blocks: those that must reach the cluster, and what the AWS provider's say of tags and versions.

use willjoin_hcl::config::Module;
use willjoin_hcl::eval::ROOT;
use willjoin_hcl::syntax::references::{Reference, references};
use willjoin_hcl::syntax::{Block, Expr, ExprKind};
use willjoin_hcl::value::Value;
use willjoin_model::resource::{Place, Resources};
use willjoin_model::{Fault, FaultKind, GroupKind, Hole, ResourceType, Span, Version};

use super::Survey;
use super::table::Emitted;

/// kubectl's provider is left out, since it reads ~/.kube/config unless it is told otherwise.
const WITHOUT_DEFAULTS: [&str; 2] = ["kubernetes", "helm"];
const CLIENTS: [&str; 3] = ["kubernetes", "helm", "kubectl"];

fn is_for(block: &Block, provider: &str) -> bool {
    block.labels.first().is_some_and(|label| label == provider)
}

/// Where a module holds the AWS provider below version 4.
pub fn old_aws_pin(module: &Module) -> Option<Span> {
    let entry = module.required_providers.iter().find(|entry| entry.name == "aws")?;
    let range = match &entry.value.kind {
        ExprKind::Object(items) => {
            &items.iter().find(|item| item.site.key.source() == "version")?.value
        }
        _ => &entry.value,
    };
    let (written, first_good) = (range.as_str()?, Version(4, 0, 0));
    let mut bounds = written
        .split(',')
        .map(|it| Version::parse(it.trim_matches(['<', '>', '=', '~', '!', ' '])));
    let is_old = bounds.all(|bound| bound.is_some_and(|bound| bound <= first_good))
        && [first_good, Version(4, 0, 1)].iter().all(|it| it.satisfies(written) == Some(false));
    is_old.then(|| range.span.clone())
}

/// The reference to a token that `aws_eks_cluster_auth` makes, directly or through a local.
fn static_token(module: &Module, block: &Block) -> Option<Span> {
    let is_token = |expr: &Expr| {
        references(expr).iter().any(|it| it.path.first() == Some(&"aws_eks_cluster_auth"))
    };
    let mut all = block.body.expressions().into_iter().flat_map(references);
    let found = all.find(|reference| match (reference.root, &reference.path[..]) {
        ("local", [name, ..]) => {
            module.locals.get(*name).is_some_and(|local| is_token(&local.value))
        }
        (_, path) => path.first() == Some(&"aws_eks_cluster_auth"),
    });
    found.map(|reference| reference.span.clone())
}

/// Whether a token is read with the plan, since nothing tells Terraform to wait for the cluster.
fn reads_token_early(root: &Module) -> bool {
    let is_given = |expr: &Expr| references(expr).iter().all(|it| it.root == "var");
    let is_early = |reference: &Reference<'_>| match (reference.root, &reference.path[..]) {
        ("local", [name, ..]) => root.locals.get(*name).is_some_and(|local| is_given(&local.value)),
        (root, _) => root == "var",
    };
    let tokens =
        root.resources.iter().filter(|(name, _)| name.starts_with("data.aws_eks_cluster_auth."));
    let mut arguments = tokens.map(|(_, block)| block.body.expressions());
    arguments.any(|arguments| arguments.into_iter().flat_map(references).all(|it| is_early(&it)))
}

impl Survey<'_, '_> {
    /// A provider's default tags are not evaluated, so each resource may have any of the keys that they spell.
    pub(super) fn emit_default_tags(&mut self) {
        let blocks = self.sources.iter().flat_map(|source| &source.providers);
        let lists = blocks
            .flat_map(|block| &block.body.blocks)
            .filter(|block| block.produces() == "default_tags");
        let mut keys = Vec::new();
        for list in lists {
            let any =
                || Value::unknown(Hole::derived("tag", "the provider's default tags are not read"));
            let written = match list.body.attribute("tags").map(|tags| &tags.value.kind) {
                Some(ExprKind::Object(items)) => {
                    items.iter().map(|it| it.key.as_str().map_or_else(any, Value::from)).collect()
                }
                _ => vec![any()],
            };
            keys.extend(written.into_iter().map(|key| (key, any(), list.header.clone())));
        }
        for (position, (key, value, span)) in keys.into_iter().enumerate() {
            let place = Place::new(self.dependencies.node("", "provider.aws"), span, Vec::new());
            let tag = Emitted::new(
                ResourceType::Tag,
                format!("provider.aws.default_tags[{position}]"),
                &place,
            );
            self.table.emit(tag.with("key", key).with("value", value));
        }
    }

    /// The first resource that is created through a provider, and whether that is aws-auth.
    fn user_of(&mut self, provider: &str) -> Option<(Span, bool)> {
        if let ("kubernetes", Some(call)) = (provider, self.eks_module.aws_auth_writers.first()) {
            return Some((call.clone(), true));
        }
        let mut first = None;
        for module in self.modules.values().copied().collect::<Vec<_>>() {
            let Ok(source) = self.evaluator.module(module).source.clone() else { continue };
            let own = source
                .resources
                .iter()
                .filter(|(name, _)| name.split('_').next() == Some(provider));
            for (name, block) in own.filter(|_| !self.is_modelled(module)).collect::<Vec<_>>() {
                let is_aws_auth =
                    block.body.expressions().iter().any(|it| it.as_str() == Some("aws-auth"));
                if first.is_some() && !is_aws_auth {
                    continue;
                }
                let instances =
                    self.evaluator.resource(module, name).ok().filter(|value| !value.is_unknown());
                if instances.is_some_and(|value| !self.evaluator.instances(&value).is_empty()) {
                    first = Some((self.editable_place(module, &block.header), is_aws_auth));
                }
            }
        }
        first
    }

    /// Only a root that configures AWS itself, and makes a cluster, shows what its other providers get.
    pub(super) fn report_providers(&mut self) {
        let Ok(root) = self.evaluator.module(ROOT).source.clone() else { return };
        if !root.providers.iter().any(|block| is_for(block, "aws"))
            || self.of_type(ResourceType::Cluster).is_empty()
        {
            return;
        }
        let self_managed =
            self.project.groups.iter().filter(|group| group.kind == GroupKind::SelfManaged);
        let waiting: Vec<String> = self_managed.map(|group| group.address.clone()).collect();
        for provider in CLIENTS {
            let Some((user, is_aws_auth)) = self.user_of(provider) else { continue };
            let lets_nodes_in = is_aws_auth && !waiting.is_empty();
            let of_modules = self
                .sources
                .iter()
                .flat_map(|source| source.providers.iter().map(move |it| (source, it)));
            let blocks: Vec<_> = of_modules.filter(|(_, block)| is_for(block, provider)).collect();
            let is_empty = |block: &Block| {
                block.body.blocks.is_empty()
                    && block.body.attributes.iter().all(|it| it.name == "version")
            };
            let fault = if blocks.iter().all(|(_, block)| is_empty(block)) {
                let kind = FaultKind::UnconfiguredProvider { provider, lets_nodes_in };
                WITHOUT_DEFAULTS.contains(&provider).then(|| Fault::new(kind, user))
            } else {
                let strands_nodes = lets_nodes_in && reads_token_early(&root);
                let kind = FaultKind::ExpiringToken { provider, strands_nodes };
                let token = blocks.iter().find_map(|(source, block)| static_token(source, block));
                token.map(|token| Fault::new(kind, token))
            };
            let groups = if lets_nodes_in { waiting.clone() } else { Vec::new() };
            self.project.faults.extend(fault.map(|fault| Fault { groups, ..fault }));
        }
    }
}
