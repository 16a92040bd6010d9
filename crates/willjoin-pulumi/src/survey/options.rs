//! `dependsOn`, `parent` and `provider`: what the SDK refuses, and what it accepts to no effect.

use willjoin_model::{Edit, Explanation, Fault, FaultKind, HoleKind, Label, Remedy, Span};

use crate::kinds;
use crate::stack::{Resource, Stack};
use willjoin_model::resource::ResourceId;
use willjoin_model::resource::{Kind, Value, Wrapper};

/// Components that make their children inside an `apply`.
const MAKE_CHILDREN_LATE: [&str; 5] = [
    "kubernetes:helm.sh/v2:Chart",
    "kubernetes:helm.sh/v3:Chart",
    "kubernetes:yaml:ConfigFile",
    "kubernetes:yaml:ConfigGroup",
    "kubernetes:kustomize:Directory",
];

pub fn faults(stack: &Stack, resource: &Resource) -> Vec<Fault> {
    let option = resource.options.entry("dependsOn");
    let mut faults = Vec::new();
    let dialect = stack.dialect;
    visit_leaves(&option, &dialect.input("dependsOn"), dialect.is_python(), &mut |path, leaf| {
        let mut fault = match leaf.kind {
            Kind::Resource(id) => empty_dependency(stack, id)
                .map(|why| resource.fault(FaultKind::EmptyDependency(why), leaf)),
            _ => refused_dependency(stack, resource, path, leaf)
                .or_else(|| output_by_its_name(resource, path, leaf)),
        };
        // The element may be made far from the option, which is where the user looks first.
        if let (Some(fault), Some(option)) = (&mut fault, &option.span)
            && !fault.span.overlaps(option)
            && fault.span != *option
        {
            let origin = std::mem::replace(&mut fault.span, option.clone());
            fault.related.push(Label::new(origin, "the value comes from here"));
        }
        faults.extend(fault);
    });
    faults.extend(["parent", "provider", "providers"].into_iter().filter_map(|name| {
        let value = resource.options.entry(name);
        let (what, cure) = refused_option(stack, resource, name, &value)?;
        let why = Explanation::new(format!("`{name}` of {resource} {what}"), cure);
        Some(resource.fault(FaultKind::NotAResource(why), &value))
    }));
    faults
}

/// The SDK goes into lists, promises and Outputs. Python's, with `is_flat`, takes no list inside a list.
fn visit_leaves(value: &Value, path: &str, is_flat: bool, visit: &mut dyn FnMut(&str, &Value)) {
    let Kind::List(items, _) = &value.kind else {
        if !value.is_absent() {
            visit(path, value);
        }
        return;
    };
    for (index, item) in items.iter().enumerate() {
        let item = Value { wrapper: item.wrapper.or(value.wrapper), ..item.clone() };
        let path = format!("{path}[{index}]");
        if is_flat && item.wrapper.is_none() {
            visit(&path, &item)
        } else {
            visit_leaves(&item, &path, is_flat, visit)
        }
    }
}

/// Picks the words for the program's language.
fn by_language<'w>(stack: &Stack, javascript: &'w str, python: &'w str) -> &'w str {
    if stack.dialect.is_python() { python } else { javascript }
}

/// What to call a value that is certain not to be a resource.
fn describe(stack: &Stack, value: &Value) -> Option<String> {
    let is_data = |kind: HoleKind| kind == HoleKind::Computed;
    let plain = match &value.kind {
        Kind::String(text) if value.wrapper == Some(Wrapper::Output) => {
            let output = by_language(stack, "Output<string>", "Output[str]");
            return Some(match (text.known(), &value.sources()[..]) {
                (None, [source]) => format!(
                    "`{}`, an {output} of {}",
                    text.quote().replace(['«', '»'], ""),
                    stack[*source]
                ),
                _ => format!("an {output} that holds \"{}\"", text.quote()),
            });
        }
        Kind::String(text) => format!("the string \"{}\"", text.quote()),
        Kind::Null if stack.dialect.is_python() => "None".to_owned(),
        Kind::Bool(flag) if stack.dialect.is_python() => {
            if *flag { "True" } else { "False" }.to_owned()
        }
        Kind::Bool(flag) => format!("the boolean {flag}"),
        Kind::Number(_) => "a number".to_owned(),
        Kind::List(..) => by_language(stack, "an array", "a list").to_owned(),
        Kind::Map(_, Some(hole)) | Kind::Unknown(hole) if is_data(hole.kind) => {
            format!("`{}`, which is plain data", hole.name)
        }
        Kind::Map(entries, None) => {
            let keys: Vec<String> = entries.iter().take(3).map(|(key, _)| key.quote()).collect();
            let more = if entries.len() > keys.len() { ", …" } else { "" };
            format!(
                "the {} {{{}{more}}}",
                by_language(stack, "plain object", "dictionary"),
                keys.join(", ")
            )
        }
        Kind::Opaque(what) => what.to_string(),
        _ => return None,
    };
    Some(match value.wrapper {
        Some(Wrapper::Output) => format!("an Output of {plain}"),
        Some(Wrapper::Promise) => format!("a promise of {plain}"),
        None => plain,
    })
}

