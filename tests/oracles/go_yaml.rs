//! helm's `fromYaml` is `sigs.k8s.io/yaml`, with which nodeadm, eksctl and Karpenter read YAML.

use std::fs;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value as Json, json};
use willjoin_boot::tree::{self, Documents, Node, Value};
use willjoin_model::Text;
use willjoin_model::yaml::Dialect;

use crate::{conclude, installed, output_of, seeded, written};

const TEMPLATE: &str = r#"{{- $results := list }}
{{- range .Files.Get "inputs.json" | fromJsonArray }}
{{- $results = append $results (fromYaml .) }}
{{- end }}
results: {{ toJson $results | b64enc }}
"#;

const SOUND: [&str; 4] = [
    "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n    name: demo\n    \
     cidr: 10.100.0.0/16\n  kubelet:\n    flags:\n      - --v=2\n      - \"--node-labels=a=b\"\n",
    "---\nspec:\n  config: |\n    [plugins]\n      a = 1\n\n  text: >-\n    b\n    c\n  pods: 58 # d\n",
    "a: [b, 'c d', {e: f, g: [1, no]}]\nh: {\n  \"i\": \"j\\n\",\n  k: fd00::1\n}\n",
    "base: &base\n  a: 1\n  b: [c]\nuse:\n- <<: *base\n  a: 2\n- d: *base\n  e: !!str 3\n",
];

/// What a slip of the hand, an editor or a template puts into a file.
const SLIPS: [&str; 40] = [
    " ", "  ", "\t", "\n", "\n\n", "\r\n", "\n ", "\n\t", ":", ": ", "-", "- ", "#", " #", ",",
    "[", "]", "{", "}", "\"", "'", "\\", "\\'", "\\/", "|", ">", "?", "*", "&a ", "%", "@", "`",
    "$", "\n---\n", "\n...\n", "~", "é", "\u{a0}", "\u{fffc}", "_",
];

fn edited() -> impl Strategy<Value = String> {
    let edit = (any::<Index>(), 0..4usize, proptest::option::weighted(0.75, select(&SLIPS[..])));
    (select(&SOUND[..]), proptest::collection::vec(edit, 1..4)).prop_map(|(sound, edits)| {
        let mut text = sound.to_owned();
        for (place, removed, added) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            let end = text.floor_char_boundary(start + removed).max(start);
            text.replace_range(start..end, added.unwrap_or_default());
        }
        text
    })
}

/// The one known difference: Go lets a tag hold `,`, `[` and `]`, and libyaml does not.
fn has_odd_tag(text: &str) -> bool {
    text.split_whitespace()
        .any(|word| word.split_once('!').is_some_and(|(_, tag)| tag.contains([',', '[', ']'])))
}

/// For each input, the map that helm makes of it, or `None` if it refuses.
fn ask_helm(inputs: &[String]) -> Vec<Option<Json>> {
    let chart = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| fs::write(chart.path().join(path), text).unwrap();
    fs::create_dir(chart.path().join("templates")).unwrap();
    write("Chart.yaml", "apiVersion: v2\nname: oracle\nversion: 1.0.0\n");
    write("templates/results.yaml", TEMPLATE);
    write("inputs.json", &json!(inputs).to_string());
    let mut helm = Command::new(installed("tools/bin/helm"));
    let output =
        output_of(helm.arg("template").arg(chart.path()).env_clear().env("HOME", chart.path()));
    let encoded = output.split_once("results: ").unwrap().1.trim();
    let results: Vec<Json> =
        serde_json::from_slice(&Text::new(encoded).base64_bytes().unwrap()).unwrap();
    let accepted = |result: Json| match result {
        Json::Null => Some(json!({})),
        refusal if refusal.get("Error").is_some() => None,
        map => Some(with_floats(map)),
    };
    results.into_iter().map(accepted).collect()
}

fn with_floats(value: Json) -> Json {
    match value {
        Json::Number(number) => json!(number.as_f64()),
        Json::Array(items) => items.into_iter().map(with_floats).collect(),
        Json::Object(map) => {
            map.into_iter().map(|(key, value)| (key, with_floats(value))).collect()
        }
        other => other,
    }
}

/// As `fromYaml`, which reads the first document and wants a map.
fn ask_willjoin(input: &str) -> Option<Json> {
    let Some(first) = Documents::new(&Text::new(input), Dialect::Go).next() else {
        return Some(json!({}));
    };
    match to_json(&first.ok()?) {
        Json::Null => Some(json!({})),
        map @ Json::Object(_) => Some(map),
        _ => None,
    }
}

fn to_json(node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Number => match tree::integer(node.written.shape()) {
            Some(whole) => json!(whole as f64),
            None => json!(node.written.shape().replace('_', "").parse::<f64>().unwrap()),
        },
        Value::String(text) | Value::Unknown(text) => json!(text.shape()),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(entries) => {
            entries.iter().map(|(key, value)| (key.shape(), to_json(value))).collect()
        }
    }
}

#[test]
fn yaml_is_refused_or_read_as_real_helm_does() {
    let written = written(include_str!("go_yaml.txt"));
    let seeded = seeded(edited().prop_filter("an odd tag", |text| !has_odd_tag(text)), 2000);
    let inputs = [&written[..], &seeded].concat();
    let real = ask_helm(&inputs);
    assert_eq!(real.len(), inputs.len());
    let accepted = real.iter().flatten().count();
    assert!((inputs.len() / 4..inputs.len() * 3 / 4).contains(&accepted), "{accepted} accepted");

    let mut disagreements = Vec::new();
    for (input, real) in inputs.iter().zip(real) {
        let ours = ask_willjoin(input);
        if ours != real {
            disagreements.push(format!(
                "{input:?}\n  Go: {}\n  willjoin: {}",
                json!(real),
                json!(ours)
            ));
        }
    }
    conclude("Go's YAML", written.len(), seeded.len(), &disagreements);
}

/// The parser has panics of its own, from which `willjoin_model::yaml` must keep every input.
#[test]
fn no_run_of_indicators_makes_a_reader_panic() {
    let pieces = [
        &SLIPS[..],
        &[
            "!", "!a", "!!", "!<", "!<a>", "a", "%TAG ! ", "%41", "\\u12", "|+2", "<<", "\u{85}",
            "\u{2028}", "\u{feff}", "\0",
        ],
    ]
    .concat();
    let start = select(&["", "[", "{", "a: ", "a: |\n ", "\""][..]);
    let soup = (start, proptest::collection::vec(select(pieces), 0..10));
    for input in seeded(soup.prop_map(|(start, rest)| format!("{start}{}", rest.concat())), 3000) {
        for dialect in [Dialect::Go, Dialect::Python] {
            let text = Text::new(&input);
            assert!(Documents::new(&text, dialect).count() <= input.len() + 1, "{input:?}");
        }
        for extent in willjoin_boot::yaml_extents(&input) {
            assert!(input.get(extent).is_some(), "{input:?}");
        }
    }
}
