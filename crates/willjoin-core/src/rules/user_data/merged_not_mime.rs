use willjoin_boot::shell::Step;
use willjoin_boot::{Document, Format, node_config};
use willjoin_model::{Edit, Encoding, HOLE, NodeGroup, Os, Part, Remedy, Span};

use crate::findings::draft::Draft;
use crate::fixes::literal;
use crate::rules::{Context, Layer, Rule};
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
    layer: Layer::Format,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let group = node.group;
        let is_amazon_linux =
            group.is_some_amazon_linux || matches!(group.os, Os::Al2 | Os::Al2023);
        if !group.is_merged()
            || !is_amazon_linux
            || document.text.shape().trim_start().starts_with(HOLE)
            || (document.format != Format::Mime && document.unknown_type().is_some())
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
            return Some(draft.related(compressor, "this compresses it").help(Part::Either {
                terraform: "set `gzip = false`, or use `base64encode` in place of `base64gzip`",
                pulumi: "leave it uncompressed",
            }));
        }
        if matches!(document.format, Format::Mime | Format::Toml | Format::PowerShell)
            && !document.encoded_twice
        {
            return None;
        }
        let is_lone_export = document.text.shape().starts_with("export SERVICE_IPV4_CIDR=");
        let cause = if is_lone_export { group.service_cidr_input.clone() } else { None };
        let (span, help) = match &group.bootstrap_switch {
            Some(switch) => (
                switch.clone(),
                "remove `enable_bootstrap_user_data`, which is for groups with their own \
                 `ami_id`, or set `ami_id`",
            ),
            None if is_lone_export => (node.place(&document.text), "use module v20.8.3 or later"),
            None => (
                node.user_data_place(),
                "wrap it in a MIME part: `text/x-shellscript` for a script, \
                 `application/node.eks.aws` for a NodeConfig",
            ),
        };
        Some(
            Draft::error(Outcome::Rejected, span, format!("{refusal} not MIME"))
                .related(document.text.span().map(|text| text.first_line()), "it starts here")
                .related(cause, "for this input, the module writes one bare `export` line")
                .help(help)
                .remedy(in_mime(group, document)),
        )
    })
}

fn in_mime(group: &NodeGroup, document: &Document) -> Option<Remedy> {
    let content_type = match document.format {
        // Beside EKS's own, a bootstrap of the user's would be the next fault.
        _ if group.bootstrap_switch.is_some()
            || document.encoded_twice
            || document.steps().any(Step::is_bootstrap_call) =>
        {
            return None;
        }
        Format::Script if document.text.shape().starts_with("#!") => "text/x-shellscript",
        Format::CloudConfig => "text/cloud-config",
        Format::NodeConfig => node_config::MEDIA_TYPE,
        _ => return None,
    };
    let head = format!(
        "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"//\"\n\n--//\nContent-Type: \
         {content_type}\n\n"
    );
    let (text, expression) = (&document.text, group.user_data_expression.as_ref());
    // Text that is written elsewhere may be another instance's user data too, which must not change.
    let is_own = |start: Span| match (expression, &group.user_data_site) {
        (Some(expression), _) => expression.overlaps(&start),
        (None, site) => site.as_ref().is_none_or(|site| {
            site.overlaps(&start) || (site.same_file(&start) && site.is_in_program())
        }),
    };
    let in_text = || Some([literal::prepend(text, &head)?, literal::append(text, text, "--//--")?]);
    let edits = literal::first(text).is_some_and(is_own).then(in_text).flatten().map(Vec::from);
    Some(Remedy::new(
        "wrap it in a MIME part",
        edits.or_else(|| around_argument(expression?, &head))?,
    ))
}

/// Has Terraform put the MIME around what `base64encode` or `filebase64` is given.
fn around_argument(call: &Span, head: &str) -> Option<Vec<Edit>> {
    let (function, rest) = call.source().split_once('(')?;
    let argument = rest.strip_suffix(')')?.trim().trim_end_matches(',');
    let start = call.source().len() - rest.trim_start().len();
    let argument = call.narrow(start..start + argument.len());
    let format = format!("format({:?}, ", format!("{head}%s\n--//--\n"));
    match function {
        "base64encode" => Some(Edit::around(&argument, format, ")").into()),
        "filebase64" => {
            let renamed = Edit::replace(&call.narrow(0..function.len()), "base64encode");
            Some(
                Edit::around(&argument, format + "file(", "))")
                    .into_iter()
                    .chain([renamed])
                    .collect(),
            )
        }
        _ => None,
    }
}
