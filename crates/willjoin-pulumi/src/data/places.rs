//! Where the user's code declares a resource, from the source positions that the engine records.

use serde::Deserialize;
use willjoin_model::{Mention, Position, SourceFile, Span, path};

use super::{State, type_and_name};
use crate::kinds;

/// Where packages are installed. Stored fingerprints rest on this list, so add to the next one.
const PACKAGE_FOLDERS: [&str; 4] = ["node_modules/", "site-packages/", "pkg/mod/", "snapshot/"];
/// Debian's Python packages, Python's own library, and Node's.
const OTHER_LIBRARIES: [&str; 3] = ["dist-packages/", "lib/python3", "node:"];

const STANDARD_INPUT: &str = "-";

/// One call of the `stackTrace` that Pulumi records from 3.195 on. The innermost comes first.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    source_position: Option<String>,
}

/// A place in some source file, whose path starts at the project's folder.
#[derive(Clone)]
struct Source {
    file: String,
    position: Position,
}

impl Source {
    /// Reads a position such as `project:///index.ts#50,14`. Python's have no column.
    fn parse(written: &str) -> Option<Self> {
        let (file, position) = written.strip_prefix("project:///")?.rsplit_once('#')?;
        let file = percent_encoding::percent_decode_str(file).decode_utf8().ok()?.into_owned();
        let (line, column) = position.split_once(',').unwrap_or((position, "1"));
        let position = Position {
            line: line.parse::<u32>().ok()?.max(1) as usize,
            column: column.parse::<u32>().ok()?.max(1) as usize,
        };
        Some(Self { file, position })
    }

    fn is_in(&self, folders: &[&str]) -> bool {
        folders.iter().any(|folder| self.file.contains(folder))
    }

    fn is_library(&self) -> bool {
        self.is_in(&PACKAGE_FOLDERS) || self.is_in(&OTHER_LIBRARIES)
    }
}

/// What is known of one resource's place.
struct Place {
    is_stack: bool,
    declared: Option<Source>,
    /// The source file that the fingerprints of its findings hold. With none they hold the JSON's path.
    fingerprint_file: Option<String>,
}

/// The places of a stack's resources, in the stack's order.
pub struct Places<'d> {
    project_folder: &'d str,
    /// The JSON, if the user gave it. The guard and the policy pack make theirs in memory.
    json: Option<&'d SourceFile>,
    so_far: Vec<Place>,
}

impl<'d> Places<'d> {
    pub fn new(project_folder: &'d str, json: Option<&'d SourceFile>) -> Self {
        Self { project_folder, json, so_far: Vec::new() }
    }

    /// Places the next resource. `parent` is the index of an earlier one.
    pub fn add(&mut self, urn: &str, state: &State<'_>, parent: Option<usize>) -> Span {
        let parent = parent.map(|index| &self.so_far[index]);
        let own = state.source_position.as_deref().and_then(Source::parse);
        let is_from_plugin = may_be_from_plugin(urn, state);
        let place = Place {
            is_stack: type_and_name(urn).0 == kinds::STACK,
            fingerprint_file: fingerprint_file(own.as_ref(), parent, is_from_plugin),
            declared: declaration(own, parent, is_from_plugin).or_else(|| nearest_call(state)),
        };
        let span = self.span(urn, state, &place);
        self.so_far.push(place);
        span
    }

    fn span(&self, urn: &str, state: &State<'_>, place: &Place) -> Span {
        let in_project = |file: &String| path::join(self.project_folder, file);
        let json_path = self.json.map(|json| json.path.clone());
        let fingerprint_path =
            place.fingerprint_file.as_ref().map(in_project).or(json_path.clone());
        let (path, position) = match &place.declared {
            Some(source) => (in_project(&source.file), Some(source.position)),
            None => (json_path.unwrap_or_default(), self.position_in_json(state)),
        };
        Span::mentioned(path, Mention { resource: urn.to_owned(), position, fingerprint_path })
    }

    /// A saved file stands in for the source if the program's language records no positions.
    fn position_in_json(&self, state: &State<'_>) -> Option<Position> {
        let json = self.json?;
        if json.path == STANDARD_INPUT || state.source_position.is_some() {
            return None;
        }
        let offset = state.urn.get().as_ptr().addr() - json.text.as_ptr().addr();
        Some(json.position(offset))
    }
}

/// The plugin of @pulumi/eks lies outside the project, in a folder that can have any name.
fn may_be_from_plugin(urn: &str, state: &State<'_>) -> bool {
    let is_of_eks = urn.split("::").nth(2).is_some_and(|types| types.contains("eks:index:"));
    is_of_eks && state.source_position.as_ref().is_none_or(|written| written.contains("/../"))
}

/// The user's constructor of a resource, or else that of the nearest of its parents.
fn declaration(
    own: Option<Source>,
    parent: Option<&Place>,
    is_from_plugin: bool,
) -> Option<Source> {
    let own = own.filter(|source| !source.is_library());
    let parent = parent.filter(|parent| !parent.is_stack);
    let inherited = parent.and_then(|parent| parent.declared.clone());
    if is_from_plugin { inherited.or(own) } else { own.or(inherited) }
}

/// The user's call into the library that made a resource.
fn nearest_call(state: &State<'_>) -> Option<Source> {
    let frames = state.stack_trace.iter().flatten();
    let mut calls = frames.filter_map(|frame| Source::parse(frame.source_position.as_ref()?));
    // A trace also runs through launchers and runtimes, which are installed anywhere but in the project.
    calls.find(|call| !call.is_library() && !call.file.starts_with("../"))
}

/// Baselines hold what this gives, so it must not change, however much better a resource is located.
fn fingerprint_file(
    own: Option<&Source>,
    parent: Option<&Place>,
    is_from_plugin: bool,
) -> Option<String> {
    let parent = parent.filter(|parent| parent.fingerprint_file.is_some());
    let gives_way = is_from_plugin && parent.is_some();
    match own {
        Some(own) if !own.is_in(&PACKAGE_FOLDERS) && !gives_way => Some(own.file.clone()),
        _ => parent.filter(|parent| !parent.is_stack)?.fingerprint_file.clone(),
    }
}
