//! What the evaluator makes of Python must be what CPython does. Only a seeded input may be a hole instead.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use willjoin_core::MemoryFiles;
use willjoin_tests::{Project, installed, repository};

use crate::{conclude, output_of, seeded};

const IMPORTS: &str = "import base64, contextlib, copy, dataclasses, enum, functools, gzip, itertools, json, os, pathlib, \
                       string, textwrap, types, typing\n";

const ATOMS: [&str; 26] = [
    "0",
    "1",
    "-3",
    "7",
    "2.5",
    "4.0",
    "True",
    "False",
    "None",
    "''",
    "'a'",
    "'b,a'",
    "' A b\\n'",
    "'12'",
    "\"it's\"",
    "'é'",
    "b'ab'",
    "[]",
    "[3, 1, 2]",
    "['b', 'a']",
    "(1, 'a')",
    "()",
    "{}",
    "{'a': 1, 'b': None}",
    "{1: 'x'}",
    "[[1], [2, 3]]",
];

/// `A` and `B` stand for inner expressions.
const FORMS: &str = "A + B|A - B|A * B|A / B|A // B|A % B|A == B|A != B|A < B|A >= B|A in B|A is None|not A|-A|A and B|A or B|\
    A if B else 0|A[B]|A[B:]|A[:B]|A[::-1]|[A, B]|(A, *B)|{A: B}|{**A, 'k': B}|[x for x in A if x]|{x: B for x in A}|\
    f'{A}-{B!r}'|f'{A:>4}'|f'{A:03d}'|f'{A:.2f}'|'{}{x}'.format(A, x=B)|'%s' % A|'%3d' % A|str(A)|repr(A)|int(A)|float(A)|bool(A)|\
    len(A)|list(A)|tuple(A)|dict(A)|sorted(A)|sorted(A, reverse=True)|list(reversed(A))|list(enumerate(A))|list(zip(A, B))|\
    list(range(A))|any(A)|all(A)|min(A)|max(A, B)|sum(A)|abs(A)|isinstance(A, (str, int))|len(set(A))|A.get(B)|A.get(B, 1)|\
    list(A.items())|A.join(B)|A.split(B)|A.split()|A.rsplit(B, 1)|A.splitlines()|A.strip(B)|A.lower()|A.title()|A.replace(B, 'x')|\
    A.startswith(B)|A.removesuffix(B)|A.partition(B)|A.find(B)|A.count(B)|A.index(B)|A.zfill(B)|A.encode()|A.decode()|A.pop(B)|\
    json.dumps(A)|json.dumps(A, indent=1, sort_keys=True)|json.loads(A)|base64.b64encode(A)|textwrap.dedent(A)|os.path.join(A, B)";

fn expression() -> impl Strategy<Value = String> {
    let atom = select(&ATOMS[..]).prop_map(str::to_owned);
    atom.prop_recursive(3, 8, 2, |inner| {
        let forms: Vec<&str> = FORMS.split('|').collect();
        // No form has these two characters.
        (select(forms), inner.clone(), inner).prop_map(|(form, a, b)| {
            form.replace('A', "«")
                .replace('B', "»")
                .replace('«', &format!("({a})"))
                .replace('»', &format!("({b})"))
        })
    })
}

/// `None` if any of it is a hole.
fn evaluated(source: &str) -> Option<String> {
    let program = format!(
        "{source}\nimport pulumi_aws\npulumi_aws.ssm.Parameter('result', value=repr(result))\n"
    );
    let files =
        MemoryFiles::from_iter([("Pulumi.yaml", "runtime: python"), ("__main__.py", &program)]);
    let resources = willjoin_pulumi::declared_resources(&files, "Pulumi.yaml").ok()?;
    Some(resources.last()?.2.entry("value").as_str()?.to_owned())
}

#[test]
fn the_evaluator_agrees_with_real_cpython() {
    let written: Vec<String> =
        include_str!("cpython.txt").split("\n---\n").map(str::to_owned).collect();
    let generated = seeded(expression().prop_map(|it| format!("result = {it}")), 3000);
    let sources: Vec<String> =
        written.iter().chain(&generated).map(|body| format!("{IMPORTS}{body}")).collect();
    let project = Project::new(&[("inputs.json", &serde_json::to_string(&sources).unwrap())]);
    let mut python = Command::new(installed("python/bin/python"));
    python
        .arg(repository().join("tests/oracles/cpython.py"))
        .arg(project.path().join("inputs.json"));
    let answers: Vec<Option<String>> = serde_json::from_str(&output_of(&mut python)).unwrap();
    let (mut disagreements, mut known) = (Vec::new(), 0);
    for (index, (source, real)) in sources.iter().zip(answers).enumerate() {
        let (own, is_written) = (evaluated(source), index < written.len());
        known += usize::from(own.is_some() && real.is_some());
        // What a program gives after CPython has raised does not matter, since no stack is made of it.
        let may_differ = !is_written && (own.is_none() || real.is_none());
        if (own != real || real.is_none()) && !may_differ {
            disagreements.push(format!(
                "{}\n  CPython  {real:?}\n  willjoin {own:?}",
                &source[IMPORTS.len()..]
            ));
        }
    }
    assert!(known > sources.len() / 5, "only {known} inputs were compared");
    conclude(
        &format!("CPython, with {known} values compared"),
        written.len(),
        generated.len(),
        &disagreements,
    );
}
