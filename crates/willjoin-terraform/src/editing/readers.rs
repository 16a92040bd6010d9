//! Whether anything but one resource reads a piece of HCL.
//!
//! A check evaluates only what node groups need, under one set of variables. This follows references as they are
//! written, so it also sees a Helm value, a resource that is switched off, and the branch that is not taken.
//! Whatever it cannot follow counts as another reader.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use willjoin_model::{Files, Span, limits, path};

use super::outline::{Binding, Key, Outline, Reference, holds, path_of};
use willjoin_hcl::config::variables::is_variables_file;
use willjoin_hcl::config::{Cache, Loader, local_source};
use willjoin_hcl::syntax::{Block, Expr, ExprKind, Part, Step};

/// Their results hold their arguments' values under the same keys.
const KEEP_KEYS: [&str; 3] = ["concat", "merge", "try"];
/// Their results are in the same format whenever their first arguments are.
const KEEP_FORMAT: [&str; 3] = ["base64encode", "chomp", "trimspace"];
const READ_FILES: [&str; 3] = ["file", "filebase64", "templatefile"];

pub struct Readers<'a> {
    files: &'a dyn Files,
    /// By the path of a folder or of a tfvars file.
    outlines: HashMap<String, Option<Rc<Outline>>>,
}

/// Where a value goes from the binding that holds it.
enum Onward {
    /// To these references, each with the keys that lead from its value to the edited text.
    References(Vec<(Span, Vec<Key>)>),
    /// To a resource or a module from elsewhere, and no further.
    To(SoleReader),
}

#[derive(Clone, Copy, Default)]
pub struct SoleReader {
    /// It is a launch template with an `image_id`, whatever the value of that is.
    pub may_name_image: bool,
}

