//! The dependency graph, as Terraform builds it: from references alone, with one node for each block.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use willjoin_model::{Edge, Graph, NodeId, Span};

use super::Survey;
use willjoin_hcl::config::{Module, child_key};
use willjoin_hcl::syntax::references::{Reference, references};
use willjoin_hcl::syntax::{Body, Expr};

/// Nodes that each module has beside its declarations.
pub const START: &str = "(start)";
pub const ALL: &str = "(all)";
/// Nodes of a module that the built-in model stands for.
pub const CLUSTER: &str = "(cluster)";
pub const GROUPS: &str = "(node groups)";

/// `module.a["x.y"].b.c[0]` as `module.a.b.c`.
pub fn without_keys(address: &str) -> String {
    let mut path = String::new();
    let (mut is_in_key, mut is_quoted) = (false, false);
    let mut letters = address.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if is_quoted => _ = letters.next(),
            '"' => is_quoted = !is_quoted,
            '[' | ']' if !is_quoted => is_in_key = letter == '[',
            _ if !is_in_key => path.push(letter),
            _ => {}
        }
    }
    path
}

#[derive(Clone, Default)]
pub struct Dependencies {
    pub graph: Graph,
    /// By the module's key in `modules.json` and the name within it.
    nodes: HashMap<String, HashMap<String, NodeId>>,
}

impl Dependencies {
    pub fn node(&mut self, key: &str, name: &str) -> NodeId {
        if let Some(node) = self.nodes.get(key).and_then(|names| names.get(name)) {
            return *node;
        }
        let calls = key.split_terminator('.').flat_map(|call| ["module.", call, "."]);
        let shown = calls.collect::<String>() + name;
        let node =
            self.graph.add(if shown.contains('(') { shown.replace(".(", " (") } else { shown });
        self.nodes.entry(key.to_owned()).or_default().insert(name.to_owned(), node);
        node
    }

    /// The node of the block that a resource instance comes from.
    pub fn node_at(&mut self, address: &str) -> NodeId {
        let path = without_keys(address);
        let (mut key, mut name) = (String::new(), path.as_str());
        while let Some((call, rest)) =
            name.strip_prefix("module.").and_then(|it| it.split_once('.'))
        {
            key = child_key(&key, call);
            name = rest;
        }
        self.node(&key, name)
    }

    /// Adds a node that waits for the module's start, and that the module's end waits for.
    pub fn declare(&mut self, key: &str, name: &str) -> NodeId {
        let [node, start, all] = [name, START, ALL].map(|name| self.node(key, name));
        self.connect(node, start, None, true);
        self.connect(all, node, None, true);
        node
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
    open: &'a BTreeMap<String, Arc<Module>>,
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

    fn declare(&mut self, name: &str, expressions: Vec<&Expr>) {
        let node = self.dependencies.declare(self.key, name);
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
    pub(super) fn build_graph(&mut self) {
        let mut open = BTreeMap::new();
        for (key, id) in &self.modules {
            if let (Ok(source), false) = (&self.evaluator.module(*id).source, self.is_modelled(*id))
            {
                open.insert(key.clone(), source.clone());
            }
        }
        for (key, module) in &open {
            let dependencies = &mut self.dependencies;
            Wirer { dependencies, key, module, open: &open, modelled: &self.modelled_keys }
                .add_all();
        }
    }
}
