use willjoin_model::{Encoding, Os, Text};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "user-data-too-large",
    severity: Severity::Error,
    summary: "The user data is over EC2's limit of 16384 bytes",
    explanation: r#"EC2 counts the bytes under the base64, before any gunzip, and refuses the launch template at
apply. Holes count as nothing here, so the real size is larger still: a cluster's certificate
alone takes about 1,500 bytes.

On a Linux image of your own, `base64gzip` is usually enough. Where EKS merges the user data, gzip is
refused, so fetch large files from S3 or put them in the image."#,
    symptoms: &["User data is limited to 16384 bytes", "InvalidUserData.Malformed"],
    layer: Layer::Configuration,
    check,
};

const LIMIT: usize = 16384;

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let known: Text = document
            .text
            .pieces()
            .filter(|piece| piece.is_known())
            .map(|piece| Text::new(piece.shape))
            .collect();
        let size = document.encoding?.payload_size(&known);
        let can_gzip = document.encoding == Some(Encoding::Base64)
            && node.is_on_its_own()
            && node.os != Os::Windows;
        let help = if can_gzip {
            "use `base64gzip`, or fetch large files at boot"
        } else {
            "fetch large files at boot, or put them in the image"
        };
        let message = format!(
            "EC2 refuses the launch template: its user data is too large, at {size} bytes or more \
             against a limit of {LIMIT}"
        );
        (size > LIMIT)
            .then(|| Draft::error(Outcome::Rejected, node.user_data_place(), message).help(help))
    })
}
