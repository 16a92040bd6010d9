//! Puts a pasted part of a call of the module, or a script for it, into a call that is sound in all else.

use willjoin_hcl::syntax::{self, Expr, ExprKind, ObjectItem, Source};
use willjoin_model::{Os, SourceFile, Span, Text, Version};

use super::names;
use super::settings::COLLECTIONS;

/// The releases that a guess chooses among, newest first: the last of each major one, and the last that goes by `platform`.
pub const RELEASES: [Version; 8] = [
    Version(21, 19, 0),
    Version(20, 37, 2),
    Version(20, 8, 5),
    Version(19, 21, 0),
    Version(18, 31, 2),
    Version(17, 24, 0),
    Version(16, 2, 0),
    Version(15, 2, 0),
];

/// From v21 the default OS is AL2023, which reads none of these.
const AL2_HOOKS: [&str; 3] =
    ["pre_bootstrap_user_data", "post_bootstrap_user_data", "bootstrap_extra_args"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Arguments of the call, such as `eks_managed_node_groups = { … }`.
    Arguments,
    /// `web = { … }`.
    NamedGroups,
    /// `{ … }`.
    Object,
    /// What stands between the braces of a group.
    Attributes,
}

struct Key {
    /// `None` in a group whose kind the fragment does not say.
    scope: Option<&'static str>,
    name: String,
    is_list: bool,
}

pub struct Fragment {
    shape: Shape,
    keys: Vec<Key>,
}

/// What the fragment does not say of its call.
pub struct Setting<'a> {
    pub label: &'a str,
    pub version: Version,
    pub is_managed: bool,
    pub kubernetes_version: Option<String>,
}

fn name_of(item: &ObjectItem) -> &str {
    item.site.key.source().trim_matches('"')
}

fn items_of(expr: &Expr) -> &[ObjectItem] {
    match &expr.kind {
        ExprKind::Object(items) => items,
        _ => &[],
    }
}

fn keys_of(items: &[ObjectItem], scope: Option<&'static str>) -> Vec<Key> {
    let key = |item: &ObjectItem| Key {
        scope,
        name: name_of(item).to_owned(),
        is_list: matches!(item.value.kind, ExprKind::Tuple(_)),
    };
    items.iter().map(key).collect()
}

fn is_group_key(name: &str) -> bool {
    COLLECTIONS.iter().any(|collection| !names::history(collection.scope, name).is_empty())
}

fn is_argument(name: &str) -> bool {
    !names::history("root", name).is_empty()
}

/// The keys of the groups or the defaults that an argument holds. `None` for any other argument.
fn group_keys(argument: &ObjectItem) -> Option<Vec<Key>> {
    let name = name_of(argument);
    let mut defaults = COLLECTIONS.iter().flat_map(|collection| collection.defaults);
    if let Some((_, scope)) = defaults.rfind(|(known, _)| *known == name) {
        return Some(keys_of(items_of(&argument.value), Some(scope)));
    }
    let scope = COLLECTIONS.iter().find(|collection| collection.name == name)?.scope;
    let groups: Vec<&Expr> = match &argument.value.kind {
        ExprKind::Tuple(groups) => groups.iter().collect(),
        _ => items_of(&argument.value).iter().map(|group| &group.value).collect(),
    };
    Some(groups.into_iter().flat_map(|group| keys_of(items_of(group), Some(scope))).collect())
}

/// An attribute such as `labels` holds an object too, but not the keys of a group.
fn is_named_group(item: &ObjectItem) -> bool {
    let ExprKind::Object(inner) = &item.value.kind else { return false };
    let is_telling = |name: &str| name.contains('_') && is_group_key(name);
    !is_group_key(name_of(item)) || inner.iter().any(|key| is_telling(name_of(key)))
}

fn collection_of(version: Version, is_managed: bool) -> &'static str {
    match (version.0 >= 18, is_managed) {
        (true, true) => "eks_managed_node_groups",
        (true, false) => "self_managed_node_groups",
        (false, true) => "node_groups",
        (false, false) => "worker_groups",
    }
}

