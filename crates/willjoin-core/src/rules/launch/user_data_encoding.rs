use willjoin_model::{DecodeError, FaultKind, Os, Part};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "user-data-encoding",
    severity: Severity::Error,
    summary: "A launch template's user data is not in base64, or is in it twice",
    explanation: r#"`aws_launch_template` takes base64 and does no encoding itself, unlike `aws_instance`. Plain text
passes the plan, and EC2 refuses it at apply.

The reverse mistake is to encode what is already encoded, such as the `rendered` of a
`cloudinit_config`. Bottlerocket cannot read that, and AL2's cloud-init may not. nodeadm takes one
extra layer off, but the scripts beside its config may not run.

Python's `b64encode` gives bytes, which the Pulumi SDK refuses. `str()` of them adds `b'` and `'`; use `.decode()`."#,
    symptoms: &["Invalid BASE64 encoding of user data", "InvalidUserData.Malformed"],
    layer: Layer::Format,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    let mut drafts = wrong_layers(context);
    drafts.extend(context.each_fault(|fault| {
        let FaultKind::BytesAsUserData { input, is_in_str } = &fault.kind else { return None };
        let message = match is_in_str {
            true => format!(
                "`{input}` is not what was meant: `str` puts `b'` before bytes, and `'` after them"
            ),
            false => format!("the program raises a ValueError: `{input}` is given bytes"),
        };
        Some(Draft::rejection(fault, message).help("make a string of them, with `.decode()`"))
    }));
    drafts
}

fn wrong_layers(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let span = node.user_data_place();
        if document.encoding.is_none()
            && document.text.decode().is_err_and(|error| error == DecodeError::NotBase64)
        {
            let draft = Draft::error(
                Outcome::Rejected,
                span,
                "EC2 refuses the launch template: its user data is not in base64",
            );
            return Some(
                draft
                    .help(Part::Code {
                        terraform: "wrap the value in `base64encode()`",
                        javascript: "encode it: `Buffer.from(text).toString(\"base64\")`",
                        python: "encode it: `base64.b64encode(text.encode()).decode()`",
                    })
                    .remedy(node.group.base64_remedy.clone()),
            );
        }
        let twice = "the user data is in base64 twice";
        let draft = match node.os {
            _ if !document.encoded_twice || node.group.is_merged() => return None,
            Os::Bottlerocket | Os::Windows => {
                Draft::error(Outcome::NeverJoins, span, format!("the node never joins: {twice}"))
            }
            Os::Al2023 if document.scripts().next().is_none() => return None,
            Os::Al2023 => {
                Draft::warning(Outcome::Ignored, span, format!("its scripts may not run: {twice}"))
            }
            _ => Draft::warning(
                Outcome::NeverJoins,
                span,
                format!("the node may never join: {twice}"),
            ),
        };
        Some(draft.help(Part::Either {
            terraform: "take one `base64encode()` away",
            pulumi: "encode it only for an `aws.ec2.LaunchTemplate`; @pulumi/eks takes plain text",
        }))
    })
}
