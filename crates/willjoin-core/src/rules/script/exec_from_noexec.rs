use willjoin_model::path;

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "exec-from-noexec",
    severity: Severity::Warning,
    summary: "A script runs a file from a folder that it has mounted noexec",
    explanation: r#"The command fails with `Permission denied`. A `noexec` `/tmp` does no harm to the boot itself, but
installers that are downloaded there and run, such as the AWS CLI's, stop working. Run them before
the mount, or from another folder."#,
    symptoms: &["Permission denied"],
    layer: Layer::Content,
    check,
};

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_document(|node, document| {
        let (mut folders, mut in_fstab) = (Vec::new(), Vec::new());
        document.steps().find_map(|step| {
            let says_noexec = step.written.shape().contains("noexec");
            if says_noexec && step.outputs.iter().any(|file| file.shape() == "/etc/fstab") {
                in_fstab
                    .extend(step.operands().filter_map(|entry| entry.split_whitespace().nth(1)));
            }
            match step.program() {
                "mount" if says_noexec => folders.extend(step.operands().last()),
                "mount" => folders.append(&mut in_fstab),
                _ => {}
            }
            // `bash /tmp/x` only reads the file.
            let program = step.words.iter().find(|word| word.shape() != "sudo")?;
            let folder = folders
                .iter()
                .find(|folder| folder.len() > 1 && path::is_within(program.shape(), folder))?;
            let draft = node.warning(
                Outcome::Ignored,
                &step.written,
                format!(
                    "this fails, since the script has mounted {} with noexec",
                    program.slice(0..folder.trim_end_matches('/').len()).quote()
                ),
            );
            Some(draft.help("run it before the mount, or from another folder"))
        })
    })
}
