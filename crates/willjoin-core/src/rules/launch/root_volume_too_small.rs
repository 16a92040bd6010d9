use willjoin_aws::ROOT_DEVICE;
use willjoin_model::{Image, Os};

use crate::findings::draft::Draft;
use crate::rules::{Context, Layer, Rule};
use crate::stages::Stage;
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "root-volume-too-small",
    severity: Severity::Error,
    summary: "The root volume is smaller than the snapshot of the image",
    explanation: r#"AWS's images of AL2 and AL2023 have a root of 20 GiB on `/dev/xvda`, and EC2 makes no volume that is
smaller than its snapshot. The 4 GiB that suit Bottlerocket's `/dev/xvda` are a common cause, where
groups of both kinds share their settings. An image of your own is not judged."#,
    symptoms: &["is smaller than snapshot", "InvalidBlockDeviceMapping"],
    layer: Layer::Configuration,
    check,
};

/// In GiB.
const SNAPSHOT: i64 = 20;

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.each_group(|_, group| {
        let node = context.node_of(group)?.group;
        let is_stock = matches!(node.image, Image::Eks | Image::Own { stock: true, .. });
        let is_amazon_linux = matches!(node.os, Os::Al2 | Os::Al2023) || node.is_some_amazon_linux;
        let mut volumes = group.instances.volumes.iter().filter(|_| is_stock && is_amazon_linux);
        let size = &volumes.find(|volume| volume.device.shape() == ROOT_DEVICE)?.size;
        // The provider does not send a zero.
        context
            .known(Stage::Launch, group, "the size of its root volume", &size.number)
            .filter(|it| (1..SNAPSHOT).contains(*it))?;
        let message = format!(
            "no instance starts: its root volume is smaller than the image's snapshot of \
             {SNAPSHOT} GiB"
        );
        let draft = Draft::error(Outcome::Rejected, size.site.clone()?, message)
            .related(node.os_site.clone(), "this is Amazon Linux");
        Some(draft.help(format!("give it at least {SNAPSHOT} GiB")))
    })
}
