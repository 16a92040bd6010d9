//! A group's user data, decoded and taken apart once for all rules.

use willjoin_model::{DecodeError, Encoding, NodeGroup, Os, Text, UserData, limits};

use crate::cloud_init::{self, Part, PartKind};
use crate::mime;
use crate::multipart::Multipart;
use crate::node_config::{self, NodeConfig};
use crate::shell::{Script, Step};
use crate::tree::{self, Node, SyntaxError};

/// What user data sets out to be, whatever the node makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Mime,
    Script,
    CloudConfig,
    NodeConfig,
    Toml,
    PowerShell,
    Other,
}

pub enum Boot {
    /// The group has no user data.
    Empty,
    Known(Box<Document>),
    /// With the reason, as a clause.
    Unknown(String),
    /// The same, for user data that is past a limit.
    Refused(String),
}

pub struct Document {
    /// The text under the launch template's base64, and under gzip.
    pub text: Text,
    /// `None` if the launch template holds the text as it is.
    pub encoding: Option<Encoding>,
    /// As the launch template holds it.
    pub encoded: Text,
    /// The parts as cloud-init sees them. Text that is not MIME is one part.
    pub parts: Vec<Part>,
    /// The text was in base64 once more than the launch template needs. `text` is under both layers.
    pub encoded_twice: bool,
    pub format: Format,
    /// The document as nodeadm sees it.
    pub multipart: Option<Multipart>,
    pub node_configs: Vec<NodeConfig>,
    /// Present for TOML, and for anything that a Bottlerocket node is given.
    pub toml: Option<Result<Node, SyntaxError>>,
    unknown_type: Option<String>,
    wide_hole: Option<String>,
}

impl Boot {
    pub fn of(group: &NodeGroup) -> Self {
        let given = match &group.user_data {
            UserData::None => return Self::Empty,
            UserData::Unknown(reason) => return Self::Unknown(reason.clone()),
            UserData::Given(given) => given,
        };
        let (encoding, text) = match given.decode() {
            Ok((encoding, text)) => (Some(encoding), text),
            Err(DecodeError::NotBase64 | DecodeError::Unknown) => (None, given.clone()),
            Err(DecodeError::NotText) => {
                return Self::Unknown("it is not text once decoded".to_owned());
            }
            Err(DecodeError::TooLarge) => {
                return Self::Refused(format!(
                    "it is past the limit of {} MiB once gunzipped",
                    limits::VALUE_BYTES >> 20
                ));
            }
        };
        match &text.holes()[..] {
            _ if text.is_empty() => Self::Empty,
            [hole, ..] if is_all_holes(&text) => Self::Unknown(hole.reason.to_string()),
            _ => Self::checked(Document::new(given, text, encoding, group)),
        }
    }

    fn checked(document: Document) -> Self {
        let mut errors =
            document.node_configs.iter().filter_map(|config| config.documents.as_ref().err());
        match errors.find(|error| error.is_limit) {
            Some(error) => Self::Refused(format!("in a NodeConfig, {}", error.message)),
            None => Self::Known(Box::new(document)),
        }
    }

    pub fn document(&self) -> Option<&Document> {
        match self {
            Self::Known(document) => Some(document),
            _ => None,
        }
    }

    pub fn parts(&self) -> &[Part] {
        self.document().map_or(&[], |document| &document.parts)
    }

    /// Why some of the user data could not be looked at, as a clause.
    pub fn blind_spot(&self) -> Option<String> {
        match self {
            Self::Empty => None,
            Self::Unknown(reason) | Self::Refused(reason) => Some(reason.clone()),
            Self::Known(document) => document
                .wide_hole()
                .or_else(|| document.scripts().find_map(|script| script.unread.clone())),
        }
    }
}