impl<'a> Readers<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, outlines: HashMap::new() }
    }

    fn outline(&mut self, path: &str) -> Option<Rc<Outline>> {
        let read = || {
            let cache = Cache::new(true);
            let loader = Loader::new(self.files, &cache);
            if is_variables_file(path) {
                Outline::of_variables_file(&loader, path).map(Rc::new)
            } else {
                Outline::of_folder(&loader, path).map(Rc::new)
            }
        };
        self.outlines.entry(path.to_owned()).or_insert_with(read).clone()
    }

    fn outline_around(&mut self, place: &Span) -> Option<Rc<Outline>> {
        let file = &place.file().path;
        if is_variables_file(file) { self.outline(file) } else { self.outline(&path::parent(file)) }
    }

    /// Whether the tfvars file may give a value to a variable of the root module.
    pub fn may_set_variable(&mut self, file: &str, root: &str) -> bool {
        let (Some(given), Some(module)) = (self.outline(file), self.outline(root)) else {
            return true;
        };
        !given.variables.is_disjoint(&module.variables)
    }

    pub fn may_read_workspace(&mut self, folder: &str) -> bool {
        let workspace = keys(&["terraform", "workspace"]);
        self.outline(folder).is_none_or(|it| it.references_to(&workspace).next().is_some())
    }

    /// The resource that uses `place`, if one chain of references with no fork leads to it.
    pub fn sole_reader(&mut self, place: &Span, root: &str) -> Option<SoleReader> {
        let mut place = place.clone();
        let mut inner_keys = Vec::new();
        for _ in 0..limits::NESTING {
            match self.onward(&place, inner_keys, root)? {
                Onward::To(reader) => return Some(reader),
                Onward::References(mut readers) => match readers.pop() {
                    None => return Some(SoleReader::default()),
                    Some(only) if readers.is_empty() => (place, inner_keys) = only,
                    Some(_) => return None,
                },
            }
        }
        None
    }

    /// `None` if the value goes where it cannot be followed.
    fn onward(&mut self, place: &Span, inner_keys: Vec<Key>, root: &str) -> Option<Onward> {
        let outline = self.outline_around(place)?;
        let binding = outline.binding_at(place)?;
        let name = binding.attribute.name.as_str();
        let route = route_to(&binding.attribute.value, place, inner_keys)?;
        let (Some(top), Some(block)) = (binding.blocks.first(), binding.blocks.last()) else {
            return Some(readers_of(&*self.outline(root)?, &["var", name], &route, |_| true));
        };
        if name == "for_each" && top.kind != "locals" {
            let extent = block.header.to(block.end.as_ref()?);
            let element = route.get(1..).unwrap_or_default();
            let is_in_block = |reference: &Reference| holds(&extent, &reference.span);
            return Some(readers_of(&outline, &[iterator(block)?, "value"], element, is_in_block));
        }
        match (top.kind.as_str(), &top.labels[..]) {
            ("locals", _) => Some(readers_of(&outline, &["local", name], &route, |_| true)),
            ("variable", [label]) => Some(readers_of(&outline, &["var", label], &route, |_| true)),
            ("data", [kind, label]) => {
                let variables = top.body.attribute("vars").map(|vars| &vars.value.kind);
                if name == "template" && !matches!(variables, None | Some(ExprKind::Object(_))) {
                    return None;
                }
                Some(readers_of(&outline, &["data", kind, label], &[], |_| true))
            }
            ("module", _) => {
                let caller = path::parent(&place.file().path);
                let Some(folder) = local_source(&caller, top.body.literal("source")?) else {
                    return Some(Onward::To(SoleReader::default()));
                };
                Some(readers_of(&*self.outline(&folder)?, &["var", name], &route, |_| true))
            }
            ("resource", [kind, label]) if !is_read_back(&outline, &binding, kind, label) => {
                let may_name_image = top.body.attribute("image_id").is_some();
                Some(Onward::To(SoleReader { may_name_image }))
            }
            _ => None,
        }
    }

    /// Whether an edit here goes around an expression that could give text of another format, or none.
    pub fn wraps_varying_value(&mut self, place: &Span) -> bool {
        let Some(outline) = self.outline_around(place) else { return true };
        let Some(binding) = outline.binding_at(place) else { return true };
        let mut wrapped = None;
        binding.attribute.value.visit(&mut |expr| {
            // The key of an object is an expression too, and is renamed rather than wrapped.
            let is_key = expr.span.rest().trim_start().starts_with('=');
            if wrapped.is_none() && !is_key && expr.span.range().start == place.range().start {
                wrapped = Some(expr);
            }
        });
        wrapped.is_some_and(|expr| !self.has_fixed_start(&outline, expr, 0))
    }

    /// Whether the text starts alike, whatever the variables are.
    fn has_fixed_start(&self, outline: &Outline, expr: &Expr, depth: usize) -> bool {
        let is_fixed = |inner: &Expr| {
            depth < limits::NESTING && self.has_fixed_start(outline, inner, depth + 1)
        };
        match &expr.kind {
            ExprKind::Literal(_) => true,
            // A fix may go around the path of a file, to read it in another way.
            ExprKind::Template(_) if self.is_plain_file(expr) => true,
            ExprKind::Template(parts) => {
                let is_empty =
                    |part: &&Part| matches!(part, Part::Literal(text) if text.is_empty());
                match parts.iter().find(|part| !is_empty(part)) {
                    Some(Part::Literal(_)) => true,
                    Some(Part::Interpolation(inner)) => is_fixed(inner),
                    _ => false,
                }
            }
            ExprKind::Call(call) => match call.arguments.first() {
                Some(first) if KEEP_FORMAT.contains(&&*call.name) => is_fixed(first),
                Some(first) if READ_FILES.contains(&&*call.name) => self.is_plain_file(first),
                _ => call.name == "yamlencode",
            },
            _ => {
                let names: Option<Vec<String>> =
                    path_of(expr).and_then(|it| it.into_iter().collect());
                let name = names.unwrap_or_default().join(".").replace(".rendered", ".template");
                outline.named.get(&name).is_some_and(|attribute| is_fixed(&attribute.value))
            }
        }
    }

    /// Whether the path is a constant, and names a file that starts with neither a directive nor an interpolation.
    fn is_plain_file(&self, path: &Expr) -> bool {
        let written = path.span.source().trim_matches('"');
        let relative = written.trim_start_matches("${path.module}/");
        let file = path::join(&path::parent(&path.span.file().path), relative);
        let starts_plainly =
            |bytes: Vec<u8>| !bytes.starts_with(b"%{") && !bytes.starts_with(b"${");
        path.span.source().starts_with('"') && self.files.read(&file, 2).is_ok_and(starts_plainly)
    }
}

