//! Programs in other languages than TypeScript, JavaScript and Python. Only the constructors of node groups are looked for.

use std::sync::Arc;

use regex_lite::Regex;
use willjoin_model::{
    Fault, FaultKind, GroupKind, Label, NodeGroup, Project, Remark, SourceFile, Span, UserData,
    limits,
};

use super::sources::sources;
use super::{Surroundings, pins};
use crate::components::eks::LOSES_VPC_CNI;
use crate::kinds;

struct Language {
    runtime: &'static str,
    name: &'static str,
    endings: &'static [&'static str],
    /// Patterns for the imports of the package. Where one has a group, that is the name that it gets.
    imports: &'static [(&'static str, &'static str)],
    /// What stands between that name and the class.
    before_class: &'static str,
}

const LANGUAGES: [Language; 2] = [
    Language {
        runtime: "go",
        name: "Go",
        endings: &[".go"],
        imports: &[(
            r#"(?m)^\s*(?:import\s+)?(?:(\w+)[ \t]+)?"github\.com/pulumi/pulumi-eks/sdk[/\w]*/go/eks""#,
            "eks",
        )],
        before_class: "New",
    },
    Language {
        runtime: "dotnet",
        name: ".NET",
        endings: &[".cs", ".fs", ".vb"],
        imports: &[
            (r"using\s+(\w+)\s*=\s*Pulumi\.Eks\s*;", ""),
            (r"(?:using|open|Imports)\s+Pulumi\.Eks\b[^.]", ""),
            (r"Pulumi\.Eks\.", r"Pulumi\.Eks"),
        ],
        before_class: "",
    },
];

/// Each constructor of a group of @pulumi/eks, with its class and the name that it is given.
fn constructors(
    file: &Arc<SourceFile>,
    language: &Language,
) -> Vec<(Span, String, Option<String>)> {
    let text = &*file.text;
    let mut prefixes = Vec::new();
    for (pattern, default) in language.imports {
        let found = Regex::new(pattern).ok().and_then(|import| {
            Some(import.captures(text)?.get(1).map_or(*default, |alias| alias.as_str()))
        });
        prefixes.extend(
            found.map(|name| if name.is_empty() { String::new() } else { format!(r"{name}\.") }),
        );
    }
    let pattern = format!(
        r#"(?:^|[^\w.])((?:{}){}(ManagedNodeGroup|NodeGroupV2|NodeGroup))\s*\((?:\s*(?:ctx\s*,\s*)?["']([^"'\n]*)["'])?"#,
        prefixes.join("|"),
        language.before_class
    );
    let Some(call) = Regex::new(&pattern).ok().filter(|_| !prefixes.is_empty()) else {
        return Vec::new();
    };
    let calls = call.captures_iter(text).filter_map(|found| {
        let range = found.get(1)?.range();
        let before = text[..range.start].rsplit('\n').next().unwrap_or_default();
        // An ARN in a string often ends in `/*`.
        let opens_comment = |at: &usize| *at == 0 || text[..*at].ends_with(char::is_whitespace);
        let opened = text[..range.start].rmatch_indices("/*").map(|(at, _)| at).find(opens_comment);
        let in_block_comment = opened > text[..range.start].rfind("*/");
        let in_raw_string = text[..range.start].matches("\"\"\"").count() % 2 == 1;
        let is_code = !before.contains("//")
            && !in_block_comment
            && !in_raw_string
            && !before.trim_end().ends_with("class");
        is_code.then(|| {
            (
                Span::new(file, range),
                found[2].to_owned(),
                found.get(3).map(|name| name.as_str().to_owned()),
            )
        })
    });
    calls.take(limits::INSTANCES).collect()
}

pub fn survey(around: &Surroundings<'_>, runtime: &str, site: Option<Span>) -> Project {
    let language = LANGUAGES.iter().find(|language| language.runtime == runtime);
    let shown = language.map_or_else(
        || willjoin_model::Text::new(runtime).quote(),
        |language| language.name.to_owned(),
    );
    let checked = if language.is_some() { "but for its version of pulumi-eks, " } else { "" };
    let reason = format!(
        "{checked}this {shown} program was not checked; the policy pack, or `willjoin check` on \
         the output of `pulumi preview --json`, covers it"
    );
    let endings = match language {
        Some(language) => language.endings,
        None if runtime == "yaml" => &["Pulumi.yaml", "Pulumi.yml", "Main.yaml", "Main.json"],
        None => &[".java", ".kt", ".scala"],
    };
    let files = sources(around, &|file| endings.iter().any(|it| file.ends_with(it)));
    let release = language.and_then(|_| pins::of_foreign_project(around, runtime));
    let mentions_eks = Regex::new(r"(?i)(\b|_)eks(\b|_)|EC2NodeClass").ok();
    let has_sign =
        |file: &Arc<SourceFile>| mentions_eks.as_ref().is_none_or(|it| it.is_match(&file.text));
    let may_be_nodes = files.is_empty() || release.is_some() || files.iter().any(has_sign);
    let mut project = Project {
        unchecked: vec![Remark::new(reason, site).hiding_groups_if(may_be_nodes)],
        dialect: willjoin_model::Dialect::Pulumi,
        ..Project::default()
    };
    let Some(language) = language else { return project };
    let works_around = |file: &Arc<SourceFile>| {
        let mut lines =
            file.text.lines().filter_map(|line| line.split("//").next()).map(str::to_lowercase);
        lines.any(|line| {
            line.split_once("usedefaultvpccni").is_some_and(|(_, value)| {
                !value.split(',').next().unwrap_or_default().contains("false")
            })
        })
    };
    let faulty = release.filter(|release| {
        LOSES_VPC_CNI.contains(&release.version) && !files.iter().any(works_around)
    });
    for (span, class, name) in files.iter().flat_map(|file| constructors(file, language)) {
        let kind = format!("eks:index:{class}");
        let name = name.unwrap_or_else(|| format!("{span:?}"));
        let group_kind = if kind == kinds::EKS_MANAGED_GROUP {
            GroupKind::Managed
        } else {
            GroupKind::SelfManaged
        };
        let mut group = NodeGroup::new(format!("{kind}::{name}"), name, group_kind, span.clone());
        group.user_data = UserData::Unknown(format!("willjoin does not follow {shown}"));
        if let Some(release) = faulty.as_ref().filter(|_| kind == kinds::EKS_GROUP) {
            let mut fault = Fault::new(
                FaultKind::LostVpcCni {
                    language: language.name,
                    version: release.version.to_string(),
                },
                span,
            );
            fault
                .related
                .extend(release.site.clone().map(|pin| Label::new(pin, "the version is set here")));
            fault.groups.push(group.address.clone());
            project.faults.push(fault);
        }
        project.groups.push(group);
    }
    project
}
