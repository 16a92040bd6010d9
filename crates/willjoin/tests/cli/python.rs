//! Pulumi programs in Python: where their modules are, what is unknown in them, and their limits.

use willjoin_tests::Project;

const MANIFEST: (&str, &str) = ("Pulumi.yaml", "name: demo\nruntime: python\n");

/// A group whose user data is the string `text`, after the statements `before`.
fn program(before: &str, text: &str) -> String {
    format!(
        r#"import base64, os, pulumi
import pulumi_aws as aws
{before}
template = aws.ec2.LaunchTemplate("nodes",
    image_id="resolve:ssm:/aws/service/eks/optimized-ami/1.32/amazon-linux-2023/x86_64/standard/recommended/image_id",
    user_data=base64.b64encode(({text}).encode()).decode())
aws.eks.NodeGroup("nodes", cluster_name="demo", launch_template={{"id": template.id, "version": "1"}})
"#
    )
}

fn user_data(project: &Project, folder: &str) -> String {
    let run = project.run(&["render", folder, "--format", "json"]);
    run.json()["node_groups"][0]["user_data"]
        .as_str()
        .unwrap_or_else(|| panic!("{}", run.text()))
        .to_owned()
}

fn user_data_of(before: &str, text: &str) -> String {
    user_data(&Project::new(&[MANIFEST, ("__main__.py", &program(before, text))]), ".")
}

#[test]
fn modules_are_found_where_python_or_an_install_would_find_them() {
    let imports = "import sys, importlib\nsys.path.append(os.path.join(os.path.dirname(__file__), '..', 'extra'))\n\
                   import beside, space.inner\nfrom added import A\nfrom top.sub import B\n\
                   from editable import C\nimport by_path as d\nE = importlib.import_module('late').E";
    let project = Project::new(&[
        (".git/HEAD", ""),
        ("stacks/app/Pulumi.yaml", MANIFEST.1),
        (
            "stacks/app/__main__.py",
            &program(imports, "beside.X + space.inner.Y + A + B + C + d.D + E"),
        ),
        ("stacks/app/beside.py", "X = 'x'\nif __name__ == '__main__':\n    X = 'wrong'"),
        ("stacks/app/late.py", "E = 'e'"),
        ("stacks/app/space/inner.py", "Y = 'y'"),
        ("stacks/app/requirements.txt", "-e ../../libs/one  # own\n"),
        ("stacks/extra/added.py", "A = 'a'"),
        ("pyproject.toml", "[tool.uv.sources]\nby-path = { path = \"libs/two\" }\n"),
        ("src/top/__init__.py", "VALUE = 'b'"),
        ("src/top/sub.py", "from . import VALUE as B"),
        ("libs/one/editable.py", "C = 'c'"),
        ("libs/two/src/by_path/__init__.py", "D = 'd'"),
    ]);
    assert_eq!(user_data(&project, "stacks/app"), "xyabcde");
}

