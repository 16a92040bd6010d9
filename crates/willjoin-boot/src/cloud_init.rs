//! How cloud-init takes user data apart.

use willjoin_model::{Text, limits};

use crate::shell::Script;
use crate::{mime, node_config};

/// cloud-init looks this far for `MIME-Version:` before it takes the data for one part.
const MIME_WINDOW: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Script,
    /// A script that runs early, on every boot.
    Boothook,
    CloudConfig,
    NodeConfig,
    /// An include, a part handler or a Jinja template, which could do anything.
    Indirect,
    /// Of a type that cloud-init does nothing with.
    Other,
}

pub struct Part {
    pub kind: PartKind,
    /// The `Content-Type` header's value.
    pub content_type: Option<Text>,
    pub filename: Option<Text>,
    pub has_merge_rule: bool,
    /// It lies in a multipart within the multipart.
    pub is_nested: bool,
    pub body: Text,
    /// The flow of the body, if it is shell.
    pub script: Option<Script>,
}

pub fn looks_like_mime(text: &Text) -> bool {
    text.shape()[..text.shape().floor_char_boundary(MIME_WINDOW)]
        .to_lowercase()
        .contains("mime-version:")
}

pub(crate) fn parts(text: &Text) -> Vec<Part> {
    let mut parts = Vec::new();
    if looks_like_mime(text) {
        walk(text, 0, &mut parts);
    } else {
        parts.push(Part::new(None, text.clone()));
    }
    parts
}

fn walk(message: &Text, depth: usize, parts: &mut Vec<Part>) {
    let (headers, rest) = mime::split_headers(message);
    let body = mime::after_blank_line(&rest);
    let header = |name: &str| mime::header(&headers, name);
    if let Some(content_type) =
        header("content-type").filter(|value| mime::media_type(value).starts_with("multipart/"))
    {
        let boundary =
            mime::parameter(content_type, "boundary").filter(|_| depth < limits::NESTING);
        let sections =
            boundary.map(|boundary| mime::split_sections(&body, boundary.shape().trim_end()));
        sections
            .iter()
            .flat_map(|sections| &sections.parts)
            .for_each(|part| walk(part, depth + 1, parts));
        return;
    }
    let is_base64 = header("content-transfer-encoding")
        .is_some_and(|name| name.shape().eq_ignore_ascii_case("base64"));
    let decoded = is_base64.then(|| body.trim().decode().ok()).flatten();
    parts.push(Part {
        filename: header("content-disposition")
            .and_then(|value| mime::parameter(value, "filename")),
        has_merge_rule: header("x-merge-type").or(header("merge-type")).is_some(),
        is_nested: depth > 1,
        ..Part::new(header("content-type").cloned(), decoded.map_or(body, |(_, text)| text))
    });
}

impl Part {
    fn new(content_type: Option<Text>, body: Text) -> Self {
        let kind = match content_type.as_ref().map(mime::media_type).as_deref() {
            None | Some("text/plain" | "text/x-not-multipart") => {
                kind_by_prefix(&body).unwrap_or(PartKind::Other)
            }
            Some(script) if script.starts_with("text/x-shellscript") => {
                kind_by_prefix(&body).unwrap_or(PartKind::Script)
            }
            Some("text/cloud-boothook") => PartKind::Boothook,
            Some("text/cloud-config") => PartKind::CloudConfig,
            Some(node_config::MEDIA_TYPE) => PartKind::NodeConfig,
            Some(
                "text/x-include-url"
                | "text/x-include-once-url"
                | "text/part-handler"
                | "text/jinja2"
                | "text/cloud-config-archive",
            ) => PartKind::Indirect,
            Some(_) => PartKind::Other,
        };
        let is_shell = matches!(kind, PartKind::Script | PartKind::Boothook)
            && !node_config::looks_like_one(&body);
        let script = is_shell.then(|| Script::read(&body)).flatten();
        Self {
            kind,
            content_type,
            filename: None,
            has_merge_rule: false,
            is_nested: false,
            body,
            script,
        }
    }
}

fn kind_by_prefix(body: &Text) -> Option<PartKind> {
    let start: String =
        body.shape().trim_start().chars().take(32).flat_map(char::to_lowercase).collect();
    let prefixes = [
        ("#!", PartKind::Script),
        ("#cloud-boothook", PartKind::Boothook),
        ("#cloud-config-archive", PartKind::Indirect),
        ("#cloud-config", PartKind::CloudConfig),
        ("#include", PartKind::Indirect),
        ("#part-handler", PartKind::Indirect),
        ("## template: jinja", PartKind::Indirect),
    ];
    prefixes.into_iter().find(|(prefix, _)| start.starts_with(prefix)).map(|(_, kind)| kind)
}
