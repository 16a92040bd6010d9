//! All that a front end learns about one project.

use serde::Serialize;

use crate::karpenter::Karpenter;
use crate::{Dialect, NodeGroup, Remark, Remedy, Span, Text};

#[derive(Debug, Default)]
pub struct Project {
    pub path: String,
    pub groups: Vec<NodeGroup>,
    pub inputs: Vec<UserDataInput>,
    pub faults: Vec<Fault>,
    pub manifests: Vec<Manifest>,
    pub karpenter: Karpenter,
    pub modules: Vec<ModuleUse>,
    /// The earlier and the present address of what `moved` blocks or aliases name.
    pub moves: Vec<(String, String)>,
    /// What could not be checked, and why.
    pub unchecked: Vec<Remark>,
    /// Groups that the source holds and this evaluation does not make. Another environment may make them.
    pub unmade: Vec<Remark>,
    /// The constructors of groups that it has reached. Another program that shares their file need not.
    pub made: Vec<Span>,
    /// Files that cannot be parsed, and limits that were passed.
    pub errors: Vec<Remark>,
    /// Source text that holds a sensitive value, and so must not be shown.
    pub secrets: Vec<Span>,
    /// Source text that is hidden as well, such as an overridden value or one that only its provider marks. Unlike
    /// `secrets`, it counts in fingerprints, which stored baselines depend on.
    pub implied_secrets: Vec<Span>,
    /// Only those in files that have a comment for willjoin.
    pub flows: Vec<Flow>,
    /// How messages spell what they name.
    pub dialect: Dialect,
}

/// Text that passes through an attribute or a variable, which a comment there then covers.
#[derive(Clone, Debug)]
pub struct Flow {
    pub through: Span,
    pub origins: Vec<Span>,
}

impl Flow {
    pub fn new<'t>(through: &Span, texts: impl IntoIterator<Item = &'t Text>) -> Self {
        Self {
            through: through.clone(),
            origins: texts.into_iter().flat_map(Text::origins).collect(),
        }
    }
}

/// A Kubernetes manifest that a resource applies, as YAML or JSON.
#[derive(Debug)]
pub struct Manifest {
    pub address: String,
    pub text: Text,
    pub span: Span,
    pub assumes: Vec<String>,
    pub route: Route,
}

/// How text gets from its file to the cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// A resource is given it.
    #[default]
    Direct,
    /// It is split into documents, or decoded around its holes, first.
    Indirect,
    /// It is the values of a Helm chart, which may hold objects at any depth.
    HelmValues,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

impl Label {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

/// Why a module does something, and what to write instead.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub reason: String,
    pub cure: String,
}

impl Explanation {
    pub fn new(reason: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { reason: reason.into(), cure: cure.into() }
    }
}

/// Text that the user gave to a module as user data.
#[derive(Clone, Debug)]
pub struct UserDataInput {
    pub name: String,
    pub site: Span,
    pub text: Text,
    /// Addresses of the groups that it was meant for.
    pub groups: Vec<String>,
    /// Why the module would leave it out.
    pub if_dropped: Explanation,
    /// The setting that would make it do so.
    pub decided_at: Option<Span>,
    /// The whole expression that is given.
    pub expression: Option<Span>,
    /// What would get it to the node, if it is left out.
    pub remedy: Option<Remedy>,
    pub assumes: Vec<String>,
}

/// A fault that exists only in one configuration language. Rules put it into words.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
    pub related: Vec<Label>,
    pub remedy: Option<Remedy>,
    pub groups: Vec<String>,
    pub assumes: Vec<String>,
}