#[test]
fn what_is_not_followed_is_a_hole() {
    for (before, text) in [
        ("", "os.getenv('NAME', 'a default')"),
        ("import jinja2", "jinja2.Template('a').render()"),
        ("text = 'a'\nif os.getenv('X'):\n    text = 'b'", "text"),
        ("text = 'a'\ntry:\n    text = open('absent').read()\nexcept OSError:\n    pass", "text"),
        ("import other\nparts = {'a': 'b'}\nother.change(parts)", "parts['a']"),
        ("open('made', 'w').write('a')", "open('made').read()"),
        ("file = open('Pulumi.yaml')\nfile.readline()", "file.read()"),
        ("file = open('Pulumi.yaml')\nnext(file)", "''.join(file)"),
        ("file = open('Pulumi.yaml')\nfile.read()", "file.read()"),
        ("file = open('Pulumi.yaml')\nlines = list(file)", "file.read()"),
        ("starts = tuple(os.getenv('X').split())", "str('a'.startswith(starts))"),
        ("", "str(['a', 'a'].index('a', 1))"),
        ("os.system('make')", "'a' if os.path.exists('made') else 'b'"),
        (
            "from pydantic import BaseModel\nclass M(BaseModel):\n    a: str = 'default'",
            "M(a='given').a",
        ),
        ("labels = {'a': 'b'}\nif os.getenv('X'):\n    labels['c'] = 'd'", "','.join(labels)"),
        ("class A:\n    a = 'b'\nit = A()\nit.__dict__.update(os.environ)", "it.a"),
        ("class A:\n    a = 'b'\nit = A()\nit.__dict__[os.getenv('X')] = 'c'", "it.a"),
        ("class A:\n    a = 'b'\nit = A()\nit.__dict__ = {'a': 'c'}", "it.a"),
        ("class A:\n    def __setattr__(self, *_): pass\nit = A()\nit.a = 'b'", "it.a"),
        (
            "def f():\n    try:\n        return 'a'\n    finally:\n        if os.getenv('X'): return 'b'",
            "f()",
        ),
        ("", "'${NAME}'.format()"),
        ("", "'\\N{BULLET}'"),
        ("vpc = aws.ec2.Vpc('main')", "'a' if hasattr(vpc, 'eks_cluster') else 'b'"),
    ] {
        let shown = user_data_of(before, text);
        assert!(shown.starts_with('«') && shown.ends_with('»'), "{text}: {shown}");
    }
}

#[test]
fn a_file_may_be_absent_where_the_error_is_suppressed() {
    let is_reported = |manager: &str| {
        let before = format!(
            "import contextlib\ntext = 'a'\nwith {manager}:\n    text = open('absent.sh').read()"
        );
        let project = Project::new(&[MANIFEST, ("__main__.py", &program(&before, "text"))]);
        project.run(&["check"]).text().contains("[missing-file]")
    };
    assert!(!is_reported("contextlib.suppress(FileNotFoundError)"));
    assert!(is_reported("contextlib.nullcontext()"));
}

#[test]
fn the_lines_before_an_unknown_condition_are_still_checked() {
    for (before, text) in [
        (
            "lines = ['#!/bin/bash', '/etc/eks/bootstrap.sh demo', '']\nif os.getenv('X'):\n    lines.append('a')",
            "'\\n'.join(lines)",
        ),
        (
            "text = '#!/bin/bash\\n/etc/eks/bootstrap.sh demo\\n'\nif os.getenv('X'):\n    text += 'a'",
            "text",
        ),
    ] {
        let project = Project::new(&[MANIFEST, ("__main__.py", &program(before, text))]);
        assert!(user_data(&project, ".").starts_with("#!/bin/bash\n/etc/eks/bootstrap.sh demo\n«"));
        assert_eq!(project.run(&["check", "--format", "json"]).rules(), ["al2023-bootstrap-sh"]);
    }
    let reordered =
        "lines = ['a', 'b']\nif os.getenv('X'):\n    lines.append('c')\nlines.reverse()";
    assert!(user_data_of(reordered, "''.join(lines)").starts_with('«'));
}

#[test]
fn what_keeps_a_group_from_being_checked_is_listed() {
    let group = "import pulumi_eks as eks\ndef add():\n    eks.ManagedNodeGroup('nodes')\n";
    for (source, words) in [
        (group.to_owned(), "__main__.py:3: these nodes were not checked: no call"),
        (
            format!("raise ValueError\n{group}add()"),
            "__main__.py:1: with these values the program raises here",
        ),
        (
            "try:\n    raise ValueError\nexcept Exception:\n    raise".to_owned(),
            "__main__.py:2: with these values",
        ),
        ("from .absent import nodes".to_owned(), "`absent` does not exist"),
        (
            "import acme_eks\nacme_eks.Platform('a')".to_owned(),
            "`acme_eks.Platform` is from a package",
        ),
    ] {
        Project::new(&[MANIFEST, ("__main__.py", &source)]).run(&["check"]).expect(0, words);
    }
}

#[test]
fn a_program_that_raises_on_its_defaults_is_checked_without_them() {
    let before =
        "name = pulumi.Config().get('name')\nif not name:\n    raise ValueError('set a name')";
    assert_eq!(user_data_of(before, "'echo ' + name"), "echo «config.name»");
}

