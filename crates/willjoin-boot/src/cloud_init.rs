//! How cloud-init takes user data apart.

use willjoin_model::{DecodeError, Encoding, Text};

use crate::cloud_config::CloudConfig;
use crate::email::{self, Leaf};
use crate::shell::Script;
use crate::{mime, node_config, transfer};

/// cloud-init looks this far for `MIME-Version:` before it takes the data for one part.
const MIME_WINDOW: usize = 4096;

const GZIP_TYPES: [&str; 8] = [
    "application/gzip",
    "application/gzip-compressed",
    "application/gzipped",
    "application/x-compress",
    "application/x-compressed",
    "application/x-gunzip",
    "application/x-gzip",
    "application/x-gzip-compressed",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Script,
    /// A script that runs early, on every boot.
    Boothook,
    CloudConfig,
    NodeConfig,
    /// An include, a part handler or a Jinja template, which could do anything.
    Indirect,
    /// A hole stands for its type, or its transfer encoding cannot be taken off.
    Unknown,
    /// Of a type that cloud-init does nothing with, or not in the encoding that it declares.
    Other,
}

pub struct Part {
    pub kind: PartKind,
    /// The `Content-Type` header's value.
    pub content_type: Option<Text>,
    pub filename: Option<Text>,
    pub has_merge_rule: bool,
    /// It lies in a multipart.
    pub is_enclosed: bool,
    /// It lies in a multipart within the multipart.
    pub is_nested: bool,
    /// The header that promises an encoding which the body does not have.
    pub false_encoding: Option<Text>,
    /// A character on which cloud-init fails under Python 3, as the part is not encoded.
    pub unsavable: Option<Text>,
    pub body: Text,
    /// The flow of the body, if it is shell.
    pub script: Option<Script>,
    pub cloud_config: Option<CloudConfig>,
    /// The flow of what a cloud-config runs.
    pub commands: Vec<Script>,
}

pub fn looks_like_mime(text: &Text) -> bool {
    text.shape()[..text.shape().floor_char_boundary(MIME_WINDOW)]
        .to_lowercase()
        .contains("mime-version:")
}

pub(crate) fn parts(text: &Text) -> Vec<Part> {
    if looks_like_mime(text) {
        email::leaves(text).iter().map(Part::of_leaf).collect()
    } else {
        vec![Part::new(kind_of("text/plain", text), text.clone())]
    }
}

impl Part {
    fn new(kind: PartKind, body: Text) -> Self {
        let is_shell = matches!(kind, PartKind::Script | PartKind::Boothook)
            && !node_config::looks_like_one(&body);
        let cloud_config = (kind == PartKind::CloudConfig).then(|| CloudConfig::read(&body));
        Self {
            kind,
            content_type: None,
            filename: None,
            has_merge_rule: false,
            is_enclosed: false,
            is_nested: false,
            false_encoding: None,
            unsavable: None,
            script: if is_shell { Script::read(&body) } else { None },
            commands: cloud_config.as_ref().map(CloudConfig::scripts).unwrap_or_default(),
            cloud_config,
            body,
        }
    }

    fn of_leaf(leaf: &Leaf) -> Self {
        let header = |name: &str| mime::header(&leaf.headers, name);
        let (content_type, encoding) =
            (header("content-type"), header("content-transfer-encoding"));
        let is_unknown = content_type.is_some_and(mime::has_unknown_type)
            || encoding.is_some_and(|name| name.known().is_none());
        let part = if is_unknown {
            Self::new(PartKind::Unknown, leaf.body.clone())
        } else {
            Self::decoded(leaf, content_type, encoding)
        };
        let filename =
            header("content-disposition").and_then(|value| mime::parameter(value, "filename"));
        // cloud-init writes the type anew, without its parameters, for a part that it types itself.
        let keeps_type = !matches!(&*leaf.media_type, "text/plain" | "text/x-not-multipart");
        let name = if keeps_type {
            content_type.and_then(|value| mime::parameter(value, "name"))
        } else {
            None
        };
        Self {
            content_type: content_type.map(Text::trim),
            filename: filename.or(name).filter(|name| !name.shape().trim().is_empty()),
            has_merge_rule: header("x-merge-type").or(header("merge-type")).is_some(),
            is_enclosed: leaf.depth > 0,
            is_nested: leaf.depth > 1,
            ..part
        }
    }

