//! What the cloudinit provider writes, which Terraform and Pulumi share.

use crate::{Text, TextBuilder, text};

#[derive(Default)]
pub struct MimePart {
    pub content: Text,
    pub content_type: Option<Text>,
    pub filename: Option<Text>,
    pub merge_type: Option<Text>,
}

/// A document as the cloudinit provider frames it: CRLF everywhere but after the first line.
pub fn multipart(boundary: &Text, parts: &[MimePart]) -> Text {
    let mut out = TextBuilder::default();
    out.push(&text![
        "Content-Type: multipart/mixed; boundary=\"",
        boundary,
        "\"\nMIME-Version: 1.0\r\n"
    ]);
    for part in parts {
        let given = |header: &Option<Text>| header.clone().filter(|value| !value.is_empty());
        out.push(&text!["\r\n--", boundary, "\r\n"]);
        if let Some(filename) = given(&part.filename) {
            out.push(&text!["Content-Disposition: attachment; filename=\"", filename, "\"\r\n"]);
        }
        let content_type = given(&part.content_type).unwrap_or_else(|| Text::new("text/plain"));
        out.push(&text![
            "Content-Transfer-Encoding: 7bit\r\nContent-Type: ",
            content_type,
            "\r\nMime-Version: 1.0\r\n"
        ]);
        if let Some(merge_type) = given(&part.merge_type) {
            out.push(&text!["X-Merge-Type: ", merge_type, "\r\n"]);
        }
        out.push(&text!["\r\n", &part.content]);
    }
    out.push(&text!["\r\n--", boundary, "--\r\n"]);
    out.finish()
}
