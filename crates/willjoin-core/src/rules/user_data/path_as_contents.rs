use willjoin_boot::Boot;
use willjoin_model::{HOLE, Part, Text, path};

use crate::findings::draft::Draft;
use crate::rules::node::Node;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "path-as-contents",
    severity: Severity::Error,
    summary: "A file's path is given where its contents belong",
    explanation: r#"Nothing reads the file: the node gets the path itself as its user data, or as a line of it. The
plan succeeds. If that is all the user data that a self-managed node has, it never joins.

In terraform-aws-modules/eks v12.1.0 to v15.2.0, `userdata_template_file` takes the contents,
despite its name. So do `pre_bootstrap_user_data`, a cloud-init part's `content`, and `template`
in `template_file`.

```hcl
userdata_template_file = "${path.module}/node.sh.tpl" # the node gets these few bytes
userdata_template_file = file("${path.module}/node.sh.tpl")
```"#,
    symptoms: &["Unhandled non-multipart (text/x-not-multipart) userdata"],
    layer: Layer::Format,
    check,
};

const ENDINGS: [&str; 13] = [
    ".tpl",
    ".tftpl",
    ".tmpl",
    ".template",
    ".sh",
    ".bash",
    ".ps1",
    ".toml",
    ".yaml",
    ".yml",
    ".txt",
    ".mime",
    ".cfg",
];

fn is_path(text: &Text) -> bool {
    let shape = text.shape();
    let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c) || c == HOLE;
    shape.chars().all(is_plain) && ENDINGS.iter().any(|ending| shape.ends_with(ending))
}

/// Whether the whole user data is one path.
fn explains(boot: &Boot) -> bool {
    boot.document().is_some_and(|document| is_path(&document.text.trim()))
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node @ Node { group, boot, .. }| {
        // On the node, an absolute path may well be a script that the image holds.
        let paths = boot.parts().iter().map(|part| part.body.trim()).filter(is_path);
        let paths = paths.filter(|text| explains(boot) || !path::is_absolute(text.shape()));
        let draft = |text: Text| {
            let span = group
                .user_data_site
                .clone()
                .filter(|_| explains(boot))
                .unwrap_or_else(|| node.place(&text));
            let what = format!(
                "the node gets the path `{}` in place of the file's contents",
                text.quote()
            );
            match (explains(boot), group.must_bootstrap()) {
                (true, true) => {
                    Draft::error(Outcome::NeverJoins, span, format!("{what}, so it never joins"))
                }
                (true, false) => Draft::warning(
                    Outcome::Rejected,
                    span,
                    format!("{what}, which EKS cannot merge"),
                ),
                (false, _) => {
                    Draft::warning(Outcome::Ignored, span, format!("{what}, so none of it runs"))
                }
            }
            .related(text.span(), "the path is written here")
            .help(Part::Code {
                terraform: "wrap the path in `file()`",
                python: "read the file, with `Path(path).read_text()`",
                javascript: "read the file, with `fs.readFileSync(path, \"utf8\")`",
            })
        };
        paths.map(draft).collect::<Vec<_>>()
    })
}