fn refused_dependency(
    stack: &Stack,
    resource: &Resource,
    path: &str,
    leaf: &Value,
) -> Option<Fault> {
    let skips_false_values = !stack.dialect.is_python();
    let what = describe(stack, leaf).filter(|_| !(skips_false_values && leaf.is_off()))?;
    let holds_resources =
        leaf.entries().iter().any(|(_, value)| matches!(value.kind, Kind::Resource(_)));
    let is_lookup = leaf.from.iter().any(|id| stack[*id].is_external);
    let cure = match &leaf.kind {
        Kind::Map(..) if stack.referent(&leaf.entry("cluster"), &[kinds::CLUSTER]).is_some() => {
            "list the cluster itself; its `core` is a record of data about it"
        }
        Kind::Map(..) if holds_resources => by_language(
            stack,
            "list the resources in it, or pass `Object.values()` of it",
            "list the resources in it, or pass `list(….values())` of it",
        ),
        Kind::Null => "leave it out of the list",
        Kind::List(..) => "spread it into the list, with `*`",
        Kind::Opaque(what)
            if ["set", "Set", "generator", "iterator", "view"]
                .iter()
                .any(|word| what.contains(word)) =>
        {
            by_language(stack, "spread it into an array", "wrap it in `list()`")
        }
        Kind::Opaque(_) => "list the resource that it makes",
        _ if is_lookup => {
            "remove it: a lookup is no resource, and using its result already waits for it"
        }
        _ if !leaf.from.is_empty() => {
            "list the resource itself, and not its `id` or another of its outputs"
        }
        _ => by_language(
            stack,
            "list the resource object that `new` returns; a name or a URN does not do",
            "list the resource object itself; a name or a URN does not do",
        ),
    };
    let why =
        Explanation::new(format!("`{path}` of {resource} is not a resource: it is {what}"), cure);
    let mut fault = resource.fault(FaultKind::NotAResource(why), leaf);
    let option = resource.options.entry("dependsOn");
    fault.remedy = resource_for_output(leaf, &option).filter(|_| !is_lookup);
    fault.assumes.extend(
        (skips_false_values && !leaf.is_on())
            .then(|| "the value is neither empty nor undefined".to_owned()),
    );
    Some(fault)
}

/// An excerpt lacks the declaration of what it depends on, but the element's last word may still give it away.
fn output_by_its_name(resource: &Resource, path: &str, leaf: &Value) -> Option<Fault> {
    let written = leaf.span.as_ref().filter(|_| matches!(leaf.kind, Kind::Unknown(_)))?.source();
    let (owner, attribute) = written.rsplit_once('.')?;
    let owner = owner.trim_end_matches(['?', '!']);
    let is_name = owner.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    let is_cluster = ["cluster", "eks"].iter().any(|word| owner.to_lowercase().ends_with(word));
    let (what, cure) = match attribute {
        _ if !is_name => return None,
        "id" | "arn" | "urn" => {
            ("a resource", "list the resource itself, and not its `id` or another of its outputs")
        }
        "core" | "kubeconfig" if is_cluster => ("an `eks.Cluster`", "list the cluster itself"),
        _ => return None,
    };
    let reason =
        format!("`{path}` of {resource} is not a resource: it is `{written}`, which is plain data");
    let mut fault = resource.fault(FaultKind::NotAResource(Explanation::new(reason, cure)), leaf);
    fault.assumes.push(format!("`{owner}`, which these files do not show, is {what}"));
    Some(fault)
}

