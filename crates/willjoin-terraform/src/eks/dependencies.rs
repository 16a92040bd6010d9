//! The dependency graph, as Terraform builds it: from references alone, with one node for each block.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use willjoin_model::{Edge, Explanation, Fault, FaultKind, Graph, NodeId, Span};

use super::Survey;
use willjoin_hcl::config::{Module, child_key};
use willjoin_hcl::syntax::references::{Reference, references};
use willjoin_hcl::syntax::{Body, Expr, ExprKind, Step};
use willjoin_hcl::value::ModuleId;

/// Nodes that each module has beside its declarations.
pub const START: &str = "(start)";
pub const ALL: &str = "(all)";
/// Nodes of a module that the built-in model stands for.
pub const CLUSTER: &str = "(cluster)";
pub const GROUPS: &str = "(node groups)";

#[derive(Default)]
pub struct Dependencies {
    pub graph: Graph,
    /// By the module's key in `modules.json` and the name within it.
    nodes: HashMap<(String, String), NodeId>,
}

impl Dependencies {
    pub fn node(&mut self, key: &str, name: &str) -> NodeId {
        let shown = || {
            key.split_terminator('.').map(|call| format!("module.{call}.")).collect::<String>()
                + name
        };
        *self
            .nodes
            .entry((key.to_owned(), name.to_owned()))
            .or_insert_with(|| self.graph.add(shown().replace(".(", " (")))
    }

    pub fn connect(&mut self, from: NodeId, to: NodeId, span: Option<&Span>, certain: bool) {
        if from != to {
            self.graph
                .connect(from, Edge { to, span: span.cloned(), certain, is_to_whole_call: false });
        }
    }
}

/// One module's declarations, being added to the graph.
struct Wirer<'a> {
    dependencies: &'a mut Dependencies,
    key: &'a str,
    module: &'a Module,
    /// The modules whose source is followed, by key.
    open: &'a HashMap<String, Arc<Module>>,
    modelled: &'a HashSet<String>,
}

impl Wirer<'_> {
    fn link(&mut self, from: NodeId, expr: &Expr, certain: bool) {
        references(expr).iter().for_each(|reference| self.link_reference(from, reference, certain));
    }

    fn link_reference(&mut self, from: NodeId, reference: &Reference<'_>, certain: bool) {
        let (root, span) = (reference.root, Some(reference.span));
        let name = match (root, &reference.path[..]) {
            ("module", [call]) => {
                let to = self.dependencies.node(&child_key(self.key, call), ALL);
                let edge = Edge { to, span: span.cloned(), certain: false, is_to_whole_call: true };
                return self.dependencies.graph.connect(from, edge);
            }
            ("module", [call, rest @ ..]) => {
                let child = child_key(self.key, call);
                let output = rest.iter().take(2).find(|name| {
                    self.open.get(&child).is_some_and(|module| module.outputs.contains_key(**name))
                });
                let of_cluster = |name: &&str| {
                    (name.starts_with("cluster_") && *name != "cluster_addons")
                        || name.starts_with("oidc_")
                };
                let (target, certain) = match output {
                    Some(output) => (format!("output.{output}"), certain),
                    None if self.modelled.contains(&child)
                        && rest.iter().take(2).any(of_cluster) =>
                    {
                        (CLUSTER.to_owned(), certain)
                    }
                    None => (ALL.to_owned(), false),
                };
                let to = self.dependencies.node(&child, &target);
                return self.dependencies.connect(from, to, span, certain);
            }
            ("var" | "local", [name, ..]) => format!("{root}.{name}"),
            ("data" | "ephemeral", [kind, name, ..]) => format!("{root}.{kind}.{name}"),
            (kind, [name, ..]) if self.module.resources.contains_key(&format!("{kind}.{name}")) => {
                format!("{kind}.{name}")
            }
            _ => return,
        };
        let to = self.dependencies.node(self.key, &name);
        self.dependencies.connect(from, to, span, certain);
    }

    /// Adds a node that waits for the module's start, and that the module's end waits for.
    fn declare(&mut self, name: &str, expressions: Vec<&Expr>) {
        let [node, start, all] =
            [name, START, ALL].map(|name| self.dependencies.node(self.key, name));
        self.dependencies.connect(node, start, None, true);
        self.dependencies.connect(all, node, None, true);
        expressions.into_iter().for_each(|expr| self.link(node, expr, true));
    }

    fn add_all(&mut self) {
        let module = self.module;
        module
            .resources
            .iter()
            .for_each(|(name, block)| self.declare(name, block.body.expressions()));
        module
            .locals
            .iter()
            .for_each(|(name, local)| self.declare(&format!("local.{name}"), vec![&local.value]));
        module.outputs.iter().for_each(|(name, output)| {
            self.declare(&format!("output.{name}"), output.body.expressions())
        });
        module
            .calls
            .iter()
            .for_each(|(name, call)| self.add_call(&child_key(self.key, name), &call.body));
    }

    fn add_call(&mut self, child: &str, call: &Body) {
        let [own_start, own_all] = [START, ALL].map(|name| self.dependencies.node(self.key, name));
        let [start, all, cluster, groups] =
            [START, ALL, CLUSTER, GROUPS].map(|name| self.dependencies.node(child, name));
        for (from, to) in
            [(start, own_start), (own_all, all), (all, groups), (groups, cluster), (cluster, start)]
        {
            self.dependencies.connect(from, to, None, true);
        }
        for argument in &call.attributes {
            let name = argument.name.as_str();
            let is_for_groups = ["node_group", "worker", "addons", "aws_auth", "fargate"]
                .iter()
                .any(|word| name.contains(word));
            let names_subnets = matches!(name, "subnet_ids" | "subnets")
                && call.attribute("control_plane_subnet_ids").is_none();
            let (from, certain) = match name {
                "depends_on" | "count" | "for_each" => (start, true),
                _ if self.open.contains_key(child) => {
                    (self.dependencies.node(child, &format!("var.{name}")), true)
                }
                _ if is_for_groups => (groups, false),
                _ => (cluster, names_subnets && self.modelled.contains(child)),
            };
            self.link(from, &argument.value, certain);
        }
    }
}

