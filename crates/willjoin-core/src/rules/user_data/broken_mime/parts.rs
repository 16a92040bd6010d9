//! Single parts that cloud-init passes over, in a document that it can otherwise read.

use willjoin_boot::cloud_init::{self, Part, PartKind};
use willjoin_boot::{Document, Format, cloud_config, node_config};
use willjoin_model::{HOLE, Os, Text};

use crate::Outcome;
use crate::findings::draft::Draft;
use crate::rules::node::{MOST_LOST_PARTS, Node, bootstrap_line};

const TYPES: &str = "write `Content-Type: text/x-shellscript` for a script, and `text/cloud-config` \
                     for cloud-config";

pub fn passed_over(node: &Node<'_>, document: &Document) -> Vec<Draft> {
    // An included file or a part handler can teach cloud-init any type.
    let may_learn_types = document.parts.iter().any(|part| part.kind == PartKind::Indirect);
    let draft = |part: &Part| {
        // What becomes of a NodeConfig is up to nodeadm, and bare text is `bad-shebang`'s.
        let is_bare = document.format != Format::Mime && part.content_type.is_none();
        if is_bare || part.kind == PartKind::NodeConfig || node_config::looks_like_one(&part.body) {
            return None;
        }
        let fault = wrong_encoding(node, part).or_else(|| wrong_type(part, may_learn_types));
        let Some((text, why, help)) = fault else { return unsavable(node, part) };
        let what = format!("cloud-init passes over this part, as {why}");
        Some(node.lost_part(part, &text, &what).help(help))
    };
    document.parts.iter().filter_map(draft).take(MOST_LOST_PARTS).collect()
}

/// Where the fault shows, a clause that names it, and the help.
type Fault = (Text, String, &'static str);

fn wrong_encoding(node: &Node<'_>, part: &Part) -> Option<Fault> {
    if let Some(header) = &part.false_encoding {
        let why = format!("its body is not what `{}` declares", header.quote());
        return Some((
            header.clone(),
            why,
            "make the headers and the body agree; plain text needs no `Content-Transfer-Encoding`",
        ));
    }
    // There, `bad-shebang` reports a script that does not start with `#!`.
    if part.kind == PartKind::Unknown || (part.kind == PartKind::Script && node.os == Os::Al2023) {
        return None;
    }
    let (_, decoded) = part.body.trim().decode().ok()?;
    if !is_meant_to_run(&decoded) {
        return None;
    }
    let why = "it is in base64, and no header says so".to_owned();
    Some((part.body.trim(), why, "give the part as plain text"))
}

fn wrong_type(part: &Part, may_learn_types: bool) -> Option<Fault> {
    let place = match &part.content_type {
        Some(value) if value.span().is_some() => value.clone(),
        _ => part.body.trim(),
    };
    if part.is_script_as_cloud_config() {
        return Some((place, "it is a script, and is typed as cloud-config".to_owned(), TYPES));
    }
    let is_cloud_config = cloud_init::kind_by_prefix(&part.body) == Some(PartKind::CloudConfig)
        || cloud_config::has_command_key(&part.body.trim().line_at(0));
    if part.kind == PartKind::Boothook && is_cloud_config {
        return Some((place, "it is cloud-config, and is typed as a boothook".to_owned(), TYPES));
    }
    if part.kind != PartKind::Other || !is_meant_to_run(&part.body) {
        return None;
    }
    let named = part.content_type.as_ref().map(|value| value.split(";")[0].trim());
    match named {
        Some(name)
            if name.shape().contains('/') && !name.shape().eq_ignore_ascii_case("text/plain") =>
        {
            if may_learn_types {
                return None;
            }
            Some((place, format!("nothing handles the type `{}`", name.quote()), TYPES))
        }
        // A hole at the start could be the line that gives the type.
        _ if part.body.shape().trim_start().starts_with(HOLE) => None,
        _ => {
            let why = "it has no type, and does not start with `#!` or `#cloud-config`".to_owned();
            Some((place, why, TYPES))
        }
    }
}

/// A part of another type may be there for a program of the user's own.
fn is_meant_to_run(body: &Text) -> bool {
    let is_shebang = |line: &str| line.trim_start_matches('\u{feff}').starts_with("#!/");
    cloud_init::kind_by_prefix(body).is_some()
        || bootstrap_line(body).is_some()
        || body.shape().lines().any(is_shebang)
        || cloud_config::has_command_key(body)
}

/// Amazon Linux 2 runs cloud-init under Python 2, which has no such fault.
fn unsavable(node: &Node<'_>, part: &Part) -> Option<Draft> {
    let character = part.unsavable.as_ref()?;
    if node.os != Os::Al2023 || !part.is_acted_on() || part.kind == PartKind::Indirect {
        return None;
    }
    let message =
        "cloud-init fails on this character, which is not ASCII, and passes over the whole part";
    let draft = node.warning(Outcome::Ignored, character, message);
    Some(draft.help("keep to ASCII inside MIME, in comments too"))
}

/// A call of the bootstrap that lies outside every part, for whatever reason.
pub fn stray_bootstrap(node: &Node<'_>, document: &Document) -> Option<Draft> {
    let line = bootstrap_line(&document.text)?;
    let is_in_a_part = document.parts.iter().any(|part| bootstrap_line(&part.body).is_some());
    if is_in_a_part || !node.needs_bootstrap_call() {
        return None;
    }
    let what = "cloud-init finds this line in no part of the MIME";
    let draft = if document.parts.iter().any(Part::could_start_node) {
        node.warning(Outcome::Ignored, &line, what)
    } else {
        let message = format!("the node never joins: {what}");
        node.error(Outcome::NeverJoins, &line, message).assuming(node.os_assumption())
    };
    let help =
        "put it below a line with the declared boundary, the part's headers and a blank line";
    Some(draft.help(help))
}