fn keys(names: &[&str]) -> Vec<Key> {
    names.iter().map(|name| Some((*name).to_owned())).collect()
}

/// The references that may read what `route` leads to in the value called `name`.
fn readers_of(
    outline: &Outline,
    name: &[&str],
    route: &[Key],
    counts: impl Fn(&Reference) -> bool,
) -> Onward {
    let path = [&keys(name), route].concat();
    let reader = |reference: &Reference| {
        (reference.span.clone(), path.get(reference.path.len()..).unwrap_or_default().to_vec())
    };
    Onward::References(outline.references_to(&path).filter(|it| counts(it)).map(reader).collect())
}

/// The name by which a block reads each element of its `for_each`.
fn iterator(block: &Block) -> Option<&str> {
    if block.kind != "dynamic" {
        return Some("each");
    }
    match block.body.attribute("iterator") {
        Some(attribute) => Some(attribute.value.span.source()),
        None => block.labels.first().map(String::as_str),
    }
}

/// Whether something reads this attribute of a resource, or resources of several types launch from it.
fn is_read_back(outline: &Outline, binding: &Binding, kind: &str, label: &str) -> bool {
    let nested = binding.blocks.get(1).map(|block| block.produces());
    let attribute = Some(nested.unwrap_or(&binding.attribute.name).to_owned());
    let mut users = BTreeSet::new();
    for reference in outline.references_to(&keys(&[kind, label])) {
        let steps = reference.path.get(2..).unwrap_or_default();
        if steps.iter().all(Option::is_none) || steps.contains(&attribute) {
            return true;
        }
        if reference.block.kind == "resource" {
            users.insert(reference.block.labels.first());
        }
    }
    kind.starts_with("aws_launch_") && users.len() > 1
}

/// The keys that lead from the value of `expr` to the edited text, as far as they are written out. That text is
/// `inner_keys` deep in the value of `place`. `None` if `expr` itself may use it in more than one way.
fn route_to(expr: &Expr, place: &Span, inner_keys: Vec<Key>) -> Option<Vec<Key>> {
    let is_around = |inner: &&Expr| holds(&inner.span, place);
    let (key, inner) = match &expr.kind {
        ExprKind::Traversal(_, steps) if expr.span == *place => {
            let has_splat = steps.iter().any(|step| matches!(step, Step::Splat(_)));
            return Some(if has_splat { Vec::new() } else { inner_keys });
        }
        ExprKind::Object(items) => match items.iter().find(|item| is_around(&&item.value)) {
            Some(item) => (Some(item.key.as_str().map(str::to_owned)), Some(&item.value)),
            None => (None, None),
        },
        ExprKind::Tuple(items) => (Some(None), items.iter().find(is_around)),
        ExprKind::Conditional(parts) => (None, parts[1..].iter().find(is_around)),
        ExprKind::Call(call) if KEEP_KEYS.contains(&&*call.name) && !call.expands => {
            (None, call.arguments.iter().find(is_around))
        }
        _ => (None, None),
    };
    match inner {
        Some(inner) => Some(key.into_iter().chain(route_to(inner, place, inner_keys)?).collect()),
        None if may_fork(expr, place) => None,
        None => Some(Vec::new()),
    }
}

/// Whether a loop over `place` uses each element twice, or a template that it names may get other variables.
fn may_fork(whole: &Expr, place: &Span) -> bool {
    let mut forks = false;
    whole.visit(&mut |expr| match &expr.kind {
        ExprKind::For(parts) if holds(&parts.over.collection.span, place) => {
            let element = Some(parts.over.value.clone());
            let mut uses = 0;
            expr.visit(&mut |inner| {
                uses += usize::from(path_of(inner).is_some_and(|path| path[0] == element));
            });
            forks |= uses > 1;
        }
        ExprKind::Call(call) if call.name == "templatefile" => {
            if let [path, variables] = &call.arguments[..] {
                forks |= holds(&path.span, place) && !matches!(variables.kind, ExprKind::Object(_));
            }
        }
        _ => {}
    });
    forks
}
