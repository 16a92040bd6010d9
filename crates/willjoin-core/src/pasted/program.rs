//! Supplies what a pasted Pulumi program lacks: its project, its imports, a release of @pulumi/eks, and its callers.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use willjoin_model::{SourceFile, Version, path, read_source};
use willjoin_pulumi::{PROJECT_FILES, calls_of_declarations};

use super::TextKind;
use super::code::Code;
use super::layout::{Layout, Placing};
use super::paste::{Paste, is_script_name};
use super::python;

/// The last of each major release, newest first.
const RELEASES: [Version; 5] =
    [Version(4, 3, 0), Version(3, 9, 1), Version(2, 8, 1), Version(1, 0, 4), Version(0, 42, 7)];
const PACKAGES: [(&str, &str); 5] =
    [("pulumi", "pulumi"), ("aws", "aws"), ("awsx", "awsx"), ("eks", "eks"), ("k8s", "kubernetes")];

fn missing_imports(text: &str) -> String {
    let is_missing = |name: &str| {
        let is_declared = ["const", "let", "var", "as", "import"]
            .iter()
            .any(|word| text.contains(&format!("{word} {name} ")));
        text.contains(&format!("{name}.")) && !is_declared
    };
    let missing =
        PACKAGES.iter().filter(|(name, _)| is_missing(name) && !text.contains("@pulumi/"));
    missing
        .map(|(name, package)| format!("import * as {name} from \"@pulumi/{package}\";\n"))
        .collect()
}

/// A call of each function and class that nothing else names, with unknown arguments.
fn missing_calls(placing: &Placing<'_>, text: &str, ending: &str) -> String {
    // A component has its own name in its type, as in "acme:index:Nodes".
    let is_word = |c: char| c.is_alphanumeric() || "_$:\"".contains(c);
    let others = placing.all.iter().filter(|paste| paste.path() != placing.paste.path());
    let mut mentions: HashMap<&str, usize> = HashMap::new();
    for text in others.map(|paste| &*paste.file.text).chain([text]) {
        text.split(|c| !is_word(c)).for_each(|word| *mentions.entry(word).or_default() += 1);
    }
    let calls = calls_of_declarations(&SourceFile::new(format!("pasted{ending}"), text, false));
    calls
        .into_iter()
        .filter(|(name, _)| mentions.get(&**name) == Some(&1))
        .map(|(_, call)| if ending == ".py" { format!("{call}\n") } else { format!(";{call};\n") })
        .collect()
}

/// Returns the folder of its project.
pub fn place(placing: &mut Placing<'_>, mut code: Code) -> String {
    let text = code.text();
    let is_python = python::is_python(&text);
    let (ending, runtime, imports) = match is_python {
        true => (".py", "python", python::missing_imports(&text)),
        false => (".ts", "nodejs", missing_imports(&text)),
    };
    code.wrap(imports, missing_calls(placing, &text, ending));
    let (own, mut folder) = (placing.paste.path(), placing.folder());
    let has_project = |folder: &str| {
        PROJECT_FILES.iter().map(|name| path::join(folder, name)).any(|file| {
            placing.files.kind(&file).is_some() || placing.layout.added.contains_key(&file)
        })
    };
    let keeps_name = placing.paste.is_loose
        && placing.id.1 == 0
        && is_script_name(own)
        && own.ends_with(".py") == is_python;
    // Inside another project it would be a module that nothing imports.
    if !keeps_name && has_project(&folder) {
        folder = placing.own_path("");
    }
    let needs_project = !has_project(&folder);
    let path = match keeps_name {
        true => path_for(placing, &text),
        false => path::join(&folder, path::file_name(&placing.own_path(ending))),
    };
    placing.add(&path, &code);
    placing.open_folder(&folder);
    if needs_project {
        let project =
            format!("name: pasted\nruntime: {runtime}\nmain: {}\n", json!(path::file_name(&path)));
        placing.add(&path::join(&folder, PROJECT_FILES[0]), &code.companion(project));
    }
    if is_python && code.text().contains("pulumi_eks") {
        pin_python_package(placing, &folder);
    } else if code.text().contains("@pulumi/eks") {
        pin_package(placing, &folder);
    }
    folder
}

/// TypeScript may be pasted over a program in JavaScript.
fn path_for(placing: &Placing<'_>, text: &str) -> String {
    let own = placing.paste.path();
    let Some(typescript) = own.strip_suffix("index.js").map(|start| format!("{start}index.ts"))
    else {
        return own.to_owned();
    };
    let is_named_elsewhere =
        placing.all.iter().any(|it| it.path() == typescript || it.file.text.contains("index.js"));
    if is_named_elsewhere || text.contains("require(") { own.to_owned() } else { typescript }
}

fn pin_package(placing: &mut Placing<'_>, folder: &str) {
    let path = path::join(folder, "package.json");
    let given = read_source(placing.files, &path).unwrap_or_else(|_| b"{}".to_vec());
    // A check reports a package.json that cannot be parsed.
    let Ok(Json::Object(mut manifest)) = serde_json::from_slice(&given) else { return };
    if String::from_utf8_lossy(&given).contains("\"@pulumi/eks\"")
        || placing.layout.added.contains_key(&path)
    {
        return;
    }
    let version = placing.choices.package_version(&RELEASES).to_string();
    if let Json::Object(dependencies) = manifest.entry("dependencies").or_insert(json!({})) {
        dependencies.insert("@pulumi/eks".to_owned(), version.into());
    }
    placing.layout.added.insert(path, Json::Object(manifest).to_string());
}

fn pin_python_package(placing: &mut Placing<'_>, folder: &str) {
    let manifests =
        ["requirements.txt", "pyproject.toml", "Pipfile"].map(|name| path::join(folder, name));
    let is_there = |file: &String| {
        placing.files.kind(file).is_some() || placing.layout.added.contains_key(file)
    };
    if !manifests.iter().any(is_there) {
        let version = placing.choices.package_version(&RELEASES);
        placing.layout.added.insert(manifests[0].clone(), format!("pulumi-eks=={version}\n"));
    }
}

/// Once something else is pasted over a program, its project file stands for nothing.
pub fn drop_empty_projects(layout: &mut Layout, pastes: &[Paste]) {
    let is_overwritten = |paste: &&Paste| {
        let name = path::file_name(paste.path());
        match paste.kind {
            TextKind::Support => false,
            TextKind::Pulumi => name.starts_with("index.") && python::is_python(&paste.file.text),
            _ => name.starts_with("index."),
        }
    };
    for paste in pastes.iter().filter(is_overwritten) {
        let folder = path::parent(paste.path());
        layout.hidden.extend(PROJECT_FILES.map(|name| path::join(&folder, name)));
    }
}
