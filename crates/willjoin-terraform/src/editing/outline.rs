//! The bindings of one folder and the references between them, indexed by place and by name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use willjoin_model::{Span, path};

use willjoin_hcl::config::{Loader, is_configuration_file};
use willjoin_hcl::syntax::{self, Attribute, Block, Expr, ExprKind, Step};

/// A step into a value. `None` is one that is not written out, such as `[0]` or `[each.key]`.
pub type Key = Option<String>;

/// An attribute, with the blocks around it from the outermost on. One of a tfvars file has none.
#[derive(Clone)]
pub struct Binding {
    pub attribute: Arc<Attribute>,
    pub blocks: Vec<Arc<Block>>,
}

pub struct Reference {
    pub span: Span,
    /// Its root name, and each step up to any splat.
    pub path: Vec<Key>,
    /// The block at the top of the file that it stands in.
    pub block: Arc<Block>,
}

#[derive(Default)]
pub struct Outline {
    /// By path and start.
    bindings: BTreeMap<(String, usize), Binding>,
    /// By the first two steps of their paths.
    references: BTreeMap<Vec<Key>, Vec<Reference>>,
    /// By the names that refer to them, such as `local.script` and `data.template_file.boot.template`.
    pub named: BTreeMap<String, Arc<Attribute>>,
    pub variables: BTreeSet<String>,
}

impl Outline {
    /// `None` if a file cannot be parsed.
    pub fn of_folder(loader: &Loader<'_>, folder: &str) -> Option<Self> {
        let mut outline = Self::default();
        let names = loader.file_names(folder).ok()?;
        for name in names.iter().filter(|name| is_configuration_file(name)) {
            let file = path::join(folder, name);
            for block in loader.body(&file, syntax::json::parse_configuration).ok()?.tree.blocks {
                outline.declare(&block);
                outline.add_block(vec![block]);
            }
        }
        Some(outline)
    }

    pub fn of_variables_file(loader: &Loader<'_>, file: &str) -> Option<Self> {
        let mut outline = Self::default();
        for attribute in loader.body(file, syntax::json::parse_variables).ok()?.tree.attributes {
            outline.variables.insert(attribute.name.clone());
            outline.add_binding(Binding { attribute, blocks: Vec::new() });
        }
        Some(outline)
    }

    fn declare(&mut self, block: &Block) {
        let prefix = match (block.kind.as_str(), &block.labels[..]) {
            ("locals", _) => "local".to_owned(),
            ("data", [kind, name]) => format!("data.{kind}.{name}"),
            ("variable", [name]) => {
                self.variables.insert(name.clone());
                return;
            }
            _ => return,
        };
        for attribute in &block.body.attributes {
            self.named.insert(format!("{prefix}.{}", attribute.name), attribute.clone());
        }
    }

    fn add_block(&mut self, blocks: Vec<Arc<Block>>) {
        let (Some(top), Some(block)) = (blocks.first(), blocks.last()) else { return };
        for attribute in &block.body.attributes {
            // What `depends_on` names is waited for, and not read.
            if attribute.name != "depends_on" {
                attribute.value.visit(&mut |expr| self.add_reference(expr, top));
            }
            self.add_binding(Binding { attribute: attribute.clone(), blocks: blocks.clone() });
        }
        for nested in &block.body.blocks {
            self.add_block([&blocks[..], std::slice::from_ref(nested)].concat());
        }
    }

    fn add_binding(&mut self, binding: Binding) {
        let key = &binding.attribute.site.key;
        self.bindings.insert((key.file().path.clone(), key.range().start), binding);
    }

    fn add_reference(&mut self, expr: &Expr, block: &Arc<Block>) {
        let Some(path) = path_of(expr) else { return };
        let start = path.iter().take(2).cloned().collect();
        let reference = Reference { span: expr.span.clone(), path, block: block.clone() };
        self.references.entry(start).or_default().push(reference);
    }

    pub fn binding_at(&self, place: &Span) -> Option<Binding> {
        let position = (place.file().path.clone(), place.range().start);
        let (_, binding) = self.bindings.range(..=position).next_back()?;
        let site = &binding.attribute.site;
        holds(&site.key.to(&site.value), place).then(|| binding.clone())
    }

    /// The references that may read what stands at `path`, or a value around it.
    pub fn references_to(&self, path: &[Key]) -> impl Iterator<Item = &Reference> {
        let starts = [path.get(..1), path.get(..2)].into_iter().flatten();
        let may_read = move |reference: &&Reference| {
            let mut steps = reference.path.iter().zip(path);
            steps.all(|(taken, key)| taken.is_none() || key.is_none() || taken == key)
        };
        starts.filter_map(|start| self.references.get(start)).flatten().filter(may_read)
    }
}

/// Whether `inner` lies in `outer`, or at its edge.
pub fn holds(outer: &Span, inner: &Span) -> bool {
    let (around, within) = (outer.range(), inner.range());
    outer.same_file(inner) && around.start <= within.start && within.end <= around.end
}

/// The steps of a reference, from its root name up to any splat.
pub fn path_of(expr: &Expr) -> Option<Vec<Key>> {
    let (root, steps) = match &expr.kind {
        ExprKind::Traversal(root, steps) => (&**root, &steps[..]),
        _ => (expr, &[][..]),
    };
    let ExprKind::Name(root) = &root.kind else { return None };
    let plain = steps.iter().take_while(|step| !matches!(step, Step::Splat(_)));
    let keys = plain.map(|step| step.name().map(str::to_owned));
    Some(std::iter::once(Some(root.clone())).chain(keys).collect())
}
