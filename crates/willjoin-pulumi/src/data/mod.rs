//! Resources as JSON: from `pulumi preview --json`, `pulumi stack export`, the guard and the policy pack.

mod order;
mod places;
mod steps;
mod values;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use willjoin_model::{Project, Remark, SourceFile, Text, Version};

use crate::components::eks::{Release, V3};
use crate::stack::{Resource, Stack};
use crate::{kinds, survey};
use places::{Frame, Places};
use steps::{Kept, Step};
use values::Decoder;
use willjoin_model::resource::ReadViews;
use willjoin_model::resource::{Extent, ResourceId};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document<'j> {
    #[serde(borrow, default)]
    steps: Vec<Step<'j>>,
    #[serde(default)]
    change_summary: BTreeMap<String, usize>,
    #[serde(default)]
    diagnostics: Vec<Diagnostic>,
    #[serde(borrow)]
    deployment: Option<Deployment<'j>>,
    willjoin: Option<Collector>,
}

#[derive(Deserialize)]
struct Diagnostic {
    severity: Option<String>,
}

#[derive(Deserialize)]
struct Deployment<'j> {
    #[serde(borrow)]
    resources: Option<Vec<State<'j>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct State<'j> {
    #[serde(borrow)]
    urn: &'j RawValue,
    id: Option<String>,
    parent: Option<String>,
    source_position: Option<String>,
    stack_trace: Option<Vec<Frame>>,
    #[serde(borrow)]
    inputs: Option<&'j RawValue>,
    #[serde(borrow)]
    outputs: Option<&'j RawValue>,
    /// Only the guard sees these.
    #[serde(borrow)]
    options: Option<&'j RawValue>,
    dependencies: Option<Vec<String>>,
    property_dependencies: Option<BTreeMap<String, Option<Vec<String>>>>,
    #[serde(default)]
    custom: bool,
    #[serde(default)]
    external: bool,
    #[serde(default)]
    delete: bool,
}

impl State<'_> {
    fn urn(&self) -> Option<String> {
        serde_json::from_str(self.urn.get()).ok()
    }
}

/// Which part of the npm package wrote the document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Collector {
    /// With the installed version of @pulumi/eks, if there is one.
    Guard(Option<String>),
    ResourcePolicy,
    StackPolicy,
}

/// Whether JSON is one of the two documents of the Pulumi CLI.
pub fn is_resource_data(text: &str) -> bool {
    let start = text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    let has = |key: &str| start.contains(key);
    start.starts_with('{')
        && ((has("\"deployment\"") && has("\"manifest\""))
            || has("\"urn:pulumi:")
            || has("\"changeSummary\"")
            || is_empty_export(start))
}