impl Fragment {
    /// Text that cannot be parsed has no keys, and the check of its call then says what is wrong with it.
    pub fn parse(text: &str) -> Self {
        let is_object = text.trim_start().starts_with('{');
        let object = if is_object {
            text.trim_end().trim_end_matches(',').to_owned()
        } else {
            format!("{{\n{text}\n}}")
        };
        let file = SourceFile::new("", object, false);
        let source = Source { text: &Text::of_file(&file), fallback: &Span::new(&file, 0..0) };
        let parsed = syntax::parse_expression(source);
        let items = parsed.as_ref().map_or(&[][..], |parsed| items_of(&parsed.tree));
        let inner: Vec<Vec<Key>> = items.iter().filter_map(group_keys).collect();
        let (shape, keys) = if is_object {
            (Shape::Object, keys_of(items, None))
        } else if !inner.is_empty() {
            let own = keys_of(items, Some("root"));
            (Shape::Arguments, own.into_iter().chain(inner.into_iter().flatten()).collect())
        } else if !items.is_empty() && items.iter().all(is_named_group) {
            let keys = items.iter().flat_map(|group| keys_of(items_of(&group.value), None));
            (Shape::NamedGroups, keys.collect())
        } else {
            (Shape::Attributes, keys_of(items, None))
        };
        Self { shape, keys }
    }

    /// Whether it has a key that few other things than this module have.
    pub fn has_telling_key(&self) -> bool {
        let mut names = self.keys.iter().map(|key| &*key.name);
        names.any(|name| {
            (name.contains('_') || ["labels", "taints"].contains(&name))
                && (is_group_key(name) || is_argument(name))
        })
    }

    /// Whether it has keys, and the module has never had most of them.
    pub fn is_foreign(&self) -> bool {
        let known = self.keys.iter().filter(|key| is_group_key(&key.name));
        self.shape != Shape::Arguments && known.count() * 2 < self.keys.len()
    }

    fn has_argument(&self, name: &str) -> bool {
        self.keys.iter().any(|key| key.scope == Some("root") && key.name == name)
    }

    /// Without its braces, nothing shows that a group ends where the text does.
    pub fn may_be_part_of_group(&self) -> bool {
        self.shape == Shape::Attributes
    }

    pub fn says_version(&self) -> bool {
        self.has_argument("version")
    }

    pub fn says_kind(&self) -> bool {
        self.shape == Shape::Arguments
    }

    pub fn says_kubernetes_version(&self) -> bool {
        self.has_argument("cluster_version") || self.has_argument("kubernetes_version")
    }

    /// How many of its keys this release would refuse or ignore, although another takes them.
    pub fn misfits(&self, version: Version, is_managed: bool) -> usize {
        let has_type = self.keys.iter().any(|key| key.name == "ami_type");
        let is_misfit = |key: &&Key| {
            let (scope, name) =
                (key.scope.unwrap_or(collection_of(version, is_managed)), &*key.name);
            let is_known = if scope == "root" { is_argument(name) } else { is_group_key(name) };
            let takes_no_list = || {
                names::type_of(version, scope, name).is_some_and(|wanted| match &wanted.kind {
                    ExprKind::Call(call) => call.name == "map",
                    ExprKind::Name(simple) => simple != "any",
                    _ => false,
                })
            };
            (is_known && !names::reads(version, scope, name))
                || (key.is_list && takes_no_list())
                || (version.0 >= 21 && !has_type && AL2_HOOKS.contains(&name))
        };
        self.keys.iter().filter(is_misfit).count()
    }

    /// The text to put before it, and after it.
    pub fn wrapper(&self, setting: &Setting<'_>) -> (String, String) {
        let (opening, closing) = match self.shape {
            Shape::Arguments => return (self.call_start(setting), "\n}\n".to_owned()),
            Shape::NamedGroups => ("\n", ""),
            Shape::Object => ("pasted = ", ""),
            Shape::Attributes => ("pasted = {\n", "}"),
        };
        let collection = collection_of(setting.version, setting.is_managed);
        let (start, end) = match collection {
            "worker_groups" => ("[for name, group in {", "} : merge({ name = name }, group)]"),
            _ => ("{", "}"),
        };
        let call = self.call_start(setting);
        (format!("{call}{collection} = {start} {opening}"), format!("\n{closing} {end}\n}}\n"))
    }