#[test]
fn a_file_as_editors_save_it_gives_the_same_text() {
    let clean = program("", "\"\"\"a\n\tb\\\nc\n\"\"\"");
    for source in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("# -*- coding: utf-8 -*-\n{clean}"),
    ] {
        assert_eq!(
            user_data(&Project::new(&[MANIFEST, ("__main__.py", &source)]), "."),
            "a\n\tbc\n"
        );
    }
}

#[test]
fn the_line_ends_of_a_file_are_kept_only_where_python_keeps_them() {
    for (text, expected) in [
        ("open('tune.sh').read()", "a\nb\n"),
        ("pathlib.Path('tune.sh').read_text()", "a\nb\n"),
        ("''.join(open('tune.sh'))", "a\nb\n"),
        ("open('tune.sh', newline='').read()", "a\r\nb\r\n"),
        ("pathlib.Path('tune.sh').open('r', newline='\\n').read()", "a\r\nb\r\n"),
        ("pathlib.Path('tune.sh').open('rb').read().decode()", "a\r\nb\r\n"),
    ] {
        let source = program("import pathlib", text);
        let files = [MANIFEST, ("__main__.py", &source), ("tune.sh", "a\r\nb\r\n")];
        assert_eq!(user_data(&Project::new(&files), "."), expected, "{text}");
    }
}

#[test]
fn a_comment_covers_the_statement_below_it() {
    let script = "script = (\n    '#!/bin/bash\\n'\n    '/etc/eks/bootstrap.sh demo\\n'\n)";
    let rules = |before: &str| {
        Project::new(&[MANIFEST, ("__main__.py", &program(before, "script"))])
            .run(&["check", "--format", "json"])
            .rules()
    };
    assert_eq!(rules(script), ["al2023-bootstrap-sh"]);
    assert!(
        !rules(&format!("# willjoin: ignore[al2023-bootstrap-sh] the image has it\n{script}"))
            .contains(&"al2023-bootstrap-sh".to_owned())
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let nest =
        |open: &str, close: &str| format!("x = {}1{}", open.repeat(5000), close.repeat(5000));
    let indented: String = (0..100).map(|depth| format!("{}if x:\n", " ".repeat(depth))).collect();
    for (source, cause) in [
        ("x = (".to_owned(), "__main__.py cannot be parsed"),
        ("x\u{a0}= 1".to_owned(), "a no-break space"),
        ("while True: pass".to_owned(), "evaluation steps"),
        ("s = 'a'\nwhile True: s += s".to_owned(), "16 MiB"),
        ("x = 'a' * 10**12".to_owned(), "limit of"),
        ("x = range(10**12)".to_owned(), "limit of"),
        ("a = [1]\nwhile True: a += a".to_owned(), "evaluation steps"),
        ("def f(): f()\nf()".to_owned(), "inside one another"),
        ("class A:\n  def __init__(self): A()\nA()".to_owned(), "inside one another"),
        ("import pulumi_aws\nwhile True: pulumi_aws.s3.Bucket('b')".to_owned(), "10000 resources"),
        (nest("[", "]"), "64 levels"),
        (nest("f'{", "}'"), "64 levels"),
        (indented, "64 levels"),
        (nest("lambda a, b: ", ""), "500 operators"),
        (nest("a if b else ", ""), "500 operators"),
        (nest("+", ""), "500 operators"),
        (nest("", " .a()"), "500 operators"),
    ] {
        let run = Project::new(&[MANIFEST, ("__main__.py", &source)]).run(&["check"]);
        assert!(run.status == 2 && run.stdout.contains(cause), "{source:.60}: {}", run.stdout);
    }
    // Length is not nesting.
    let long = format!(
        "s = ''{}\nif not s: pass\n{}",
        " + 'a'".repeat(2000),
        "elif not s: pass\n".repeat(1000)
    );
    assert_eq!(user_data_of(&long, "s").len(), 2000);
}