    fn decoded(leaf: &Leaf, content_type: Option<&Text>, encoding: Option<&Text>) -> Self {
        let (media_type, body) = (&*leaf.media_type, &leaf.body);
        let typed = |body: Text| Self::new(kind_of(media_type, &body), body);
        let garbled = |header: Option<&Text>| Self {
            false_encoding: header.map(Text::trim),
            ..Self::new(PartKind::Other, body.clone())
        };
        let wants_gzip = GZIP_TYPES.contains(&media_type);
        match encoding.map(|name| name.shape().to_lowercase()).as_deref() {
            // nodeadm pays the header no heed, and finds base64 and gzip by itself.
            Some("base64") if media_type == node_config::MEDIA_TYPE => {
                typed(transfer::base64(body).map_or_else(|_| body.clone(), |(_, text)| text))
            }
            Some("base64") => match transfer::base64(body) {
                Ok((Encoding::Base64Gzip, text)) if wants_gzip => {
                    Self::new(kind_of("text/plain", &text), text)
                }
                Ok((Encoding::Base64, text)) if !wants_gzip => typed(text),
                Ok(_) => garbled(content_type.or(encoding)),
                Err(DecodeError::Unknown | DecodeError::TooLarge) => {
                    Self::new(PartKind::Unknown, body.clone())
                }
                Err(_) => garbled(encoding),
            },
            Some("quoted-printable") => {
                transfer::quoted_printable(body).map_or_else(|| garbled(encoding), typed)
            }
            Some("x-uuencode" | "uuencode" | "uue" | "x-uue") => {
                Self::new(PartKind::Unknown, body.clone())
            }
            _ if wants_gzip => garbled(content_type),
            _ => Self { unsavable: unsavable(body), ..typed(body.clone()) },
        }
    }

    /// Whether cloud-init runs or applies it, or may.
    pub fn is_acted_on(&self) -> bool {
        !matches!(self.kind, PartKind::Other | PartKind::NodeConfig)
            && !matches!(self.cloud_config, Some(CloudConfig::Dropped(_)))
    }

    /// Whether it starts as a script, and is typed as cloud-config of which it holds nothing.
    pub fn is_script_as_cloud_config(&self) -> bool {
        let is_setting =
            |key: &Text| key.shape().chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let has_settings = match &self.cloud_config {
            Some(CloudConfig::Read(root)) => root.entries().iter().any(|(key, _)| is_setting(key)),
            Some(CloudConfig::Dropped(_)) => false,
            Some(CloudConfig::Unknown) | None => return false,
        };
        !has_settings && kind_by_prefix(&self.body) == Some(PartKind::Script)
    }

    /// The file that cloud-init saves the part as. `number` counts the parts from 1.
    pub fn saved_as(&self, number: usize) -> Text {
        let Some(filename) = &self.filename else { return Text::new(&format!("part-{number:03}")) };
        let Some(known) = filename.known() else { return filename.clone() };
        let mut name = known.replace('/', "_");
        name.retain(|c| c.is_ascii_alphanumeric() || "_-.()".contains(c));
        filename.rewritten(&name)
    }
}

/// Python turns the characters up to U+00FF into one byte each, which cloud-init then takes for UTF-8.
fn unsavable(body: &Text) -> Option<Text> {
    let is_one_byte = |c: char| ('\u{80}'..='\u{ff}').contains(&c);
    let first = body.shape().matches(is_one_byte).next()?;
    let bytes = body.shape().chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect();
    String::from_utf8(bytes).is_err().then(|| body.narrow(first))
}

fn kind_of(media_type: &str, body: &Text) -> PartKind {
    match media_type {
        "text/plain" | "text/x-not-multipart" => kind_by_prefix(body).unwrap_or(PartKind::Other),
        "text/x-shellscript" => kind_by_prefix(body).unwrap_or(PartKind::Script),
        "text/x-shellscript-per-boot"
        | "text/x-shellscript-per-instance"
        | "text/x-shellscript-per-once" => PartKind::Script,
        "text/cloud-boothook" => PartKind::Boothook,
        "text/cloud-config" => PartKind::CloudConfig,
        node_config::MEDIA_TYPE => PartKind::NodeConfig,
        "text/x-include-url"
        | "text/x-include-once-url"
        | "text/part-handler"
        | "text/jinja2"
        | "text/cloud-config-archive"
        | "text/cloud-config-jsonp" => PartKind::Indirect,
        _ => PartKind::Other,
    }
}

/// What a part is by its first line, which counts only if its type leaves that open.
pub fn kind_by_prefix(body: &Text) -> Option<PartKind> {
    let start: String =
        body.shape().trim_start().chars().take(32).flat_map(char::to_lowercase).collect();
    let prefixes = [
        ("#!", PartKind::Script),
        ("#cloud-boothook", PartKind::Boothook),
        ("#cloud-config-archive", PartKind::Indirect),
        ("#cloud-config-jsonp", PartKind::Indirect),
        ("#cloud-config", PartKind::CloudConfig),
        ("#include", PartKind::Indirect),
        ("#part-handler", PartKind::Indirect),
        ("## template: jinja", PartKind::Indirect),
    ];
    prefixes.into_iter().find(|(prefix, _)| start.starts_with(prefix)).map(|(_, kind)| kind)
}
