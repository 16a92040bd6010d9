mod parts;

use willjoin_boot::cloud_init::Part;
use willjoin_boot::multipart::Flaw;
use willjoin_boot::{Document, node_config};
use willjoin_model::{Edit, Os, Remedy, Text};

use crate::findings::draft::Draft;
use crate::fixes::literal;
use crate::rules::node::{Node, bootstrap_line};
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "broken-mime",
    severity: Severity::Error,
    summary: "The MIME document is malformed for the program that reads it",
    explanation: r#"cloud-init, which decides on AL2, and nodeadm, which decides on AL2023, forgive different faults.

| Fault | cloud-init | nodeadm |
|---|---|---|
| A blank line, a comment or indentation before the headers | Runs nothing | Fails |
| A comment such as `# note: text` before the headers | Runs nothing | Reads it |
| The declared boundary is never used | Runs nothing | Fails |
| No `MIME-Version`, or a byte order mark | Runs nothing | Reads it |
| No blank line after a block of headers | Reads it | Fails |
| An unquoted boundary such as `//`, or a malformed parameter | Reads it | Fails |
| No closing `--B--` | Reads it | Fails |
| An indented boundary, or a part after the closing one | Loses the part | Loses the part |

Indentation mostly comes from `<<EOT` where `<<-EOT` was meant, or from a line after a `~}`
directive, which keeps its margin.

cloud-init also passes over a single part, with no more than a line in its log:

- a type that nothing handles, such as `text/x-sh`. A script's is `text/x-shellscript`;
- no type, or `text/plain`, and no `#!` or `#cloud-config` at the start;
- a script that is typed `text/cloud-config`, or cloud-config that is typed as a boothook;
- base64 without `Content-Transfer-Encoding: base64`, or that header on plain text;
- on AL2023, a character from U+0080 to U+00FF, such as `é` or a no-break space, unless the part is
  in base64."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "multipart: NextPart: EOF",
        "malformed MIME header",
        "mime: invalid media parameter",
        "not in the MIME multipart format",
        "Unhandled non-multipart (text/x-not-multipart) userdata",
        "Unhandled unknown content-type",
        "surrogates not allowed",
    ],
    layer: Layer::Mime,
    check,
};

fn describe(flaw: Flaw) -> (&'static str, &'static str) {
    match flaw {
        Flaw::Preamble => (
            "a blank line or a comment comes before or between its headers",
            "start with `MIME-Version: 1.0`, with `Content-Type` on the next line",
        ),
        Flaw::PreambleAsHeader => (
            "a comment comes before its headers",
            "start with `MIME-Version: 1.0`, with `Content-Type` on the next line",
        ),
        Flaw::Indented | Flaw::FirstLineIndented => {
            ("its headers are indented", "remove the indentation; `<<-EOT` does that for a heredoc")
        }
        Flaw::ByteOrderMark { .. } => {
            ("it starts with a byte order mark", "save the file as UTF-8 without one")
        }
        Flaw::NoVersion => {
            ("it has no `MIME-Version` header", "add `MIME-Version: 1.0` as the first line")
        }
        Flaw::BoundaryUnused => (
            "the boundary that it declares starts no line",
            "start each part with `--` and the declared boundary, exactly",
        ),
        Flaw::BadParameter => (
            "a `Content-Type` has a malformed parameter",
            "write each as `name=\"value\"`, with the quotes",
        ),
        Flaw::NoBlankAfterHeaders => (
            "no blank line follows a block of headers",
            "put a blank line between the headers and this line",
        ),
        Flaw::Unclosed | Flaw::OpenLastBoundary => (
            "no closing boundary ends it",
            "end with a line of `--`, the boundary and `--`, and nothing else",
        ),
        Flaw::IndentedBoundary => (
            "a boundary is indented, so it becomes a line of the part above",
            "start the boundary in the first column",
        ),
        Flaw::PartAfterClose => (
            "a part comes after the closing boundary",
            "keep the trailing `--` for the last boundary alone",
        ),
    }
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        if matches!(node.os, Os::Bottlerocket | Os::Windows) {
            return Vec::new();
        }
        match worst_flaw(node, document) {
            Some(draft) if draft.severity() == Severity::Error || !has_parts(document) => {
                vec![draft]
            }
            Some(draft) => [draft].into_iter().chain(parts::passed_over(node, document)).collect(),
            None => parts::passed_over(node, document)
                .into_iter()
                .chain(parts::stray_bootstrap(node, document))
                .collect(),
        }
    })
}

/// Whether cloud-init finds any part in the multipart.
fn has_parts(document: &Document) -> bool {
    document.parts.iter().any(|part| part.is_enclosed)
}

fn worst_flaw(node: &Node<'_>, document: &Document) -> Option<Draft> {
    // A hole could hold the very lines that seem to be missing.
    let has_wide_hole = document.wide_hole().is_some();
    let could_be_hidden = |flaw: Flaw| {
        has_wide_hole && !matches!(flaw, Flaw::Indented | Flaw::BadParameter | Flaw::NoVersion)
    };
    let flaws = document.multipart.as_ref()?.flaws.iter();
    flaws
        .filter(|(flaw, _)| !could_be_hidden(*flaw))
        .filter_map(|(flaw, line)| draft(node, document, *flaw, line))
        .min_by_key(|draft| std::cmp::Reverse(draft.severity()))
}