/// What `pulumi stack export` prints for a stack that has had no update.
fn is_empty_export(text: &str) -> bool {
    const LONGEST: usize = 100;
    if text.len() > LONGEST {
        return false;
    }
    let compact: String = text.split_whitespace().collect();
    compact.starts_with(r#"{"version":"#) && compact.ends_with(r#","deployment":null}"#)
}

/// `project_folder` is where the source positions in it start from.
pub fn read_resource_data<Views>(
    path: &str,
    text: String,
    project_folder: &str,
    read_views: ReadViews<Views>,
) -> Result<(Project, Views), Remark> {
    let file = SourceFile::unquotable(path, text);
    let json = file.text.trim_start_matches('\u{feff}');
    // serde's own message can quote a value.
    let document: Document<'_> = serde_json::from_str(json).map_err(|error| {
        let cause = match error.classify() {
            _ if json.contains("\"sequence\"") => "it is a stream of engine events".to_owned(),
            serde_json::error::Category::Eof => "it ends too early".to_owned(),
            _ => format!("it is malformed at line {}, column {}", error.line(), error.column()),
        };
        Remark::about_file(
            path,
            &format!(
                "is not the output of `pulumi preview --json` or `pulumi stack export`: {cause}"
            ),
        )
    })?;
    let mut project = Project { path: path.to_owned(), ..Project::default() };
    let shown_same = document.steps.iter().filter(|step| step.op == "same").count();
    let has_failed = document
        .diagnostics
        .iter()
        .any(|diagnostic| diagnostic.severity.as_deref() == Some("error"));
    let hides_some = document.change_summary.get("same").is_some_and(|same| *same > shown_same);
    if has_failed {
        project.errors.push(Remark::about_file(
            path,
            "is of a preview that failed, so it is incomplete; check the source to find out why",
        ));
    } else if hides_some {
        let reason = format!(
            "{path} leaves out unchanged resources, so neither they nor the wiring were checked; \
             preview with --show-sames"
        );
        project.unchecked.push(Remark::new(reason, None).hiding_groups());
    }
    let (extent, release) = match &document.willjoin {
        Some(Collector::Guard(version)) => {
            // Before version 3 the guard sees a component's real children, and may not see its arguments.
            let remote = version
                .as_deref()
                .and_then(Version::parse_release)
                .filter(|version| *version >= V3);
            (Extent::Part, remote.map(|version| Release::exactly(version, None)))
        }
        Some(Collector::ResourcePolicy) => (Extent::Single, None),
        _ if has_failed || hides_some => (Extent::Part, None),
        _ => (Extent::Whole, None),
    };
    let is_for_policy =
        matches!(document.willjoin, Some(Collector::ResourcePolicy | Collector::StackPolicy));
    let mut places = Places::new(project_folder, document.willjoin.is_none().then_some(&*file));
    let mut kept = match document.deployment {
        Some(deployment) => steps::deployed(deployment.resources.unwrap_or_default()),
        None => steps::after_preview(document.steps),
    };
    if matches!(document.willjoin, Some(Collector::StackPolicy)) {
        kept = order::as_created(kept);
    }
    let mut stack = Stack { extent, ..Stack::default() };
    let ids: BTreeMap<&str, ResourceId> =
        kept.iter().enumerate().map(|(index, kept)| (&*kept.urn, ResourceId(index))).collect();
    for Kept { urn, state, earlier } in &kept {
        let (kind, name) = type_and_name(urn);
        let parent = state
            .parent
            .as_deref()
            .and_then(|parent| ids.get(parent).copied())
            .filter(|parent| parent.0 < stack.resources.len());
        let span = places.add(urn, state, parent.map(|parent| parent.0));
        let decoder = Decoder { ids: &ids, span: span.clone(), hides_all: is_for_policy, urn };
        let mut resource = Resource::new(
            kind,
            name.to_owned(),
            span,
            decoder.inputs(state, kinds::has_inputs_that_matter(kind)),
        );
        if kinds::has_inputs_that_matter(kind) {
            resource.identifiers = identifiers(state, earlier.as_ref(), &resource);
        }
        // A stack policy is not told which resources are components.
        let is_custom = state.custom || (is_for_policy && kinds::is_custom(kind));
        resource.options = decoder.raw(state.options);
        resource.after = decoder.resources(state.dependencies.iter().flatten());
        stack.add(Resource { parent, is_custom, is_external: state.external, ..resource });
    }
    Ok(survey::survey(stack, release.as_ref(), project, read_views))
}

/// A URN is `urn:pulumi:STACK::PROJECT::PARENT$TYPE::NAME`.
fn type_and_name(urn: &str) -> (&str, &str) {
    let mut parts = urn.splitn(4, "::").skip(2);
    let types = parts.next().unwrap_or_default();
    (types.rsplit('$').next().unwrap_or_default(), parts.next().unwrap_or_default())
}

/// The ids of what AWS makes with a VPC or a cluster count as that one's.
const IDENTIFIERS: [&str; 7] = [
    "/id",
    "/name",
    "/arn",
    "/mainRouteTableId",
    "/defaultNetworkAclId",
    "/defaultSecurityGroupId",
    "/vpcConfig/clusterSecurityGroupId",
];

fn identifiers(state: &State<'_>, earlier: Option<&State<'_>>, resource: &Resource) -> Vec<Text> {
    let mut names: Vec<String> =
        resource.inputs.get("name").as_str().map(str::to_owned).into_iter().collect();
    for state in [state].into_iter().chain(earlier) {
        let outputs: Json =
            state.outputs.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
        let known = IDENTIFIERS.into_iter().filter_map(|path| outputs.pointer(path)?.as_str());
        names.extend(known.chain(state.id.as_deref()).map(str::to_owned));
    }
    names.iter().filter(|name| !name.is_empty()).map(|name| Text::new(name)).collect()
}
