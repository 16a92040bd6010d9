//! Real cloud-init takes each user data apart. Nothing in it is run.

use std::collections::BTreeMap;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::Deserialize;
use willjoin_boot::Boot;
use willjoin_boot::cloud_config::CloudConfig;
use willjoin_boot::cloud_init::{Part, PartKind};
use willjoin_boot::tree::Value;
use willjoin_core::{MemoryFiles, Options, Severity, check};
use willjoin_model::{Encoding, GroupKind, NodeGroup, SourceFile, Span, Text, UserData};

use crate::{conclude, installed, output_of, seeded, written};

const CALL: &str = "/etc/eks/bootstrap.sh demo";

/// The first of each list is sound.
const STARTS: [&str; 8] = [
    "",
    "\n",
    "# nodes\n",
    "#note: nodes\n",
    "# note: nodes\n",
    "From nobody 10:00\n",
    "X-Team2: a\n",
    "\u{feff}",
];
/// A boundary as it is declared, and as it is used.
const BOUNDARIES: [(&str, &str); 10] = [
    ("\"B\"", "B"),
    ("B", "B"),
    ("//", "//"),
    ("\"==B==\"", "==B=="),
    ("\"a;b\"", "a;b"),
    ("a;b", "a;b"),
    ("\"a b \"", "a b"),
    ("'B'", "B"),
    ("\"B\"; charset=utf-8", "B"),
    ("\"B\"", "b"),
];
const TYPES: [&str; 13] = [
    "",
    "Content-Type: text/x-shellscript; charset=\"us-ascii\"\n",
    "content-type:TEXT/X-SHELLSCRIPT\n",
    "Content-Type: text/x-shellscript-per-boot\n",
    "Content-Type: text/x-shellscript charset=utf-8\n",
    "Content-Type: text/x-shellscripts\n",
    "Content-Type: \"text/x-shellscript\"\n",
    "Content-Type: text/x-sh\n",
    "Content-Type: shellscript\n",
    "Content-Type: text/plain\n",
    "Content-Type: text/cloud-config\n",
    "Content-Type: text/cloud-boothook\n",
    "Content-Type: application/octet-stream\n",
];
const NAMES: [&str; 4] = [
    "",
    "Content-Disposition: attachment; filename=\"a.sh\"\n",
    "Content-Disposition: attachment;\n filename=\"a .sh\"\n",
    "Content-Disposition: attachment; filename=part-001\n",
];
/// `§` stands for a command.
const BODIES: [&str; 8] = [
    "#!/bin/bash\n§\n",
    "#!/bin/bash\nA=b\n§\n",
    "§\n",
    "#cloud-boothook\n#!/bin/bash\n§\n",
    "#cloud-config\nruncmd:\n  - §\n",
    "#cloud-config\nruncmd: [\n\"§\"\n]\n",
    "#cloud-config\nruncmd:\n\t- §\n",
    "runcmd:\n  - §\n",
];
/// A transfer encoding as it is declared, and whether the body is in base64.
const ENCODINGS: [(&str, bool); 7] = [
    ("", false),
    ("7bit", false),
    ("base64", true),
    ("BASE64", true),
    ("base64", false),
    ("", true),
    ("quoted-printable", false),
];

fn mostly_first<T: Copy + std::fmt::Debug>(choices: &'static [T]) -> impl Strategy<Value = T> {
    prop_oneof![2 => Just(choices[0]), 1 => select(choices)]
}

fn part(command: &'static str) -> impl Strategy<Value = String> {
    let choices =
        (select(&TYPES[..]), mostly_first(&NAMES), mostly_first(&BODIES), mostly_first(&ENCODINGS));
    choices.prop_map(move |(content_type, name, body, (encoding, is_encoded))| {
        let mut body = Text::new(&body.replace('§', command));
        if is_encoded {
            body = body.encode(Encoding::Base64);
        }
        let header = if encoding.is_empty() {
            String::new()
        } else {
            format!("Content-Transfer-Encoding: {encoding}\n")
        };
        format!("{content_type}{name}{header}\n{}\n", body.shape())
    })
}

/// A document with one call of the bootstrap, and a slip in up to two of its lines.
fn documents() -> impl Strategy<Value = String> {
    let other = proptest::option::of((part("date"), any::<bool>()));
    let slips = proptest::collection::vec((any::<Index>(), 0..7), 0..3);
    let choices = (
        mostly_first(&STARTS),
        mostly_first(&BOUNDARIES),
        part(CALL),
        other,
        slips,
        mostly_first(&["\n", "\r\n"]),
    );
    choices.prop_map(|(start, (declared, used), main, other, slips, line_end)| {
        let mut parts = vec![main];
        if let Some((other, comes_last)) = other {
            parts.insert(usize::from(comes_last), other);
        }
        let parts: String = parts.iter().map(|part| format!("--{used}\n{part}")).collect();
        let sound = format!("{start}MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary={declared}\n\n{parts}--{used}--");
        let mut lines: Vec<String> = sound.lines().map(str::to_owned).collect();
        for (place, slip) in slips {
            let at = place.index(lines.len());
            match slip {
                0 => drop(lines.remove(at)),
                1 => lines.insert(at, lines[at].clone()),
                2 => lines.insert(at, String::new()),
                3 => lines[at].insert(0, ' '),
                4 => lines[at].push(' '),
                5 => lines[at].push('\t'),
                _ => lines.swap(at, at.saturating_sub(1)),
            }
        }
        lines.join(line_end) + line_end
    })
}

