//! Generated repositories in which faulty and sound groups share text, with one root fixed and every root watched.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use willjoin_core::{Fix, MemoryFiles, Options, Report, Safety, Verdict};

use willjoin_tests::Project;

const CASES: usize = 60;
const SCRIPT: &str = r##""#!/bin/bash\n/etc/eks/bootstrap.sh demo\n""##;
const TEMPLATE: &str = "#!/bin/bash\nTEAM=b\n/etc/eks/bootstrap.sh demo --kubelet-extra-args --node-labels=a=${TEAM}\n";
const MIME: &str = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n\n--B\n\
                    Content-Type: text/x-shellscript\n\n#!/bin/bash\ndate\n--B--\n";

type Tree = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug)]
enum Fault {
    Base64,
    Mime,
    Escape,
    Taint,
}

/// How something else comes to use what the faulty group uses.
#[derive(Clone, Copy, Debug)]
enum Sharer {
    None,
    Call,
    Instance,
    Root,
    VarFile,
    Branch,
    Helm,
}

impl Fault {
    /// A value for which `resources` has the fault, and one for which it has none.
    fn values(self) -> [String; 2] {
        match self {
            Self::Base64 => [SCRIPT.to_owned(), format!("base64encode({SCRIPT})")],
            Self::Mime => [r##""#!/bin/bash\ndate\n""##.to_owned(), format!("{MIME:?}")],
            Self::Escape => ["{}".to_owned(), r#"{ TEAM = "a" }"#.to_owned()],
            Self::Taint => [r#""NoSchedule""#.to_owned(), r#""NO_EXECUTE""#.to_owned()],
        }
    }

    fn resources(self, value: &str, padding: &str) -> String {
        let own_image = "image_id = \"ami-1\" # ours";
        let template = match self {
            Self::Base64 => format!("{own_image}\nuser_data = {value} # boot"),
            Self::Mime => format!("user_data = base64encode({value}) # boot"),
            Self::Escape => format!(
                "{own_image}\nuser_data = base64encode(templatefile(\"${{path.module}}/boot.sh\", {value}))"
            ),
            Self::Taint => String::new(),
        };
        let taint = match self {
            Self::Taint => {
                format!("taint {{\nkey = \"{padding}\" # why\neffect = {value} # how\n}}")
            }
            _ => String::new(),
        };
        format!(
            "resource \"aws_launch_template\" \"nodes\" {{\nname = \"{padding}\" # pool\n{template}\n}}\n\
             resource \"aws_eks_node_group\" \"nodes\" {{\n{taint}\n\
             launch_template {{ id = aws_launch_template.nodes.id }}\n}}\n"
        )
    }
}

fn repository(fault: Fault, sharer: Sharer, through_local: bool, padding: &str) -> Tree {
    let [bad, sound] = fault.values();
    let call = |name: &str, arguments: &str| {
        format!("module \"{name}\" {{\nsource = \"../pool\"\n{arguments}\n}}\n")
    };
    let (value, mut dev) = match through_local {
        true => ("local.value".to_owned(), format!("locals {{\nvalue = {bad}\n}}\n")),
        false => (bad.clone(), String::new()),
    };
    let mut tree = Tree::new();
    dev += "variable \"other\" { default = false }\n";
    dev += &match sharer {
        Sharer::None => fault.resources(&value, padding),
        Sharer::Call => {
            call("bad", &format!("value = {value}")) + &call("sound", &format!("value = {sound}"))
        }
        Sharer::Instance => call(
            "pools",
            &format!("for_each = {{ bad = {value}, sound = {sound} }}\nvalue = each.value"),
        ),
        Sharer::Root => {
            tree.insert("prod/main.tf".to_owned(), call("sound", &format!("value = {sound}")));
            call("bad", &format!("value = {value}"))
        }
        Sharer::VarFile => {
            tree.insert("dev/envs/other.tfvars".to_owned(), "other = true\n".to_owned());
            fault.resources(&format!("[{value}, {sound}][var.other ? 1 : 0]"), padding)
        }
        Sharer::Branch => {
            let choice =
                format!("jsondecode(var.other ? jsonencode({sound}) : jsonencode({value}))");
            let plain = format!("var.other ? {sound} : {value}");
            fault.resources(if matches!(fault, Fault::Escape) { &choice } else { &plain }, padding)
        }
        Sharer::Helm => {
            fault.resources(&value, padding)
                + &format!("resource \"helm_release\" \"app\" {{\nvalues = [{value}]\n}}\n")
        }
    };
    tree.insert("dev/main.tf".to_owned(), dev);
    let folder = match sharer {
        Sharer::Call | Sharer::Instance | Sharer::Root => {
            let module =
                "variable \"value\" {}\n".to_owned() + &fault.resources("var.value", padding);
            tree.insert("pool/main.tf".to_owned(), module);
            "pool"
        }
        _ => "dev",
    };
    tree.insert(format!("{folder}/boot.sh"), TEMPLATE.to_owned());
    tree
}

fn repositories() -> impl Strategy<Value = Tree> {
    use Sharer::{Branch, Call, Helm, Instance, Root, VarFile};
    let faults =
        prop::sample::select(vec![Fault::Base64, Fault::Mime, Fault::Escape, Fault::Taint]);
    let sharers = vec![Sharer::None, Sharer::None, Call, Instance, Root, VarFile, Branch, Helm];
    (faults, prop::sample::select(sharers), any::<bool>(), 1..60usize).prop_map(
        |(fault, sharer, through_local, width)| {
            repository(fault, sharer, through_local, &"a".repeat(width))
        },
    )
}

fn in_memory(tree: &Tree) -> MemoryFiles {
    tree.iter().map(|(path, text)| (path, &**text)).collect()
}

fn check_dev(tree: &Tree) -> Report {
    willjoin_core::check(&in_memory(tree), &["dev"], &Options::default())
}

/// As a host applies the edits of a report. The files are in ASCII.
fn with_edits(tree: &Tree, fix: &Fix) -> Tree {
    let mut tree = tree.clone();
    for edit in fix.edits.iter().rev() {
        let (at, text) = (&edit.location, tree.get_mut(&edit.location.path).unwrap());
        let offset = |line: usize, column: usize| {
            text.split_inclusive('\n').take(line - 1).map(str::len).sum::<usize>() + column - 1
        };
        let range = offset(at.line, at.column)..offset(at.end_line, at.end_column);
        text.replace_range(range, &edit.text);
    }
    tree
}

/// Of all roots: each finding, and each group that has none with its user data and taints.
fn observed(tree: &Tree, other: &str) -> (BTreeSet<String>, BTreeSet<String>) {
    let mut options = Options::default();
    options.var("other", other);
    let report = willjoin_core::check(&in_memory(tree), &["."], &options);
    let rendering = willjoin_core::render(&in_memory(tree), &["."], &options);
    assert!(report.errors.is_empty(), "{:?}\n{tree:#?}", report.errors);
    let findings =
        report.findings.iter().map(|it| format!("{} {} {:?}", it.project, it.rule, it.node_groups));
    let sound = report.node_groups.iter().zip(&rendering.node_groups);
    let sound = sound.filter(|(group, _)| group.verdict == Verdict::NoFaultFound).map(
        |(group, rendered)| {
            format!(
                "{} {} {:?} {:?}",
                group.project, group.address, group.taints, rendered.user_data
            )
        },
    );
    (findings.collect(), sound.collect())
}

fn assert_harmless(before: &Tree, after: &Tree) {
    for other in ["false", "true"] {
        let (old_findings, old_sound) = observed(before, other);
        let (new_findings, new_sound) = observed(after, other);
        let is_harmless = new_findings.is_subset(&old_findings) && old_sound.is_subset(&new_sound);
        assert!(is_harmless, "{before:#?}\n{after:#?}");
    }
    let (old, new) = (&before["dev/main.tf"], &after["dev/main.tf"]);
    if old.contains("values = [local.value]") {
        assert_eq!(old.lines().nth(1), new.lines().nth(1), "Helm reads this");
    }
}

#[test]
fn a_safe_fix_harms_nothing_any_fix_cures_and_files_stay_as_real_terraform_formats_them() {
    let mut runner = TestRunner::deterministic();
    let project = Project::new(&[]);
    let write = |folder: &str, tree: &Tree| {
        for (path, text) in tree {
            let path = project.path().join(folder).join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    };
    let mut trees: Vec<Tree> =
        (0..CASES).map(|_| repositories().new_tree(&mut runner).unwrap().current()).collect();
    trees.iter().zip(0..).for_each(|(tree, number)| write(&format!("{number}"), tree));
    project.shell("terraform fmt -recursive").expect(0, "");
    let mut outcomes = BTreeMap::<Option<bool>, usize>::new();
    for (tree, number) in trees.iter_mut().zip(0..) {
        tree.iter_mut().for_each(|(path, text)| *text = project.read(&format!("{number}/{path}")));
        let report = check_dev(tree);
        let [finding] = &report.findings[..] else { panic!("{report:#?}\n{tree:#?}") };
        *outcomes.entry(finding.fix.as_ref().map(|fix| fix.safe)).or_default() += 1;
        let mut wanted = tree.clone();
        if let Some(fix) = &finding.fix {
            let edited = with_edits(tree, fix);
            assert!(check_dev(&edited).findings.is_empty(), "{edited:#?}");
            write(&format!("{number}"), &edited);
            if fix.safe {
                assert_harmless(tree, &edited);
                wanted = edited;
            }
        }
        let fixed =
            willjoin_core::fix(&in_memory(tree), &["dev"], &Options::default(), Safety::SafeOnly);
        tree.extend(
            fixed.files.into_iter().map(|it| (it.path, String::from_utf8(it.after).unwrap())),
        );
        assert_eq!(*tree, wanted);
    }
    // Safe, unsafe and withheld fixes are all common, so none of the above holds for want of cases.
    assert!(outcomes.len() == 3 && outcomes.values().all(|count| *count >= 5), "{outcomes:?}");
    project.shell("terraform fmt -recursive -check -diff").expect(0, "");
}