impl Survey<'_, '_> {
    /// Whether a module is, or lies in, one that the built-in model stands for.
    pub(super) fn is_modelled(&self, module: ModuleId) -> bool {
        let key = &self.evaluator.module(module).key;
        let callers = key.match_indices('.').map(|(dot, _)| &key[..dot]);
        callers.chain([&**key]).any(|key| self.found.modelled_keys.contains(key))
    }

    pub(super) fn build_graph(&mut self) {
        let followed = self
            .found
            .modules
            .iter()
            .filter(|id| !self.is_modelled(**id))
            .map(|id| self.evaluator.module(*id));
        let followed: Vec<_> = followed
            .filter_map(|instance| Some((instance.key.clone(), instance.source.clone().ok()?)))
            .collect();
        let open = followed.iter().cloned().collect();
        for (key, module) in &followed {
            Wirer {
                dependencies: &mut self.found.dependencies,
                key,
                module,
                open: &open,
                modelled: &self.found.modelled_keys,
            }
            .add_all();
        }
        let blocks = self.found.sources.iter().flat_map(|source| {
            source.resources.values().chain(source.calls.values()).chain(source.outputs.values())
        });
        let lists = blocks.filter_map(|block| block.body.attribute("depends_on"));
        self.project.faults.extend(lists.flat_map(|list| invalid_dependencies(&list.value)));
    }
}

fn invalid_dependencies(list: &Expr) -> Vec<Fault> {
    let fault = |expr: &Expr, reason: &str, cure: &str| {
        Fault::new(
            FaultKind::InvalidDependency(Explanation::new(reason, cure)),
            expr.span.first_line(),
        )
    };
    let ExprKind::Tuple(entries) = &list.kind else {
        return vec![fault(
            list,
            "it must be a static list, and this is an expression",
            "write `[a.b, c.d]`; a resource's name alone covers all of its instances",
        )];
    };
    let check = |entry: &Expr| {
        let (root, steps) = match &entry.kind {
            // Quoted references are deprecated, but still taken.
            ExprKind::Literal(value) if value.as_str().is_some() => return None,
            ExprKind::Traversal(root, steps) if let ExprKind::Name(root) = &root.kind => {
                (root.as_str(), &steps[..])
            }
            _ => ("", &[][..]),
        };
        let is_static = |step: &Step| match step {
            Step::Index(key) => matches!(key.kind, ExprKind::Literal(_)),
            other => matches!(other, Step::Attribute(_)),
        };
        if root.is_empty() || !steps.iter().all(is_static) {
            return Some(fault(
                entry,
                "each entry must be a static reference, and this is an expression",
                "name the whole resource or module, with no function, splat or computed index",
            ));
        }
        let names = if matches!(root, "data" | "ephemeral" | "resource") { 2 } else { 1 };
        let is_whole = match (root, steps.get(names..).unwrap_or_default()) {
            (_, []) | ("module", [_] | [Step::Index(_), Step::Attribute(_)]) => true,
            ("var" | "local", _) => false,
            (_, rest) => matches!(rest, [Step::Index(_)]),
        };
        (!is_whole).then(|| {
            fault(
                entry,
                "each entry must be a whole object, and this is an attribute of one",
                "drop the attribute",
            )
        })
    };
    entries.iter().filter_map(check).collect()
}