#[derive(Deserialize)]
struct RealPart {
    r#type: String,
    name: String,
    body: String,
    /// A script's lines, or a cloud-config's `runcmd`.
    commands: Vec<String>,
}

fn ask_cloud_init(inputs: &[String]) -> Vec<Vec<RealPart>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(std::io::BufWriter::new(&file), inputs).unwrap();
    let mut python = Command::new(installed("python/bin/python"));
    python.env("PYTHONPATH", installed("cloud-init/usr/lib/python3/dist-packages"));
    let output = output_of(python.args(["-c", include_str!("cloud_init.py")]).arg(file.path()));
    serde_json::from_str(&output).unwrap()
}

/// A part's kind, its file name and its body. cloud-init mangles what is not ASCII, so that is left out.
type Summary = (PartKind, String, Option<String>);

fn real_summary(part: &RealPart) -> Summary {
    let kind = match &*part.r#type {
        "text/cloud-config" => PartKind::CloudConfig,
        "text/cloud-boothook" => PartKind::Boothook,
        script if script.starts_with("text/x-shellscript") => PartKind::Script,
        _ => PartKind::Indirect,
    };
    let is_mangled = !part.body.is_ascii() || part.body.contains("\\u");
    (kind, part.name.clone(), (!is_mangled).then(|| part.body.clone()))
}

fn our_summaries(input: &str) -> Vec<Summary> {
    let declared = Span::new(&SourceFile::new("user-data", "", false), 0..0);
    let mut group = NodeGroup::new(String::new(), String::new(), GroupKind::SelfManaged, declared);
    group.user_data = UserData::Given(Text::new(input).encode(Encoding::Base64));
    let has_effect = |part: &Part| {
        let is_empty = part.body.trim().is_empty()
            || matches!(&part.cloud_config, Some(CloudConfig::Read(root)) if matches!(root.value, Value::Null));
        part.is_acted_on() && part.unsavable.is_none() && !is_empty
    };
    let summary = |(number, part): (usize, &Part)| {
        let body = part.body.shape();
        (
            part.kind,
            part.saved_as(number).shape().to_owned(),
            body.is_ascii().then(|| body.to_owned()),
        )
    };
    (1..).zip(Boot::of(&group).parts()).filter(|(_, part)| has_effect(part)).map(summary).collect()
}

/// Scripts with one name overwrite one another, as does a second `runcmd`.
fn reaches_the_bootstrap(parts: &[RealPart]) -> bool {
    let mut surviving = BTreeMap::new();
    for (index, part) in parts.iter().enumerate().filter(|(_, part)| !part.commands.is_empty()) {
        let slot = match &*part.r#type {
            "text/cloud-config" => String::new(),
            "text/cloud-boothook" => index.to_string(),
            _ => part.name.clone(),
        };
        surviving.insert((&part.r#type, slot), &part.commands);
    }
    surviving.into_values().flatten().any(|command| command.trim().starts_with(CALL))
}

/// Of a self-managed AL2 node with this user data.
fn worst_finding(input: &str) -> Option<(Severity, String)> {
    let mut options = Options::default();
    options.os("al2").unwrap().kind("self-managed").unwrap();
    let report = check(
        &MemoryFiles::from_iter([("user-data".to_owned(), input.to_owned())]),
        &["user-data"],
        &options,
    );
    assert!(report.errors.is_empty(), "{input:?}");
    report.findings.into_iter().map(|finding| (finding.severity, finding.message)).max()
}

#[test]
fn user_data_is_taken_apart_and_judged_as_real_cloud_init_does() {
    let (written, seeded) = (written(include_str!("cloud_init.txt")), seeded(documents(), 1000));
    let inputs = [&written[..], &seeded].concat();
    let real = ask_cloud_init(&inputs);
    assert_eq!(real.len(), inputs.len());
    let joining = real.iter().filter(|parts| reaches_the_bootstrap(parts)).count();
    assert!((inputs.len() / 5..inputs.len() * 4 / 5).contains(&joining), "{joining} would join");

    let mut disagreements = Vec::new();
    for (input, real) in inputs.iter().zip(real) {
        let (ours, theirs) =
            (our_summaries(input), real.iter().map(real_summary).collect::<Vec<_>>());
        let (joins, finding) = (reaches_the_bootstrap(&real), worst_finding(input));
        let severity = finding.as_ref().map(|(severity, _)| *severity);
        let is_judged_right = if joins {
            severity < Some(Severity::Error)
        } else {
            severity >= Some(Severity::Warning)
        };
        if ours != theirs {
            disagreements
                .push(format!("{input:?}\n  cloud-init: {theirs:?}\n  willjoin: {ours:?}"));
        } else if !is_judged_right {
            disagreements
                .push(format!("{input:?}\n  runs the bootstrap: {joins}\n  willjoin: {finding:?}"));
        }
    }
    conclude("cloud-init", written.len(), seeded.len(), &disagreements);
}