/// Takes `.id` or its like off an element. One that is made outside the option may serve elsewhere too.
fn resource_for_output(leaf: &Value, option: &Value) -> Option<Remedy> {
    let span = leaf
        .span
        .as_ref()
        .filter(|span| option.span.iter().any(|option| is_inside(span, option)))?;
    let (owner, attribute) = span.source().rsplit_once('.')?;
    let is_own =
        ["id", "arn", "urn"].contains(&attribute) || (attribute == "name" && !owner.contains('.'));
    let is_output = leaf.wrapper == Some(Wrapper::Output) && leaf.sources().len() == 1;
    let suffix = span.narrow(owner.trim_end_matches(['?', '!']).len()..span.range().len());
    (is_own && is_output).then(|| {
        Remedy::new(
            format!("list the resource, and not its `{attribute}`"),
            [Edit::delete(&suffix)],
        )
    })
}

/// `option` is only the first line of a list, whose other lines are indented further.
fn is_inside(span: &Span, option: &Span) -> bool {
    let above = option
        .rest()
        .get(..span.range().start.saturating_sub(option.range().end))
        .unwrap_or_default();
    let is_inner = |line: &str| {
        line.is_empty() || line.len() - line.trim_start().len() > option.margin().len()
    };
    option.same_file(span) && option <= span && above.lines().skip(1).all(is_inner)
}

fn empty_dependency(stack: &Stack, id: ResourceId) -> Option<Explanation> {
    let component = &stack[id];
    if MAKE_CHILDREN_LATE.contains(&&*component.kind) {
        return Some(Explanation::new(
            format!("{component} makes its resources later, inside an `apply`"),
            if component.kind.ends_with(":Chart") {
                "depend on the chart's `ready` property"
            } else {
                by_language(
                    stack,
                    "depend on its `resources.apply(Object.values)`",
                    "depend on its `resources.apply(lambda made: list(made.values()))`",
                )
            },
        ));
    }
    let is_child = |made: &ResourceId| stack.lineage(*made).any(|ancestor| ancestor == id);
    let may_be_child = |made: &ResourceId| {
        is_child(made)
            || stack
                .lineage(*made)
                .any(|other| stack[other].options.entry("parent").gap().is_some())
    };
    // A component that is itself made in a callback is as late as what its constructor makes there.
    let is_later =
        |other: ResourceId| stack[other].is_late && stack[other].after != component.after;
    let is_awaited = |other: ResourceId| other != id && may_be_child(&other) && !is_later(other);
    if component.made.is_empty() || component.has_escaped || stack.ids().skip(id.0).any(is_awaited)
    {
        return None;
    }
    Some(match component.made.iter().any(is_child) {
        true => Explanation::new(
            format!("{component} makes its resources later, inside an `apply`"),
            "have the component expose an Output of those resources, and depend on that",
        ),
        false => Explanation::new(
            format!("none of the resources that {component} makes is its child"),
            by_language(
                stack,
                "give them `{ parent: this }`",
                "give them `opts=pulumi.ResourceOptions(parent=self)`",
            ),
        ),
    })
}

fn refused_option(
    stack: &Stack,
    resource: &Resource,
    name: &str,
    value: &Value,
) -> Option<(String, &'static str)> {
    let own_object = by_language(
        stack,
        "pass the object that `new` returns, with no Output or promise around it",
        "pass the resource object itself, with no Output around it",
    );
    let wanted = if name == "parent" { "a resource" } else { "a provider" };
    let what = match (name, &value.kind, value.wrapper) {
        ("providers", ..) => {
            let refusal = ("is an option of components only".to_owned(), "use `provider`");
            return (resource.is_custom && value.is_on() && !stack.dialect.is_python())
                .then_some(refusal);
        }
        (_, _, Some(Wrapper::Output)) => "an Output".to_owned(),
        (_, _, Some(Wrapper::Promise)) => "a promise".to_owned(),
        ("provider", Kind::Null, _) if resource.is_custom => {
            return Some((
                "is null, which is not a provider".to_owned(),
                "use `undefined` for the default provider",
            ));
        }
        ("provider", Kind::Resource(id), _) if !stack[*id].kind.starts_with(kinds::PROVIDERS) => {
            stack[*id].to_string()
        }
        _ => describe(stack, value).filter(|_| value.is_on())?,
    };
    Some((format!("is not {wanted}: it is {what}"), own_object))
}