impl Fault {
    pub fn new(kind: FaultKind, span: Span) -> Self {
        Self {
            kind,
            span,
            related: Vec::new(),
            remedy: None,
            groups: Vec::new(),
            assumes: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum FaultKind {
    /// A file's contents stand where its path belongs.
    ContentsAsPath {
        input: Option<String>,
        contents: Text,
    },
    MissingFile {
        path: Text,
        found_at: Option<String>,
    },
    /// A template reads a name that it is not given.
    MissingTemplateVariable {
        name: String,
        given: Vec<String>,
        advice: Option<String>,
    },
    /// `${...}` or `%{...}` that is meant for a shell.
    ShellExpansion {
        written: Text,
        /// Nothing shows that the shell has such a variable.
        may_be_unset: bool,
    },
    /// A key in a node-group map that the module does not read.
    UnreadKey {
        key: String,
        why: Explanation,
        /// The node would be different if the key were read.
        changes_node: bool,
    },
    /// An expression on the way to a node group that Terraform cannot evaluate, with the reason.
    FailingExpression(String),
    /// An input that makes the module fail at plan time.
    RejectedInput(Explanation),
    /// The EKS module points a group at a launch template that it neither makes nor is given.
    EmptyTemplateId(Explanation),
    /// A manifest that Karpenter or eksctl refuses.
    RefusedManifest(Explanation),
    /// A `depends_on` that Terraform refuses.
    InvalidDependency(Explanation),
    /// `depends_on` on a call of the EKS module.
    DeferredModule {
        module: String,
        plan_error: Option<&'static str>,
    },
    /// `depends_on` on a module whose data sources go into the ARNs of a node role's policies.
    ReplacedPolicies {
        module: String,
    },
    /// A resource needs a provider of Kubernetes, and no block says where the cluster is.
    UnconfiguredProvider {
        provider: &'static str,
        /// The resource is aws-auth, which self-managed nodes wait for.
        lets_nodes_in: bool,
    },
    /// A provider of Kubernetes has a token that is read once, in the apply that makes the cluster.
    ExpiringToken {
        provider: &'static str,
        /// It is read before the cluster exists, and writes the aws-auth that nodes wait for.
        strands_nodes: bool,
    },
    /// A function reads a file that a resource of the same configuration writes.
    GeneratedFile {
        writer: String,
        exists: bool,
    },
    /// The module orders this many MIME parts by their index as a string.
    ReorderedParts(usize),
    /// An option of a resource that must hold a resource, and does not.
    NotAResource(Explanation),
    /// A dependency on a component that has nothing to wait for at that time.
    EmptyDependency(Explanation),
    /// An input that holds what an Output turns into in a plain string.
    StringifiedOutput {
        input: String,
        is_for_nodes: bool,
        is_in_python: bool,
    },
    /// An operation on strings for which Python raises, since it is given an Output.
    OutputAsString {
        operation: String,
    },
    /// An `eks.Cluster` that an assumed role makes, and whose kubeconfig does not assume it.
    KubeconfigWithoutRole {
        cluster: String,
    },
    /// Bytes, which the Python SDK refuses, or what `str` makes of them.
    BytesAsUserData {
        input: String,
        is_in_str: bool,
    },
    /// Options that make a component of @pulumi/eks throw.
    RejectedOption(Explanation),
    /// An option that a component takes and then has no place for.
    IgnoredOption {
        name: String,
        why: Explanation,
    },
    /// A fault of this release of @pulumi/eks.
    PackageBug {
        effect: BugEffect,
        why: Explanation,
    },
    /// A node group that this release of the eks plugin cannot make for this language.
    LostVpcCni {
        language: &'static str,
        version: String,
    },
    /// A script that the user data writes through an unquoted here-document, and runs after the bootstrap.
    WrappedScript(Text),
    /// A comment that names this rule, and covers none of its findings.
    UnusedIgnore(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub enum BugEffect {
    Rejected,
    NeverJoins,
    Ignored,
}

/// A call of a module, or a package, that willjoin has a built-in model of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemas", derive(ts_rs::TS, schemars::JsonSchema))]
#[non_exhaustive]
pub struct ModuleUse {
    pub project: String,
    pub address: String,
    pub source: String,
    /// The release that was checked against.
    pub version: String,
    /// The version range or git ref that was written, if it is not that release's own name.
    pub requested: Option<String>,
    /// Evaluated from its installed source, and not from the built-in model.
    pub installed: bool,
}

impl ModuleUse {
    #[doc(hidden)]
    pub fn new(
        project: String,
        address: String,
        source: String,
        version: String,
        requested: Option<String>,
        installed: bool,
    ) -> Self {
        Self { project, address, source, version, requested, installed }
    }
}