impl Document {
    fn new(encoded: &Text, text: Text, encoding: Option<Encoding>, group: &NodeGroup) -> Self {
        let inner = text.decode().ok().map(|(_, inner)| inner).filter(|inner| {
            encoding.is_some()
                && format_of(inner, Multipart::read(inner).is_some()) != Format::Other
        });
        let (encoded_twice, text) = (inner.is_some(), inner.unwrap_or(text));
        let multipart = Multipart::read(&text);
        let format = format_of(&text, multipart.is_some());
        let parts = cloud_init::parts(&text);
        let unknown_type = unknown_type(&parts, multipart.as_ref());
        Self {
            parts,
            wide_hole: hole_that_starts_a_line(&text).or(unknown_type.clone()),
            unknown_type,
            node_configs: node_config::find(&text, multipart.as_ref(), group.is_from_eksctl),
            toml: (format == Format::Toml || group.os == Os::Bottlerocket)
                .then(|| tree::parse_toml(&text)),
            text,
            encoding,
            encoded: encoded.clone(),
            encoded_twice,
            format,
            multipart,
        }
    }

    /// Bottlerocket's `settings` table.
    pub fn settings(&self) -> Option<&Node> {
        self.toml.as_ref()?.as_ref().ok()?.get("settings")
    }

    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.parts.iter().flat_map(|part| part.script.iter().chain(&part.commands))
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.scripts().flat_map(|script| &script.steps)
    }

    /// Why it is unknown what some part is, as a clause. Such a part could be a script or a NodeConfig.
    pub fn unknown_type(&self) -> Option<String> {
        self.unknown_type.clone()
    }

    /// A hole inside a line is a value. One that starts a line could be any number of lines, and one
    /// that stands for a part's type could make anything of that part.
    pub fn wide_hole(&self) -> Option<String> {
        self.wide_hole.clone()
    }
}

fn unknown_type(parts: &[Part], multipart: Option<&Multipart>) -> Option<String> {
    let sections = multipart.iter().flat_map(|multipart| &multipart.sections);
    let of_sections = sections.filter_map(|section| section.content_type.as_ref());
    let mut types = parts.iter().filter_map(|part| part.content_type.as_ref()).chain(of_sections);
    if let Some(unknown) = types.find(|value| mime::has_unknown_type(value)) {
        return Some(format!(
            "a part's type is unknown, since {}",
            unknown.holes().first()?.reason
        ));
    }
    if let Some(hole) = multipart.and_then(Multipart::hole_in_boundary) {
        return Some(format!("the MIME boundary is unknown, since {}", hole.reason));
    }
    let is_undecoded = parts.iter().any(|part| part.kind == PartKind::Unknown);
    is_undecoded.then(|| "willjoin cannot take a part's transfer encoding off".to_owned())
}

fn hole_that_starts_a_line(text: &Text) -> Option<String> {
    let starts_line = |at: usize| {
        let before = text.shape()[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    };
    let wide =
        text.pieces().filter(|piece| starts_line(piece.start)).find_map(|piece| piece.hole());
    wide.map(|hole| hole.reason.to_string())
}

/// Looks under a second layer of base64, since that is a fault to report.
fn is_all_holes(text: &Text) -> bool {
    let inner = text.decode().map_or_else(|_| text.clone(), |(_, inner)| inner);
    inner.pieces().all(|piece| !piece.is_known())
}

fn format_of(text: &Text, is_multipart: bool) -> Format {
    let start = text.shape().trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    let first_setting = start
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .unwrap_or_default();
    let lower = start.to_lowercase();
    match () {
        () if is_multipart => Format::Mime,
        () if first_setting.starts_with("[settings") || first_setting.starts_with("settings.") => {
            Format::Toml
        }
        () if start.starts_with("#!") => Format::Script,
        () if start.starts_with("#cloud-config") => Format::CloudConfig,
        () if node_config::looks_like_one(text) => Format::NodeConfig,
        () if lower.contains("<powershell>")
            || lower.starts_with("<script>")
            || lower.contains("start-eksbootstrap") =>
        {
            Format::PowerShell
        }
        () => Format::Other,
    }
}
