use willjoin_boot::Format;
use willjoin_model::{Encoding, HOLE, Os};

use super::{Context, Rule, Stage};
use crate::finding::Draft;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "merged-not-mime",
    severity: Severity::Error,
    summary: "A managed group on EKS's own image has user data that is not MIME",
    explanation: r#"When the launch template names no image, EKS adds its own bootstrap as one more MIME part. It
refuses anything else on Amazon Linux with `User data was not in the MIME multipart format`. Gzip
hides the MIME from it, and `cloudinit_config` gzips by default.

```text
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="B"

--B
Content-Type: text/x-shellscript

#!/bin/bash
sysctl -w vm.max_map_count=262144
--B--
```

terraform-aws-modules/eks writes a bare script when `enable_bootstrap_user_data` is set without
`ami_id`, never wraps a `user_data_template_path`, and in v20.5.0 to v20.8.2 writes one bare
`export` line for `cluster_service_ipv4_cidr`."#,
    symptoms: &["not in the MIME multipart format", "Ec2LaunchTemplateInvalidConfiguration"],
    stage: Stage::Format,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let group = node.group;
        let is_amazon_linux = group.os_is_default || matches!(group.os, Os::Al2 | Os::Al2023);
        if !group.is_merged()
            || !is_amazon_linux
            || document.text.shape().trim_start().starts_with(HOLE)
        {
            return None;
        }
        let refusal = "EKS refuses the group: it must merge its own bootstrap into MIME \
                       multipart, and this user data is";
        if document.encoding == Some(Encoding::Base64Gzip) {
            // One report saw the refusal only on an update.
            let draft = Draft::warning(
                Outcome::Rejected,
                node.user_data_place(),
                format!("{refusal} gzipped"),
            );
            let compressor = document.encoded.span().map(|span| span.first_line());
            return Some(
                draft
                    .related(compressor, "this compresses it")
                    .help("set `gzip = false`, or use `base64encode` in place of `base64gzip`"),
            );
        }
        if matches!(document.format, Format::Mime | Format::Toml | Format::PowerShell)
            && !document.encoded_twice
        {
            return None;
        }
        let (span, help) = match &group.bootstrap_switch {
            Some(switch) => (
                switch.clone(),
                "remove `enable_bootstrap_user_data`, which is for groups with their own \
                 `ami_id`, or set `ami_id`",
            ),
            None if document.text.shape().starts_with("export SERVICE_IPV4_CIDR=") => {
                (node.place(&document.text), "use module v20.8.3 or later")
            }
            None => (
                node.user_data_place(),
                "wrap it in a MIME part: `text/x-shellscript` for a script, \
                 `application/node.eks.aws` for a NodeConfig",
            ),
        };
        Some(
            Draft::error(Outcome::Rejected, span, format!("{refusal} not MIME"))
                .related(document.text.span().map(|text| text.first_line()), "it starts here")
                .help(help),
        )
    })
}