    /// What the fragment cannot know is a variable without a value, so that no finding rests on it.
    fn call_start(&self, setting: &Setting<'_>) -> String {
        let mut arguments = vec![
            ("source", "\"terraform-aws-modules/eks/aws\"".to_owned()),
            ("version", format!("\"{}\"", setting.version)),
        ];
        // Which names the release has is unknown if the fragment has a range of its own.
        if !self.says_version() {
            arguments.extend(self.cluster_arguments(setting));
        }
        arguments.retain(|(name, _)| !self.has_argument(name));
        let lines: String =
            arguments.iter().map(|(name, value)| format!("{name} = {value}\n")).collect();
        format!("module \"{}\" {{\n{lines}", setting.label)
    }

    fn cluster_arguments(&self, setting: &Setting<'_>) -> Vec<(&'static str, String)> {
        let major = setting.version.0;
        let (name, version) = if major >= 21 {
            ("name", "kubernetes_version")
        } else {
            ("cluster_name", "cluster_version")
        };
        let kubernetes = match &setting.kubernetes_version {
            Some(given) => format!("\"{given}\""),
            None => "var.kubernetes_version".to_owned(),
        };
        let mut arguments = vec![
            (name, "var.cluster_name"),
            (version, &kubernetes),
            ("vpc_id", "var.vpc_id"),
            (if major >= 18 { "subnet_ids" } else { "subnets" }, "var.subnet_ids"),
        ];
        match major {
            18 | 19 => arguments.push(("manage_aws_auth_configmap", "true")),
            21.. => arguments
                .push(("addons", "{ vpc-cni = { before_compute = true }, kube-proxy = {} }")),
            _ => {}
        }
        arguments.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
    }
}

/// A file that the module is to run before its own bootstrap.
pub struct Hook<'a> {
    pub file_name: &'a str,
    /// That of its MIME part, where the module makes one.
    pub content_type: &'a str,
    pub os: Os,
    pub has_own_image: bool,
}

impl Hook<'_> {
    /// A whole call, with one group.
    pub fn call(&self, setting: &Setting<'_>) -> String {
        let fragment = Fragment { shape: Shape::Attributes, keys: Vec::new() };
        let (before, after) = fragment.wrapper(setting);
        before + &self.attributes(setting).join("\n") + &after
    }

    fn attributes(&self, setting: &Setting<'_>) -> Vec<String> {
        let contents = format!("file({})", crate::json_as_hcl(&self.file_name.into()));
        let mut lines = Vec::new();
        if self.has_own_image {
            lines.push("ami_id = \"ami-0123456789abcdef0\"".to_owned());
        }
        if setting.version.0 < 18 {
            lines.extend(setting.is_managed.then(|| "create_launch_template = true".to_owned()));
            lines.push(format!("pre_userdata = {contents}"));
            return lines;
        }
        lines.extend(self.has_own_image.then(|| "enable_bootstrap_user_data = true".to_owned()));
        let (ami_type, platform) = match self.os {
            Os::Al2023 => ("AL2023_x86_64_STANDARD", "al2023"),
            Os::Bottlerocket => ("BOTTLEROCKET_x86_64", "bottlerocket"),
            Os::Windows => ("WINDOWS_CORE_2022_x86_64", "windows"),
            _ => ("AL2_x86_64", "linux"),
        };
        lines.push(if setting.version >= Version(20, 9, 0) {
            format!("ami_type = \"{ami_type}\"")
        } else {
            format!("platform = \"{platform}\"")
        });
        lines.push(match self.os {
            Os::Al2023 => format!(
                "cloudinit_pre_nodeadm = [{{ content_type = \"{}\", content = {contents} }}]",
                self.content_type
            ),
            Os::Bottlerocket => format!("bootstrap_extra_args = {contents}"),
            _ => format!("pre_bootstrap_user_data = {contents}"),
        });
        lines
    }
}