fn draft(node: &Node<'_>, document: &Document, flaw: Flaw, line: &Text) -> Option<Draft> {
    let ((fault, help), is_merged) = (describe(flaw), node.group.is_merged());
    let stops_nodeadm = flaw.stops_nodeadm() && node.os == Os::Al2023 && !node.runs_nodeadm();
    let has_scripts = document.text.shape().contains("#!");
    let stops_cloud_init = flaw.stops_cloud_init() && !has_parts(document);
    let draft = match flaw {
        Flaw::BoundaryUnused if node.is_completed_by_karpenter() => node.warning(
            Outcome::Ignored,
            line,
            format!("Karpenter drops all of this user data, as {fault}"),
        ),
        _ if is_merged && stops_cloud_init && flaw.stops_nodeadm() => {
            node.error(Outcome::Rejected, line, format!("EKS cannot merge this MIME: {fault}"))
        }
        _ if is_merged && (stops_nodeadm || flaw == Flaw::Unclosed) => node.warning(
            Outcome::Rejected,
            line,
            format!("EKS or the node may refuse this MIME: {fault}"),
        ),
        _ if stops_nodeadm => node
            .error(
                Outcome::NeverJoins,
                line,
                format!("the node never joins: nodeadm cannot read the MIME, as {fault}"),
            )
            .assuming(node.os_assumption()),
        _ if stops_cloud_init && node.os == Os::Al2 && !is_merged => node
            .error(
                Outcome::NeverJoins,
                line,
                format!("the node never joins: cloud-init runs no part of the MIME, as {fault}"),
            )
            .assuming(node.os_assumption()),
        _ if stops_cloud_init && has_scripts => node.warning(
            Outcome::Ignored,
            line,
            format!("cloud-init runs no part of the MIME, as {fault}"),
        ),
        Flaw::PartAfterClose => after_close(node, document, line, fault)?,
        Flaw::IndentedBoundary => {
            node.warning(Outcome::Ignored, line, format!("some of the MIME is misread: {fault}"))
        }
        Flaw::OpenLastBoundary => {
            Draft::note(node.place(line), format!("this MIME is read only by luck: {fault}"))
        }
        _ => return None,
    };
    Some(draft.help(help).remedy(remedy(document, flaw, line)))
}

fn after_close(node: &Node<'_>, document: &Document, line: &Text, fault: &str) -> Option<Draft> {
    let epilogue = document.multipart.as_ref()?.epilogue.as_ref()?;
    let loses_config = node.os == Os::Al2023
        && node.is_on_its_own()
        && !node.runs_nodeadm()
        && document.node_configs.is_empty()
        && epilogue.text.shape().contains(node_config::MEDIA_TYPE);
    let loses_call = node.needs_bootstrap_call() && bootstrap_line(&epilogue.text).is_some();
    let is_fatal =
        (loses_config || loses_call) && !document.parts.iter().any(Part::could_start_node);
    let draft = if is_fatal {
        let lack =
            if loses_config { "nodeadm finds no NodeConfig" } else { "nothing calls bootstrap.sh" };
        let message = format!("the node never joins: {lack}, as {fault}");
        node.error(Outcome::NeverJoins, line, message).assuming(node.os_assumption())
    } else {
        node.warning(Outcome::Ignored, line, format!("some of the MIME is misread: {fault}"))
    };
    Some(draft.related(epilogue.closing_line.span(), "this boundary closes the document"))
}

fn remedy(document: &Document, flaw: Flaw, line: &Text) -> Option<Remedy> {
    let text = &document.text;
    let (title, edit) = match flaw {
        Flaw::Preamble | Flaw::Indented | Flaw::FirstLineIndented => {
            return Some(Remedy::new(
                "start it with its headers, in the first column",
                literal::trim_start(text)?,
            ));
        }
        Flaw::NoVersion => {
            ("add `MIME-Version: 1.0`", literal::prepend(text, "MIME-Version: 1.0\n")?)
        }
        Flaw::Unclosed | Flaw::OpenLastBoundary => {
            ("close the last part", closing(document, line)?)
        }
        _ => return None,
    };
    Some(Remedy::new(title, [edit]))
}

fn closing(document: &Document, last_line: &Text) -> Option<Edit> {
    let delimiter = document.multipart.as_ref()?.delimiter.as_ref()?;
    let needs_no_escape = |c: char| c.is_ascii_alphanumeric() || "()+_,-./:=?".contains(c);
    let written = delimiter
        .known()
        .filter(|written| !delimiter.is_sensitive() && written.chars().all(needs_no_escape))?;
    match last_line.shape().trim_end().strip_prefix(written) {
        Some("") => Some(Edit::after(&literal::last(&last_line.trim())?, "--")),
        Some(rest) => Some(Edit::replace(&literal::exact(&last_line.narrow(rest))?, "--")),
        None => literal::append(&document.text, delimiter, &format!("{written}--")),
    }
}
