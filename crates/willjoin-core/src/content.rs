//! Tells what a file is by its content.

use std::sync::Arc;

use willjoin_model::{Files, Remark, limits};
use willjoin_terraform::Plan;

/// Enough of a file's start to tell a plan by.
const SAMPLE_BYTES: usize = 4096;

pub enum Content {
    Plan(Arc<Plan>),
    PulumiResources(String),
    Other(Vec<u8>),
}

pub fn read(files: &dyn Files, path: &str) -> Result<Content, Remark> {
    let refusal = |clause: String| Remark::about_file(path, &clause);
    let bytes = files
        .read(path, limits::PLAN_BYTES)
        .map_err(|error| refusal(format!("cannot be read: {error}")))?;
    let sample = String::from_utf8_lossy(&bytes[..bytes.len().min(SAMPLE_BYTES)]);
    let (is_plan, is_binary_plan) = (Plan::is_one(&sample), sample.starts_with("PK\u{3}\u{4}"));
    let is_pulumi = !is_plan && str::from_utf8(&bytes).is_ok_and(willjoin_pulumi::is_resource_data);
    let limit = if is_plan || is_pulumi { limits::PLAN_BYTES } else { limits::FILE_BYTES };
    match () {
        () if is_binary_plan => Err(refusal(format!(
            "is a binary plan; convert it with `terraform show -json {path} > plan.json`"
        ))),
        () if bytes.starts_with(&[0xff, 0xfe]) => Err(refusal(
            "is UTF-16, as PowerShell's `>` writes it: save it again as UTF-8".to_owned(),
        )),
        () if bytes.len() > limit => {
            Err(refusal(format!("is past the limit of {} MiB", limit >> 20)))
        }
        () if is_plan || is_pulumi => {
            let text = String::from_utf8(bytes).map_err(|_| refusal("is not UTF-8".to_owned()))?;
            Ok(if is_plan {
                Content::Plan(Arc::new(Plan::parse(path, text)?))
            } else {
                Content::PulumiResources(text)
            })
        }
        () => Ok(Content::Other(bytes)),
    }
}

/// The plan that goes with the source, which must be that of one project.
pub fn plan_for(files: &dyn Files, path: &str, projects: usize) -> Result<Arc<Plan>, Remark> {
    if projects != 1 {
        let message = format!(
            "--plan goes with one Terraform project, and {projects} were found; name its folder"
        );
        return Err(Remark::new(message, None));
    }
    match read(files, path)? {
        Content::Plan(plan) => Ok(plan),
        _ => Err(Remark::new(format!("{path} is not the output of `terraform show -json`"), None)),
    }
}
